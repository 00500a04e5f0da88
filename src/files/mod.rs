//! Reads and writes users' files: keyframes, detections, and tracks in the formats of other tools.
//!
//! Everything here works on strings and opens no file, so that the command and the browser page can share it.

mod cast;
mod detections;
mod export;
mod keyframes;
mod mark;
mod table;

pub use cast::Cast;
pub use detections::DetectionFile;
pub use export::{Exporter, Format, Piece};
pub use keyframes::KeyframeFile;
pub use mark::{Mark, Stamp, Stored};

/// Why a file cannot be read or written. It names the line and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct FileError(anyhow::Error);
