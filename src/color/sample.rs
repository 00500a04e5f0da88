use std::ops::Range;

use fearless_simd::i32x16;
use nalgebra::Vector2;

use crate::features::{Patch, cell_sums};
use crate::simd::*;

/// The levels of red, of green and of blue.
const LEVELS: usize = 16;
pub(super) const BINS: usize = LEVELS * LEVELS * LEVELS;

/// Columns, then rows.
type Span = (Range<usize>, Range<usize>);

/// The colours of a search region, at two points or more along each cell.
#[derive(Clone)]
pub(crate) struct ColorSample {
    /// The points along a side.
    side: usize,
    pub(super) points_per_cell: usize,
    pub(super) bins: Vec<i32>,
}

impl ColorSample {
    pub(super) fn new(grid_side: usize, cell_size: usize) -> Self {
        let points_per_cell = if cell_size.is_multiple_of(2) { cell_size / 2 } else { cell_size };
        let side = grid_side * points_per_cell;
        Self { side, points_per_cell, bins: vec![0; side * side] }
    }

    pub(super) fn read(&mut self, patch: &Patch) {
        let (planes, patch_side, step) = (patch.planes(), patch.side(), patch.side() / self.side);
        vectorized!(simd => {
            for (row, bins) in self.bins.chunks_exact_mut(self.side).enumerate() {
                for (run, bins) in bins.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let at = (row * patch_side + run * LANES) * step;
                    let mut bin = splat(simd, 0.0);
                    for plane in planes {
                        let sums = cell_sums(simd, &plane[at..], patch_side, step);
                        let level = (sums * (LEVELS as f32 / (step * step) as f32)).floor();
                        bin = bin.mul_add(LEVELS as f32, level.max(0.0).min(LEVELS as f32 - 1.0));
                    }
                    bin.to_int::<i32x16<_>>().store_slice(bins);
                }
            }
        })
    }

    /// Blends the colours within a span, but for those in a hole, into `histogram`.
    pub(super) fn count(
        &self,
        (columns, rows): Span,
        (hole_columns, hole_rows): Span,
        rate: f32,
        histogram: &mut [f32],
    ) {
        let points = columns.len() * rows.len() - hole_columns.len() * hole_rows.len();
        let (vote, histogram) = (rate / points.max(1) as f32, &mut histogram[..BINS]);
        fade(histogram, rate);
        for row in rows {
            let gap = if hole_rows.contains(&row) {
                hole_columns.clone()
            } else {
                columns.end..columns.end
            };
            for part in [columns.start..gap.start, gap.end..columns.end] {
                for bin in &self.bins[row * self.side..][part] {
                    histogram[*bin as usize % BINS] += vote;
                }
            }
        }
    }

    /// The points under a box of `size` cells, `offset` cells from the middle.
    pub(super) fn span(&self, offset: Vector2<f32>, size: Vector2<f32>) -> Span {
        let index = |cells: f32| cells.mul_add(self.points_per_cell as f32, self.side as f32 / 2.0);
        let index = |cells: f32| (index(cells).round() as usize).min(self.side);
        let (start, end) = ((offset - size / 2.0).map(index), (offset + size / 2.0).map(index));
        (start.x..end.x, start.y..end.y)
    }
}
