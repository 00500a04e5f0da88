//! Video files, decoded by ffmpeg. It writes bare pixels to a pipe, and its `showinfo` filter logs
//! each frame's size, format and time just before.

use std::path::Path;
use std::process::{ChildStdout, Stdio};

use anyhow::{Context, Result, bail};
use rcacf::files::Stored;
use yuv::{YuvRange, YuvStandardMatrix};

use super::orientation::Orientation;
use super::raw::{Colors, CutShort, Layout, parse_format, parse_ratio};
use super::{Shown, Time};
use crate::track::ffmpeg::{EVERY_FRAME, Ffmpeg, early_end, file_url};
use crate::track::probe::Probe;

const TICKS_PER_SECOND: u32 = 1_000_000;
const DEPTHS: [&str; 6] = ["", "9le", "10le", "12le", "14le", "16le"];
/// The formats that are only pictures in a row, besides those such as `png_pipe`.
const BARE_FORMATS: [&str; 11] =
    ["av1", "h263", "h264", "hevc", "image2", "m4v", "mjpeg", "mpegvideo", "mpjpeg", "obu", "vvc"];
/// What ffmpeg reports for such a stream if it states no rate.
const FFMPEGS_FRAME_RATE: f64 = 25.0;

pub struct Video {
    ffmpeg: Ffmpeg,
    pixels: ChildStdout,
    /// None for a named pipe, whose start would be used up by probing.
    probe: Option<Probe>,
    /// None leaves the turning to ffmpeg.
    orientation: Option<Orientation>,
    /// ffmpeg's name for the container.
    format: Option<String>,
    frame_rate: Option<f64>,
    /// The demuxer's word that the file ends too soon. ffmpeg still exits with 0.
    early_end: Option<String>,
    frames_read: usize,
    /// The frames that the decoder left out, once the video has ended.
    undecoded: usize,
    /// The time of the frame last described.
    seconds: Option<f64>,
    /// The time that was sought, from which ffmpeg counts.
    start: f64,
}

impl Video {
    pub fn open(path: &Path) -> Result<Self> {
        let probe = path.metadata()?.is_file().then(|| Probe::of(path)).transpose()?;
        Self::start(path, probe, 0.0)
    }

    /// Another reader of the same file, from about this time on.
    pub fn reopen(&self, path: &Path, seconds: f64) -> Result<Self> {
        Self::start(path, self.probe.clone(), seconds)
    }

    /// The latest frame's time, as ffmpeg seeks by it.
    pub fn seconds(&self) -> Option<f64> {
        Some(self.start + self.seconds?)
    }

    fn start(path: &Path, probe: Option<Probe>, start: f64) -> Result<Self> {
        let matrix = probe.as_ref().and_then(|probe| probe.display_matrix.as_deref());
        let orientation = matrix.and_then(Orientation::parse);

        let mut command = Ffmpeg::command("info");
        command.args(orientation.map(|_| "-noautorotate"));
        if start > 0.0 {
            command.args(["-ss", &format!("{start:.6}")]);
        }
        command.args(["-protocol_whitelist", "file", "-i"]).arg(file_url(path));
        if let Some(probe) = &probe {
            command.args(["-map", &format!("0:{}", probe.index)]);
        }
        let filters = filters(orientation.unwrap_or_default());
        command.args(["-an", "-sn", "-dn", "-noautoscale", "-vf", &filters]).args(*EVERY_FRAME);
        // At a variable rate two frames can round to one timestamp, which the muxer would refuse.
        command.args(["-bsf:v", "setts=ts=N", "-f", "rawvideo", "-"]);
        let mut ffmpeg = Ffmpeg::spawn(command.stdout(Stdio::piped()))?;
        let pixels = ffmpeg.child.stdout.take().context("ffmpeg has no output")?;
        Ok(Self {
            ffmpeg,
            pixels,
            probe,
            orientation,
            format: None,
            frame_rate: None,
            early_end: None,
            frames_read: 0,
            undecoded: 0,
            seconds: None,
            start: start.max(0.0),
        })
    }

    pub fn stated_frame_count(&self) -> Option<usize> {
        self.probe.as_ref()?.frame_count
    }

    /// The first fault that the decoder has gone past.
    pub fn damage(&self) -> Option<String> {
        let logged = self.ffmpeg.first_complaint().filter(|_| self.early_end.is_none());
        let left_out = || format!("{} frames cannot be decoded, and have no rows", self.undecoded);
        logged.map(str::to_owned).or_else(|| (self.undecoded > 0).then(left_out))
    }

