//! The tracks, in the format that was asked for.

mod cvat;
mod rows;
mod yolo;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::cast::Cast;
use super::mark::{Mark, Stamp, rounded};
use cvat::Cvat;
use rows::Row;
use yolo::Yolo;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Comma-separated values under a header
    Csv,
    /// JSON Lines: an object for each row
    Jsonl,
    /// MOTChallenge's rows, with pixels counted from 1
    Mot,
    /// CVAT for video 1.1, which is XML
    Cvat,
    /// A YOLO label file for each frame, in the folder that --out names
    Yolo,
}

pub struct Output<'a> {
    cast: &'a Cast,
    writer: Writer,
}

enum Writer {
    Csv(Box<csv::Writer<io::Stdout>>),
    Jsonl,
    /// Each target's id.
    Mot(Vec<u32>),
    Cvat(Cvat),
    Yolo(Yolo),
}

impl<'a> Output<'a> {
    pub fn new(format: Format, folder: Option<&Path>, cast: &'a Cast) -> Result<Self> {
        let writer = match (format, folder) {
            (Format::Yolo, Some(folder)) => Writer::Yolo(Yolo::new(folder, cast)?),
            (Format::Yolo, None) => bail!("--format yolo needs --out with a folder"),
            (_, Some(_)) => bail!("--out is for --format yolo; the others go to standard output"),
            (Format::Csv, _) => Writer::Csv(Box::new(csv::Writer::from_writer(io::stdout()))),
            (Format::Jsonl, _) => Writer::Jsonl,
            (Format::Mot, _) => Writer::Mot(mot_ids(cast)),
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
            Writer::Mot(ids) => {
                marks.iter().try_for_each(|mark| Ok(write_mot(stamp, mark, ids[mark.target])?))
            }
            Writer::Cvat(cvat) => {
                cvat.add(stamp, marks);
                Ok(())
            }
            Writer::Yolo(yolo) => return yolo.write(stamp, marks),
        }
        .context("standard output")
    }

    pub fn finish(self) -> Result<()> {
        match self.writer {
            Writer::Cvat(cvat) => {
                cvat.write(self.cast, io::BufWriter::new(io::stdout())).context("standard output")
            }
            _ => Ok(()),
        }
    }
}

/// The names themselves if they are all plain numbers from 1 up, or else the targets' order.
fn mot_ids(cast: &Cast) -> Vec<u32> {
    let own = cast
        .names
        .iter()
        .map(|name| name.parse().ok().filter(|id: &u32| *id > 0 && id.to_string() == *name));
    own.collect::<Option<_>>().unwrap_or_else(|| (1..).take(cast.names.len()).collect())
}

fn write_mot(stamp: &Stamp, mark: &Mark, id: u32) -> io::Result<()> {
    let Some([left, top, right, bottom]) = mark.visible_edges(stamp.size) else { return Ok(()) };
    let (x, y, width, height) = (left + 1.0, top + 1.0, right - left, bottom - top);
    let (frame, confidence) = (stamp.number, rounded(mark.confidence));
    writeln!(
        io::stdout(),
        "{frame},{id},{x:.3},{y:.3},{width:.3},{height:.3},{confidence},-1,-1,-1"
    )
}
