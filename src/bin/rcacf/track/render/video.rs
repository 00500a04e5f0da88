//! Video, encoded by ffmpeg. The frames reach it in IVF, the simplest container with timestamps.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Result, bail};
use image::RgbImage;

use crate::track::ffmpeg::{EVERY_FRAME, Ffmpeg, file_url};
use crate::track::probe::Probe;

/// A whole number for each frame at 24, 25, 29.97, 30, 50 and 60 frames a second.
const TICKS_PER_SECOND: u32 = 60_000;
/// Players want 4:2:0, which needs even sides.
const FILTERS: &str =
    "pad=ceil(iw/2)*2:ceil(ih/2)*2:0:0,scale=out_color_matrix=bt601,format=yuv420p";

pub struct VideoWriter {
    ffmpeg: Ffmpeg,
    path: PathBuf,
    frames_fed: usize,
}

impl VideoWriter {
    /// The extension of `path` chooses the container and the codec.
    pub fn new(path: &Path, (width, height): (u32, u32)) -> Result<Self> {
        let mut command = Ffmpeg::command("error");
        command.args(["-n", "-f", "ivf", "-c:v", "rawvideo", "-i", "-"]);
        command.args(["-vf", FILTERS, "-colorspace", "smpte170m"]);
        if is_avi(path) {
            // AVI has a constant rate, and its usual codec a very low bit rate unless told.
            command.args(["-qmin", "1", "-q:v", "1"]);
        } else {
            command.args(*EVERY_FRAME).args(["-enc_time_base", &format!("1:{TICKS_PER_SECOND}")]);
        }
        let ffmpeg = Ffmpeg::spawn(command.arg(file_url(path)).stdin(Stdio::piped()))?;
        let mut writer = Self { ffmpeg, path: path.to_owned(), frames_fed: 0 };
        let [width, height] = [width, height].map(|side| (side as u16).to_le_bytes());
        let time_base = [TICKS_PER_SECOND, 1, 0, 0].map(u32::to_le_bytes);
        writer.feed(&[b"DKIF\0\0\x20\0RGB\x18", &width, &height, time_base.as_flattened()])?;
        Ok(writer)
    }

    pub fn add(&mut self, image: &RgbImage, seconds: f64) -> Result<()> {
        let ticks = (seconds * f64::from(TICKS_PER_SECOND)).round() as u64;
        self.frames_fed += 1;
        self.feed(&[&(image.len() as u32).to_le_bytes(), &ticks.to_le_bytes(), image])
    }

    /// Returns how many frames were left out.
    pub fn finish(mut self) -> Result<usize> {
        self.ffmpeg.finish_without_errors()?;
        if !is_avi(&self.path) {
            return Ok(0);
        }
        Ok(self.frames_fed.saturating_sub(Probe::of(&self.path)?.packet_ticks()?.len()))
    }

    fn feed(&mut self, parts: &[&[u8]]) -> Result<()> {
        let stdin = self.ffmpeg.child.stdin.as_mut();
        if stdin.is_none_or(|stdin| parts.iter().any(|part| stdin.write_all(part).is_err())) {
            self.ffmpeg.finish_without_errors()?;
            bail!("ffmpeg stopped before the last frame");
        }
        Ok(())
    }
}

fn is_avi(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("avi"))
}
