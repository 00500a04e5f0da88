//! The `ffmpeg` program, and its log.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::thread;

use anyhow::{Context, Result, bail, ensure};

pub const NOT_INSTALLED: &str =
    "video files need ffmpeg and ffprobe, 4.4 or later, on the PATH, and one did not start";
const MAX_COMPLAINTS: usize = 3;

/// The option that keeps ffmpeg from dropping or repeating frames. No spelling suits every version:
/// 4.4 has only the old one, and 9 only the new.
pub static EVERY_FRAME: LazyLock<[&str; 2]> = LazyLock::new(|| {
    let new = ["-fps_mode", "passthrough"];
    let is_known = Command::new("ffmpeg").args(new).arg("-version").output();
    if is_known.is_ok_and(|output| output.status.success()) { new } else { ["-vsync", new[1]] }
});

#[derive(Clone, Copy)]
enum Level {
    Info,
    Warning,
    Error,
}

/// A running ffmpeg, which is stopped if it is dropped unfinished.
pub struct Ffmpeg {
    pub child: Child,
    log: mpsc::Receiver<String>,
    /// The first few errors that it has logged.
    complaints: Vec<String>,
}

impl Ffmpeg {
    /// A command that logs at `level` and above, each line marked with its own level.
    pub fn command(level: &str) -> Command {
        let mut command = Command::new("ffmpeg");
        command.env("AV_LOG_FORCE_NOCOLOR", "1").stdin(Stdio::null()).stdout(Stdio::null());
        command.args([
            "-hide_banner",
            "-nostats",
            "-nostdin",
            "-v",
            &format!("repeat+level+{level}"),
        ]);
        command
    }

    pub fn spawn(command: &mut Command) -> Result<Self> {
        let mut child = (command.stderr(Stdio::piped()).spawn()).context(NOT_INSTALLED)?;
        let lines = BufReader::new(child.stderr.take().context("ffmpeg has no log")?).split(b'\n');
        let (sender, log) = mpsc::channel();
        // A pipe that nobody reads would fill up and block.
        thread::spawn(move || {
            let mut lines = lines.map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Ok(Self { child, log, complaints: Vec::new() })
    }

    /// Waits for the next line of the log, or for its end.
    pub fn next_line(&mut self) -> Option<String> {
        let line = self.log.recv().ok()?;
        if let Some((Level::Error, text)) = split_level(&line)
            && self.complaints.len() < MAX_COMPLAINTS
        {
            self.complaints.push(text.trim().replace(char::is_control, " "));
        }
        Some(line)
    }

    pub fn first_complaint(&self) -> Option<&str> {
        self.complaints.first().map(String::as_str)
    }

    /// Waits for ffmpeg to end, and gives its reasons if it failed.
    pub fn finish(&mut self) -> Result<()> {
        let status = self.child.wait()?;
        while self.next_line().is_some() {}
        match &self.complaints[..] {
            _ if status.success() => Ok(()),
            [] => bail!("ffmpeg ended with {status}"),
            complaints => bail!("ffmpeg reports: {}", complaints.join("; ")),
        }
    }

    /// As `finish`, but any error that it logged is a failure. Old versions exit with 0 when they
    /// cannot write the end of a file.
    pub fn finish_without_errors(&mut self) -> Result<()> {
        self.finish()?;
        ensure!(self.complaints.is_empty(), "ffmpeg reports: {}", self.complaints.join("; "));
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

/// The level of a line of the log, and its text. Only the first mark counts, since the text may be
/// a file's own, such as its title.
fn split_level(line: &str) -> Option<(Level, &str)> {
    line.match_indices('[').find_map(|(start, _)| match line[start..].split_once("] ")? {
        ("[info", text) => Some((Level::Info, text)),
        ("[warning", text) => Some((Level::Warning, text)),
        ("[error" | "[fatal", text) => Some((Level::Error, text)),
        _ => None,
    })
}

/// The text of a line that says that the file ends too soon. Demuxers call a packet corrupt when
/// the file ends within it. Only that of transport streams does so for a gap in the middle too.
pub fn early_end(line: &str) -> Option<&str> {
    let (level, text) = split_level(line)?;
    let is_early_end = match level {
        Level::Info => false,
        Level::Warning => text.starts_with("Packet corrupt") && !line.contains("mpegts"),
        Level::Error => text.contains("partial file") || text.contains("ended prematurely"),
    };
    is_early_end.then_some(text)
}

/// Keeps ffmpeg from taking a leading dash for an option, or a colon for a protocol.
pub fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}
