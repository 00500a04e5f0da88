//! From pixels to histograms. Each gradient is shared between two directions and four cells.
//!
//! No angle is computed and nothing is scattered. The directions dₖ are vectors of small integers, and
//! cₖ is a gradient's cross product with dₖ. Two neighbours span a unit area, so dₖ₋₁ + dₖ₊₁ is a whole
//! multiple mₖ of dₖ. The gradient holds (|cₖ₋₁| + |cₖ₊₁| − mₖ·|cₖ|)/2 times dₖ, which is zero unless it
//! lies between those neighbours. That is linear in |c|, so the pixels only pool |c|, exactly, and the
//! votes are worked out once for each cell.

use std::f32::consts::PI;

use super::gradients::{Gradient, STEEPEST, band_gradients, excess_bits};
use super::pooling::{MARGIN, pool_columns, pool_rows, total_weight};
use crate::features::Patch;
use crate::sampling::WHITE;
use crate::simd::*;

/// Half a turn's, for cells of this many pixels.
pub(super) const fn directions(cell: usize) -> &'static [[i16; 2]] {
    match cell {
        2 => &[[1, 0], [1, 1], [0, 1], [-1, 1]],
        _ => &[[1, 0], [2, 1], [1, 1], [1, 2], [0, 1], [-1, 2], [-1, 1], [-2, 1]],
    }
}

/// The sums that are pooled: the gradient's horizontal part, then for each direction |c|, and |c|
/// negated where the gradient points upwards.
pub(super) const fn sum_count(cell: usize) -> usize {
    2 * directions(cell).len() + 1
}

/// In floats, each of which is room for two sums.
pub(super) fn scratch_len(patch_side: usize, cell: usize) -> usize {
    sum_count(cell) * patch_side + MARGIN + patch_side / 2
}

/// `grids` has a grid for each sum. All but the first end as votes: for each direction, those along it
/// and those against it.
pub(super) fn vote<const CELL: usize>(patch: &Patch, grids: &mut [f32], scratch: &mut [f32]) {
    let (side, planes) = (patch.side(), patch.levels());
    let scratch: &mut [i16] = bytemuck::cast_slice_mut(&mut scratch[..scratch_len(side, CELL)]);
    scratch.fill(0);
    let excess = excess_bits(planes);
    let (limits, sums) = scratch.split_at_mut(side);
    limits[CELL / 2..side - CELL / 2].fill(STEEPEST);
    let (finished, begun) = sums.split_at_mut(sum_count(CELL) * side + 2 * MARGIN);
    vectorized!(simd => {
        let (side, planes) = (side, planes.map(|plane| &plane[..side * side]));
        let limits = &limits[..side];
        for band in 0..=side / CELL {
            for left in (0..side).step_by(shorts::lanes(simd)) {
                let gradients = band_gradients::<_, CELL>(simd, planes, (limits, excess), (band, left));
                pool_crosses(simd, &gradients, (left, side), &mut finished[MARGIN..], begun);
            }
            if band > 0 {
                pool_columns::<_, CELL>(simd, finished, (side / CELL, band - 1), grids);
            }
        }
        count_votes::<_, CELL>(simd, (1 << excess) as f32 / WHITE, grids);
    })
}

/// Adds a band's gradients to each of the sums, which are `side` apart, in the columns from `left` on.
#[inline(always)]
fn pool_crosses<S: Simd, const CELL: usize>(
    simd: S,
    gradients: &[Gradient<S>; CELL],
    (left, side): (usize, usize),
    finished: &mut [i16],
    begun: &mut [i16],
) {
    let [mut plain, mut signed, mut signs] = [[gradients[0].x; CELL]; 3];
    for (row, gradient) in gradients.iter().enumerate() {
        (plain[row], signs[row]) = (gradient.x, gradient.y >> 15 | 1);
    }
    let begun = &mut begun[..sum_count(CELL) * side];
    let finished = &mut finished[..begun.len()];
    pool_rows(simd, plain, left, (finished, begun));
    // Unrolled, so that the products with a direction become additions.
    macro_rules! for_directions {
        ($($index:literal)*) => {$(
            if let Some(&[along_x, along_y]) = directions(CELL).get($index) {
                for (row, &Gradient { x, y }) in gradients.iter().enumerate() {
                    plain[row] = (y * along_x - x * along_y).abs();
                    signed[row] = plain[row] * signs[row];
                }
                pool_rows(simd, plain, (2 * $index + 1) * side + left, (finished, begun));
                pool_rows(simd, signed, (2 * $index + 2) * side + left, (finished, begun));
            }
        )*};
    }
    for_directions!(0 1 2 3 4 5 6 7);
}

