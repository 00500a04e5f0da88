//! A looping GIF that keeps time.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, RgbImage};

/// From 1 to 30. Higher is quicker, with a coarser palette.
const SPEED: i32 = 20;
const TICKS_PER_SECOND: f64 = 100.0;
/// In ticks. Browsers play a shorter delay as a tenth of a second.
const SHORTEST_DELAY: u32 = 2;

pub struct GifWriter {
    encoder: GifEncoder<File>,
    /// The frame whose delay is not known yet, and the tick at which it is shown.
    waiting: Option<(RgbImage, u32)>,
}

impl GifWriter {
    pub fn new(path: &Path) -> Result<Self> {
        let mut encoder = GifEncoder::new_with_speed(File::create_new(path)?, SPEED);
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, waiting: None })
    }

    /// A frame that comes too soon after the last is left out.
    pub fn add(&mut self, image: RgbImage, seconds: f64) -> Result<()> {
        let tick = tick_at(seconds);
        if self.waiting.as_ref().is_none_or(|(_, since)| tick - since >= SHORTEST_DELAY) {
            self.show_until(tick)?;
            self.waiting = Some((image, tick));
        }
        Ok(())
    }

    pub fn finish(mut self, seconds: f64) -> Result<()> {
        self.show_until(tick_at(seconds))
    }

    fn show_until(&mut self, tick: u32) -> Result<()> {
        let Some((image, since)) = self.waiting.take() else { return Ok(()) };
        let delay = Delay::from_numer_denom_ms(10 * (tick - since).max(SHORTEST_DELAY), 1);
        let pixels = DynamicImage::from(image).into_rgba8();
        Ok(self.encoder.encode_frame(image::Frame::from_parts(pixels, 0, 0, delay))?)
    }
}

fn tick_at(seconds: f64) -> u32 {
    (seconds * TICKS_PER_SECOND).round() as u32
}
