use std::ops::Range;

use fearless_simd::i32x16;
use nalgebra::Vector2;

use crate::features::{CellMeans, Mapping, Patch};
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
        CellMeans::of_colors(patch, patch.side() / self.side).map(Bins(&mut self.bins));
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

struct Bins<'a>(&'a mut [i32]);

impl Mapping<3> for Bins<'_> {
    #[inline(always)]
    fn put<S: Simd>(&mut self, colors: [Wide<S>; 3], at: usize) {
        let mut bin = i32x16::splat(colors[0].simd, 0);
        for mean in colors {
            let level: i32x16<S> = (mean * LEVELS as f32).to_int();
            bin = bin << LEVELS.ilog2() | level.max(0).min(LEVELS as i32 - 1);
        }
        bin.store_slice(&mut self.0[at..at + LANES]);
    }
}
