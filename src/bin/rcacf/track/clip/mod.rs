//! The frames of a folder, a video file or a stream, one at a time.

mod images;
mod raw;
mod video;
mod y4m;

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rcacf::eval::list_images;

use super::mark::Stamp;
use super::picture::Picture;
use images::Images;
use video::Video;
use y4m::Y4m;

/// For input that has none of its own.
pub const DEFAULT_FRAME_RATE: f64 = 30.0;

/// A frame, and when a player shows it.
pub struct Shown {
    pub picture: Picture,
    pub seconds: f64,
}

pub struct Clip {
    source: Source,
    name: String,
    /// The number of the frame last asked for, from 1.
    number: usize,
    /// Where the first fault was that the decoder went past, and what it was.
    pub damage: Option<String>,
}

enum Source {
    Images(Images),
    Y4m(Y4m),
    Video(Video),
}

impl Clip {
    pub fn open(input: &Path) -> Result<Self> {
        let is_stream = input == Path::new("-");
        let name =
            if is_stream { "standard input".to_owned() } else { input.display().to_string() };
        let source = if is_stream {
            Source::Y4m(Y4m::new(io::stdin()).context(name.clone())?)
        } else if input.is_dir() {
            Source::Images(Images::new(list_images(input)?))
        } else {
            Source::of_file(input).context(name.clone())?
        };
        Ok(Self { source, name, number: 0, damage: None })
    }

    /// An estimate, for showing progress.
    pub fn frame_count(&self) -> Option<usize> {
        match &self.source {
            Source::Images(images) => images.frame_count(),
            Source::Y4m(_) => None,
            Source::Video(video) => video.stated_frame_count,
        }
    }

    pub fn next_stamped(&mut self) -> Result<Option<(Picture, Stamp)>> {
        let Some(Shown { picture, seconds }) = self.next()? else { return Ok(None) };
        let file_name =
            if let Source::Images(images) = &self.source { images.file_name() } else { None };
        let stamp = Stamp { number: self.number, seconds, size: picture.size(), file_name };
        Ok(Some((picture, stamp)))
    }

    fn next(&mut self) -> Result<Option<Shown>> {
        self.number += 1;
        let (shown, damage) = match &mut self.source {
            Source::Images(images) => {
                (Ok(images.next()?), images.damage.as_ref().map(ToString::to_string))
            }
            Source::Y4m(stream) => (stream.next(), None),
            Source::Video(video) => (video.next(), video.damage().map(str::to_owned)),
        };
        let shown = shown.with_context(|| self.position())?;
        if let (None, Some(cause)) = (&self.damage, damage) {
            // A video's decoder works ahead, so only an image's name is exact.
            let place = if let Source::Images(images) = &self.source {
                &images.position()
            } else {
                &self.name
            };
            self.damage = Some(format!("{place}: read past damage: {cause}"));
        }
        Ok(shown)
    }

    /// Passes over a frame, undecoded if possible, and tells whether there was one.
    pub fn skip(&mut self) -> Result<bool> {
        let Source::Images(images) = &mut self.source else { return Ok(self.next()?.is_some()) };
        self.number += 1;
        images.advance()
    }

    /// Names the latest frame, for an error message.
    pub fn position(&self) -> String {
        match &self.source {
            Source::Images(images) => images.position(),
            _ => format!("{}: frame {}", self.name, self.number),
        }
    }
}

impl Source {
    fn of_file(path: &Path) -> Result<Self> {
        Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            // ffmpeg would play it, as a terminal that prints the text.
            Some("txt") => bail!("this is a text file, not a video"),
            Some("tif" | "tiff") => Self::Images(Images::new(vec![path.to_owned()])),
            Some("y4m") => Self::Y4m(Y4m::new(File::open(path)?)?),
            _ => Self::Video(Video::open(path)?),
        })
    }
}