    pub fn next(&mut self) -> Result<Option<Shown>> {
        let Some(layout) = self.next_layout()? else {
            self.ffmpeg.finish()?;
            if let (None, Some(probe)) = (&self.early_end, &self.probe) {
                self.early_end = probe.early_end()?;
            }
            if let Some(cause) = &self.early_end {
                bail!("the file ends early; ffmpeg reports: {cause}");
            }
            if let Some(probe) = &self.probe {
                probe.check_is_whole(self.frames_read)?;
                self.undecoded = probe.count_undecoded(self.frames_read)?;
            }
            return Ok(None);
        };
        let picture = layout.read(&mut self.pixels);
        if picture.as_ref().is_err_and(anyhow::Error::is::<CutShort>) {
            self.ffmpeg.finish()?;
        }
        let shown = Shown { picture: picture?, time: self.time(), stored: self.stored(layout) };
        self.frames_read += 1;
        Ok(Some(shown))
    }

    /// A bare stream has a rate at most. The times that ffmpeg gives it vary with the version.
    fn time(&self) -> Time {
        let format = self.format.as_deref().unwrap_or_default();
        let seconds = if BARE_FORMATS.contains(&format) || format.ends_with("_pipe") {
            let stated_rate = self.frame_rate.filter(|&rate| rate != FFMPEGS_FRAME_RATE);
            stated_rate.map(|rate| self.frames_read as f64 / rate)
        } else {
            self.seconds
        };
        seconds.map_or(Time::Assumed(FFMPEGS_FRAME_RATE), Time::Seconds)
    }

    fn stored(&self, shown: Layout) -> Stored {
        let orientation = self.orientation.unwrap_or_default();
        let stretched = self.probe.as_ref().filter(|probe| !probe.has_square_pixels);
        let size = stretched.map_or(shown.size, |probe| orientation.turned(probe.size));
        Stored { size, flips: orientation.flips_without_mirror() }
    }

    /// Reads the log up to the end of the next frame's description. ffmpeg's threads can break into
    /// each other's lines, so no place within a line is relied on.
    fn next_layout(&mut self) -> Result<Option<Layout>> {
        let mut layout = None;
        while let Some(line) = self.ffmpeg.next_line() {
            self.note_facts(&line);
            if field(&line, " pts_time:").is_some() && field(&line, " iskey:").is_some() {
                let unknown = || format!("cannot understand ffmpeg's line {line:?}");
                let (size, format) = parse_frame(&line).with_context(unknown)?;
                layout = Some(Layout::new(size, format)?);
                let ticks = field(&line, " pts:").and_then(|ticks| ticks.parse::<f64>().ok());
                self.seconds = ticks.map(|ticks| ticks / f64::from(TICKS_PER_SECOND));
            }
            if let Some((layout, range)) = layout.as_mut().zip(field(&line, "color_range:")) {
                layout.range =
                    if range.starts_with("pc") { YuvRange::Full } else { YuvRange::Limited };
                layout.matrix = field(&line, "color_space:").and_then(parse_matrix);
                return Ok(Some(*layout));
            }
        }
        Ok(None)
    }

    /// Keeps what a line of the log says of the video as a whole.
    fn note_facts(&mut self, line: &str) {
        if self.early_end.is_none() {
            self.early_end = early_end(line).map(str::to_owned);
        }
        if self.format.is_none() {
            self.format = field(line, "Input #0,").map(|name| name.trim_end_matches(',').into());
        }
        if line.contains("config in time_base:") {
            self.frame_rate = field(line, "frame_rate:").and_then(|ratio| parse_ratio(ratio, '/'));
        }
    }
}

/// Square pixels and upright, as a player shows them, in whichever of our formats loses least.
fn filters(orientation: Orientation) -> String {
    let planar = ["gray", "yuv420p", "yuv422p", "yuv444p"]
        .map(|name| DEPTHS.map(|depth| format!("{name}{depth}")));
    let formats = planar.concat().join("|") + "|yuvj420p|yuvj422p|yuvj444p|rgb24|rgb48le";
    format!(
        "scale=round(iw*sar):ih,{}format={formats},settb=1/{TICKS_PER_SECOND},showinfo=checksum=0",
        orientation.filters()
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

fn parse_matrix(name: &str) -> Option<YuvStandardMatrix> {
    Some(match name {
        "bt470bg" | "smpte170m" => YuvStandardMatrix::Bt601,
        "bt709" => YuvStandardMatrix::Bt709,
        "bt2020nc" | "bt2020c" => YuvStandardMatrix::Bt2020,
        "smpte240m" => YuvStandardMatrix::Smpte240,
        "fcc" => YuvStandardMatrix::Fcc,
        _ => return None,
    })
}
