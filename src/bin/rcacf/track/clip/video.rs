//! Video files, decoded by ffmpeg. It writes bare pixels to a pipe, and its `showinfo` filter logs
//! each frame's size, format and time just before.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use yuv::{YuvRange, YuvStandardMatrix};

use super::Shown;
use super::raw::{Colors, CutShort, Layout, parse_format};
use crate::track::ffmpeg::{EVERY_FRAME, Ffmpeg, file_url};

const TICKS_PER_SECOND: u32 = 1_000_000;
const DEPTHS: [&str; 6] = ["", "9le", "10le", "12le", "14le", "16le"];

pub struct Video {
    ffmpeg: Ffmpeg,
    pixels: ChildStdout,
    /// What the container says, where that is worth asking.
    pub stated_frame_count: Option<usize>,
    /// The demuxer's word that the file ends too soon. ffmpeg still exits with 0.
    early_end: Option<String>,
    last_seconds: f64,
}

impl Video {
    pub fn open(path: &Path) -> Result<Self> {
        // Probing a named pipe would eat its start.
        let worth_probing = path.metadata()?.is_file() && io::stderr().is_terminal();
        let stated_frame_count = worth_probing.then(|| stated_frame_count(path)).flatten();

        let mut command = Ffmpeg::command("info");
        command.args(["-protocol_whitelist", "file", "-i"]).arg(file_url(path));
        command.args(["-an", "-sn", "-dn", "-noautoscale", "-vf", &filters()]).args(*EVERY_FRAME);
        // At a variable rate two frames can round to one timestamp, which the muxer would refuse.
        command.args(["-bsf:v", "setts=ts=N", "-f", "rawvideo", "-"]);
        let mut ffmpeg = Ffmpeg::spawn(command.stdout(Stdio::piped()))?;
        let pixels = ffmpeg.child.stdout.take().context("ffmpeg has no output")?;
        Ok(Self { ffmpeg, pixels, stated_frame_count, early_end: None, last_seconds: 0.0 })
    }

    /// The first fault that the decoder has gone past.
    pub fn damage(&self) -> Option<&str> {
        self.ffmpeg.first_complaint().filter(|_| self.early_end.is_none())
    }

    pub fn next(&mut self) -> Result<Option<Shown>> {
        let Some(layout) = self.next_layout()? else {
            self.ffmpeg.finish()?;
            return match &self.early_end {
                Some(cause) => bail!("the file ends early; ffmpeg reports: {cause}"),
                None => Ok(None),
            };
        };
        let picture = layout.read(&mut self.pixels);
        if picture.as_ref().is_err_and(anyhow::Error::is::<CutShort>) {
            self.ffmpeg.finish()?;
        }
        Ok(Some(Shown { picture: picture?, seconds: self.last_seconds }))
    }

    /// Reads the log up to the end of the next frame's description. ffmpeg's threads can break into
    /// each other's lines, so no place within a line is relied on.
    fn next_layout(&mut self) -> Result<Option<Layout>> {
        let mut layout = None;
        while let Some(line) = self.ffmpeg.next_line() {
            if self.early_end.is_none() && tells_of_early_end(&line) {
                self.early_end = line.rsplit("] ").next().map(str::to_owned);
            }
            if field(&line, " pts_time:").is_some() && field(&line, " iskey:").is_some() {
                let unknown = || format!("cannot understand ffmpeg's line {line:?}");
                let (size, format) = parse_frame(&line).with_context(unknown)?;
                layout = Some(Layout::new(size, format)?);
                let ticks = field(&line, " pts:").and_then(|ticks| ticks.parse::<f64>().ok());
                self.last_seconds =
                    ticks.map_or(self.last_seconds, |ticks| ticks / f64::from(TICKS_PER_SECOND));
            }
            if let Some((layout, range)) = layout.as_mut().zip(field(&line, "color_range:")) {
                layout.range =
                    if range.starts_with("pc") { YuvRange::Full } else { YuvRange::Limited };
                if line.contains("color_space:bt709") {
                    layout.matrix = YuvStandardMatrix::Bt709;
                }
                return Ok(Some(*layout));
            }
        }
        Ok(None)
    }
}

/// Square pixels, as a player shows them, in whichever of our formats loses least. ffmpeg itself
/// turns a rotated video upright first.
fn filters() -> String {
    let planar = ["gray", "yuv420p", "yuv422p", "yuv444p"]
        .map(|name| DEPTHS.map(|depth| format!("{name}{depth}")));
    let formats = planar.concat().join("|") + "|yuvj420p|yuvj422p|yuvj444p|rgb24|rgb48le";
    format!(
        "scale=round(iw*sar):ih,format={formats},settb=1/{TICKS_PER_SECOND},showinfo=checksum=0"
    )
}

fn field<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    line.split_once(key)?.1.split_whitespace().next()
}

fn parse_frame(line: &str) -> Option<((u64, u64), (Colors, u32))> {
    let (width, height) = field(line, " s:")?.split_once('x')?;
    let format = match field(line, " fmt:")?.trim_end_matches("le") {
        "rgb24" => (Colors::Rgb, 8),
        "rgb48" => (Colors::Rgb, 16),
        name => {
            parse_format(name.replace("gray", "mono").trim_start_matches(['y', 'u', 'v', 'j']))?
        }
    };
    Some(((width.parse().ok()?, height.parse().ok()?), format))
}

/// Demuxers call a packet corrupt when the file ends within it. Only that of transport streams does
/// so for a gap in the middle too.
fn tells_of_early_end(line: &str) -> bool {
    let is_cut_packet = line.contains("] Packet corrupt") && !line.contains("mpegts");
    let is_error = line.contains("[error] ");
    is_cut_packet
        || is_error && (line.contains("partial file") || line.contains("ended prematurely"))
}

/// The number of frames, where `ffprobe` is at hand and the container states it.
fn stated_frame_count(path: &Path) -> Option<usize> {
    let mut command = Command::new("ffprobe");
    command.args(["-protocol_whitelist", "file", "-select_streams", "V:0"]);
    command.args(["-show_entries", "stream=nb_frames", "-of", "default=nk=1:nw=1"]);
    String::from_utf8(command.arg(file_url(path)).output().ok()?.stdout).ok()?.trim().parse().ok()
}
