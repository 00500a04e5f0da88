//! The best path from one keyframe to the next, by the Viterbi algorithm. In each frame it takes the forward
//! pass's box, the backward pass's, or neither. It gains the evidence for each box that it takes, and pays for
//! its motion. So it leaves out a pass that follows a passer-by and jumps back.

use super::passes::Sample;
use crate::{BoundingBox, Status};

/// What a box gains for each unit of its pass's log-odds. More believes a pass that is sure of the wrong object.
const CONFIDENCE_GAIN: f32 = 0.5;
/// No pass is taken to be surer than this, either way, since its errors last for many frames.
const MAX_CONFIDENCE: f32 = 0.98;
/// What a box gains if the other pass has the very same. More believes two passes that are on one occluder.
const AGREEMENT_GAIN: f32 = 4.0;
/// What any box costs. More interpolates more, which helps in a crowd.
const BOX_COST: f32 = 3.5;
/// What a box gains as the target's way gets rougher, since a straight line is then a poor guess. More interpolates less.
const ROUGHNESS_GAIN: f32 = 2.5;
/// The roughness, in box sides, from which that gain grows only slowly. A walker's is under half of this.
const ROUGHNESS_SCALE: f32 = 0.1;
/// Roughness is how far a box is from the middle of the two that are this many frames away.
const ROUGHNESS_REACH: usize = 8;
/// What a frame costs at the speed scale. More prefers a straight way to a tracked one.
const MOTION_COST: f32 = 2.5;
/// The speed scale is this many of the passes' median steps. More lets a path follow a faster passer-by.
const MEDIAN_STEPS: f32 = 2.0;
/// What is added to that, in box sides a frame, so that a target at rest may start to move.
const MIN_SPEED_SCALE: f32 = 0.03;
/// What it costs to leave frames out at all. Less smooths over short, real moves.
const SKIP_COST: f32 = 5.0;
/// How far apart two boxes of a path may be, unless one is a keyframe. So few keep the search linear in time.
const STRIDES: [usize; 16] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256];

/// A box on a path.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// Counted from the first keyframe.
    pub frame: usize,
    /// 0 for the forward one, and 1 for the backward one.
    pub pass: usize,
}

/// `pairs` has both passes' samples for each frame, with the two keyframes. The path has those too.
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

/// Huber's loss of the speed, for each of the frames.
fn motion_cost(from: &BoundingBox, to: &BoundingBox, frames: usize, scale: f32) -> f32 {
    let speed = distance(from, to) / frames as f32 / scale;
    let loss = if speed < 1.0 { speed * speed } else { 2.0 * speed - 1.0 };
    MOTION_COST * frames as f32 * loss + if frames > 1 { SKIP_COST } else { 0.0 }
}

/// In box sides a frame.
fn speed_scale(pairs: &[[Sample; 2]]) -> f32 {
    let steps = pairs.windows(2).flat_map(|two| two[0].iter().zip(&two[1]));
    let tracked = steps.filter(|(_, next)| is_tracking(next));
    let speed = median(tracked.map(|(last, next)| distance(&last.bbox, &next.bbox)));
    MIN_SPEED_SCALE + MEDIAN_STEPS * speed.unwrap_or(0.0)
}

/// How far the passes usually are from a short straight line, in box sides.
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

/// Between the centres, in box sides.
fn distance(a: &BoundingBox, b: &BoundingBox) -> f32 {
    (a.center() - b.center()).norm() / (a.area().sqrt() * b.area().sqrt()).sqrt()
}
