//! A looping GIF that keeps time.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use gif::{Encoder, Frame, Repeat};
use image::RgbImage;

/// From 1 to 30. Higher is quicker, with a coarser palette.
const SPEED: i32 = 20;
const TICKS_PER_SECOND: f64 = 100.0;
/// In ticks. Browsers play a shorter delay as a tenth of a second.
const SHORTEST_DELAY: u32 = 2;

pub struct GifWriter {
    encoder: Encoder<File>,
    /// The frame whose delay is not known yet, and the tick at which it is shown.
    waiting: Option<(RgbImage, u32)>,
    left_out: usize,
}

impl GifWriter {
    pub fn new(path: &Path, (width, height): (u32, u32)) -> Result<Self> {
        let file = File::create_new(path)?;
        let mut encoder = Encoder::new(file, width.try_into()?, height.try_into()?, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, waiting: None, left_out: 0 })
    }

    /// A frame that comes too soon after the last is left out.
    pub fn add(&mut self, image: RgbImage, seconds: f64) -> Result<()> {
        let tick = tick_at(seconds);
        if self.waiting.as_ref().is_none_or(|(_, since)| tick - since >= SHORTEST_DELAY) {
            self.show_until(tick)?;
            self.waiting = Some((image, tick));
        } else {
            self.left_out += 1;
        }
        Ok(())
    }

    /// Returns how many frames were left out.
    pub fn finish(mut self, seconds: f64) -> Result<usize> {
        self.show_until(tick_at(seconds))?;
        // Dropping the encoder would write the last byte too, but hide a failure.
        self.encoder.into_inner()?;
        Ok(self.left_out)
    }

    fn show_until(&mut self, tick: u32) -> Result<()> {
        let Some((image, since)) = self.waiting.take() else { return Ok(()) };
        let (width, height) = (image.width().try_into()?, image.height().try_into()?);
        let delay = (tick - since).max(SHORTEST_DELAY).try_into().unwrap_or(u16::MAX);
        let frame = Frame { delay, ..Frame::from_rgb_speed(width, height, &image, SPEED) };
        Ok(self.encoder.write_frame(&frame)?)
    }
}

fn tick_at(seconds: f64) -> u32 {
    (seconds * TICKS_PER_SECOND).round() as u32
}
