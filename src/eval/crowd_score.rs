//! The scores of tracking many objects: HOTA (Luiten et al.), IDF1 (Ristani et al.) and MOTA (Bernardin and
//! Stiefelhagen), by TrackEval's rules.

use std::collections::{BTreeMap, HashMap};
use std::ops::Add;

use crate::BoundingBox;
use crate::assignment::{Edge, best_matching};

/// HOTA is a mean over the IoU thresholds 0.05, 0.1, … 0.95.
const THRESHOLDS: usize = 19;
/// The least IoU at which MOTA and IDF1 count a box as right.
pub(super) const MIN_IOU: f64 = 0.5;

/// The boxes of one frame, each with its object's id.
pub type IdentifiedBoxes = Vec<(u64, BoundingBox)>;

/// The counts from which a sequence's scores are computed. Add the counts of several sequences to score them
/// together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CrowdCounts {
    true_boxes: f64,
    reported_boxes: f64,
    /// At each of HOTA's thresholds: the matches, and the sum of their association accuracies.
    hota: [[f64; 2]; THRESHOLDS],
    /// The matches when each object is given one id for the whole sequence.
    identity_matches: f64,
    /// MOTA's matches, which are made frame by frame. `switches` counts those in which an object has changed its
    /// id.
    matches: f64,
    switches: f64,
}

/// The scores of tracking many objects. Each is 1 for a perfect tracker.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrowdScores {
    /// Higher-order tracking accuracy: the geometric mean of the next two, at each threshold.
    pub hota: f64,
    /// Detection accuracy: how well the boxes cover the objects, whatever their ids.
    pub detection: f64,
    /// Association accuracy: how well each object keeps one id.
    pub association: f64,
    /// The F1 score of the boxes when each object is paired with one id for the whole sequence.
    pub idf1: f64,
    /// `1 - (misses + false positives + id switches) / true boxes`. It can be negative.
    pub mota: f64,
    /// The number of id switches.
    pub switches: u64,
}

/// One frame: an edge from each true id to each reported one that it overlaps, weighted by their IoU.
type Overlaps = Vec<Edge>;

impl CrowdCounts {
    /// Compares the `reported` boxes with the `truth`, frame by frame. No id is in a frame twice.
    pub fn of(truth: &[IdentifiedBoxes], reported: &[IdentifiedBoxes]) -> Self {
        let frames = truth.iter().zip(reported);
        // As in TrackEval, a frame with no true boxes or no reported boxes does not interrupt a match.
        let frames = frames.filter(|(truth, reported)| !truth.is_empty() && !reported.is_empty());
        let frames = Vec::from_iter(frames.map(|(truth, reported)| overlaps(truth, reported)));
        let lengths = [truth, reported].map(track_lengths);
        let (matches, switches) = frame_matches(&frames);
        Self {
            true_boxes: lengths[0].values().sum(),
            reported_boxes: lengths[1].values().sum(),
            hota: hota_matches(&frames, &lengths),
            identity_matches: identity_matches(&frames),
            matches,
            switches,
        }
    }

    /// The scores.
    pub fn scores(&self) -> CrowdScores {
        let boxes = self.true_boxes + self.reported_boxes;
        let accuracies = self.hota.map(|[matches, association]| {
            (matches / (boxes - matches).max(1.0), association / matches.max(1.0))
        });
        let mean =
            |of: fn((f64, f64)) -> f64| accuracies.map(of).iter().sum::<f64>() / THRESHOLDS as f64;
        let false_boxes = self.reported_boxes - self.matches;
        CrowdScores {
            hota: mean(|(detection, association)| (detection * association).sqrt()),
            detection: mean(|(detection, _)| detection),
            association: mean(|(_, association)| association),
            idf1: self.identity_matches / (boxes / 2.0).max(1.0),
            mota: (self.matches - false_boxes - self.switches) / self.true_boxes.max(1.0),
            switches: self.switches as u64,
        }
    }
}

impl Add for CrowdCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            true_boxes: self.true_boxes + other.true_boxes,
            reported_boxes: self.reported_boxes + other.reported_boxes,
            hota: std::array::from_fn(|at| {
                [0, 1].map(|part| self.hota[at][part] + other.hota[at][part])
            }),
            identity_matches: self.identity_matches + other.identity_matches,
            matches: self.matches + other.matches,
            switches: self.switches + other.switches,
        }
    }
}

