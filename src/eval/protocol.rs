//! Where and with which box each run starts.

use std::f32::consts::TAU;
use std::fmt;

use nalgebra::Vector2;

use super::Run;
use super::error::{EvalError, MAX_JITTER_RUNS, Result};
use crate::BoundingBox;

const SPATIAL_SHIFT: f32 = 0.1;
const SPATIAL_SCALES: [f32; 4] = [0.8, 0.9, 1.1, 1.2];
const TEMPORAL_RUNS: usize = 20;
const SHORTEST_TEMPORAL_RUN: usize = 20;

/// The runs that are made on each target. Every run goes on to the last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// One run from the first true box (OPE).
    OnePass,
    /// This many runs from fixed boxes within 1 pixel of the first true box, the first unshifted.
    /// Their spread shows how much of a score is chance.
    Jitter(usize),
    /// OTB's spatial robustness (SRE): four shifts by 10 % of the size, four boxes with a corner
    /// pushed out by 10 %, and the scalings 0.8, 0.9, 1.1 and 1.2, which are undone in scoring.
    Spatial,
    /// OTB's temporal robustness (TRE): 20 evenly spread starts on frames that show the target,
    /// the last leaving at least 20 frames. A short target gets fewer.
    Temporal,
}

/// The beginning of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    /// The index of the frame among the target's, from 0.
    pub frame: usize,
    /// The box that the tracker is given.
    pub bbox: BoundingBox,
}

impl Protocol {
    /// The starts on a target with this truth. There are none if it never shows the target.
    pub fn starts(self, truth: &[Option<BoundingBox>]) -> Result<Vec<Start>> {
        let present: Vec<_> = (truth.iter().enumerate())
            .filter_map(|(frame, bbox)| bbox.map(|bbox| Start { frame, bbox }))
            .collect();
        let Some(&first) = present.first() else { return Ok(Vec::new()) };
        let start_with = |bbox| Start { bbox, ..first };
        Ok(match self {
            Self::OnePass => vec![first],
            Self::Jitter(runs @ 1..=MAX_JITTER_RUNS) => {
                (0..runs).map(|run| start_with(shifted(first.bbox, jitter(run)))).collect()
            }
            Self::Jitter(runs) => return Err(EvalError::JitterRuns(runs)),
            Self::Spatial => perturbed(first.bbox).map(start_with).collect(),
            Self::Temporal => spread_evenly(&present, truth.len()),
        })
    }

    /// Each of the [`starts`](Self::starts), with an empty run for it.
    pub(super) fn runs(self, truth: &[Option<BoundingBox>]) -> Result<Vec<(Start, Run)>> {
        let starts = self.starts(truth)?;
        let scales: &[f32] = if self == Self::Spatial { &SPATIAL_SCALES } else { &[] };
        let unscaled = starts.len().saturating_sub(scales.len());
        let run = |(index, start): (usize, Start)| {
            let start_scale = index.checked_sub(unscaled).map(|index| scales[index]);
            (start, Run { first_frame: start.frame, start_scale, ..Run::default() })
        };
        Ok(starts.into_iter().enumerate().map(run).collect())
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnePass => f.write_str("one pass"),
            Self::Jitter(runs) => write!(f, "one pass, {runs} start boxes"),
            Self::Spatial => f.write_str("SRE"),
            Self::Temporal => f.write_str("TRE"),
        }
    }
}

fn shifted(bbox: BoundingBox, offset: Vector2<f32>) -> BoundingBox {
    (bbox.top_left() + offset, bbox.size()).into()
}

/// Points of the unit disc, evenly spread however many are taken, the first at its centre. The
/// steps are those of the R2 low-discrepancy sequence.
fn jitter(run: usize) -> Vector2<f32> {
    let (area, turn) = ((run as f32 * 0.754_877_7).fract(), run as f32 * 0.569_840_3);
    let (sin, cos) = (TAU * turn).sin_cos();
    Vector2::new(cos, sin) * area.sqrt()
}

fn perturbed(bbox: BoundingBox) -> impl Iterator<Item = BoundingBox> {
    let step =
        move |direction| Vector2::from(direction).component_mul(&bbox.size()) * SPATIAL_SHIFT;
    let shifts = [[-1.0, 0.0], [1.0, 0.0], [0.0, -1.0], [0.0, 1.0]]
        .map(|direction| shifted(bbox, step(direction)));
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|direction| {
        let center = bbox.center() + step(direction) / 2.0;
        BoundingBox::from_center(center, bbox.size() * (1.0 + SPATIAL_SHIFT))
    });
    let scalings =
        SPATIAL_SCALES.map(|scale| BoundingBox::from_center(bbox.center(), bbox.size() * scale));
    [shifts, corners, scalings].into_iter().flatten()
}

fn spread_evenly(present: &[Start], frame_count: usize) -> Vec<Start> {
    let leaves_enough = |start: &Start| frame_count - start.frame >= SHORTEST_TEMPORAL_RUN;
    let last = present.iter().rposition(leaves_enough).unwrap_or(0);
    let start = |run: usize| present[(run * (last + 1) / (TEMPORAL_RUNS - 1)).min(last)];
    let mut starts: Vec<_> = (0..TEMPORAL_RUNS).map(start).collect();
    starts.dedup();
    starts
}
