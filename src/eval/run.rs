//! What a tracker did on one target.

use std::time::Duration;

use super::{Curves, Target};
use crate::{BoundingBox, Status};

/// One pass of one tracker over a target.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// The index of the frame on which it began.
    pub first_frame: usize,
    /// A box for each frame from there on, the start box first.
    pub boxes: Vec<BoundingBox>,
    /// A status for each update, so for each box but the first. Result files have none.
    pub statuses: Vec<Status>,
    /// A confidence for each update. Result files may have none.
    pub confidences: Vec<f32>,
    /// The factor by which SRE scaled the start box. Sizes are divided by it before they are scored.
    pub start_scale: Option<f32>,
    /// The time spent in those updates.
    pub update_time: Duration,
}

impl Run {
    /// The true box and the run's box on each frame that shows the target. As in OTB's toolkit,
    /// the first frame is scored as if the tracker had given the true box.
    pub fn scored_pairs(&self, target: &Target) -> Vec<(BoundingBox, BoundingBox)> {
        (self.frames(target).enumerate())
            .filter_map(|(index, (truth, bbox))| {
                truth.map(|truth| (truth, if index == 0 { truth } else { bbox }))
            })
            .collect()
    }

    /// The truth and the box to score, on each of the run's frames.
    pub(super) fn frames(
        &self,
        target: &Target,
    ) -> impl Iterator<Item = (Option<BoundingBox>, BoundingBox)> {
        let boxes = self.boxes.iter().map(|&bbox| match self.start_scale {
            Some(scale) => BoundingBox::from_center(bbox.center(), bbox.size() / scale),
            None => bbox,
        });
        target.truth.iter().copied().skip(self.first_frame).zip(boxes)
    }
}

/// A tracker's runs on one target.
#[derive(Clone, Debug)]
pub struct TargetOutcome<'a> {
    /// The target.
    pub target: &'a Target,
    /// The runs, in the order of [`Protocol::starts`](super::Protocol::starts).
    pub runs: Vec<Run>,
    /// The scores of all their frames, pooled.
    pub curves: Curves,
}

impl<'a> TargetOutcome<'a> {
    /// Scores the runs of any tracker.
    pub fn new(target: &'a Target, runs: Vec<Run>) -> Self {
        let curves = Curves::of(runs.iter().flat_map(|run| run.scored_pairs(target)));
        Self { target, runs, curves }
    }
}
