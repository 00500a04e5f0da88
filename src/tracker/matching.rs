//! Which detection is of which target.

use nalgebra::Vector2;

use super::correction::check_age;
use super::{Scratch, Stages};
use crate::assignment::{Edge, best_matching};
use crate::lifecycle::Candidate;
use crate::{Detection, Frame, Result, RotatedBox};

/// One run of a detector.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    /// The latest frame.
    pub frame: &'a Frame<'a>,
    pub detections: &'a [Detection],
    /// The number of the frame that the detector saw.
    pub then: u64,
}

/// A detection that may be of a target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub target: usize,
    pub detection: usize,
    /// The detection's IoU with the box that the target had then.
    pub overlap: f32,
    pub log_odds: f32,
    /// What was seen at the detection's place in the latest frame, if it was looked at.
    pub seen: Option<Candidate>,
}

impl<'a> Run<'a> {
    /// Of the frame numbered `then`, while the latest is `now`.
    pub fn new(frame: &'a Frame, detections: &'a [Detection], then: u64, now: u64) -> Result<Self> {
        Detection::check_all(detections)?;
        check_age("detections' frame", then, now)?;
        Ok(Self { frame, detections, then })
    }

    /// Those that can be tracked, with their indices. A detector also reports slivers at the frame's edge.
    pub fn usable(&self) -> impl Iterator<Item = (usize, &Detection)> {
        let detections = self.detections.iter().enumerate();
        detections.filter(|(_, detection)| self.frame.check_box(detection.bbox).is_ok())
    }

    /// A detection's score, if no other covers more than the share `max_cover` of it.
    pub fn score_if_clear(&self, index: usize, max_cover: f32) -> Option<f32> {
        let Detection { bbox, score, .. } = self.detections[index];
        let mut others = self.usable().filter(|&(other, _)| other != index);
        others
            .all(|(_, other)| bbox.intersection_area(&other.bbox) < max_cover * bbox.area())
            .then_some(score)
    }

    /// Every pair that is possible by its class and its place. Those that their place does not settle are
    /// also weighed by their appearance.
    pub fn pairs(&self, targets: &[&Stages], scratch: &mut Scratch) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        for (index, detection) in self.usable() {
            for (target, stages) in targets.iter().enumerate() {
                let by_place = stages.weigh_place(detection, self.then);
                pairs.extend(by_place.map(|(overlap, log_odds)| Pair {
                    target,
                    detection: index,
                    overlap,
                    log_odds,
                    seen: None,
                }));
            }
        }
        let (mut settled, mut open) = self.settle(pairs, targets);
        // The pairs of one detection come together, and share its crop.
        let mut described = None;
        for pair in &mut open {
            let stages = targets[pair.target];
            let place =
                stages.in_latest_frame(self.detections[pair.detection].bbox.into(), self.then);
            let is_described = described == Some(place);
            let is_late = self.then < stages.history.frame_number;
            let seen = stages.verify_box(self.frame, place, is_late, is_described, scratch)?;
            let is_lost_track = stages.lifecycle.is_lost() && stages.association.track.is_some();
            let pairing = stages.association.params.pairing;
            pair.log_odds += pairing.log_odds_by_appearance(seen.log_odds, is_lost_track);
            (pair.seen, described) = (Some(seen), stages.network().map(|_| place));
        }
        settled.append(&mut open);
        Ok(settled)
    }

    /// The pairs that are matched by overlap alone, and those that are still open without them.
    fn settle(&self, pairs: Vec<Pair>, targets: &[&Stages]) -> (Vec<Pair>, Vec<Pair>) {
        let params = |pair: &Pair| targets[pair.target].association.params.pairing;
        let (mut by_target, mut by_detection) =
            (vec![0; targets.len()], vec![0; self.detections.len()]);
        for pair in pairs.iter().filter(|pair| pair.overlap > params(pair).min_overlap) {
            by_target[pair.target] += 1;
            by_detection[pair.detection] += 1;
        }
        let (settled, mut open): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|pair| {
            pair.overlap > params(pair).sure_overlap
                && (by_target[pair.target], by_detection[pair.detection]) == (1, 1)
                && targets[pair.target].lifecycle.is_clear()
        });
        let (mut has_detection, mut has_target) =
            (vec![false; targets.len()], vec![false; self.detections.len()]);
        for pair in &settled {
            (has_detection[pair.target], has_target[pair.detection]) = (true, true);
        }
        open.retain(|pair| !has_detection[pair.target] && !has_target[pair.detection]);
        (settled, open)
    }
}

/// The likeliest pairs that share no target and no detection.
pub(crate) fn best_pairs(pairs: &[Pair]) -> Vec<Pair> {
    let edge = |pair: &Pair| Edge {
        row: pair.target,
        column: pair.detection,
        weight: pair.log_odds.into(),
    };
    let edges = Vec::from_iter(pairs.iter().map(edge));
    best_matching(&edges).into_iter().map(|index| pairs[index]).collect()
}

impl Stages {
    /// A detection's IoU with the box of frame `then`, and its log-odds by its place, unless they rule it out.
    fn weigh_place(&self, detection: &Detection, then: u64) -> Option<(f32, f32)> {
        let (association, pairing) = (&self.association, &self.association.params.pairing);
        let tracked = self.history.at(then).reported;
        let overlap = tracked.bbox().iou(&detection.bbox);
        let log_odds =
            pairing.log_odds_by_overlap(overlap, self.lifecycle.is_lost()).unwrap_or_else(|| {
                let place = RotatedBox::from(detection.bbox);
                let distance = (place.center - tracked.center).norm() / tracked.side();
                let unmatched = association.unmatched_for(self.history.frame_number);
                let frames = if association.was_missed() {
                    unmatched
                } else {
                    self.lifecycle.searched_for()
                };
                let for_motion = self.verifier.motion_penalty(distance, frames, 0.0);
                pairing.log_odds_elsewhere(
                    self.lifecycle.belief,
                    for_motion,
                    place.side() / tracked.side(),
                )
            });
        (association.may_be_of(detection.class) && log_odds > pairing.min_place_log_odds)
            .then_some((overlap, log_odds))
    }

    /// Where a `place` of frame `then` is now, if it has stood still in the scene.
    pub(super) fn in_latest_frame(&self, place: RotatedBox, then: u64) -> RotatedBox {
        let camera = self.history.since(then).map(|moment| moment.camera).sum::<Vector2<f32>>();
        place.moved_to(place.center + camera)
    }
}
