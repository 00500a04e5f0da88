//! What was measured on what.

use rcacf::eval::otb::{Attribute, Subset};
use rcacf::eval::{Outcome, Protocol, Target};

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
