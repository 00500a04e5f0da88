//! Sums of pixels' values over cells and half of each neighbour: down the rows first, then along them.
//! Along either, the four half cells weigh 1, 3, 3 and 1.
//!
//! The patch is read in bands that run from the middle of one row of cells to the middle of the
//! next. Each band finishes the row above it and begins the row below.

use crate::simd::shorts::{self, Shorts};
use crate::simd::*;

/// Zeros before and after the sums of pixel columns, a whole vector of them.
pub(super) const MARGIN: usize = 2 * LANES;

/// Shares the rows of a band between the cells above and below, in the columns from `left` on.
#[inline(always)]
pub(super) fn pool_rows<S: Simd, const CELL: usize>(
    simd: S,
    rows: [Shorts<S>; CELL],
    left: usize,
    (finished, begun): (&mut [i16], &mut [i16]),
) {
    let (mut upper, mut lower) = (rows[0], rows[CELL / 2]);
    for row in 1..CELL / 2 {
        (upper, lower) = (upper + rows[row], lower + rows[CELL / 2 + row]);
    }
    let both = upper + lower;
    shorts::store(simd, shorts::load(simd, begun, left) + both + upper + upper, finished, left);
    shorts::store(simd, both + lower + lower, begun, left);
}

/// Shares the sums of pixel columns, which start at `sums[MARGIN]`, among a row of cells. One sum's
/// columns run on into the next one's, so those at the sides must be zero.
#[inline(always)]
pub(super) fn pool_columns<S: Simd, const CELL: usize>(
    simd: S,
    sums: &[i16],
    (cells, row): (usize, usize),
    grids: &mut [f32],
) {
    let lanes = native_lanes(simd);
    for sum in 0..grids.len() / (cells * cells) {
        for column in (0..cells / lanes).map(|run| run * lanes) {
            let run =
                &sums[MARGIN + CELL * (sum * cells + column) - CELL / 2..][..CELL * (lanes + 1)];
            let total = if CELL == 2 {
                shorts::weighted_pairs(simd, shorts::load(simd, run, 0), [1, 3])
                    + shorts::weighted_pairs(simd, shorts::load(simd, run, 2), [3, 1])
            } else {
                let (even, odd) =
                    half_cells(simd, run).deinterleave(half_cells(simd, &run[2 * lanes..]));
                even + odd
            };
            store_native(simd, total.to_float(), grids, (sum * cells + row) * cells + column);
        }
    }
}

/// For cells of 4 pixels: two lanes for each, which add up to its sum.
#[inline(always)]
fn half_cells<S: Simd>(simd: S, run: &[i16]) -> S::i32s {
    let mut rising = shorts::splat(simd, 1);
    for (lane, weight) in rising.as_mut_slice().iter_mut().enumerate() {
        *weight = if lane % 4 < 2 { 1 } else { 3 };
    }
    let falling = shorts::splat(simd, 4) - rising;
    shorts::load(simd, run, 0).pairwise_dot_product(rising)
        + shorts::load(simd, run, 4).pairwise_dot_product(falling)
}

/// What a pooled sum is of a value that is 1 everywhere.
pub(super) const fn total_weight(cell: usize) -> f32 {
    (4 * cell * 4 * cell) as f32
}
