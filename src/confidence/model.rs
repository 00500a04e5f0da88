//! The fitted confidence: a network of one hidden layer, which `training/confidence.py` fits.

use std::sync::LazyLock;

use nalgebra::{SMatrix, SVector};

use super::{Baseline, Readings, Recognition, Trail};

/// What one frame says for a box. More of any is better, which the fit is held to.
pub(crate) type Cues = SVector<f32, CUES>;
pub(crate) const CUES: usize = 15;
/// The places among them of the similarity, and of that with the first view.
pub(super) const SIMILARITY: usize = 1;
pub(super) const FIRST_SIMILARITY: usize = 2;
/// The cues, their recent means, their sudden drops, their usual values, and the circumstances.
pub(crate) type Inputs = SVector<f32, INPUTS>;
const INPUTS: usize = 4 * CUES + 7;
const HIDDEN: usize = 16;

/// The cues of a target in plain view.
pub(super) const CLEAR: Cues = Cues::from_array_storage(nalgebra::ArrayStorage([[
    1.0, 0.7, 0.7, 0.9, -0.05, -0.05, 0.3, -0.3, -0.3, 0.8, 0.85, 0.85, 0.9, -0.05, -0.05,
]]));

static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::read(include_bytes!("weights.bin")));

struct Network {
    hidden: (SMatrix<f32, HIDDEN, INPUTS>, SVector<f32, HIDDEN>),
    output: (SVector<f32, HIDDEN>, f32),
    /// A slope and an offset.
    calibration: (f32, f32),
}

impl Network {
    fn read(bytes: &[u8]) -> Self {
        let mut numbers = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
        let mut next = |_, _| numbers.next().unwrap_or(0.0);
        Self {
            hidden: (SMatrix::from_fn(&mut next), SVector::from_fn(&mut next)),
            output: (SVector::from_fn(&mut next), next(0, 0)),
            calibration: (next(0, 0), next(0, 0)),
        }
    }
}

/// Each is held to the range that the fit has seen.
pub(super) fn cues(
    readings: &Readings,
    peak: f32,
    color: f32,
    known: &Recognition,
    trail: &Trail,
) -> Cues {
    let (head, [sketch, first_sketch]) = (trail.head.unwrap_or_default(), known.sketches);
    Cues::from([
        peak.clamp(0.0, 1.5),
        known.similarity,
        known.first_similarity,
        sketch.similarity,
        -sketch.grey_distance.min(0.4),
        -sketch.chroma_distance.min(0.6),
        color.clamp(-0.2, 0.7),
        -readings.rival.clamp(0.0, 1.5),
        -readings.misfit,
        head.presence.clamp(-6.0, 8.0) / 8.0,
        head.agreement,
        head.overlap,
        first_sketch.similarity,
        -first_sketch.grey_distance.min(0.4),
        -first_sketch.chroma_distance.min(0.6),
    ])
}

/// `is_gone` and `is_find` tell a box that has been followed from one that has yet to be proved.
pub(super) fn inputs(
    cues: &Cues,
    baseline: &Baseline,
    readings: &Readings,
    trail: &Trail,
    [is_gone, is_find]: [bool; 2],
) -> Inputs {
    let circumstances = [
        readings.visibility,
        readings.surprise.min(1.0),
        readings.side.clamp(8.0, 128.0).ln(),
        trail.head_age.min(4) as f32,
        readings.speed.clamp(0.003, 0.1).ln(),
        f32::from(is_gone),
        f32::from(is_find),
    ];
    let drops = (cues - baseline.lately).inf(&Cues::zeros());
    Inputs::from_iterator(
        cues.iter()
            .chain(&trail.recent)
            .chain(&drops)
            .chain(&baseline.usual)
            .chain(&circumstances)
            .copied(),
    )
}

/// Of the box being on the target, however loosely.
pub(super) fn log_odds(inputs: &Inputs) -> f32 {
    let Network { hidden, output, .. } = &*NETWORK;
    let softened = (hidden.0 * inputs + hidden.1).map(|sum| sum / (1.0 + sum * sum).sqrt());
    output.0.dot(&softened) + output.1
}

/// From those, the log-odds of an IoU above 0.5, on footage that the network was not fitted on.
pub(super) fn calibrated(log_odds: f32) -> f32 {
    NETWORK.calibration.0 * log_odds + NETWORK.calibration.1
}
