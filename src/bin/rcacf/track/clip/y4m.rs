//! Uncompressed video in the YUV4MPEG2 format: a line of parameters, then `FRAME` lines, each
//! followed by its pixels.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};
use rcacf::files::Stored;
use yuv::YuvRange;

use super::raw::{CutShort, Layout, parse_format, parse_ratio};
use super::{DEFAULT_FRAME_RATE, Shown, Time};

const MAX_LINE_BYTES: u64 = 4096;
/// The line before a frame, if it has no parameters.
const PLAIN_MARKER: &str = "FRAME\n";
const INVALID: &str = "this is not valid Y4M";

pub struct Y4m {
    stream: BufReader<Box<dyn Read>>,
    layout: Layout,
    /// The width at which the pixels are square.
    shown_width: u32,
    frame_rate: Option<f64>,
    frames_read: u32,
}

impl Y4m {
    pub fn new(reader: impl Read + 'static) -> Result<Self> {
        let mut stream = BufReader::new(Box::new(reader) as Box<dyn Read>);
        let header = read_line(&mut stream)?.context(CutShort)?;
        let parameters = header.strip_prefix("YUV4MPEG2 ").context(INVALID)?;
        let value = |key| parameters.split(' ').find_map(|parameter| parameter.strip_prefix(key));
        let side = |key| value(key).and_then(|side| side.parse().ok()).context(INVALID);
        let ratio = |key| parse_ratio(value(key)?, ':');

        let size @ (width, height) = (side("W")?, side("H")?);
        let format = parse_format(value("C").unwrap_or("420"))
            .context("the pixel format is not supported: convert it with -pix_fmt yuv420p")?;
        let mut layout = Layout::new(size, format)?;
        if value("XCOLORRANGE=") == Some("FULL") {
            layout.range = YuvRange::Full;
        }
        let shown_width = (width as f64 * ratio("A").unwrap_or(1.0)).round() as u64;
        let shown_width = Layout::new((shown_width, height), format)?.size.0;
        let frame_rate = ratio("F");
        Ok(Self { stream, layout, shown_width, frame_rate, frames_read: 0 })
    }

    /// Another reader of the same `file`, after so many frames. It misses if frames have parameters.
    pub fn reopen(&self, mut file: File, frames: usize) -> Result<Self> {
        let frame_bytes = PLAIN_MARKER.len() as u64 + self.layout.byte_count();
        let header_bytes = BufReader::new(&file).skip_until(b'\n')? as u64;
        file.seek(SeekFrom::Start(header_bytes + frames as u64 * frame_bytes))?;
        Ok(Self { stream: BufReader::new(Box::new(file)), frames_read: frames as u32, ..*self })
    }

    pub fn next(&mut self) -> Result<Option<Shown>> {
        let Some(line) = read_line(&mut self.stream)? else { return Ok(None) };
        ensure!(line.starts_with("FRAME"), INVALID);
        let (mut picture, (width, height)) =
            (self.layout.read(&mut self.stream)?, self.layout.size);
        if self.shown_width != width {
            picture = picture.resized(self.shown_width, height)?;
        }
        let seconds = self.frame_rate.map(|rate| f64::from(self.frames_read) / rate);
        let time = seconds.map_or(Time::Assumed(DEFAULT_FRAME_RATE), Time::Seconds);
        self.frames_read += 1;
        Ok(Some(Shown { picture, time, stored: Stored::unmirrored((width, height)) }))
    }
}

/// None at the end of the stream.
fn read_line(stream: &mut impl BufRead) -> Result<Option<String>> {
    let mut line = Vec::new();
    let count = stream.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    ensure!((count as u64) < MAX_LINE_BYTES, INVALID);
    ensure!(line.pop().is_none_or(|last| last == b'\n'), CutShort);
    Ok((count > 0).then(|| String::from_utf8_lossy(&line).into_owned()))
}
