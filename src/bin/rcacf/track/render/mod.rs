//! The clip again, with the boxes drawn on it.

mod destination;
mod draw;
mod gif;
mod video;

use std::fs;
use std::io::Cursor;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};
use image::{ImageFormat, RgbImage};

use super::clip::DEFAULT_FRAME_RATE;
use crate::messages::complain;
use destination::{Destination, Kind};
pub use draw::Painter;
use gif::GifWriter;
use video::VideoWriter;

pub const FRAME_RATES: RangeInclusive<f64> = 0.01..=1000.0;

pub struct Renderer {
    destination: Destination,
    /// None until the first frame comes.
    writer: Option<Writer>,
    clock: Clock,
}

enum Writer {
    Video(VideoWriter),
    Gif(Box<GifWriter>),
    Folder,
}

/// The rendering's time: it starts at 0, and always moves on at a rate that a player can show.
struct Clock {
    /// In place of the source's own times.
    frame_rate: Option<f64>,
    last_in_source: Option<f64>,
    now: f64,
    last_step: f64,
}

impl Renderer {
    pub fn new(
        path: &Path,
        input: &Path,
        frame_rate: Option<f64>,
        overwrite: bool,
    ) -> Result<Self> {
        let destination =
            Destination::new(path, input, overwrite).with_context(|| failure(path))?;
        let last_step = frame_rate.unwrap_or(DEFAULT_FRAME_RATE).recip();
        let clock = Clock { frame_rate, last_in_source: None, now: 0.0, last_step };
        Ok(Self { destination, writer: None, clock })
    }

    pub fn has_times(&self) -> bool {
        self.destination.kind != Kind::Folder && self.clock.frame_rate.is_none()
    }

    /// `seconds` is the frame's time in the source.
    pub fn add(&mut self, number: usize, image: RgbImage, seconds: f64) -> Result<()> {
        self.clock.advance(seconds);
        self.write(number, image).with_context(|| failure(&self.destination.path))
    }

    /// Closes the rendering, so that it plays. Only a whole one replaces an earlier one.
    pub fn finish(self, is_whole: bool) -> Result<()> {
        let Self { destination, writer: Some(writer), clock } = self else { return Ok(()) };
        let (path, failure) = (destination.path.display(), || failure(&destination.path));
        let left_out = match writer {
            Writer::Video(video) => video.finish(),
            Writer::Gif(gif) => gif.finish(clock.now + clock.last_step),
            Writer::Folder => Ok(0),
        };
        if let count @ 1.. = left_out.with_context(failure)? {
            complain(format_args!(
                "{path}: {count} frames come too fast for this format, and are left out"
            ));
        }
        if is_whole { destination.replace_earlier().with_context(failure) } else { Ok(()) }
    }

    fn write(&mut self, number: usize, image: RgbImage) -> Result<()> {
        let Self { destination, writer, clock } = self;
        let writer = match writer {
            Some(writer) => writer,
            None => writer.insert(match destination.kind {
                Kind::Video => {
                    Writer::Video(VideoWriter::new(&destination.file(), image.dimensions())?)
                }
                Kind::Gif => {
                    Writer::Gif(Box::new(GifWriter::new(&destination.file(), image.dimensions())?))
                }
                Kind::Folder => Writer::Folder,
            }),
        };
        match writer {
            Writer::Video(video) => video.add(&image, clock.now),
            Writer::Gif(gif) => gif.add(image, clock.now),
            Writer::Folder => {
                // `save` would leave its last write to a buffer's drop, which hides a failure.
                let mut png = Cursor::new(Vec::new());
                image.write_to(&mut png, ImageFormat::Png)?;
                Ok(fs::write(destination.frame_file(number)?, png.into_inner())?)
            }
        }
    }
}

impl Clock {
    fn advance(&mut self, in_source: f64) {
        if let Some(last) = self.last_in_source.replace(in_source) {
            let step = self.frame_rate.map_or(in_source - last, f64::recip);
            self.last_step = step.max(FRAME_RATES.end().recip()).min(FRAME_RATES.start().recip());
            self.now += self.last_step;
        }
    }
}

fn failure(path: &Path) -> String {
    format!("cannot render to {}", path.display())
}
