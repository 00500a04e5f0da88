//! A CSV file of a detector's boxes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::FileError;
use super::table::{BOX_COLUMNS, DecimalMark, Row, Table, parse_box, parse_frame, parse_name};
use crate::Detection;
use crate::limits::MAX_DETECTIONS;

/// The first of these that the file has is the score.
const SCORE_COLUMNS: [&str; 3] = ["score", "confidence", "conf"];
/// The first of these that the file has is the label.
const LABEL_COLUMNS: [&str; 2] = ["label", "class"];

/// What a CSV file with the columns `frame,x,y,width,height,score,label` holds.
#[derive(Clone, Debug, Default)]
pub struct DetectionFile {
    /// The detections by frame number, from 1. If a frame is missing, the detector did not run on it.
    pub by_frame: BTreeMap<usize, Vec<Detection>>,
    /// A detection's class is an index into these.
    pub labels: Vec<String>,
}

impl DetectionFile {
    /// Parses the file's text. Returns `None` if it has no header with the columns `frame,x,y,width,height`.
    ///
    /// # Errors
    ///
    /// If the header or a row cannot be understood.
    pub fn parse(text: &str) -> Result<Option<Self>, FileError> {
        let file =
            Table::find(text).and_then(|table| table.as_ref().map(Self::of_table).transpose());
        file.map_err(FileError)
    }

    fn of_table(table: &Table) -> Result<Self> {
        let first_of = |names: &[&'static str]| names.iter().copied().find(|name| table.has(name));
        let score = first_of(&SCORE_COLUMNS).context("the header has no column \"score\"")?;
        let label = first_of(&LABEL_COLUMNS).unwrap_or(LABEL_COLUMNS[0]);
        let mark = table.decimal_mark(&[score]);
        let mut detections = Self::default();
        for row in &table.rows {
            detections
                .add(table, row, [score, label], mark)
                .with_context(|| format!("line {}", row.line))?;
        }
        Ok(detections)
    }

    fn add(
        &mut self,
        table: &Table,
        row: &Row,
        [score, label]: [&str; 2],
        mark: DecimalMark,
    ) -> Result<()> {
        table.check_alignment(row, &[&BOX_COLUMNS[..], &["frame", score, label]].concat())?;
        let field = |column| table.field(row, column);
        let frame = self.by_frame.entry(parse_frame(field("frame"), mark)?).or_default();
        // A row with no box says that the detector ran and found nothing.
        let Some(bbox) = parse_box(BOX_COLUMNS.map(field), 0.0, mark)? else { return Ok(()) };
        ensure!(
            frame.len() < MAX_DETECTIONS,
            "a frame may have at most {MAX_DETECTIONS} detections"
        );
        let text = field(score);
        let score = mark.parse(text)?.map(|score| score as f32).filter(|score| score.is_finite());
        let score =
            score.with_context(|| format!("the score is {text:?}, but must be a number"))?;
        let mut detection = Detection::new(crate::label::bounding_box(bbox), score);
        detection.class = class_of(parse_name(field(label))?, &mut self.labels)?;
        frame.push(detection);
        Ok(())
    }
}

/// The index of `label` in `labels`, ignoring letter case. A new label is appended, and an empty one gives `None`.
fn class_of(label: &str, labels: &mut Vec<String>) -> Result<Option<u32>> {
    const MOST_LABELS: usize = 2000;
    if label.is_empty() {
        return Ok(None);
    }
    let index =
        labels.iter().position(|known| unicase::eq(known.as_str(), label)).unwrap_or(labels.len());
    if index == labels.len() {
        ensure!(index < MOST_LABELS, "there are more than {MOST_LABELS} labels");
        labels.push(label.to_owned());
    }
    Ok(Some(index as u32))
}
