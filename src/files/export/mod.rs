//! The tracks, in the format that was asked for.

mod cvat;
mod mot;
mod rows;
mod yolo;

use anyhow::Result;

use super::{Cast, FileError, Mark, Stamp};
use cvat::Cvat;
use mot::Mot;
use rows::Row;
use yolo::Yolo;

/// How tracks are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Comma-separated values under a header
    Csv,
    /// JSON Lines: an object for each row
    Jsonl,
    /// MOTChallenge's results, with pixels counted from 1
    Mot,
    /// MOTChallenge's ground truth. As a folder, it has the labels too
    MotGt,
    /// CVAT for video 1.1, which is XML
    Cvat,
    /// A folder with a YOLO label file for each frame
    Yolo,
}

/// Text to append to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The file's path within a folder, or `None` if the export is one file.
    pub path: Option<String>,
    /// The text to append. The file must be created even if this is empty.
    pub text: String,
}

/// Turns each frame's marks into text, as soon as the format allows.
pub struct Exporter(Writer);

enum Writer {
    Csv { has_header: bool },
    Jsonl,
    Mot(Mot),
    Cvat(Cvat),
    Yolo(Yolo),
}

impl Piece {
    fn of_stream(text: String) -> Self {
        Self { path: None, text }
    }

    fn of_file(path: &str, text: String) -> Self {
        Self { path: Some(path.to_owned()), text }
    }
}

impl Exporter {
    /// Makes an exporter, and returns it with the pieces to write before the first frame. `is_folder` matters only
    /// to [`Format::MotGt`], which can be a single file or a folder.
    pub fn new(format: Format, is_folder: bool, cast: &Cast) -> (Self, Vec<Piece>) {
        let writer = match format {
            Format::Csv => Writer::Csv { has_header: false },
            Format::Jsonl => Writer::Jsonl,
            Format::Mot => Writer::Mot(Mot::results(cast)),
            Format::MotGt if is_folder => Writer::Mot(Mot::labelled_truth(cast)),
            Format::MotGt => Writer::Mot(Mot::truth(cast)),
            Format::Cvat => Writer::Cvat(Cvat::default()),
            Format::Yolo => Writer::Yolo(Yolo::new(cast)),
        };
        let pieces = match &writer {
            Writer::Mot(mot) => mot.start(),
            Writer::Yolo(yolo) => yolo.start(),
            _ => Vec::new(),
        };
        (Self(writer), pieces)
    }

    /// Takes the next frame, with its marks in the order of their targets.
    ///
    /// # Errors
    ///
    /// If YOLO cannot name a file after the frame's image.
    pub fn add(
        &mut self,
        stamp: &Stamp,
        marks: &[Mark],
        cast: &Cast,
    ) -> Result<Vec<Piece>, FileError> {
        self.0.add(stamp, marks, cast).map_err(FileError)
    }

    /// Returns the pieces that are left to write. Only [`Format::Cvat`] calls `goes_on_after`, which says whether
    /// the clip has a frame after the one with the given number.
    pub fn finish(self, cast: &Cast, goes_on_after: impl FnOnce(usize) -> bool) -> Vec<Piece> {
        let Writer::Cvat(mut cvat) = self.0 else { return Vec::new() };
        cvat.end_tracks(goes_on_after);
        let mut text = String::new();
        cvat.write(cast, &mut text).expect("a string takes any text");
        vec![Piece::of_stream(text)]
    }
}

impl Writer {
    fn add(&mut self, stamp: &Stamp, marks: &[Mark], cast: &Cast) -> Result<Vec<Piece>> {
        let rows = marks.iter().map(|mark| Row::new(stamp, mark, cast));
        let text = match self {
            Self::Csv { has_header } => {
                let text = super::table::write(rows.map(Row::escaped), !*has_header)?;
                *has_header |= !marks.is_empty();
                text
            }
            Self::Jsonl => {
                rows.map(|row| Ok(serde_json::to_string(&row)? + "\n")).collect::<Result<_>>()?
            }
            Self::Mot(mot) => return Ok(vec![mot.add(stamp, marks, cast)]),
            Self::Cvat(cvat) => {
                cvat.add(stamp, marks);
                return Ok(Vec::new());
            }
            Self::Yolo(yolo) => return yolo.add(stamp, marks, cast),
        };
        Ok(vec![Piece::of_stream(text)])
    }
}
