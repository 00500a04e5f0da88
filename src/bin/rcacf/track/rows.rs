//! The rows on standard output.

use std::io::{self, Stdout, Write};

use anyhow::{Context, Result};
use rcacf::{Estimate, Tracker};
use serde::Serialize;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Comma-separated values under a header
    Csv,
    /// JSON Lines: an object for each row
    Jsonl,
}

#[derive(Serialize)]
struct Row {
    frame: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<usize>,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    confidence: f64,
    status: String,
}

impl Row {
    fn new(frame: usize, target: Option<usize>, estimate: Estimate) -> Self {
        let Estimate { bbox, confidence, status, .. } = estimate;
        let [x, y, width, height, confidence] =
            [bbox.x, bbox.y, bbox.width, bbox.height, confidence]
                .map(|value| (f64::from(value) * 1000.0).round() / 1000.0);
        Self { frame, target, x, y, width, height, confidence, status: status.to_string() }
    }
}

pub enum RowWriter {
    Csv(Box<csv::Writer<Stdout>>),
    Jsonl(Stdout),
}

impl RowWriter {
    pub fn new(format: Format) -> Self {
        match format {
            Format::Csv => Self::Csv(Box::new(csv::Writer::from_writer(io::stdout()))),
            Format::Jsonl => Self::Jsonl(io::stdout()),
        }
    }

    /// Prints a row for each tracker, without delay.
    pub fn write(&mut self, frame: usize, trackers: &[Tracker]) -> Result<()> {
        for (number, tracker) in (1..).zip(trackers) {
            let row = Row::new(frame, (trackers.len() > 1).then_some(number), tracker.estimate());
            match self {
                Self::Csv(writer) => {
                    writer.serialize(row)?;
                    writer.flush()
                }
                Self::Jsonl(stdout) => writeln!(stdout, "{}", serde_json::to_string(&row)?),
            }
            .context("standard output")?;
        }
        Ok(())
    }
}
