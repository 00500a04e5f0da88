//! The keyframe file.

mod names;

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::FileError;
use super::cast::escaped;
use super::table::{
    self, BOX_COLUMNS, DecimalMark, Row, Table, parse_box, parse_frame, parse_name,
};
use crate::label::{Keyframe, Target};
use crate::limits::{MAX_TARGETS, MIN_BOX_SIDE};
use names::{Spellings, target_column};

/// The `status` of a row that marks its target as hidden from that frame on.
pub const HIDDEN: &str = "hidden";

/// What a CSV file with the columns `frame,target,x,y,width,height` holds. Frames count from 1.
#[derive(Clone, Debug)]
pub struct KeyframeFile {
    /// The targets, in the order in which the file first names them.
    pub targets: Vec<Target>,
    /// Messages for the user about the guesses that were made in reading the file.
    pub notes: Vec<String>,
}

/// A parsed row of the file.
struct Entry<'a> {
    line: usize,
    frame: usize,
    name: &'a str,
    /// May be empty.
    label: &'a str,
    keyframe: Keyframe,
    /// Whether the row has a box and the status `lost`. Such a box is only a tracker's guess, and is no keyframe.
    is_lost: bool,
}

/// A row to write.
#[derive(Serialize)]
struct Line {
    frame: usize,
    target: String,
    x: Option<f64>,
    y: Option<f64>,
    width: Option<f64>,
    height: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
}

impl KeyframeFile {
    /// Reads the file as people and spreadsheets save it, or a file of tracked rows.
    ///
    /// # Errors
    ///
    /// If the header or a row cannot be understood, two rows contradict each other, or none has a box.
    pub fn parse(text: &str) -> Result<Self, FileError> {
        Self::read(text).map_err(FileError)
    }

    /// The text that [`parse`](Self::parse) reads as these targets.
    pub fn write(targets: &[Target]) -> String {
        let has_labels = targets.iter().any(|target| target.label.is_some());
        let mut keyframes = targets.iter().flat_map(|target| target.keyframes.values());
        let has_hidden = keyframes.any(|keyframe| *keyframe == Keyframe::Hidden);
        let lines = targets.iter().flat_map(|target| {
            target.keyframes.iter().map(move |(&frame, &keyframe)| {
                let [x, y, width, height] =
                    if let Keyframe::Box(bbox) = keyframe { bbox.map(Some) } else { [None; 4] };
                let status =
                    has_hidden.then_some(if keyframe == Keyframe::Hidden { HIDDEN } else { "" });
                let label =
                    has_labels.then(|| escaped(target.label.as_deref().unwrap_or_default()));
                Line { frame, target: escaped(&target.name), x, y, width, height, status, label }
            })
        });
        table::write(lines, true).expect("all lines have the same columns")
    }

    fn read(text: &str) -> Result<Self> {
        let table = Table::find(text)?;
        let table =
            &table.context("there is no header with the columns frame,target,x,y,width,height")?;
        let mut notes = Vec::new();
        let target_column = target_column(table, &mut notes);
        let mark = table.decimal_mark(&[]);
        let entries = table.rows.iter().map(|row| {
            Entry::parse(table, row, target_column, mark)
                .with_context(|| format!("line {}", row.line))
        });
        let entries: Vec<_> = entries.collect::<Result<_>>()?;

        let mut file = Self { targets: Vec::new(), notes };
        file.add_all(&entries)?;
        let has_box = file.targets.iter().any(|target| target.last_box().is_some());
        ensure!(has_box, "no row has a box to start from");
        if table.has("label") {
            for target in &mut file.targets {
                target.label.get_or_insert_with(|| target.name.clone());
            }
        }
        Ok(file)
    }

    fn add_all(&mut self, entries: &[Entry]) -> Result<()> {
        let mut names =
            Spellings::of_targets(entries.iter().map(|it| (it.frame, it.name, it.label)));
        let (mut labels, mut indices) = (Spellings::default(), HashMap::new());
        for entry in entries {
            let (name, label) = (names.usual(entry.name), labels.usual(entry.label));
            self.add(&Entry { name: &name, label: &label, ..*entry }, &mut indices)
                .with_context(|| format!("line {}", entry.line))?;
        }
        for (kind, joined) in [("target", names.joined), ("label", labels.joined)] {
            self.notes.extend(joined.map(|[first, other]| {
                format!(
                    "{first:?} and {other:?} are taken for one {kind}; rename one if they are two"
                )
            }));
        }
        if let rows @ 1.. = entries.iter().filter(|entry| entry.is_lost).count() {
            self.notes.push(format!(
                "{rows} rows with the status lost are tracked anew; clear the status of any that you mended"
            ));
        }
        Ok(())
    }

    fn add(&mut self, entry: &Entry, indices: &mut HashMap<String, usize>) -> Result<()> {
        let &Entry { frame, name, label, keyframe, is_lost, .. } = entry;
        let index = *indices.entry(name.to_owned()).or_insert(self.targets.len());
        if index == self.targets.len() {
            ensure!(index < MAX_TARGETS, "there are more than {MAX_TARGETS} targets");
            self.targets.push(Target::new(name, []));
        }
        let target = &mut self.targets[index];
        if !label.is_empty() {
            let known = target.label.as_deref().unwrap_or(name);
            ensure!(
                known == name || known == label,
                "{name:?} has the labels {known:?} and {label:?}"
            );
            target.label = Some(label.to_owned());
        }
        if !is_lost
            && target.keyframes.insert(frame, keyframe).is_some_and(|other| other != keyframe)
        {
            bail!("{name:?} has another box for frame {frame} already");
        }
        Ok(())
    }
}

impl<'a> Entry<'a> {
    fn parse(
        table: &Table,
        row: &'a Row,
        target_column: Option<&str>,
        mark: DecimalMark,
    ) -> Result<Self> {
        let others = ["frame", "label", "status", target_column.unwrap_or_default()];
        table.check_alignment(row, &[BOX_COLUMNS, others].concat())?;
        let field = |column| table.field(row, column);
        let frame = parse_frame(field("frame"), mark)?;
        let bbox = parse_box(BOX_COLUMNS.map(field), MIN_BOX_SIDE, mark)?;
        let name = parse_name(target_column.map_or("1", field))?;
        ensure!(!name.is_empty(), "the target has no name");
        let is_lost = bbox.is_some() && field("status").eq_ignore_ascii_case("lost");
        let keyframe = match field("status").eq_ignore_ascii_case(HIDDEN) {
            true => Keyframe::Hidden,
            false => bbox.map_or(Keyframe::End, Keyframe::Box),
        };
        Ok(Self {
            line: row.line,
            frame,
            name,
            label: parse_name(field("label"))?,
            keyframe,
            is_lost,
        })
    }
}
