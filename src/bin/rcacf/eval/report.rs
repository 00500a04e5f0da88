//! What was measured on what, and the folder that keeps it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rcacf::eval::otb::{Attribute, Subset};
use rcacf::eval::{self, Outcome, Protocol, Target};

use super::{json, plots};

pub const ABSENCE_RULE: &str = "Frames on which the truth has no box are left out.";

pub struct Report<'a> {
    pub targets: &'a [Target],
    /// The subset that was asked for.
    pub subset: Option<Subset>,
    pub protocol: Protocol,
    pub alterations: Vec<String>,
    pub outcomes: Vec<Outcome<'a>>,
}

impl Report<'_> {
    /// The list that these targets could be taken for, and what they lack of it.
    pub fn coverage(&self) -> Option<(Subset, Vec<&'static str>)> {
        let is_otb = self.targets.iter().all(|target| target.otb_entry().is_some());
        let subset = self.subset.or(is_otb.then_some(Subset::Otb100))?;
        Some((subset, subset.missing_from(self.targets)))
    }

    /// Such as `39 of the 100 targets of OTB-100, one pass`.
    pub fn scope(&self) -> String {
        let count = self.targets.len();
        let targets = match self.coverage() {
            Some((subset, missing)) if missing.is_empty() => subset.to_string(),
            Some((subset, missing)) => {
                format!("{count} of the {} targets of {subset}", count + missing.len())
            }
            None => count_of_targets(count),
        };
        format!("{targets}, {}", self.conditions())
    }

    /// The protocol, and what was done to the footage.
    pub fn conditions(&self) -> String {
        match &self.alterations[..] {
            [] => self.protocol.to_string(),
            alterations => format!("{}, altered ({})", self.protocol, alterations.join(", ")),
        }
    }

    /// The attributes that some target has, each with its number of targets.
    pub fn attributes(&self) -> impl Iterator<Item = (Attribute, usize)> {
        Attribute::ALL.into_iter().filter_map(|attribute| {
            let count = self.targets.iter().filter(|target| attribute.applies_to(target)).count();
            (count > 0).then_some((attribute, count))
        })
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        // Only our own runs have statuses, and other trackers' boxes are on disk already.
        for outcome in self.outcomes.iter().filter(|outcome| was_run_here(outcome)) {
            eval::write_results(folder.join("boxes").join(&outcome.label), outcome)?;
        }
        let summary = ("summary.json".to_owned(), json::summary(self)?);
        for (name, text) in [summary].into_iter().chain(plots::draw_all(self)?) {
            let path = folder.join(name);
            fs::write(&path, text).with_context(|| path.display().to_string())?;
        }
        Ok(())
    }
}

/// Fails before the runs, not after them, if the results could not be kept.
pub fn prepare_folder(folder: &Path) -> Result<()> {
    let name = folder.display();
    let mut entries =
        fs::create_dir_all(folder).and_then(|()| folder.read_dir()).context(name.to_string())?;
    ensure!(entries.next().is_none(), "{name}: --out needs a new or empty folder");
    Ok(())
}

pub fn was_run_here(outcome: &Outcome) -> bool {
    outcome.targets.iter().flat_map(|target| &target.runs).any(|run| !run.statuses.is_empty())
}

pub fn frame_count(targets: &[Target]) -> usize {
    targets.iter().map(|target| target.frames().len()).sum()
}

pub fn count_of_targets(count: usize) -> String {
    format!("{count} target{}", if count == 1 { "" } else { "s" })
}
