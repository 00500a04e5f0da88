use std::iter::StepBy;
use std::ops::Range;

use nalgebra::Vector2;

use crate::simd::{Buffer, LANES};

/// A weight for each cell of a grid, with the columns outside which all weights are zero.
#[derive(Clone)]
pub(crate) struct WindowFunction {
    weights: Buffer,
    columns: Range<usize>,
}

impl WindowFunction {
    /// `weight` is given each cell's offset from the middle of the grid, in cells.
    pub fn rectangular(width: usize, height: usize, weight: impl Fn(Vector2<f32>) -> f32) -> Self {
        let offset = |index: usize, len: usize| index as f32 + 0.5 - len as f32 / 2.0;
        let weights = Buffer::from_fn(width * height, |cell| {
            weight(Vector2::new(offset(cell % width, width), offset(cell / width, height)))
        });
        Self { columns: used_columns(&weights, width), weights }
    }

    pub fn new(side: usize, weight: impl Fn(Vector2<f32>) -> f32) -> Self {
        Self::rectangular(side, side, weight)
    }

    /// On each axis 1 up to `flat` cells from the middle, then falling smoothly to 0 at `reach`.
    pub fn plateau(side: usize, flat: f32, reach: f32) -> Self {
        Self::new(side, |cell| {
            cell.map(|at| Self::bell((at.abs() - flat).max(0.0), reach - flat)).product()
        })
    }

    /// Gives a square grid new weights.
    pub fn refill(&mut self, fill: impl FnOnce(&mut [f32])) {
        fill(&mut self.weights);
        self.columns = used_columns(&self.weights, self.weights.len().isqrt());
    }

    /// 1 at zero, falling smoothly to 0 at `reach`.
    pub fn bell(offset: f32, reach: f32) -> f32 {
        let fall = (offset / reach).abs();
        if fall < 1.0 { 0.5 + 0.5 * (fall * std::f32::consts::PI).cos() } else { 0.0 }
    }

    /// The share of the cell at `offset` that lies inside a centred box of `size` cells.
    pub fn coverage(offset: Vector2<f32>, size: Vector2<f32>) -> f32 {
        offset.zip_map(&size, Self::overlap).product()
    }

    /// The same along one axis.
    pub fn overlap(offset: f32, side: f32) -> f32 {
        (side / 2.0 + 0.5 - offset.abs()).clamp(0.0, 1.0)
    }

    #[inline]
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// A whole number of strips of [`LANES`] columns.
    pub(super) fn columns(&self) -> Range<usize> {
        self.columns.clone()
    }

    pub(super) fn strips(&self) -> StepBy<Range<usize>> {
        self.columns().step_by(LANES)
    }
}

fn used_columns(weights: &[f32], width: usize) -> Range<usize> {
    let used = |column: &usize| weights[*column..].iter().step_by(width).any(|&w| w != 0.0);
    let first = (0..width).find(used).unwrap_or(0);
    let span = (0..width).rfind(used).map_or(0, |last| last + 1 - first).next_multiple_of(LANES);
    let start = first.min(width - span);
    start..start + span
}
