//! Turns the samples of one or two passes into a box and a confidence for each frame.

use std::ops::Range;

use nalgebra::Vector4;

use super::passes::{Pass, Sample};
use super::path::{Node, best_path};
use super::track::{Origin, Row};
use crate::{BoundingBox, Status};

/// The least confidence of [`Status::Uncertain`].
const UNCERTAIN: f32 = Status::MIN_UNCERTAIN;
/// The factor on the odds of a pass that no second pass checks. A lower value flags more frames, both bad and good.
const LONE_ODDS: f32 = 0.5;
/// The least IoU at which the two passes count as being on the same object, and are averaged. A lower value cancels
/// more drift, but more often averages two neighbouring objects.
const MIN_BLEND_IOU: f32 = 0.25;
/// The IoU with each pass that a box needs to be [`Status::Tracking`]. A higher value flags more frames, both bad
/// and good.
const MIN_SUPPORT: f32 = 0.4;
/// The [`remoteness`] from the keyframes at which the pull towards the straight line between them is halved. A
/// higher value smooths away more real motion.
const LINE_REACH: f32 = 6.0;
/// The least IoU with the box on the straight line at which a box is pulled towards that line. A lower value
/// distorts more real detours.
const MIN_LINE_IOU: f32 = 0.5;
/// The confidence of an interpolated box in a frame where both passes are lost, right beside a tracked frame.
const GUESS_CONFIDENCE: f32 = 0.45;
/// The [`remoteness`] at which that confidence is halved. A higher value exports more boxes of a target that has
/// really gone.
const GUESS_REACH: f32 = 20.0;

/// The rows of a pass that no second pass checks. The confidences are lowered, but a row is lost only where the
/// tracker itself was lost.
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

/// A node's sample. If both passes are on the same object, their boxes are averaged. The pass with the nearer
/// keyframe weighs more, which cancels drift.
fn blended(pairs: &[[Sample; 2]], Node { frame, pass }: Node) -> Sample {
    let pair @ [forward, backward] = pairs[frame];
    if pair.iter().any(is_lost) || forward.bbox.iou(&backward.bbox) < MIN_BLEND_IOU {
        return pair[pass];
    }
    let share = share(frame, [0, pairs.len() - 1]);
    let nearer = if share < 0.5 { forward } else { backward };
    Sample { bbox: lerp(forward.bbox, backward.bbox, share), ..nearer }
}

/// Pulls `bbox` towards `on_line`, the linear interpolation of the keyframes, if the two overlap well. Near a
/// keyframe, that interpolation is more accurate than a tracker, unless the target has left the line.
fn drawn_to_line(bbox: BoundingBox, on_line: BoundingBox, remoteness: f32) -> BoundingBox {
    let closeness = ((bbox.iou(&on_line) - MIN_LINE_IOU) / (1.0 - MIN_LINE_IOU)).max(0.0);
    lerp(bbox, on_line, closeness * LINE_REACH / (LINE_REACH + remoteness))
}

/// The confidence of a joined box. It is high only if one pass is confident and both overlap `bbox`. If one pass is
/// lost, the other must instead have ended on the far keyframe's box: `arrivals` has each pass's IoU with that box.
fn confidence(bbox: &BoundingBox, pair: &[Sample; 2], arrivals: [f32; 2], remoteness: f32) -> f32 {
    if pair.iter().all(is_lost) {
        return GUESS_CONFIDENCE * GUESS_REACH / (GUESS_REACH + remoteness);
    }
    let support = |pass: usize| match is_lost(&pair[pass]) {
        true => arrivals[1 - pass],
        false => bbox.iou(&pair[pass].bbox),
    };
    let agreement = Status::MIN_TRACKING * support(0).min(support(1)) / MIN_SUPPORT;
    pair[0].confidence.max(pair[1].confidence).min(agreement).max(UNCERTAIN)
}

fn is_lost(sample: &Sample) -> bool {
    Status::of(sample.confidence) == Status::Lost
}

/// The position of `frame` between two frames, from 0 at `first` to 1 at `last`.
fn share(frame: usize, [first, last]: [usize; 2]) -> f32 {
    (frame - first) as f32 / (last - first) as f32
}

/// How far a frame is from the two frames with known boxes on either side. This is the variance of a Brownian
/// bridge between them. Close to either end, it is about the number of frames to that end.
fn remoteness(frame: usize, ends: [usize; 2]) -> f32 {
    share(frame, ends) * (ends[1] - frame) as f32
}

fn lerp(from: BoundingBox, to: BoundingBox, share: f32) -> BoundingBox {
    Vector4::from(from).lerp(&to.into(), share).into()
}
