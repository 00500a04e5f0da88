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

pub struct Output<'a> {
    cast: &'a Cast,
    writer: Writer,
}

enum Writer {
    Csv(Box<csv::Writer<io::Stdout>>),
    Jsonl,
    Mot(Mot),
    Cvat(Cvat),
    Yolo(Yolo),
}

impl<'a> Output<'a> {
    pub fn new(format: Format, folder: Option<&Path>, cast: &'a Cast) -> Result<Self> {
        let writer = match (format, folder) {
            (Format::Yolo, Some(folder)) => Writer::Yolo(Yolo::new(folder, cast)?),
            (Format::Yolo, None) => bail!("--format yolo needs --out with a folder"),
            (Format::MotGt, Some(folder)) => Writer::Mot(Mot::labelled_truth(cast, folder)?),
            (_, Some(_)) => {
                bail!("--out is for --format yolo and mot-gt; the others go to standard output")
            }
            (Format::Csv, _) => Writer::Csv(Box::new(csv::Writer::from_writer(io::stdout()))),
            (Format::Jsonl, _) => Writer::Jsonl,
            (Format::Mot, _) => Writer::Mot(Mot::results(cast)),
            (Format::MotGt, _) => Writer::Mot(Mot::truth(cast)),
            (Format::Cvat, _) => Writer::Cvat(Cvat::new(cast)),
        };
        Ok(Self { cast, writer })
    }

    /// Rows are printed without delay.
    pub fn write(&mut self, stamp: &Stamp, marks: &[Mark]) -> Result<()> {
        let mut rows = marks.iter().map(|mark| Row::new(stamp, mark, self.cast));
        match &mut self.writer {
            Writer::Csv(writer) => {
                // Flushing after each row keeps a closed pipe out of the writer's own errors.
                rows.try_for_each(|row| {
                    writer.serialize(row.escaped())?;
                    anyhow::Ok(writer.flush()?)
                })
            }
            Writer::Jsonl => rows.try_for_each(|row| {
                Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&row)?)?)
            }),
            Writer::Mot(mot) => return mot.write(stamp, marks),
            Writer::Cvat(cvat) => {
                cvat.add(stamp, marks);
                Ok(())
            }
            Writer::Yolo(yolo) => return yolo.write(stamp, marks),
        }
        .context(STANDARD_OUTPUT)
    }

    pub fn finish(self, clip: &mut Clip) -> Result<()> {
        let Writer::Cvat(mut cvat) = self.writer else { return Ok(()) };
        cvat.end_tracks(clip);
        cvat.write(self.cast, io::BufWriter::new(io::stdout())).context(STANDARD_OUTPUT)
    }
}
