//! From the samples of one pass or two, a box and a confidence for each frame.

use std::ops::Range;

use nalgebra::Vector4;

use super::passes::{Pass, Sample};
use super::path::{Node, best_path};
use super::track::{Origin, Row};
use crate::{BoundingBox, Status};

/// The least confidence of [`Status::Uncertain`].
const UNCERTAIN: f32 = 0.25;
/// What the odds of a pass count for if no other checks it. Less flags more bad frames, and more good ones.
const LONE_ODDS: f32 = 0.5;
/// The IoU from which two passes are on one object, and are blended. Less cancels more drift, and mixes more neighbours.
const MIN_BLEND_IOU: f32 = 0.25;
/// The IoU with each pass that a box needs to be [`Status::Tracking`]. More flags more bad frames, and more good ones.
const MIN_SUPPORT: f32 = 0.4;
/// The remoteness at which the straight line counts as much as a box that is close to it. More smooths away more real motion.
const LINE_REACH: f32 = 6.0;
/// The IoU with the straight line from which a box is drawn towards it. Less bends more true detours.
const MIN_LINE_IOU: f32 = 0.5;
/// The confidence of an interpolated box that no pass sees, right beside a tracked one.
const GUESS_CONFIDENCE: f32 = 0.45;
/// The remoteness at which that is halved. More exports more boxes of a target that has really gone.
const GUESS_REACH: f32 = 20.0;

/// The rows of a pass that has no other to check it. It is lost only where the tracker says so.
pub(super) fn one_way(pass: &Pass, samples: &[Sample]) -> Vec<Row> {
    let row = |(steps, sample): (usize, &Sample)| {
        let (right, wrong) = (LONE_ODDS * sample.confidence, 1.0 - sample.confidence);
        let confidence = (right / (right + wrong)).max(sample.confidence.min(UNCERTAIN));
        Row::new(pass.frame(steps), Sample { confidence, ..*sample }, Origin::Tracked)
    };
    samples.iter().enumerate().skip(1).map(row).collect()
}

/// The rows of `frames` in which the user says that the target is hidden, between the boxes on either side.
pub(super) fn hidden(
    from: BoundingBox,
    frames: Range<usize>,
    to: BoundingBox,
) -> impl Iterator<Item = Row> {
    let ends = [frames.start - 1, frames.end];
    frames.map(move |frame| {
        let bbox = lerp(from, to, share(frame, ends));
        Row::new(frame, Sample { bbox, confidence: UNCERTAIN, angle: 0.0 }, Origin::Hidden)
    })
}

/// The rows between the keyframe at frame `first` and the next. Each pass runs from its keyframe to the other's.
pub(super) fn both_ways(first: usize, forward: &[Sample], backward: &[Sample]) -> Vec<Row> {
    let pairs = Vec::from_iter(forward.iter().zip(backward.iter().rev()).map(|(&a, &b)| [a, b]));
    let keyframes = [0, pairs.len() - 1];
    let arrivals = [keyframes[1], 0].map(|frame| pairs[frame][0].bbox.iou(&pairs[frame][1].bbox));
    let mut rows = Vec::with_capacity(pairs.len());
    for leg in best_path(&pairs).windows(2) {
        let (from, to) = (blended(&pairs, leg[0]), blended(&pairs, leg[1]));
        let ends = [leg[0].frame, leg[1].frame];
        for (frame, pair) in pairs.iter().enumerate().take(ends[1]).skip(ends[0].max(1)) {
            let on_path = lerp(from.bbox, to.bbox, share(frame, ends));
            let on_line = lerp(forward[0].bbox, backward[0].bbox, share(frame, keyframes));
            let bbox = drawn_to_line(on_path, on_line, remoteness(frame, keyframes));
            let confidence = confidence(&bbox, pair, arrivals, remoteness(frame, ends));
            let origin = if frame == ends[0] { Origin::Tracked } else { Origin::Interpolated };
            let angle = if share(frame, ends) < 0.5 { from.angle } else { to.angle };
            rows.push(Row::new(first + frame, Sample { bbox, confidence, angle }, origin));
        }
    }
    rows
}

/// A node's sample. If both passes are on one object, each counts by how near its keyframe is, which cancels drift.
fn blended(pairs: &[[Sample; 2]], Node { frame, pass }: Node) -> Sample {
    let pair @ [forward, backward] = pairs[frame];
    if pair.iter().any(is_lost) || forward.bbox.iou(&backward.bbox) < MIN_BLEND_IOU {
        return pair[pass];
    }
    let share = share(frame, [0, pairs.len() - 1]);
    let nearer = if share < 0.5 { forward } else { backward };
    Sample { bbox: lerp(forward.bbox, backward.bbox, share), ..nearer }
}

/// Near a keyframe the straight line is more exact than a tracker, if the target keeps to it at all.
fn drawn_to_line(bbox: BoundingBox, on_line: BoundingBox, remoteness: f32) -> BoundingBox {
    let closeness = ((bbox.iou(&on_line) - MIN_LINE_IOU) / (1.0 - MIN_LINE_IOU)).max(0.0);
    lerp(bbox, on_line, closeness * LINE_REACH / (LINE_REACH + remoteness))
}

/// It is high only if a pass is sure and both are on `bbox`. If one is lost, the other must have arrived at
/// the far keyframe instead: `arrivals` has each one's IoU there.
fn confidence(bbox: &BoundingBox, pair: &[Sample; 2], arrivals: [f32; 2], remoteness: f32) -> f32 {
    if pair.iter().all(is_lost) {
        return GUESS_CONFIDENCE * GUESS_REACH / (GUESS_REACH + remoteness);
    }
    let support = |pass: usize| match is_lost(&pair[pass]) {
        true => arrivals[1 - pass],
        false => bbox.iou(&pair[pass].bbox),
    };
    let agreement = 0.5 * support(0).min(support(1)) / MIN_SUPPORT;
    pair[0].confidence.max(pair[1].confidence).min(agreement).max(UNCERTAIN)
}

fn is_lost(sample: &Sample) -> bool {
    Status::of(sample.confidence) == Status::Lost
}

/// How much of the way from one frame to another a frame has come.
fn share(frame: usize, [first, last]: [usize; 2]) -> f32 {
    (frame - first) as f32 / (last - first) as f32
}

/// How far a frame is from two frames with known boxes. It is the variance of a random walk that is tied
/// at both, and is about the distance in frames while one is near.
fn remoteness(frame: usize, ends: [usize; 2]) -> f32 {
    share(frame, ends) * (ends[1] - frame) as f32
}

fn lerp(from: BoundingBox, to: BoundingBox, share: f32) -> BoundingBox {
    Vector4::from(from).lerp(&to.into(), share).into()
}
