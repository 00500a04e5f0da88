//! Decides which rows of a keyframe file belong to the same target, and which labels are the same label.

use std::collections::{HashMap, HashSet};

use crate::limits::MAX_TARGETS;
use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;

use crate::files::table::Table;

/// What other tools call the column `target`.
const OTHER_HEADINGS: [&str; 10] = [
    "target_id",
    "track_id",
    "track id",
    "trackid",
    "object_id",
    "track",
    "object",
    "id",
    "name",
    "particle",
];
/// The columns that the command reads or writes.
const OWN_HEADINGS: [&str; 12] = [
    "frame",
    "x",
    "y",
    "width",
    "height",
    "label",
    "status",
    "confidence",
    "time",
    "angle",
    "velocity_x",
    "velocity_y",
];

/// The column that names the targets, if any. If it has to be guessed, and the guess affects the number of targets,
/// a message is added to `notes`.
pub fn target_column(table: &Table, notes: &mut Vec<String>) -> Option<&'static str> {
    if table.has("target") {
        return Some("target");
    }
    let values = |column| table.rows.iter().map(move |row| table.field(row, column));
    let count = |column| HashSet::<_>::from_iter(values(column).filter(|v| !v.is_empty())).len();
    let varies = |column| count(column) > 1;
    let found = OTHER_HEADINGS
        .into_iter()
        .find(|&column| values(column).all(|v| !v.is_empty()) && count(column) <= MAX_TARGETS);
    let is_unknown = |column: &&str| !OWN_HEADINGS.contains(column);
    notes.extend(match found {
        Some(column) => varies(column).then(|| {
            format!("the column {column:?} is taken for \"target\"; delete it if all rows are of one")
        }),
        None => table.column_names().into_iter().filter(is_unknown).find(|&c| varies(c)).map(|column| {
            format!("all rows are of one target; if {column:?} tells several apart, call it \"target\"")
        }),
    });
    found
}

/// The first spelling of each name, among those that differ only in letter case or Unicode form.
#[derive(Default)]
pub struct Spellings {
    first: HashMap<UniCase<String>, String>,
    /// The names whose different spellings stand for different targets, and so are not merged.
    distinct: HashSet<UniCase<String>>,
    /// The first two spellings that were merged, for a message. Spellings that are equal in Unicode's NFC do not
    /// count.
    pub joined: Option<[String; 2]>,
}

impl Spellings {
    /// Takes each row's frame, name and label. Two spellings are kept apart if both have a row for the same frame,
    /// or if their labels differ, since they cannot then be the same target.
    pub fn of_targets<'a>(rows: impl Iterator<Item = (usize, &'a str, &'a str)>) -> Self {
        let (mut names, mut labels, mut distinct) =
            (HashMap::new(), HashMap::new(), HashSet::new());
        for (frame, name, label) in rows {
            let shares_frame = *names.entry((frame, key(name))).or_insert(name) != name;
            let has_other_label =
                !label.is_empty() && key(labels.entry(key(name)).or_insert(label)) != key(label);
            if shares_frame || has_other_label {
                distinct.insert(key(name));
            }
        }
        Self { distinct, ..Self::default() }
    }

    pub fn usual(&mut self, name: &str) -> String {
        if self.distinct.contains(&key(name)) {
            return name.to_owned();
        }
        let first = self.first.entry(key(name)).or_insert_with(|| name.to_owned());
        if self.joined.is_none() && !first.nfc().eq(name.nfc()) {
            self.joined = Some([first.clone(), name.to_owned()]);
        }
        first.clone()
    }
}

fn key(name: &str) -> UniCase<String> {
    UniCase::new(name.nfkc().collect())
}
