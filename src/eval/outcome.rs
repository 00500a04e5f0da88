//! What a tracker did on a list of targets, and its scores.

use std::time::Duration;

use super::{Curves, Figures, Protocol, Target, TargetOutcome, ToolkitScores};
use crate::Status;

/// A box with more IoU than this is on its target.
const GOOD_IOU: f32 = 0.5;

/// A tracker's runs on all targets.
#[derive(Clone, Debug)]
pub struct Outcome<'a> {
    /// The tracker's name in reports.
    pub label: String,
    /// How the runs were started.
    pub protocol: Protocol,
    /// The runs on each target, in the order in which the targets were given.
    pub targets: Vec<TargetOutcome<'a>>,
}

/// A tracker's scores on a group of targets.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many targets the group has.
    pub target_count: usize,
    /// The unweighted mean of their curves.
    pub curves: Curves,
    /// Under [`Protocol::Jitter`], how the group's figures vary from one start box to the next:
    /// their sample standard deviation.
    pub spread: Option<Figures>,
    /// The number of updates divided by the time spent in them. It is `None` for result files.
    pub frames_per_second: Option<f64>,
}

impl Outcome<'_> {
    /// The scores on the targets that `include` accepts, or `None` if it accepts none.
    pub fn summary(&self, include: impl Fn(&Target) -> bool) -> Option<Summary> {
        self.summarize(self.targets.iter().filter(|outcome| include(outcome.target)).collect())
    }

    /// Other toolkits' scores on the targets that `include` accepts, or `None` if it accepts none.
    /// They need each target's frame size, so they are `None` too if a first frame cannot be read.
    pub fn toolkit_scores(&self, include: impl Fn(&Target) -> bool) -> Option<ToolkitScores> {
        let group = self.targets.iter().filter(|outcome| include(outcome.target));
        ToolkitScores::of(&group.collect::<Vec<_>>())
    }

    /// The scores on the first, third, … target, and on the second, fourth, … A gain that shows on
    /// one half only is probably chance.
    pub fn halves(&self) -> [Option<Summary>; 2] {
        [0, 1].map(|half| self.summarize(self.targets.iter().skip(half).step_by(2).collect()))
    }

    /// Counts the reported statuses over all runs, grouped by how good the box was.
    pub fn status_report(&self) -> StatusReport {
        let mut report = StatusReport::default();
        for TargetOutcome { target, runs, .. } in &self.targets {
            for run in runs {
                for ((truth, bbox), &status) in run.frames(target).skip(1).zip(&run.statuses) {
                    match truth.map(|truth| truth.iou(&bbox)) {
                        None => report.absent.add(status),
                        Some(0.0) => report.off_target.add(status),
                        Some(overlap) if overlap > GOOD_IOU => report.on_target.add(status),
                        Some(_) => report.drifting.add(status),
                    }
                }
            }
        }
        report
    }

    /// How often the box was good at each confidence, over all runs, if the runs have confidences.
    pub fn calibration(&self) -> Option<Calibration> {
        const BINS: usize = 10;
        let mut bins = [(0.0, 0.0, 0.0); BINS];
        for TargetOutcome { target, runs, .. } in &self.targets {
            let frames =
                runs.iter().flat_map(|run| run.frames(target).skip(1).zip(&run.confidences));
            for ((truth, bbox), &confidence) in frames.filter(|(_, it)| (0.0..=1.0).contains(*it)) {
                let (count, claimed, good) =
                    &mut bins[((confidence * BINS as f32) as usize).min(BINS - 1)];
                (*count, *claimed) = (*count + 1.0, *claimed + f64::from(confidence));
                *good += f64::from(truth.is_some_and(|truth| truth.iou(&bbox) > GOOD_IOU));
            }
        }
        let frames: f64 = bins.iter().map(|(count, ..)| count).sum();
        let gap: f64 = bins.iter().map(|(_, claimed, good)| (claimed - good).abs()).sum();
        let filled = bins.iter().filter(|(count, ..)| *count > 0.0);
        let points = filled.map(|(count, claimed, good)| (claimed / count, good / count)).collect();
        (frames > 0.0).then(|| Calibration { points, error: gap / frames })
    }

    fn summarize(&self, group: Vec<&TargetOutcome>) -> Option<Summary> {
        let runs = group.iter().flat_map(|outcome| &outcome.runs);
        let updates: usize = runs.clone().map(|run| run.statuses.len()).sum();
        let time: Duration = runs.map(|run| run.update_time).sum();
        let figures_of_run = |index: usize| {
            let curves: Vec<_> = (group.iter())
                .filter_map(|outcome| Some(outcome.runs.get(index)?.scored_pairs(outcome.target)))
                .map(Curves::of)
                .collect();
            Curves::mean(&curves).figures()
        };
        let repeats = if let Protocol::Jitter(runs) = self.protocol { runs } else { 0 };
        (!group.is_empty()).then(|| Summary {
            target_count: group.len(),
            curves: Curves::mean(group.iter().map(|outcome| &outcome.curves)),
            spread: Figures::spread(&(0..repeats).map(figures_of_run).collect::<Vec<_>>()),
            frames_per_second: (!time.is_zero()).then(|| updates as f64 / time.as_secs_f64()),
        })
    }
}

/// How well the confidence predicts an IoU above 0.5.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Calibration {
    /// For each of ten confidence bins that is not empty: the mean confidence, and the share of good boxes.
    pub points: Vec<(f64, f64)>,
    /// The expected calibration error, which is the mean gap between those two over all frames.
    pub error: f64,
}

/// The statuses of four kinds of frame. A run's first frame is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StatusReport {
    /// Frames with an IoU above 0.5.
    pub on_target: StatusCounts,
    /// Frames with an IoU above 0, up to 0.5.
    pub drifting: StatusCounts,
    /// Frames whose box does not touch the true one.
    pub off_target: StatusCounts,
    /// Frames on which the truth has no box.
    pub absent: StatusCounts,
}

/// How many frames had each [`Status`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StatusCounts {
    /// Frames that said [`Status::Tracking`].
    pub tracking: usize,
    /// Frames that said [`Status::Uncertain`].
    pub uncertain: usize,
    /// Frames that said [`Status::Lost`].
    pub lost: usize,
}

impl StatusCounts {
    /// All frames counted.
    pub fn total(&self) -> usize {
        self.tracking + self.uncertain + self.lost
    }

    fn add(&mut self, status: Status) {
        match status {
            Status::Tracking => self.tracking += 1,
            Status::Uncertain => self.uncertain += 1,
            Status::Lost => self.lost += 1,
        }
    }
}
