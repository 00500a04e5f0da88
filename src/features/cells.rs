use crate::simd::*;

/// Averages a square `plane` over cells of `cell_size` pixels. The grid's side is a multiple of
/// [`LANES`].
pub(crate) fn average_cells(plane: &[f32], cell_size: usize, grid: &mut [f32]) {
    let cells = grid.len().isqrt();
    let side = cells * cell_size;
    vectorized!(simd => {
        for row in 0..cells {
            let band = &plane[row * cell_size * side..][..cell_size * side];
            for column in (0..cells).step_by(LANES) {
                let sums = cell_sums(simd, &band[column * cell_size..], side, cell_size);
                store(sums * (1.0 / (cell_size * cell_size) as f32), grid, row * cells + column);
            }
        }
    })
}

/// The sums over the [`LANES`] cells at the start of `band`.
#[inline(always)]
pub(crate) fn cell_sums<S: Simd>(simd: S, band: &[f32], side: usize, cell_size: usize) -> Wide<S> {
    match cell_size {
        1 => load(simd, band, 0),
        2 => column_pair_sums(simd, band, side, 2),
        4 => pair_sums(
            column_pair_sums(simd, band, side, 4),
            column_pair_sums(simd, &band[2 * LANES..], side, 4),
        ),
        _ => {
            let mut sums = [0.0; LANES];
            for row in band.chunks(side) {
                for (sum, cell) in sums.iter_mut().zip(row.chunks_exact(cell_size)) {
                    *sum += cell.iter().sum::<f32>();
                }
            }
            load(simd, &sums, 0)
        }
    }
}

#[inline(always)]
fn column_pair_sums<S: Simd>(simd: S, band: &[f32], side: usize, rows: usize) -> Wide<S> {
    let (mut low, mut high) = (load(simd, band, 0), load(simd, band, LANES));
    for row in 1..rows {
        low += load(simd, band, row * side);
        high += load(simd, band, row * side + LANES);
    }
    pair_sums(low, high)
}
