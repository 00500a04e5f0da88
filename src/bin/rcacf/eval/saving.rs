//! The folder that keeps a report.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rcacf::eval;

use super::report::{Report, was_run_here};
use super::{json, plots};

pub fn save(report: &Report, folder: &Path) -> Result<()> {
    // Only our own runs have statuses, and other trackers' boxes are on disk already.
    for outcome in report.outcomes.iter().filter(|outcome| was_run_here(outcome)) {
        eval::write_results(folder.join("boxes").join(&outcome.label), outcome)?;
    }
    let summary = ("summary.json".to_owned(), json::summary(report)?);
    for (name, text) in [summary].into_iter().chain(plots::draw_all(report)?) {
        let path = folder.join(name);
        fs::write(&path, text).with_context(|| path.display().to_string())?;
    }
    Ok(())
}
