//! `rcacf eval --crowd`: HOTA, IDF1 and MOTA.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result};
use rcacf::eval::{Contender, Crowd, CrowdCounts, CrowdResults, CrowdScores};

use super::tables::{row, section};

/// One tracker's results on each sequence.
pub struct Entry {
    pub label: String,
    results: Vec<CrowdResults>,
    /// If it ran here.
    frames_per_second: Option<f64>,
}

impl Entry {
    pub fn run(crowds: &[Crowd], contender: &Contender, period: NonZeroUsize) -> Result<Self> {
        let runs: Vec<_> =
            crowds.iter().map(|crowd| crowd.run(contender, period)).collect::<Result<_, _>>()?;
        let frames: usize = runs.iter().map(|run| run.results.len()).sum();
        let seconds: f64 = runs.iter().map(|run| run.time.as_secs_f64()).sum();
        let results = runs.into_iter().map(|run| run.results).collect();
        Ok(Self {
            label: contender.label.clone(),
            results,
            frames_per_second: Some(frames as f64 / seconds),
        })
    }

    pub fn read(crowds: &[Crowd], folder: &Path, label: String) -> Result<Self> {
        let results =
            crowds.iter().map(|crowd| crowd.read_results(folder)).collect::<Result<_, _>>()?;
        Ok(Self { label, results, frames_per_second: None })
    }

    /// Into a folder of its own under `root`.
    pub fn save(&self, crowds: &[Crowd], root: &Path) -> Result<()> {
        let folder = root.join(&self.label);
        fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
        Ok(crowds
            .iter()
            .zip(&self.results)
            .try_for_each(|(crowd, results)| crowd.write_results(&folder, results))?)
    }
}

/// A table over all the sequences, and before it one for each if there are several.
pub fn markdown(crowds: &[Crowd], entries: &[Entry]) -> String {
    const SCORES: [&str; 6] = ["HOTA", "DetA", "AssA", "IDF1", "MOTA", "ID switches"];
    let counts = Vec::from_iter(entries.iter().map(|entry| {
        Vec::from_iter(
            crowds.iter().zip(&entry.results).map(|(crowd, results)| crowd.score(results)),
        )
    }));
    let by_sequence =
        crowds.iter().enumerate().filter(|_| crowds.len() > 1).flat_map(|(index, crowd)| {
            let entries = entries.iter().zip(&counts);
            entries.map(move |(entry, counts)| {
                row(&[crowd.name(), &entry.label], numbers(counts[index]))
            })
        });
    let overall = entries.iter().zip(&counts).map(|(entry, counts)| {
        let all = counts.iter().fold(CrowdCounts::default(), |sum, &one| sum + one);
        let speed = entry.frames_per_second.map(|speed| format!("{speed:.0}")).unwrap_or_default();
        row(&[&entry.label], numbers(all).chain([speed]))
    });
    let header = |before: &[&str], after: &[&str]| row(&[before, &SCORES, after].concat(), []);
    let sections = [
        section("Sequences", header(&["Sequence", "Tracker"], &[]), 2, by_sequence),
        section("Overall", header(&["Tracker"], &["Frames/s"]), 1, overall),
    ];
    Vec::from_iter(sections.into_iter().flatten()).join("\n")
}

fn numbers(counts: CrowdCounts) -> impl Iterator<Item = String> {
    let CrowdScores { hota, detection, association, idf1, mota, switches, .. } = counts.scores();
    let scores = [hota, detection, association, idf1, mota].map(|score| format!("{score:.4}"));
    scores.into_iter().chain([switches.to_string()])
}
