//! MOTChallenge's rows: ten columns for a tracker's results, and nine for ground truth.

use super::Piece;
use crate::files::cast::{Cast, Classes};
use crate::files::mark::{Mark, Stamp};
use crate::label::rounded;

const TRUTH_FILE: &str = "gt/gt.txt";

pub struct Mot {
    /// Each target's id. If this is `None`, the targets are numbered from 1.
    ids: Option<Vec<u32>>,
    is_truth: bool,
    /// If this is `None`, all targets have class 1, and the export is a single file.
    classes: Option<Classes>,
}

impl Mot {
    pub fn results(cast: &Cast) -> Self {
        Self { ids: own_ids(cast), is_truth: false, classes: None }
    }

    /// Ground truth as a single file. With no list of labels, readers assume MOTChallenge's classes and score only
    /// class 1, so every target gets that class.
    pub fn truth(cast: &Cast) -> Self {
        Self { is_truth: true, ..Self::results(cast) }
    }

    /// `gt/gt.txt` with `gt/labels.txt`, as CVAT and Datumaro read them.
    pub fn labelled_truth(cast: &Cast) -> Self {
        Self { classes: Some(cast.classes()), ..Self::truth(cast) }
    }

    pub fn start(&self) -> Vec<Piece> {
        let Some(classes) = &self.classes else { return Vec::new() };
        let labels = Piece::of_file("gt/labels.txt", classes.names.join("\n") + "\n");
        vec![labels, Piece::of_file(TRUTH_FILE, String::new())]
    }

    pub fn add(&self, stamp: &Stamp, marks: &[Mark], cast: &Cast) -> Piece {
        let row = |mark: &Mark| {
            let [left, top, right, bottom] = mark.visible_edges(stamp.size)?;
            let (x, y, width, height) = (left + 1.0, top + 1.0, right - left, bottom - top);
            let class =
                self.classes.as_ref().map_or(0, |classes| classes.index_of(cast, mark.target));
            let ending = match self.is_truth {
                // The columns are the flag (1 means that the row is scored), the class, and the visibility (0 or
                // 1).
                true => format!("1,{},{}", class + 1, u8::from(!mark.is_hidden)),
                false => format!("{},-1,-1,-1", rounded(mark.confidence)),
            };
            let (frame, id) = (
                stamp.number,
                self.ids.as_ref().map_or(mark.target as u32 + 1, |ids| ids[mark.target]),
            );
            Some(format!("{frame},{id},{x:.3},{y:.3},{width:.3},{height:.3},{ending}\n"))
        };
        let rows = String::from_iter(marks.iter().filter_map(row));
        if self.classes.is_some() {
            Piece::of_file(TRUTH_FILE, rows)
        } else {
            Piece::of_stream(rows)
        }
    }
}

/// The targets' names as ids, if the user chose the names and all are whole numbers from 1 up.
fn own_ids(cast: &Cast) -> Option<Vec<u32>> {
    let own = cast
        .names
        .iter()
        .map(|name| name.parse().ok().filter(|id: &u32| *id > 0 && id.to_string() == *name));
    own.collect::<Option<_>>().filter(|_| !cast.is_numbered)
}
