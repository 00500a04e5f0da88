//! The tracks, in the format that was asked for.

mod cvat;
mod mot;
mod rows;
mod yolo;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::cast::Cast;
use super::clip::Clip;
use super::mark::{Mark, Stamp};
use cvat::Cvat;
use mot::Mot;
use rows::Row;
use yolo::Yolo;

const STANDARD_OUTPUT: &str = "standard output";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Comma-separated values under a header
    Csv,
    /// JSON Lines: an object for each row
    Jsonl,
    /// MOTChallenge's results, with pixels counted from 1
    Mot,
    /// MOTChallenge's ground truth. With --out, a folder that has the labels too
    MotGt,
    /// CVAT for video 1.1, which is XML
    Cvat,
    /// A YOLO label file for each frame, in the folder that --out names
    Yolo,
}

impl Format {
    pub fn has_times(self) -> bool {
        matches!(self, Self::Csv | Self::Jsonl)
    }
}

pub enum Output {
    Csv(Box<csv::Writer<io::Stdout>>),
    Jsonl,
    Mot(Mot),
    Cvat(Cvat),
    Yolo(Yolo),
}

impl Output {
    pub fn new(format: Format, folder: Option<&Path>, cast: &Cast) -> Result<Self> {
        Ok(match (format, folder) {
            (Format::Yolo, Some(folder)) => Self::Yolo(Yolo::new(folder, cast)?),
            (Format::Yolo, None) => bail!("--format yolo needs --out with a folder"),
            (Format::MotGt, Some(folder)) => Self::Mot(Mot::labelled_truth(cast, folder)?),
            (_, Some(_)) => {
                bail!("--out is for --format yolo and mot-gt; the others go to standard output")
            }
            (Format::Csv, _) => Self::Csv(Box::new(csv::Writer::from_writer(io::stdout()))),
            (Format::Jsonl, _) => Self::Jsonl,
            (Format::Mot, _) => Self::Mot(Mot::results(cast)),
            (Format::MotGt, _) => Self::Mot(Mot::truth(cast)),
            (Format::Cvat, _) => Self::Cvat(Cvat::default()),
        })
    }

    /// Rows are printed without delay.
    pub fn write(&mut self, stamp: &Stamp, marks: &[Mark], cast: &Cast) -> Result<()> {
        let mut rows = marks.iter().map(|mark| Row::new(stamp, mark, cast));
        match self {
            Self::Csv(writer) => {
                // Flushing after each row keeps a closed pipe out of the writer's own errors.
                rows.try_for_each(|row| {
                    writer.serialize(row.escaped())?;
                    anyhow::Ok(writer.flush()?)
                })
            }
            Self::Jsonl => rows.try_for_each(|row| {
                Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&row)?)?)
            }),
            Self::Mot(mot) => return mot.write(stamp, marks, cast),
            Self::Cvat(cvat) => {
                cvat.add(stamp, marks);
                Ok(())
            }
            Self::Yolo(yolo) => return yolo.write(stamp, marks, cast),
        }
        .context(STANDARD_OUTPUT)
    }

    pub fn finish(self, clip: &mut Clip, cast: &Cast) -> Result<()> {
        let Self::Cvat(mut cvat) = self else { return Ok(()) };
        cvat.end_tracks(clip);
        cvat.write(cast, io::BufWriter::new(io::stdout())).context(STANDARD_OUTPUT)
    }
}
