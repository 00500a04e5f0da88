//! From histograms to channels that do not depend on the local contrast.

use crate::simd::*;

/// Gradients much weaker than this, on a scale of 0 to 1, are noise and are not amplified.
const CONTRAST_FLOOR: f32 = 0.001;
/// No single edge may give more than this, so that strong ones do not drown the rest.
const CEILING: f32 = 0.22;
/// Which side of an edge is brighter changes with the background, so it counts less than the edge.
const POLARITY_WEIGHT: f32 = 0.4;
const TOTAL_WEIGHT: f32 = 0.8;

pub(super) fn scratch_len(side: usize) -> usize {
    side * side + 2 * margin(side)
}

/// Zeros before and after the energies, in which the first and last rows find their neighbours.
fn margin(side: usize) -> usize {
    side + LANES
}

/// `histograms` has two grids for each orientation: the votes along it, and those against it.
pub(super) fn normalize(
    side: usize,
    histograms: &[f32],
    channels: &mut [f32],
    scratch: &mut [f32],
) {
    let (cells, margin) = (side * side, margin(side));
    let (forward, backward) = (histograms, &histograms[cells..]);
    let orientations = histograms.len() / (2 * cells);
    let energies = &mut scratch[..scratch_len(side)];
    energies.fill(0.0);
    let (total, edges) = channels.split_at_mut(cells);
    let (strengths, polarities) = edges.split_at_mut(orientations * cells);
    let total_weight = TOTAL_WEIGHT / (2.0 * orientations as f32).sqrt();
    vectorized!(simd => {
        for cell in (0..cells).step_by(LANES) {
            let mut energy = splat(simd, 0.0);
            for orientation in 0..orientations {
                let at = 2 * orientation * cells + cell;
                let strength = load(simd, forward, at) + load(simd, backward, at);
                energy = strength.mul_add(strength, energy);
            }
            store(energy, energies, margin + cell);
        }
        for cell in (0..cells).step_by(LANES) {
            let energy = smoothed(simd, energies, margin + cell, side);
            let gain = 2.0 / (energy + 4.0 * CONTRAST_FLOOR.powi(2)).sqrt();
            let mut sum = splat(simd, 0.0);
            for orientation in 0..orientations {
                let (votes, at) = (2 * orientation * cells + cell, orientation * cells + cell);
                let forward = load(simd, forward, votes) * gain;
                let backward = load(simd, backward, votes) * gain;
                store((forward + backward).min(CEILING), strengths, at);
                let (forward, backward) = (forward.min(CEILING), backward.min(CEILING));
                store((forward - backward) * POLARITY_WEIGHT, polarities, at);
                sum += forward + backward;
            }
            store(sum * total_weight, total, cell);
        }
    })
}

/// The summed energy of the four blocks of 2 × 2 cells that hold each cell.
#[inline(always)]
fn smoothed<S: Simd>(simd: S, energies: &[f32], at: usize, side: usize) -> Wide<S> {
    let mut sum = splat(simd, 0.0);
    for (middle, weight) in [(at - side, 1.0), (at, 2.0), (at + side, 1.0)] {
        let beside = load(simd, energies, middle - 1) + load(simd, energies, middle + 1);
        sum = load(simd, energies, middle).mul_add(2.0, beside).mul_add(weight, sum);
    }
    sum
}
