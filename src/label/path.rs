//! The best path from one keyframe to the next, by the Viterbi algorithm. In each frame it takes the forward
//! pass's box, the backward pass's, or neither. A path's score is the evidence for the boxes that it takes, minus a
//! penalty for its motion. So it skips the frames in which a pass follows a passer-by and jumps back.

use super::passes::Sample;
use crate::{BoundingBox, Status};

/// The weight of a pass's log-odds in its box's score. A higher value more often accepts a pass that is confidently
/// on the wrong object.
const CONFIDENCE_GAIN: f32 = 0.5;
/// Confidences are clamped between 1 minus this and this, since a pass's errors are correlated over many frames.
const MAX_CONFIDENCE: f32 = 0.98;
/// The weight of the IoU between the two passes in a box's score. A higher value more often accepts two passes that
/// are on the same occluder.
const AGREEMENT_GAIN: f32 = 4.0;
/// The penalty for each box that the path takes. A higher value interpolates more frames, which helps in a crowd.
const BOX_COST: f32 = 3.5;
/// The weight of the trajectory's [`roughness`] in every box's score. A straight line is a poor guess for a rough
/// trajectory. A higher value interpolates fewer frames.
const ROUGHNESS_GAIN: f32 = 2.5;
/// The roughness, in box sides, above which that term grows only logarithmically. A pedestrian's roughness is under
/// half of this.
const ROUGHNESS_SCALE: f32 = 0.1;
/// Roughness is the distance from a box to the midpoint of the boxes this many frames before and after it.
const ROUGHNESS_REACH: usize = 8;
/// The penalty for one frame of motion at the [`speed_scale`]. A higher value prefers a straight line to the
/// tracked trajectory.
const MOTION_COST: f32 = 2.5;
/// The speed scale is this multiple of the passes' median speed. A higher value lets a path follow a faster
/// passer-by.
const MEDIAN_STEPS: f32 = 2.0;
/// This is added to the speed scale, in box sides per frame, so that a target at rest may start to move.
const MIN_SPEED_SCALE: f32 = 0.03;
/// The penalty for each run of frames that the path skips. A lower value smooths over short, real moves.
const SKIP_COST: f32 = 5.0;
/// The allowed distances, in frames, between consecutive boxes of a path, unless one of them is a keyframe. A fixed
/// list keeps the search linear in the number of frames.
const STRIDES: [usize; 16] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256];

/// A box on a path.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// Counted from the first keyframe.
    pub frame: usize,
    /// 0 for the forward pass, and 1 for the backward pass.
    pub pass: usize,
}

/// `pairs` has both passes' samples for each frame, including the two keyframes. The path includes the keyframes
/// too.
pub(super) fn best_path(pairs: &[[Sample; 2]]) -> Vec<Node> {
    let (start, end) = (Node { frame: 0, pass: 0 }, Node { frame: pairs.len() - 1, pass: 1 });
    let both = |frame| [0, 1].map(|pass| Node { frame, pass });
    let bbox = |node: Node| pairs[node.frame][node.pass].bbox;
    let scale = speed_scale(pairs);
    let box_gain = ROUGHNESS_GAIN * (roughness(pairs) / ROUGHNESS_SCALE).ln_1p() - BOX_COST;
    // For each node, the score of the best path to it, and the node before it on that path.
    let mut best = vec![[(0.0, start); 2]; pairs.len()];
    let best_way_to = |to: Node, sources: &[usize], best: &[[(f64, Node); 2]]| {
        let score = |from: Node| {
            let cost = motion_cost(&bbox(from), &bbox(to), to.frame - from.frame, scale);
            (best[from.frame][from.pass].0 - f64::from(cost), from)
        };
        let ways = sources.iter().copied().flat_map(both).map(score);
        ways.fold(score(start), |best, way| if way.0 > best.0 { way } else { best })
    };
    for frame in 1..end.frame {
        let strides = STRIDES.iter().filter(|&&stride| stride < frame);
        let sources = Vec::from_iter(strides.map(|stride| frame - stride));
        for node in both(frame) {
            let (score, before) = best_way_to(node, &sources, &best);
            best[frame][node.pass] =
                (score + f64::from(box_gain + evidence(&pairs[frame], node.pass)), before);
        }
    }
    best[end.frame][end.pass] = best_way_to(end, &Vec::from_iter(1..end.frame), &best);

    let before = |node: &Node| (node.frame > 0).then(|| best[node.frame][node.pass].1);
    let mut path = Vec::from_iter(std::iter::successors(Some(end), before));
    path.reverse();
    path
}

fn evidence(pair: &[Sample; 2], pass: usize) -> f32 {
    let confidence = pair[pass].confidence.clamp(1.0 - MAX_CONFIDENCE, MAX_CONFIDENCE);
    let log_odds = (confidence / (1.0 - confidence)).ln();
    CONFIDENCE_GAIN * log_odds + AGREEMENT_GAIN * pair[0].bbox.iou(&pair[1].bbox)
}

/// The penalty for moving between two boxes: the Huber loss of the speed in each of the `frames`, plus
/// [`SKIP_COST`] if any frame is skipped.
fn motion_cost(from: &BoundingBox, to: &BoundingBox, frames: usize, scale: f32) -> f32 {
    let speed = distance(from, to) / frames as f32 / scale;
    let loss = if speed < 1.0 { speed * speed } else { 2.0 * speed - 1.0 };
    MOTION_COST * frames as f32 * loss + if frames > 1 { SKIP_COST } else { 0.0 }
}

/// The speed at which the motion penalty turns from quadratic to linear, in box sides per frame.
fn speed_scale(pairs: &[[Sample; 2]]) -> f32 {
    let steps = pairs.windows(2).flat_map(|two| two[0].iter().zip(&two[1]));
    let tracked = steps.filter(|(_, next)| is_tracking(next));
    let speed = median(tracked.map(|(last, next)| distance(&last.bbox, &next.bbox)));
    MIN_SPEED_SCALE + MEDIAN_STEPS * speed.unwrap_or(0.0)
}

/// How irregular the trajectory is: the median distance of the passes' boxes from a local straight line, in box
/// sides.
fn roughness(pairs: &[[Sample; 2]]) -> f32 {
    let reach = ROUGHNESS_REACH.min((pairs.len() - 1) / 2);
    let triples = pairs.windows(2 * reach + 1).flat_map(|window| {
        [0, 1].map(|pass| [0, reach, 2 * reach].map(|frame| window[frame][pass]))
    });
    let bend = |[first, middle, last]: [Sample; 3]| {
        let halfway = nalgebra::center(&first.bbox.center(), &last.bbox.center());
        distance(&middle.bbox, &BoundingBox::from_center(halfway, middle.bbox.size()))
    };
    median(triples.filter(|three| three.iter().all(is_tracking)).map(bend))
        .unwrap_or(ROUGHNESS_SCALE)
}

fn is_tracking(sample: &Sample) -> bool {
    Status::of(sample.confidence) == Status::Tracking
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}

/// The distance between the centres, in box sides. A box side is the geometric mean of both boxes' widths and
/// heights.
fn distance(a: &BoundingBox, b: &BoundingBox) -> f32 {
    (a.center() - b.center()).norm() / (a.area().sqrt() * b.area().sqrt()).sqrt()
}
