//! From pixels to histograms. Each gradient is shared between two directions and four cells.
//!
//! No angle is computed and nothing is scattered. A gradient's vote for a direction is the lesser
//! of its cross products with the two neighbouring directions, if both are positive.

use std::f32::consts::PI;

use crate::features::Patch;
use crate::simd::*;

pub(super) const MAX_ORIENTATIONS: usize = 8;

pub(super) fn scratch_len(patch_side: usize, orientations: usize) -> usize {
    2 * (2 * orientations * patch_side + LANES)
}

/// Fills one grid for each of `2 * orientations` directions.
///
/// The patch is read in bands that run from the middle of one row of cells to the middle of the
/// next. Each band finishes the row above it and begins the row below.
pub(super) fn vote<const CELL: usize>(
    patch: &Patch,
    orientations: usize,
    histograms: &mut [f32],
    scratch: &mut [f32],
) {
    let (side, planes) = (patch.side(), patch.planes());
    let (sin, cos) = (PI / orientations as f32).sin_cos();
    let mut directions = [Complex { re: cos, im: -sin }; MAX_ORIENTATIONS + 2];
    for index in 1..directions.len() {
        let Complex { re, im } = directions[index - 1];
        directions[index] = Complex { re: re * cos - im * sin, im: re * sin + im * cos };
    }
    let directions = &directions[..orientations + 2];
    scratch.fill(0.0);
    let (finished, begun) = scratch.split_at_mut(2 * orientations * side + 2 * LANES);
    vectorized!(simd => {
        for band in 0..=side / CELL {
            for left in (0..side).step_by(LANES) {
                let gradients = band_gradients::<_, CELL>(simd, planes, side, band, left);
                let (finished, begun) = (&mut finished[LANES + left..], &mut begun[left..]);
                vote_in_band(simd, &gradients, directions, side, finished, begun);
            }
            if band > 0 {
                pool_columns::<_, CELL>(simd, finished, side / CELL, band - 1, histograms);
            }
        }
    })
}

/// The gradients of [`LANES`] columns in each row of a band. On the patch's border they are zero.
#[inline(always)]
fn band_gradients<S: Simd, const CELL: usize>(
    simd: S,
    planes: [&[f32]; 3],
    side: usize,
    band: usize,
    left: usize,
) -> [Complex<Wide<S>>; CELL] {
    let columns = lane_indices(simd) + left as f32;
    let inside = columns.min((side - 1) as f32 - columns).min(1.0);
    let mut gradients = [Complex::zero(simd); CELL];
    for (row, slot) in gradients.iter_mut().enumerate() {
        let y = (band * CELL + row).wrapping_sub(CELL / 2);
        if (1..side - 1).contains(&y) {
            *slot = strongest_gradient(simd, planes, y * side + left, side).scaled(inside);
        }
    }
    gradients
}

/// Ties go to the earlier of red, green and blue.
#[inline(always)]
fn strongest_gradient<S: Simd>(
    simd: S,
    planes: [&[f32]; 3],
    at: usize,
    side: usize,
) -> Complex<Wide<S>> {
    let (mut best, mut best_power) = (Complex::zero(simd), splat(simd, 0.0));
    for (index, plane) in planes.into_iter().enumerate() {
        let re = load(simd, plane, at + 1) - load(simd, plane, at - 1);
        let im = load(simd, plane, at + side) - load(simd, plane, at - side);
        let power = re.mul_add(re, im * im);
        if index == 0 {
            (best, best_power) = (Complex { re, im }, power);
        } else {
            let stronger = power.simd_gt(best_power);
            best = Complex { re: stronger.select(re, best.re), im: stronger.select(im, best.im) };
            best_power = power.max(best_power);
        }
    }
    best
}

/// `finished` and `begun` hold a row of `side` sums for each direction.
#[inline(always)]
fn vote_in_band<S: Simd, const CELL: usize>(
    simd: S,
    gradients: &[Complex<Wide<S>>; CELL],
    directions: &[Complex<f32>],
    side: usize,
    finished: &mut [f32],
    begun: &mut [f32],
) {
    let (zero, orientations) = (splat(simd, 0.0), directions.len() - 2);
    let (mut before, mut own) = ([zero; CELL], [zero; CELL]);
    for row in 0..CELL {
        (before[row], own[row]) = (cross(directions[0], gradients[row]), gradients[row].im);
    }
    for (orientation, &next) in directions[2..].iter().enumerate() {
        let slots = [orientation * side, (orientation + orientations) * side];
        let mut above = [load(simd, begun, slots[0]), load(simd, begun, slots[1])];
        let mut below = [zero; 2];
        for row in 0..CELL {
            let after = cross(next, gradients[row]);
            let (forward, backward) =
                (before[row].min(-after).max(zero), before[row].max(-after).min(zero));
            let share = (row as f32 + 0.5) / CELL as f32;
            above =
                [forward.mul_add(1.0 - share, above[0]), backward.mul_add(share - 1.0, above[1])];
            below = [forward.mul_add(share, below[0]), backward.mul_add(-share, below[1])];
            (before[row], own[row]) = (own[row], after);
        }
        for way in 0..2 {
            store(above[way], finished, slots[way]);
            store(below[way], begun, slots[way]);
        }
    }
}

#[inline(always)]
fn cross<S: Simd>(direction: Complex<f32>, gradient: Complex<Wide<S>>) -> Wide<S> {
    gradient.im.mul_sub(direction.re, gradient.re * direction.im)
}

/// Shares the sums of pixel columns, which start at `sums[LANES]`, among a row of cells.
#[inline(always)]
fn pool_columns<S: Simd, const CELL: usize>(
    simd: S,
    sums: &mut [f32],
    cells: usize,
    row: usize,
    histograms: &mut [f32],
) {
    let halves = 2 * histograms.len() / cells;
    if CELL == 4 {
        for at in (0..halves).step_by(LANES) {
            let pairs =
                pair_sums(load(simd, sums, LANES + 2 * at), load(simd, sums, 2 * LANES + 2 * at));
            store(pairs, sums, LANES + at);
        }
        sums[LANES + halves] = 0.0;
    }
    for direction in 0..halves / (2 * cells) {
        for column in (0..cells).step_by(LANES) {
            let at = LANES + 2 * (direction * cells + column);
            let (before, left) =
                load(simd, sums, at - 1).deinterleave(load(simd, sums, at + LANES - 1));
            let (right, after) =
                load(simd, sums, at + 1).deinterleave(load(simd, sums, at + LANES + 1));
            let mean = (left + right).mul_add(3.0, before + after) * (0.25 / (CELL * CELL) as f32);
            store(mean, histograms, (direction * cells + row) * cells + column);
        }
    }
}
