use std::io;
use std::path::{Path, PathBuf};

/// The most runs that [`Protocol::Jitter`](super::Protocol::Jitter) may ask for.
pub const MAX_JITTER_RUNS: usize = 100;

pub(super) type Result<T> = std::result::Result<T, EvalError>;

/// Why footage could not be read, run or scored. The message holds the whole cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EvalError {
    /// A file or folder could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },

    /// A file or folder does not hold what it should.
    #[error("{}: {problem}", path.display())]
    Content {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong, with the line and value where there is one.
        problem: String,
    },

    /// The images of a folder are not the frames of one clip, by their names.
    #[error("{}: {:?} and {:?} are not two frames of one series", folder.display(), names[0], names[1])]
    MixedImages {
        /// The folder.
        folder: PathBuf,
        /// The names of two files that do not belong to the same series.
        names: [String; 2],
    },

    /// A tracker refused a frame, a start box or its config.
    #[error("{}: tracker `{label}`: {cause}", path.display())]
    Tracker {
        /// The frame's file.
        path: PathBuf,
        /// The contender's label.
        label: String,
        /// What the tracker reported.
        cause: crate::Error,
    },

    /// [`Protocol::Jitter`](super::Protocol::Jitter) asks for no runs, or too many.
    #[error("{0} jittered runs: there must be 1 to {MAX_JITTER_RUNS}")]
    JitterRuns(usize),
}

impl EvalError {
    pub(super) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(super) fn content(path: &Path, problem: impl ToString) -> Self {
        Self::Content { path: path.to_owned(), problem: problem.to_string() }
    }
}
