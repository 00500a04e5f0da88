//! MOTChallenge's rows: ten columns for a tracker's results, and nine for ground truth.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::folder;
use crate::track::cast::{Cast, Classes};
use crate::track::mark::{Mark, Stamp, rounded};

pub struct Mot {
    /// None counts the targets from 1.
    ids: Option<Vec<u32>>,
    is_truth: bool,
    /// None puts all targets in the first class.
    classes: Option<Classes>,
    out: Box<dyn Write>,
    /// What to call `out` in an error.
    name: String,
}

impl Mot {
    pub fn results(cast: &Cast) -> Self {
        let (out, name) = (Box::new(io::stdout()), super::STANDARD_OUTPUT.to_owned());
        Self { ids: own_ids(cast), is_truth: false, classes: None, out, name }
    }

    /// With no list of labels, a class is one of MOTChallenge's own. Only its first is scored.
    pub fn truth(cast: &Cast) -> Self {
        Self { is_truth: true, ..Self::results(cast) }
    }

    /// `gt/gt.txt` with `gt/labels.txt`, as CVAT and Datumaro read them.
    pub fn labelled_truth(cast: &Cast, path: &Path) -> Result<Self> {
        folder::prepare(path)?;
        let (classes, folder) = (cast.classes(), path.join("gt"));
        let name = folder.display().to_string();
        let file = fs::create_dir(&folder)
            .and_then(|()| fs::write(folder.join("labels.txt"), classes.names.join("\n") + "\n"))
            .and_then(|()| File::create(folder.join("gt.txt")))
            .context(name.clone())?;
        Ok(Self {
            ids: own_ids(cast),
            is_truth: true,
            classes: Some(classes),
            out: Box::new(file),
            name,
        })
    }

    pub fn write(&mut self, stamp: &Stamp, marks: &[Mark], cast: &Cast) -> Result<()> {
        let row = |mark: &Mark| {
            let [left, top, right, bottom] = mark.visible_edges(stamp.size)?;
            let (x, y, width, height) = (left + 1.0, top + 1.0, right - left, bottom - top);
            let class =
                self.classes.as_ref().map_or(0, |classes| classes.index_of(cast, mark.target));
            let ending = match self.is_truth {
                // The row is to be scored, and all of the object is visible.
                true => format!("1,{},1", class + 1),
                false => format!("{},-1,-1,-1", rounded(mark.confidence)),
            };
            let (frame, id) = (
                stamp.number,
                self.ids.as_ref().map_or(mark.target as u32 + 1, |ids| ids[mark.target]),
            );
            Some(format!("{frame},{id},{x:.3},{y:.3},{width:.3},{height:.3},{ending}\n"))
        };
        let rows = String::from_iter(marks.iter().filter_map(row));
        self.out.write_all(rows.as_bytes()).with_context(|| self.name.clone())
    }
}

/// The names themselves if they are all plain numbers from 1 up that the user chose.
fn own_ids(cast: &Cast) -> Option<Vec<u32>> {
    let own = cast
        .names
        .iter()
        .map(|name| name.parse().ok().filter(|id: &u32| *id > 0 && id.to_string() == *name));
    own.collect::<Option<_>>().filter(|_| !cast.is_numbered)
}
