//! The frames of a folder, a video file or a stream, one at a time.

mod images;
mod ome;
mod orientation;
mod raw;
mod replay;
mod spool;
mod stack;
mod video;
mod y4m;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glob::{MatchOptions, Pattern};
use rcacf::eval::{EvalError, list_chosen_images, list_images};
use rcacf::files::{Stamp, Stored};

use super::picture::Picture;
use images::Images;
pub use replay::Replay;
use stack::Choice;
use video::Video;
use y4m::Y4m;

/// For input that has none of its own.
pub const DEFAULT_FRAME_RATE: f64 = 30.0;

/// How the input is read.
#[derive(clap::Args)]
pub struct Reading {
    /// The frames a second at which the clip was filmed [default: its own times]
    #[arg(long, value_name = "RATE", value_parser = super::frame_rate_in(1e-6..=1e6))]
    fps: Option<f64>,

    /// Which of a folder's images are the frames, such as '*_c1.tif'
    #[arg(long, value_name = "GLOB")]
    pattern: Option<Pattern>,

    #[command(flatten)]
    choice: Choice,
}

/// A frame, and when a player shows it.
pub struct Shown {
    pub picture: Picture,
    pub time: Time,
    pub stored: Stored,
}

#[derive(Clone, Copy)]
pub enum Time {
    Seconds(f64),
    /// The input does not say, so this many frames a second are assumed.
    Assumed(f64),
}

pub struct Clip {
    source: Source,
    /// None for a pipe.
    path: Option<PathBuf>,
    name: String,
    /// The number of the frame last asked for, from 1.
    number: usize,
    /// How many frames have been given or passed over.
    passed: usize,
    /// In place of the input's own times.
    frame_rate: Option<f64>,
    /// The rate behind any time that was made up.
    assumed_rate: Option<f64>,
    /// Where the first fault was that the decoder went past, and what it was.
    pub damage: Option<String>,
}

enum Source {
    Images(Images),
    Y4m(Y4m),
    Video(Video),
}

impl Clip {
    pub fn open(input: &Path, reading: &Reading) -> Result<Self> {
        let is_stream = input == Path::new("-");
        let name =
            if is_stream { "standard input".to_owned() } else { input.display().to_string() };
        let Reading { fps: frame_rate, ref pattern, choice } = *reading;
        ensure!(pattern.is_none() || input.is_dir(), "{name}: --pattern is for a folder");
        let source = if is_stream {
            Source::Y4m(Y4m::new(io::stdin()).context(name.clone())?)
        } else if input.is_dir() {
            Source::Images(Images::new(list_frames(input, pattern.as_ref())?, choice))
        } else {
            Source::of_file(input, choice).context(name.clone())?
        };
        ensure!(
            choice == Choice::default() || matches!(source, Source::Images(_)),
            "{name}: --channel, --slice and --series are for TIFF stacks"
        );
        let (assumed_rate, damage) = (None, None);
        let path = (!is_stream && (input.is_file() || input.is_dir())).then(|| input.to_owned());
        Ok(Self { source, path, name, number: 0, passed: 0, frame_rate, assumed_rate, damage })
    }

    /// An estimate, for showing progress.
    pub fn frame_count(&self) -> Option<usize> {
        match &self.source {
            Source::Images(images) => images.frame_count(),
            Source::Y4m(_) => None,
            Source::Video(video) => video.stated_frame_count(),
        }
    }

    pub fn next_stamped(&mut self) -> Result<Option<(Picture, Stamp)>> {
        let Some(Shown { picture, time, stored }) = self.next()? else { return Ok(None) };
        let earlier_frames = (self.number - 1) as f64;
        let seconds = match (self.frame_rate, time) {
            (Some(rate), _) => earlier_frames / rate,
            (None, Time::Seconds(seconds)) => seconds,
            (None, Time::Assumed(rate)) => earlier_frames / *self.assumed_rate.insert(rate),
        };
        let file_name =
            if let Source::Images(images) = &self.source { images.file_name() } else { None };
        let stamp = Stamp { number: self.number, seconds, size: picture.size(), stored, file_name };
        Ok(Some((picture, stamp)))
    }