pub(super) fn overlaps(truth: &[(u64, BoundingBox)], reported: &[(u64, BoundingBox)]) -> Overlaps {
    let edges = truth.iter().flat_map(|&(object, true_box)| {
        reported.iter().map(move |(track, bbox)| Edge {
            row: object as usize,
            column: *track as usize,
            weight: true_box.iou(bbox).into(),
        })
    });
    edges.filter(|edge| edge.weight > 0.0).collect()
}

fn track_lengths(frames: &[IdentifiedBoxes]) -> HashMap<usize, f64> {
    let mut lengths = HashMap::new();
    frames.iter().flatten().for_each(|&(id, _)| *lengths.entry(id as usize).or_default() += 1.0);
    lengths
}

/// The total weight of the edges between each true id and each reported one.
fn totals(edges: impl Iterator<Item = Edge>) -> BTreeMap<(usize, usize), f64> {
    let mut totals = BTreeMap::new();
    edges.for_each(|edge| *totals.entry((edge.row, edge.column)).or_default() += edge.weight);
    totals
}

/// The edges of a frame's best matching, when each has the weight that `weigh` gives it.
pub(super) fn matched(frame: &[Edge], weigh: impl Fn(&Edge) -> f64) -> Vec<Edge> {
    let edges = Vec::from_iter(frame.iter().map(|edge| Edge { weight: weigh(edge), ..*edge }));
    best_matching(&edges).into_iter().map(|index| frame[index]).collect()
}

fn hota_matches(
    frames: &[Overlaps],
    [objects, tracks]: &[HashMap<usize, f64>; 2],
) -> [[f64; 2]; THRESHOLDS] {
    let jaccard =
        |(object, track), shared: f64| shared / (objects[&object] + tracks[&track] - shared);
    // Each frame is matched once, in favour of the ids that go together over the whole sequence.
    let shared = totals(frames.iter().flat_map(|frame| shares(frame)));
    let alignment =
        |edge: &Edge| jaccard((edge.row, edge.column), shared[&(edge.row, edge.column)]);
    let matches = Vec::from_iter(
        frames.iter().flat_map(|frame| matched(frame, |edge| alignment(edge) * edge.weight)),
    );
    std::array::from_fn(|index| {
        let threshold = (index + 1) as f64 / (THRESHOLDS + 1) as f64;
        let counts = count_from(threshold, matches.iter());
        let association = counts.iter().map(|(&ids, &count)| count * jaccard(ids, count));
        [counts.values().sum(), association.sum()]
    })
}

/// Divides each IoU by the sum of all the IoUs that involve either of its two boxes.
fn shares(frame: &[Edge]) -> impl Iterator<Item = Edge> {
    let by_object = totals(frame.iter().map(|&edge| Edge { column: 0, ..edge }));
    let by_track = totals(frame.iter().map(|&edge| Edge { row: 0, ..edge }));
    frame.iter().map(move |&edge| {
        let all = by_object[&(edge.row, 0)] + by_track[&(0, edge.column)] - edge.weight;
        Edge { weight: edge.weight / all, ..edge }
    })
}

/// How many of the edges between each two ids have at least this IoU.
fn count_from<'a>(
    iou: f64,
    edges: impl Iterator<Item = &'a Edge>,
) -> BTreeMap<(usize, usize), f64> {
    totals(edges.filter(|edge| edge.weight >= iou).map(|&edge| Edge { weight: 1.0, ..edge }))
}

fn identity_matches(frames: &[Overlaps]) -> f64 {
    let counts = count_from(MIN_IOU, frames.iter().flatten());
    let edges = Vec::from_iter(counts.into_iter().map(|((row, column), weight)| Edge {
        row,
        column,
        weight,
    }));
    matched(&edges, |edge| edge.weight).iter().map(|edge| edge.weight).sum()
}

/// The numbers of MOTA's matches and id switches.
fn frame_matches(frames: &[Overlaps]) -> (f64, f64) {
    /// A bonus that keeps the previous frame's match for as long as its IoU is at least [`MIN_IOU`].
    const CONTINUITY: f64 = 1000.0;
    let (mut matches, mut switches) = (0.0, 0.0);
    let (mut in_last_frame, mut latest) = (HashMap::new(), HashMap::new());
    for frame in frames {
        let pairs = matched(frame, |edge| {
            let goes_on = in_last_frame.get(&edge.row) == Some(&edge.column);
            f64::from(edge.weight >= MIN_IOU) * (edge.weight + CONTINUITY * f64::from(goes_on))
        });
        for &Edge { row: object, column: track, .. } in &pairs {
            matches += 1.0;
            switches += f64::from(latest.insert(object, track).is_some_and(|old| old != track));
        }
        in_last_frame = pairs.iter().map(|edge| (edge.row, edge.column)).collect();
    }
    (matches, switches)
}
