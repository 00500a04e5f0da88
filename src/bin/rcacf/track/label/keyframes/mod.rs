//! The keyframe file.

mod names;

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use rcacf::limits::{MAX_TARGETS, MIN_BOX_SIDE};

use crate::track::cast::Cast;
use crate::track::table::{
    BOX_COLUMNS, DecimalMark, Row, Table, parse_box, parse_frame, parse_name,
};
use names::{Spellings, target_column};

pub struct Keyframes {
    pub cast: Cast,
    /// By frame number and target. No box ends a track.
    pub boxes: BTreeMap<(usize, usize), Option<[f64; 4]>>,
    /// What the user should know of how the file was read.
    pub notes: Vec<String>,
}

/// What a row says.
struct Entry<'a> {
    line: usize,
    frame: usize,
    name: &'a str,
    /// May be empty.
    label: &'a str,
    bbox: Option<[f64; 4]>,
    /// Whether the box is only a tracker's guess.
    is_lost: bool,
}

impl Keyframes {
    pub fn parse(text: &str) -> Result<Self> {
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

        let labels = table.has("label").then(Vec::new);
        let cast = Cast { names: Vec::new(), labels, is_numbered: false, detected_classes: None };
        let mut keyframes = Self { cast, boxes: BTreeMap::new(), notes };
        keyframes.add_all(&entries)?;
        ensure!(keyframes.boxes.values().any(Option::is_some), "no row has a box to start from");
        Ok(keyframes)
    }

    /// The rows of one frame.
    pub fn at(&self, frame: usize) -> impl Iterator<Item = (usize, Option<[f64; 4]>)> {
        self.boxes
            .range((frame, 0)..=(frame, usize::MAX))
            .map(|(&(_, target), &bbox)| (target, bbox))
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
        let &Entry { frame, name, label, bbox, is_lost, .. } = entry;
        let Cast { names, labels, .. } = &mut self.cast;
        let target = *indices.entry(name.to_owned()).or_insert(names.len());
        if target == names.len() {
            ensure!(target < MAX_TARGETS, "there are more than {MAX_TARGETS} targets");
            names.push(name.to_owned());
            labels.iter_mut().for_each(|labels| labels.push(name.to_owned()));
        }
        if let Some(labels) = labels.as_mut().filter(|_| !label.is_empty()) {
            let known = &mut labels[target];
            ensure!(
                known == name || known == label,
                "{name:?} has the labels {known:?} and {label:?}"
            );
            label.clone_into(known);
        }
        if !is_lost && self.boxes.insert((frame, target), bbox).is_some_and(|other| other != bbox) {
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
        Ok(Self { line: row.line, frame, name, label: parse_name(field("label"))?, bbox, is_lost })
    }
}
