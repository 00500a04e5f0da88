//! What a video file states of itself, as `ffprobe` reads it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::ffmpeg::{NOT_INSTALLED, early_end, file_url};

/// The pixels that a stream's mark as the default is worth, as in ffmpeg's own choice.
const DEFAULT_BONUS: u64 = 5_000_000;

/// The video stream that is read.
#[derive(Clone)]
pub struct Probe {
    path: PathBuf,
    container: String,
    pub index: usize,
    pub size: (u32, u32),
    pub has_square_pixels: bool,
    pub display_matrix: Option<String>,
    pub frame_count: Option<usize>,
}

#[derive(Deserialize)]
struct Report {
    streams: Vec<Stream>,
    format: Format,
}

#[derive(Deserialize)]
struct Format {
    format_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    index: usize,
    width: u32,
    height: u32,
    sample_aspect_ratio: Option<String>,
    nb_frames: Option<String>,
    disposition: Disposition,
    side_data_list: Vec<SideData>,
}

#[derive(Default, Deserialize)]
struct Disposition {
    default: u64,
}

#[derive(Deserialize)]
struct SideData {
    displaymatrix: Option<String>,
}

impl Probe {
    pub fn of(path: &Path) -> Result<Self> {
        let options = ["-select_streams", "V", "-show_streams", "-show_format", "-of", "json"];
        let Report { streams, format } = serde_json::from_str(&ffprobe(path, &options)?.answer)?;
        // Of equals, the first.
        let best = streams.into_iter().rev().max_by_key(|stream| {
            u64::from(stream.width) * u64::from(stream.height)
                + DEFAULT_BONUS * stream.disposition.default
        });
        let stream = best.context("the file holds no video")?;
        Ok(Self {
            path: path.to_owned(),
            container: format.format_name,
            index: stream.index,
            size: (stream.width, stream.height),
            has_square_pixels: stream.sample_aspect_ratio.is_none_or(|ratio| ratio == "1:1"),
            display_matrix: stream.side_data_list.into_iter().find_map(|data| data.displaymatrix),
            frame_count: stream.nb_frames.and_then(|count| count.parse().ok()),
        })
    }

    /// The demuxer's word that the file ends too soon. ffmpeg logs it too, but there another thread's
    /// line may swallow it.
    pub fn early_end(&self) -> Result<Option<String>> {
        let options = ["-v", "level+warning", "-count_packets", "-show_entries", "stream=index"];
        let log = ffprobe(&self.path, &options)?.log;
        Ok(log.lines().find_map(early_end).map(str::to_owned))
    }

    /// Fails if the file holds fewer frames than it states. A whole file too may show fewer, so
    /// its packets are counted: MP4 states those that its edits hide, and AVI states ticks of its
    /// clock, at which a frame may be missing.
    pub fn check_is_whole(&self, shown: usize) -> Result<()> {
        let Some(stated) = self.frame_count.filter(|&stated| shown < stated) else { return Ok(()) };
        let ticks = self.packet_ticks()?;
        let longest_step = ticks.windows(2).map(|pair| pair[1].saturating_sub(pair[0])).max();
        let end = ticks.last().map_or(0, |last| last.saturating_add(longest_step.unwrap_or(1)));
        let held = if self.is_mp4() { ticks.len() } else { end.max(ticks.len()) };
        ensure!(
            held >= stated,
            "the file ends early: it holds {held} of the {stated} frames that it states"
        );
        Ok(())
    }

    /// How many frames of an MP4 were neither shown nor hidden by its edits. The decoder says
    /// nothing of those before the first keyframe.
    pub fn count_undecoded(&self, shown: usize) -> Result<usize> {
        if !self.is_mp4() || self.frame_count.is_none_or(|stated| shown >= stated) {
            return Ok(0);
        }
        let flags = self.of_each_packet("flags", &[])?;
        Ok(flags.lines().filter(|flags| !flags.contains('D')).count().saturating_sub(shown))
    }

    /// When each packet is decoded, in the stream's own unit. It is 0 if earlier or not known.
    pub fn packet_ticks(&self) -> Result<Vec<usize>> {
        let unedited: &[_] = if self.is_mp4() { &["-ignore_editlist", "1"] } else { &[] };
        let ticks = self.of_each_packet("dts", unedited)?;
        Ok(ticks.lines().map(|tick| tick.parse().unwrap_or(0)).collect())
    }

    fn of_each_packet(&self, field: &str, options: &[&str]) -> Result<String> {
        let (index, field) = (self.index.to_string(), format!("packet={field}"));
        let query =
            ["-select_streams", &index, "-show_entries", &field, "-of", "default=nk=1:nw=1"];
        Ok(ffprobe(&self.path, &[&query, options].concat())?.answer)
    }

    /// MOV is the same format.
    fn is_mp4(&self) -> bool {
        self.container.contains("mp4")
    }
}

struct Printed {
    answer: String,
    log: String,
}

fn ffprobe(path: &Path, options: &[&str]) -> Result<Printed> {
    let mut command = Command::new("ffprobe");
    command.env("AV_LOG_FORCE_NOCOLOR", "1").stdin(Stdio::null());
    command.args(["-v", "error", "-protocol_whitelist", "file"]).args(options).arg(file_url(path));
    let output = command.output().context(NOT_INSTALLED)?;
    let log = String::from_utf8_lossy(&output.stderr);
    let reasons = Vec::from_iter(log.lines().map(|line| line.rsplit("] ").next().unwrap_or(line)));
    let last_reasons = &reasons[reasons.len().saturating_sub(2)..];
    ensure!(
        output.status.success(),
        "ffprobe ended with {}: {}",
        output.status,
        last_reasons.join("; ")
    );
    Ok(Printed {
        answer: String::from_utf8_lossy(&output.stdout).into_owned(),
        log: log.into_owned(),
    })
}