    /// What to tell the user, if a frame's time was made up.
    pub fn assumed_times(&self) -> Option<String> {
        let (name, rate) = (&self.name, self.assumed_rate?);
        Some(format!(
            "{name}: it states no frame rate, so the times assume {rate} a second; --fps sets them"
        ))
    }

    fn next(&mut self) -> Result<Option<Shown>> {
        self.number += 1;
        let (shown, damage) = match &mut self.source {
            Source::Images(images) => {
                (Ok(images.next()?), images.damage.as_ref().map(ToString::to_string))
            }
            Source::Y4m(stream) => (stream.next(), None),
            Source::Video(video) => (video.next(), video.damage()),
        };
        let shown = shown.with_context(|| self.position())?;
        self.passed += usize::from(shown.is_some());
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

    /// Whether a frame comes after frame `number`, which has been read. It may use that one up.
    pub fn goes_on_after(&mut self, number: usize) -> bool {
        match &self.source {
            Source::Images(images) => images.goes_on_after(number),
            // A video ends where it cannot be read, for any other reader too.
            _ => self.passed > number || self.skip().unwrap_or(false),
        }
    }

    fn is_pipe(&self) -> bool {
        self.path.is_none()
    }

    /// Another reader of a video or Y4M file, after so many `frames`, which end at these `seconds`. It may miss.
    fn reopen(&self, frames: usize, seconds: f64) -> Result<Source> {
        match (&self.source, &self.path) {
            (Source::Video(video), Some(path)) => video.reopen(path, seconds).map(Source::Video),
            (Source::Y4m(y4m), Some(path)) => {
                y4m.reopen(File::open(path)?, frames).map(Source::Y4m)
            }
            _ => bail!("only a video file can be reopened"),
        }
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
    /// Of a frame that was there on an earlier reading.
    fn next_picture(&mut self) -> Result<Picture> {
        let shown = match self {
            Self::Images(images) => images.next(),
            Self::Y4m(stream) => stream.next(),
            Self::Video(video) => video.next(),
        };
        Ok(shown?.context("the file has changed since it was first read")?.picture)
    }

    fn video_seconds(&self) -> Option<f64> {
        if let Self::Video(video) = self { video.seconds() } else { None }
    }

    fn of_file(path: &Path, choice: Choice) -> Result<Self> {
        if let Some(address) = path.to_str().filter(|text| text.contains("://") && !path.exists()) {
            bail!(
                "an address is read through a pipe: ffmpeg -v error -i {} -pix_fmt yuv420p \
                 -f yuv4mpegpipe - | rcacf track - --box X,Y,W,H",
                shlex::try_quote(address)?
            );
        }
        Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            // ffmpeg would play it, as a terminal that prints the text.
            Some("txt") => bail!("this is a text file, not a video"),
            Some("tif" | "tiff") => Self::Images(Images::new(vec![path.to_owned()], choice)),
            Some("y4m") => Self::Y4m(Y4m::new(File::open(path)?)?),
            _ => Self::Video(Video::open(path)?),
        })
    }
}

fn list_frames(folder: &Path, pattern: Option<&Pattern>) -> Result<Vec<PathBuf>> {
    let Some(pattern) = pattern else {
        return match list_images(folder) {
            Err(mixed @ EvalError::MixedImages { .. }) => bail!(
                "{mixed}: pick one channel, camera or kind with --pattern, such as \
                 --pattern '*_c1.tif', or take all with --pattern '*'"
            ),
            listed => Ok(listed?),
        };
    };
    let any_case = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    let frames = list_chosen_images(folder, |name| pattern.matches_with(name, any_case))?;
    ensure!(!frames.is_empty(), "{}: no image matches {:?}", folder.display(), pattern.as_str());
    Ok(frames)
}
