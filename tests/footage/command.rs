//! Runs the command and reads its rows.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use rcacf::BoundingBox;

use super::{FIRST_BOX, assert_holds, true_box};

pub struct Ended {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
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

pub trait Run {
    fn run(&mut self) -> Ended;
}

impl Run for Command {
    fn run(&mut self) -> Ended {
        let output = self.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Ended { code: output.status.code(), stdout, stderr }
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
