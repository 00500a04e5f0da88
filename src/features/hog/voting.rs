//! From pixels to histograms. Each gradient is shared between two directions and four cells.
//!
//! No angle is computed and nothing is scattered. Let cₖ be a gradient's cross product with the
//! k-th orientation, and θ the angle between orientations. Its vote for that orientation is
//! (|cₖ₋₁| + |cₖ₊₁|)/2 − cos θ·|cₖ|, which is zero unless it lies within θ of it. That is linear
//! in |c|, so the pixels only pool |c|, and the votes are worked out once for each cell.

use std::f32::consts::PI;

use super::gradients::band_gradients;
use super::pooling::{pool_columns, pool_rows};
use crate::features::Patch;
use crate::simd::*;

/// The sums that are pooled: the gradient's horizontal part, then for each orientation |c|, and |c|
/// negated where the gradient points upwards.
pub(super) fn sum_count(orientations: usize) -> usize {
    2 * orientations + 1
}

pub(super) fn scratch_len(patch_side: usize, orientations: usize) -> usize {
    2 * (sum_count(orientations) * patch_side + LANES)
}

/// `grids` has a grid for each sum. All but the first end as votes: for each orientation, those
/// along it and those against it.
pub(super) fn vote<const CELL: usize>(
    patch: &Patch,
    orientations: usize,
    grids: &mut [f32],
    scratch: &mut [f32],
) {
    let (side, planes) = (patch.side(), patch.planes());
    let turn = (PI / orientations as f32).sin_cos();
    scratch.fill(0.0);
    let (finished, begun) = scratch.split_at_mut(sum_count(orientations) * side + 2 * LANES);
    vectorized!(simd => {
        for band in 0..=side / CELL {
            for left in (0..side).step_by(native_lanes(simd)) {
                let gradients = band_gradients::<_, CELL>(simd, planes, side, band, left);
                let sums = finished[LANES..].chunks_exact_mut(side);
                pool_crosses(simd, &gradients, turn, left, sums.zip(begun.chunks_exact_mut(side)));
            }
            if band > 0 {
                pool_columns::<_, CELL>(simd, finished, side / CELL, band - 1, grids);
            }
        }
        count_votes(simd, orientations, turn, grids);
    })
}

/// Adds a band's gradients to each of the `sums`, in the columns from `left` on.
#[inline(always)]
fn pool_crosses<'a, S: Simd, const CELL: usize>(
    simd: S,
    gradients: &[Complex<Native<S>>; CELL],
    (sin, cos): (f32, f32),
    left: usize,
    mut sums: impl Iterator<Item = (&'a mut [f32], &'a mut [f32])>,
) {
    let [mut before, mut cross, mut values, mut signed] = [[gradients[0].re; CELL]; 4];
    for (row, &Complex { re: x, im: y }) in gradients.iter().enumerate() {
        (before[row], cross[row], values[row]) = (y.mul_add(cos, x * sin), y, x);
    }
    if let Some(horizontal) = sums.next() {
        pool_rows(simd, values, left, horizontal);
    }
    while let (Some(plain), Some(with_signs)) = (sums.next(), sums.next()) {
        for row in 0..CELL {
            values[row] = cross[row].abs();
            signed[row] = values[row].copysign(gradients[row].im);
            // cₖ₊₁ = 2·cos θ·cₖ − cₖ₋₁.
            (before[row], cross[row]) = (cross[row], cross[row].mul_sub(2.0 * cos, before[row]));
        }
        pool_rows(simd, values, left, plain);
        pool_rows(simd, signed, left, with_signs);
    }
}

/// Turns each cell's sums into its votes along each orientation, and against it.
#[inline(always)]
fn count_votes<S: Simd>(simd: S, orientations: usize, (sin, cos): (f32, f32), grids: &mut [f32]) {
    let cells = grids.len() / sum_count(orientations);
    let (horizontal, grids) = grids.split_at_mut(cells);
    for cell in (0..cells).step_by(LANES) {
        let last = cell + 2 * (orientations - 1) * cells;
        let first = [load(simd, grids, cell), load(simd, grids, cell + cells)];
        let (mut before, mut own) =
            ([load(simd, grids, last), load(simd, grids, last + cells)], first);
        for orientation in 0..orientations {
            let at = cell + 2 * orientation * cells;
            let after = if at == last {
                first
            } else {
                [load(simd, grids, at + 2 * cells), load(simd, grids, at + 3 * cells)]
            };
            let total = (before[0] + after[0]).mul_sub(0.5, own[0] * cos);
            // Near the horizontal, up or down does not tell along from against.
            let lead = if orientation == 0 {
                (after[1] - before[1]).mul_add(0.5, load(simd, horizontal, cell) * sin)
            } else {
                (before[1] + after[1]).mul_sub(0.5, own[1] * cos)
            };
            store((total + lead) * 0.5, grids, at);
            store((total - lead) * 0.5, grids, at + cells);
            (before, own) = (own, after);
        }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Vector2;

    use super::*;
    use crate::{Frame, PixelFormat};

    const SIDE: usize = 64;
    const ORIENTATIONS: usize = 8;

    /// The votes of a cell in the middle of a ramp, for each direction round the circle.
    fn votes_on_ramp(slope: Vector2<f32>) -> Vec<f32> {
        let shade =
            |at| 128.0 + slope.dot(&Vector2::new(at % SIDE, at / SIDE).cast().add_scalar(-32.0));
        let pixels: Vec<_> = (0..SIDE * SIDE).map(|at| shade(at) as u8).collect();
        let frame = Frame::new(&pixels, SIDE as u32, SIDE as u32, PixelFormat::Gray8).unwrap();
        let patch = Patch::new(&frame, frame.bounds(), SIDE, 1).unwrap();
        let mut grids = vec![0.0; sum_count(ORIENTATIONS) * 16 * 16];
        vote::<4>(
            &patch,
            ORIENTATIONS,
            &mut grids,
            &mut vec![0.0; scratch_len(SIDE, ORIENTATIONS)],
        );
        let grid = |direction| 1 + 2 * (direction % ORIENTATIONS) + direction / ORIENTATIONS;
        (0..2 * ORIENTATIONS).map(|direction| grids[(grid(direction) * 16 + 8) * 16 + 8]).collect()
    }

    #[test]
    fn a_gradient_votes_for_the_two_directions_beside_it() {
        let step = PI / ORIENTATIONS as f32;
        for (x, y) in (-5..=5).flat_map(|x| (-5..=5).map(move |y| (x as f32, y as f32))) {
            for (direction, vote) in votes_on_ramp(Vector2::new(x, y)).into_iter().enumerate() {
                let away = (y.atan2(x) - direction as f32 * step + PI).rem_euclid(2.0 * PI) - PI;
                // A central difference spans two pixels.
                let expected = 2.0 * x.hypot(y) / 255.0 * (step - away.abs()).max(0.0).sin();
                assert!((vote - expected).abs() < 1e-6, "({x}, {y}) for {direction}: {vote}");
            }
        }
    }
}
