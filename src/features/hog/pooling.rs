//! Bilinear sums of pixels' values over cells: down the rows first, then along them.
//!
//! The patch is read in bands that run from the middle of one row of cells to the middle of the
//! next. Each band finishes the row above it and begins the row below.

use crate::simd::*;

/// Shares the rows of a band between the cells above and below, in the columns from `left` on.
#[inline(always)]
pub(super) fn pool_rows<S: Simd, const CELL: usize>(
    simd: S,
    rows: [Native<S>; CELL],
    left: usize,
    (finished, begun): (&mut [f32], &mut [f32]),
) {
    let (mut above, mut below) = (load_native(simd, begun, left), splat_native(simd, 0.0));
    for (row, values) in rows.into_iter().enumerate() {
        let share = (row as f32 + 0.5) / CELL as f32;
        (above, below) = (values.mul_add(1.0 - share, above), values.mul_add(share, below));
    }
    store_native(simd, above, finished, left);
    store_native(simd, below, begun, left);
}

/// Shares the sums of pixel columns, which start at `sums[LANES]`, among a row of cells. One
/// sum's columns run on into the next one's, so those at the sides must be zero.
#[inline(always)]
pub(super) fn pool_columns<S: Simd, const CELL: usize>(
    simd: S,
    sums: &mut [f32],
    cells: usize,
    row: usize,
    grids: &mut [f32],
) {
    let halves = 2 * grids.len() / cells;
    if CELL == 4 {
        for at in (0..halves).step_by(LANES) {
            let pairs =
                pair_sums(load(simd, sums, LANES + 2 * at), load(simd, sums, 2 * LANES + 2 * at));
            store(pairs, sums, LANES + at);
        }
        sums[LANES + halves] = 0.0;
    }
    for sum in 0..halves / (2 * cells) {
        for column in (0..cells).step_by(LANES) {
            let at = LANES + 2 * (sum * cells + column);
            let (before, left) =
                load(simd, sums, at - 1).deinterleave(load(simd, sums, at + LANES - 1));
            let (right, after) =
                load(simd, sums, at + 1).deinterleave(load(simd, sums, at + LANES + 1));
            let mean = (left + right).mul_add(3.0, before + after) * (0.25 / (CELL * CELL) as f32);
            store(mean, grids, (sum * cells + row) * cells + column);
        }
    }
}
