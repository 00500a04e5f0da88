//! Video files, through the `ffmpeg` program.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};

/// Square pixels, as a player shows them, in the colours that [`rcacf::Frame`] expects. ffmpeg
/// itself turns a rotated video upright first.
const DECODING_FILTER: &str = "scale=round(iw*sar):ih:out_color_matrix=bt601:out_range=tv";

/// Players want 4:2:0, which needs even sides.
const ENCODING_FILTER: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2:0:0,format=yuv420p";

const MAX_LOG_BYTES: u64 = 2000;
const MAX_LOG_LINES: usize = 3;

/// A running ffmpeg, which is stopped if it is dropped unfinished.
pub struct Ffmpeg {
    child: Child,
    /// A file, since a pipe that nobody reads would fill up and block.
    log: File,
}

impl Ffmpeg {
    /// Starts to decode `path` to a Y4M stream, with no frame dropped or repeated.
    pub fn decode(path: &Path) -> Result<(Self, ChildStdout)> {
        let mut command = Command::new("ffmpeg");
        command.args(["-v", "error", "-nostdin", "-xerror", "-protocol_whitelist", "file", "-i"]);
        command.arg(file_url(path)).args(["-map", "0:V:0", "-fps_mode", "passthrough"]);
        // At a variable rate two frames can round to one timestamp, which the muxer would refuse.
        command.args(["-bsf:v", "setts=ts=N"]);
        command.args(["-vf", DECODING_FILTER, "-pix_fmt", "yuv420p", "-f", "yuv4mpegpipe", "-"]);
        let mut ffmpeg = Self::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()))?;
        let stream = ffmpeg.child.stdout.take().context("ffmpeg has no output")?;
        Ok((ffmpeg, stream))
    }

    /// Starts to encode the RGB frames given to [`Self::feed`], as the extension of `path` says.
    pub fn encode(path: &Path, (width, height): (u32, u32), frame_rate: f64) -> Result<Self> {
        let mut command = Command::new("ffmpeg");
        command.args(["-v", "error", "-n", "-f", "rawvideo", "-pixel_format", "rgb24"]);
        command.args(["-video_size", &format!("{width}x{height}")]);
        command.args(["-framerate", &frame_rate.to_string(), "-i", "-"]);
        command.args(["-vf", ENCODING_FILTER, "-colorspace", "smpte170m"]).arg(file_url(path));
        Self::spawn(command.stdin(Stdio::piped()).stdout(Stdio::null()))
    }

    fn spawn(command: &mut Command) -> Result<Self> {
        let log = tempfile::tempfile().context("cannot make a temporary file for ffmpeg's log")?;
        let child = (command.stderr(log.try_clone()?).spawn())
            .context("video files need ffmpeg 5.1 or later on the PATH, and it did not start")?;
        Ok(Self { child, log })
    }

    pub fn feed(&mut self, pixels: &[u8]) -> Result<()> {
        if self.child.stdin.as_mut().is_none_or(|stdin| stdin.write_all(pixels).is_err()) {
            self.finish()?;
            bail!("ffmpeg stopped before the last frame");
        }
        Ok(())
    }

    /// Waits for ffmpeg to end. Any error that it logged counts, since it exits with 0 on some cut
    /// files.
    pub fn finish(&mut self) -> Result<()> {
        let status = self.child.wait()?;
        let mut log = Vec::new();
        self.log.rewind()?;
        (&self.log).take(MAX_LOG_BYTES).read_to_end(&mut log)?;
        let log = String::from_utf8_lossy(&log);
        let complaints: Vec<_> = log.lines().take(MAX_LOG_LINES).map(without_sender).collect();
        if !complaints.is_empty() {
            bail!("ffmpeg reports: {}", complaints.join("; "));
        } else if !status.success() {
            bail!("ffmpeg ended with {status}");
        }
        Ok(())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Both do nothing if it has already ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The number of frames, where `ffprobe` is at hand and the container states it.
pub fn stated_frame_count(path: &Path) -> Option<usize> {
    let mut command = Command::new("ffprobe");
    command.args(["-protocol_whitelist", "file", "-select_streams", "V:0"]);
    command.args(["-show_entries", "stream=nb_frames", "-of", "default=nk=1:nw=1"]);
    String::from_utf8(command.arg(file_url(path)).output().ok()?.stdout).ok()?.trim().parse().ok()
}

/// Keeps ffmpeg from taking a leading dash for an option, or a colon for a protocol.
fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// Drops the `[h264 @ 0x55d0]` with which a log line may begin.
fn without_sender(line: &str) -> &str {
    line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(line, |(_, text)| text)
}