/// Turns each cell's sums into its votes along each direction, and against it. A gradient of 1 is
/// `unit` of the way from black to white.
#[inline(always)]
fn count_votes<S: Simd, const CELL: usize>(simd: S, unit: f32, grids: &mut [f32]) {
    let (count, cells) = (directions(CELL).len(), grids.len() / sum_count(CELL));
    let (horizontal, grids) = grids.split_at_mut(cells);
    let mut factors = [(0.0, 0.0); directions(4).len()];
    for (index, (multiple, gain)) in factors[..count].iter_mut().enumerate() {
        let [before, own, after] =
            [count - 1, 0, 1].map(|step| directions(CELL)[(index + step) % count]);
        let length = f32::from(own[0] * own[0] + own[1] * own[1]).sqrt();
        *multiple = f32::from((before[0] * after[1] - before[1] * after[0]).abs());
        *gain = unit * length * (PI / count as f32).sin() / (4.0 * total_weight(CELL));
    }
    for cell in (0..cells).step_by(LANES) {
        let last = cell + 2 * (count - 1) * cells;
        let first = [load(simd, grids, cell), load(simd, grids, cell + cells)];
        let (mut before, mut own) =
            ([load(simd, grids, last), load(simd, grids, last + cells)], first);
        for (index, &(multiple, gain)) in factors[..count].iter().enumerate() {
            let at = cell + 2 * index * cells;
            let after = if at == last {
                first
            } else {
                [load(simd, grids, at + 2 * cells), load(simd, grids, at + 3 * cells)]
            };
            let total = own[0].mul_add(-multiple, before[0] + after[0]);
            // Near the horizontal, up or down does not tell along from against.
            let lead = if index == 0 {
                load(simd, horizontal, cell).mul_add(2.0, after[1] - before[1])
            } else {
                own[1].mul_add(-multiple, before[1] + after[1])
            };
            store((total + lead) * gain, grids, at);
            store((total - lead) * gain, grids, at + cells);
            (before, own) = (own, after);
        }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{Matrix2, Vector2};

    use super::*;
    use crate::{Frame, PixelFormat};

    const SIDE: usize = 64;
    const COUNT: usize = directions(4).len();

    /// The votes of a cell in the middle of a ramp, for each direction round the circle.
    fn votes_on_ramp(slope: Vector2<f32>) -> Vec<f32> {
        let shade =
            |at| 128.0 + slope.dot(&Vector2::new(at % SIDE, at / SIDE).cast().add_scalar(-32.0));
        let pixels: Vec<_> = (0..SIDE * SIDE).map(|at| shade(at) as u8).collect();
        let frame = Frame::new(&pixels, SIDE as u32, SIDE as u32, PixelFormat::Gray8).unwrap();
        let patch = Patch::new(&frame, frame.bounds(), SIDE, 1).unwrap();
        let mut grids = vec![0.0; sum_count(4) * 16 * 16];
        vote::<4>(&patch, &mut grids, &mut vec![0.0; scratch_len(SIDE, 4)]);
        let grid = |direction| 1 + 2 * (direction % COUNT) + direction / COUNT;
        (0..2 * COUNT).map(|direction| grids[(grid(direction) * 16 + 8) * 16 + 8]).collect()
    }

    #[test]
    fn a_gradient_votes_for_the_two_directions_beside_it() {
        let unit = |index: usize| {
            let direction = Vector2::from(directions(4)[index % COUNT]).cast::<f32>().normalize();
            if index % (2 * COUNT) < COUNT { direction } else { -direction }
        };
        for slope in (-5..=5).flat_map(|x| (-5..=5).map(move |y| Vector2::new(x, y).cast::<f32>()))
        {
            // A central difference spans two pixels.
            let gradient = slope * 2.0 / 256.0 * (PI / COUNT as f32).sin();
            let mut expected = [0.0; 2 * COUNT];
            for index in 0..2 * COUNT {
                let parts = Matrix2::from_columns(&[unit(index), unit(index + 1)])
                    .lu()
                    .solve(&gradient)
                    .unwrap();
                if parts.min() > -1e-7 {
                    (expected[index], expected[(index + 1) % (2 * COUNT)]) = (parts.x, parts.y);
                }
            }
            approx::assert_abs_diff_eq!(votes_on_ramp(slope)[..], expected[..], epsilon = 1e-6);
        }
    }
}
