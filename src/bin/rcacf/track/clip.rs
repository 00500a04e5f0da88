//! The frames of a folder, a video file or a stream, one at a time.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rcacf::eval::{list_images, read_image};

use super::ffmpeg::{self, Ffmpeg};
use super::picture::Picture;
use super::y4m_stream::{CutShort, Y4mStream};

pub struct Clip {
    source: Source,
    /// The number of the frame last asked for, from 1.
    number: usize,
}

enum Source {
    Images(Vec<PathBuf>),
    Video(Box<Video>),
}

struct Video {
    name: String,
    stream: Y4mStream,
    ffmpeg: Option<Ffmpeg>,
    stated_frame_count: Option<usize>,
}

impl Clip {
    pub fn open(input: &Path) -> Result<Self> {
        let source = if input == Path::new("-") {
            let name = "standard input";
            Source::Video(Box::new(Video::new(name, Y4mStream::new(io::stdin()).context(name)?)))
        } else if input.is_dir() {
            Source::Images(list_images(input)?)
        } else {
            Source::Video(Box::new(Video::open(input).context(input.display().to_string())?))
        };
        Ok(Self { source, number: 0 })
    }

    /// An estimate, for showing progress.
    pub fn frame_count(&self) -> Option<usize> {
        match &self.source {
            Source::Images(paths) => Some(paths.len()),
            Source::Video(video) => video.stated_frame_count,
        }
    }

    pub fn frame_rate(&self) -> Option<f64> {
        match &self.source {
            Source::Images(_) => None,
            Source::Video(video) => video.stream.frame_rate(),
        }
    }

    pub fn next(&mut self) -> Result<Option<Picture>> {
        self.number += 1;
        match &mut self.source {
            Source::Images(paths) => {
                Ok(paths.get(self.number - 1).map(read_image).transpose()?.map(Picture::Image))
            }
            Source::Video(video) => video.next().with_context(|| self.position()),
        }
    }

    /// Passes over a frame, undecoded if possible, and tells whether there was one.
    pub fn skip(&mut self) -> Result<bool> {
        let Source::Images(paths) = &self.source else { return Ok(self.next()?.is_some()) };
        self.number += 1;
        Ok(self.number <= paths.len())
    }

    /// Names the latest frame, for an error message.
    pub fn position(&self) -> String {
        match &self.source {
            Source::Images(paths) => paths[self.number - 1].display().to_string(),
            Source::Video(video) => format!("{}: frame {}", video.name, self.number),
        }
    }
}

impl Video {
    fn new(name: impl ToString, stream: Y4mStream) -> Self {
        Self { name: name.to_string(), stream, ffmpeg: None, stated_frame_count: None }
    }

    fn open(path: &Path) -> Result<Self> {
        let is = |kind| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(kind));
        // ffmpeg would play it, as a terminal that prints the text.
        ensure!(!is("txt"), "this is a text file, not a video");
        if is("y4m") {
            return Ok(Self::new(path.display(), Y4mStream::new(File::open(path)?)?));
        }
        // Probing a named pipe would eat its start.
        let worth_probing = path.metadata()?.is_file() && io::stderr().is_terminal();
        let stated_frame_count = worth_probing.then(|| ffmpeg::stated_frame_count(path)).flatten();
        let (mut ffmpeg, output) = Ffmpeg::decode(path)?;
        let stream = Y4mStream::new(output);
        if is_cut_short(&stream) {
            ffmpeg.finish()?;
        }
        Ok(Self { ffmpeg: Some(ffmpeg), stated_frame_count, ..Self::new(path.display(), stream?) })
    }

    /// Where ffmpeg's output ends, ffmpeg knows why.
    fn next(&mut self) -> Result<Option<Picture>> {
        let picture = self.stream.next();
        if let Some(ffmpeg) = &mut self.ffmpeg
            && (matches!(picture, Ok(None)) || is_cut_short(&picture))
        {
            ffmpeg.finish()?;
        }
        picture
    }
}

fn is_cut_short<T>(result: &Result<T>) -> bool {
    result.as_ref().is_err_and(anyhow::Error::is::<CutShort>)
}
