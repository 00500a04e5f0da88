//! The scores of LaSOT's, GOT-10k's and VOT's toolkits, each by its own rules.

use nalgebra::{Point2, Vector2};

use super::TargetOutcome;
use crate::BoundingBox;

const NORMALIZED_DISTANCE: f32 = 0.2;
/// How many of the confidences VOT tries as thresholds. It also tries a threshold that every frame passes.
const THRESHOLDS: usize = 98;

/// The headline scores of benchmarks other than OTB.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToolkitScores {
    /// LaSOT's normalised precision: the share of frames whose centre is within 0.2 of the true
    /// one, after dividing by the true box's width and height. All targets have equal weight.
    pub normalized_precision: f64,
    /// GOT-10k's AO: the mean IoU of the boxes clipped to the frame, leaving out each run's first frame. All frames
    /// have equal weight.
    pub average_overlap: f64,
    /// VOT's long-term F-score, at the confidence threshold where it is greatest. It rewards a low
    /// confidence on the frames where the box is wrong or the target is absent.
    pub f_score: f64,
}

impl ToolkitScores {
    pub(super) fn of(group: &[&TargetOutcome]) -> Option<Self> {
        let sized = group.iter().map(|&outcome| {
            let (width, height) = outcome.target.frame_size()?;
            Some((outcome, Vector2::new(width, height).cast()))
        });
        let group = sized.collect::<Option<Vec<_>>>().filter(|group| !group.is_empty())?;
        Some(Self {
            normalized_precision: mean(group.iter().map(|(one, _)| normalized_precision(one))),
            average_overlap: mean(
                group.iter().flat_map(|&(one, size)| bounded_overlaps(one, size)),
            ),
            f_score: f_score(&Vec::from_iter(
                group.iter().map(|&(one, size)| long_term_runs(one, size)),
            )),
        })
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

fn normalized_precision(outcome: &TargetOutcome) -> f64 {
    let pairs = outcome.runs.iter().flat_map(|run| run.scored_pairs(outcome.target));
    mean(pairs.map(|(truth, bbox)| {
        let distance = (bbox.center() - truth.center()).component_div(&truth.size()).norm();
        f64::from(distance <= NORMALIZED_DISTANCE)
    }))
}

/// The IoUs as GOT-10k's toolkit computes them. It moves a box's top-left corner into the frame, in the coordinates
/// of the truth file, and then cuts the box at the frame's right and bottom edges.
fn bounded_overlaps(outcome: &TargetOutcome, frame: Vector2<f32>) -> impl Iterator<Item = f64> {
    let origin = Vector2::repeat(outcome.target.box_format.origin());
    let bounded = move |bbox: BoundingBox| {
        let corner = (bbox.top_left() + origin).sup(&Point2::origin()).inf(&frame.into());
        BoundingBox::from((corner, bbox.size().inf(&(frame - corner.coords))))
    };
    let frames = outcome.runs.iter().flat_map(|run| run.frames(outcome.target).skip(1));
    frames.filter_map(move |(truth, bbox)| Some(bounded(truth?).iou(&bounded(bbox)).into()))
}

/// One run as VOT sees it.
struct LongTermRun {
    /// The confidence and the overlap on each frame. Both are 0 on the first.
    frames: Vec<(f32, f64)>,
    /// The number of frames that show the target.
    visible: usize,
}

/// The runs with their overlaps as VOT's toolkit computes them, from boxes rounded to whole pixels and clipped to
/// the frame.
fn long_term_runs(outcome: &TargetOutcome, frame: Vector2<f32>) -> Vec<LongTermRun> {
    let rasterized = |bbox: BoundingBox| {
        let start = bbox.top_left().map(f32::round_ties_even);
        let end = start + bbox.size().map(f32::round_ties_even);
        let [start, end] = [start, end].map(|at| at.sup(&Point2::origin()).inf(&frame.into()));
        BoundingBox::from_corners(start, end)
    };
    let runs = outcome.runs.iter().map(|run| {
        let updates =
            run.frames(outcome.target).skip(1).enumerate().map(|(index, (truth, bbox))| {
                let overlap = truth.map_or(0.0, |truth| rasterized(truth).iou(&rasterized(bbox)));
                (run.confidences.get(index).copied().unwrap_or(0.0), overlap.into())
            });
        LongTermRun {
            frames: [(0.0, 0.0)].into_iter().chain(updates).collect(),
            visible: run.frames(outcome.target).filter(|(truth, _)| truth.is_some()).count(),
        }
    });
    runs.collect()
}

fn f_score(by_target: &[Vec<LongTermRun>]) -> f64 {
    let at_threshold = |threshold: f32| {
        let by_target = by_target.iter().map(|runs| {
            runs.iter().map(|run| run.precision_and_recall(threshold)).sum::<Vector2<f64>>()
                / runs.len().max(1) as f64
        });
        let count = by_target.len() as f64;
        let both = by_target.sum::<Vector2<f64>>() / count;
        2.0 * both.product() / both.sum()
    };
    let frames = by_target.iter().flatten().flat_map(|run| &run.frames);
    let thresholds = thresholds(frames.map(|&(confidence, _)| confidence).collect());
    thresholds.into_iter().chain([f32::NEG_INFINITY]).map(at_threshold).fold(0.0, f64::max)
}

/// The thresholds to try: the confidences at evenly spread ranks.
fn thresholds(mut confidences: Vec<f32>) -> Vec<f32> {
    confidences.sort_unstable_by(|a, b| b.total_cmp(a));
    if confidences.len() <= THRESHOLDS {
        return confidences;
    }
    let margin = confidences.len() / THRESHOLDS;
    let step = (confidences.len() - 2 * margin) as f64 / (THRESHOLDS - 1) as f64;
    (0..THRESHOLDS)
        .map(|index| confidences[margin + (index as f64 * step).round() as usize])
        .collect()
}

impl LongTermRun {
    fn precision_and_recall(&self, threshold: f32) -> Vector2<f64> {
        let claimed = self.frames.iter().filter(|(confidence, _)| *confidence >= threshold);
        let overlap: f64 = claimed.clone().map(|(_, overlap)| overlap).sum();
        match claimed.count() {
            0 => Vector2::new(1.0, 0.0),
            count => Vector2::new(overlap / count as f64, overlap / self.visible as f64),
        }
    }
}
