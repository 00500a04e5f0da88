use nalgebra::{Point2, Vector2};

use super::{Params, RegionShape};
use crate::RotatedBox;

/// The square of cells that the filter works on. The target always covers the same cells of it, so
/// the search region grows, stretches and turns with the target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub side: usize,
    pub target_cells: Vector2<f32>,
}

impl Grid {
    /// The grid for a target that starts at this size.
    pub fn new(params: &Params, side: usize, size: Vector2<f32>) -> Self {
        let Params { padding, padding_limits: (least, most), .. } = *params;
        let padding = match params.shape {
            RegionShape::Target => Vector2::repeat(padding),
            RegionShape::Square => {
                let square = padding * size.product().sqrt();
                size.map(|side| (square / side).clamp(least.min(padding), most))
            }
        };
        Self { side, target_cells: padding.map(|padding| side as f32 / padding) }
    }

    /// The side of a square with the target's area, in cells.
    pub fn target_side(&self) -> f32 {
        self.target_cells.product().sqrt()
    }

    /// The part of the frame that the grid covers around `target`.
    pub fn region(&self, target: &RotatedBox) -> RotatedBox {
        target.scaled(self.target_cells.map(|cells| self.side as f32 / cells))
    }

    /// `target` moved by `offset` cells.
    pub fn moved(&self, target: &RotatedBox, offset: Vector2<f32>) -> RotatedBox {
        target.moved_to(target.point_at(offset.component_div(&self.target_cells)))
    }

    /// The cells from the middle of `target` to `point`.
    pub fn offset(&self, target: &RotatedBox, point: Point2<f32>) -> Vector2<f32> {
        target.offset_of(point).component_mul(&self.target_cells)
    }
}
