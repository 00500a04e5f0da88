//! MOTChallenge's rows: ten columns for a tracker's results, and nine for ground truth.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::folder;
use crate::track::cast::Cast;
use crate::track::mark::{Mark, Stamp, rounded};

pub struct Mot {
    ids: Vec<u32>,
    /// The index of each target's class, if the rows are ground truth.
    classes: Option<Vec<usize>>,
    out: Box<dyn Write>,
    /// What to call `out` in an error.
    name: String,
}

impl Mot {
    pub fn results(cast: &Cast) -> Self {
        let (out, name) = (Box::new(io::stdout()), super::STANDARD_OUTPUT.to_owned());
        Self { ids: ids(cast), classes: None, out, name }
    }

    /// With no list of labels, a class is one of MOTChallenge's own. Only its first is scored.
    pub fn truth(cast: &Cast) -> Self {
        Self { classes: Some(vec![0; cast.names.len()]), ..Self::results(cast) }
    }

    /// `gt/gt.txt` with `gt/labels.txt`, as CVAT and Datumaro read them.
    pub fn labelled_truth(cast: &Cast, path: &Path) -> Result<Self> {
        folder::prepare(path)?;
        let ((labels, classes), folder) = (cast.classes(), path.join("gt"));
        let name = folder.display().to_string();
        let file = fs::create_dir(&folder)
            .and_then(|()| fs::write(folder.join("labels.txt"), labels.join("\n") + "\n"))
            .and_then(|()| File::create(folder.join("gt.txt")))
            .context(name.clone())?;
        Ok(Self { ids: ids(cast), classes: Some(classes), out: Box::new(file), name })
    }

    pub fn write(&mut self, stamp: &Stamp, marks: &[Mark]) -> Result<()> {
        let row = |mark: &Mark| {
            let [left, top, right, bottom] = mark.visible_edges(stamp.size)?;
            let (x, y, width, height) = (left + 1.0, top + 1.0, right - left, bottom - top);
            let ending = match &self.classes {
                // The row is to be scored, and all of the object is visible.
                Some(classes) => format!("1,{},1", classes[mark.target] + 1),
                None => format!("{},-1,-1,-1", rounded(mark.confidence)),
            };
            let (frame, id) = (stamp.number, self.ids[mark.target]);
            Some(format!("{frame},{id},{x:.3},{y:.3},{width:.3},{height:.3},{ending}\n"))
        };
        let rows = String::from_iter(marks.iter().filter_map(row));
        self.out.write_all(rows.as_bytes()).with_context(|| self.name.clone())
    }
}

/// The names themselves if they are all plain numbers from 1 up, or else the targets' order.
fn ids(cast: &Cast) -> Vec<u32> {
    let own = cast
        .names
        .iter()
        .map(|name| name.parse().ok().filter(|id: &u32| *id > 0 && id.to_string() == *name));
    own.collect::<Option<_>>().unwrap_or_else(|| (1..).take(cast.names.len()).collect())
}
