//! Runs the command and reads its rows.

use std::collections::HashMap;
use std::io::PipeWriter;
use std::path::Path;
use std::process::Command;

use rcacf::BoundingBox;

use super::{FIRST_BOX, assert_holds, true_box};

pub struct Ended {
    pub code: Option<i32>,
    pub stdout: String,
    /// Without the line on assumed times, which every folder of images gives.
    pub stderr: String,
    pub assumed_times: Option<String>,
}

pub fn rcacf(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rcacf"));
    command.current_dir(folder).args(args);
    command
}

/// `rcacf track` on the generated target.
pub fn track(folder: &Path, input: &str, options: &[&str]) -> Command {
    rcacf(folder, &[&["track", input, "--box", FIRST_BOX], options].concat())
}

/// `command` on a disk that takes no file above `bytes`.
pub fn on_full_disk(command: &Command, bytes: u64) -> Command {
    let mut limited = Command::new("sh");
    // With the signal ignored, a write past the limit fails as one to a full disk does.
    limited.args(["-c", &format!("trap '' XFSZ; exec prlimit --fsize={bytes} \"$@\""), "sh"]);
    limited.arg(command.get_program()).args(command.get_args());
    limited.current_dir(command.get_current_dir().unwrap());
    limited
}

/// A standard output whose reader has gone.
pub fn closed_pipe() -> PipeWriter {
    std::io::pipe().unwrap().1
}

pub trait Run {
    fn run(&mut self) -> Ended;
}

impl Run for Command {
    fn run(&mut self) -> Ended {
        let output = self.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        let is_on_times = |line: &&str| line.contains("the times assume");
        let assumed_times = stderr.split_inclusive('\n').find(is_on_times).map(str::to_owned);
        let stderr = stderr.replacen(assumed_times.as_deref().unwrap_or_default(), "", 1);
        Ended { code: output.status.code(), stdout, stderr, assumed_times }
    }
}

impl Ended {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!((self.code, self.stderr.as_str()), (Some(0), ""));
        self
    }

    /// Succeeds, with one line on standard error.
    #[track_caller]
    pub fn warns_of(self, part: &str) -> Self {
        assert_eq!((self.code, self.stderr.lines().count()), (Some(0), 1), "{}", self.stderr);
        assert_holds(&self.stderr, part);
        self
    }

    #[track_caller]
    pub fn fails_with(self, parts: &[&str]) -> Self {
        assert!(matches!(self.code, Some(1 | 2)), "{:?}: {}", self.code, self.stderr);
        parts.iter().for_each(|part| assert_holds(&self.stderr, part));
        self
    }

    /// Each CSV row's frame number and box.
    pub fn rows(&self) -> Vec<(u32, BoundingBox)> {
        let mut reader = csv::Reader::from_reader(self.stdout.as_bytes());
        let rows = reader.deserialize::<HashMap<String, String>>().map(Result::unwrap);
        let row = |row: HashMap<_, String>| {
            let [x, y, width, height] =
                ["x", "y", "width", "height"].map(|name| row[name].parse().unwrap());
            (row["frame"].parse().unwrap(), BoundingBox::new(x, y, width, height))
        };
        rows.map(row).collect()
    }

    /// Checks that the times are not assumed, start at 0 and are this many seconds apart.
    #[track_caller]
    pub fn has_interval(self, seconds: f64) -> Self {
        assert_eq!(self.assumed_times, None);
        let times = self.column("time");
        assert!(times.len() > 1);
        for (index, time) in (0..).zip(times) {
            let error = time.parse::<f64>().unwrap() - f64::from(index) * seconds;
            assert!(error.abs() < 1e-5, "row {index} is at {time} s");
        }
        self
    }

    pub fn column(&self, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.stdout.as_bytes());
        let rows = reader.deserialize::<HashMap<String, String>>();
        rows.map(|row| row.unwrap()[name].clone()).collect()
    }

    /// Checks that the rows follow the generated target through exactly these frames.
    #[track_caller]
    pub fn follows(self, numbers: impl IntoIterator<Item = u32>) -> Self {
        let rows = self.rows();
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.0)), Vec::from_iter(numbers));
        for (number, bbox) in rows {
            assert!(bbox.iou(&true_box(number - 1)) > 0.7, "frame {number}: {bbox}");
        }
        self
    }
}
