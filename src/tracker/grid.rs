use nalgebra::{Point2, Rotation2, Vector2};

use super::config::{Config, Layout};
use crate::fourier::MIN_SIDE;
use crate::limits::{MAX_CELL_SIZE, MAX_GRID_SIDE};
use crate::sampling::Region;
use crate::{BoundingBox, Error, Result};

/// The least and the most that the window's side may be of the target's, on either axis. They keep
/// room beside a long target, and a few cells across it.
const PADDING_LIMITS: (f32, f32) = (1.8, 10.0);

/// The square of cells that the filter works on. The target always covers the same cells of it, so
/// the window grows, stretches and turns with the target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub side: usize,
    pub target_cells: Vector2<f32>,
}

impl Grid {
    /// The grid for a target that starts at this size.
    pub fn new(config: &Config, size: Vector2<f32>) -> Result<Self> {
        let (settings, side) = (&config.settings, grid_side(config)?);
        let padding = match settings.layout {
            Layout::Paper => Vector2::repeat(settings.padding),
            Layout::Shared => {
                let (square, (least, most)) =
                    (settings.padding * size.product().sqrt(), PADDING_LIMITS);
                size.map(|side| (square / side).clamp(least.min(settings.padding), most))
            }
        };
        Ok(Self { side, target_cells: padding.map(|padding| side as f32 / padding) })
    }

    /// The side of a square with the target's area, in cells.
    pub fn target_side(&self) -> f32 {
        self.target_cells.product().sqrt()
    }

    /// The part of the frame that the grid covers around `target`.
    pub fn window(&self, target: &Region) -> Region {
        target.scaled(self.target_cells.map(|cells| self.side as f32 / cells))
    }

    /// `target` moved by `offset` cells.
    pub fn moved(&self, target: &Region, offset: Vector2<f32>) -> Region {
        target.moved_to(target.point_at(offset.component_div(&self.target_cells)))
    }

    /// The cells from the middle of `target` to `point`.
    pub fn offset(&self, target: &Region, point: Point2<f32>) -> Vector2<f32> {
        let pixels = Rotation2::new(-target.angle) * (point - target.center);
        pixels.component_div(&target.size).component_mul(&self.target_cells)
    }

    /// The cells under a box of the target's size, `offset` cells from the middle.
    pub fn area(&self, offset: Vector2<f32>) -> BoundingBox {
        BoundingBox::from_center(offset, self.target_cells)
    }
}

fn grid_side(config: &Config) -> Result<usize> {
    let cell_size = config.features.cell_size();
    if !(1..=MAX_CELL_SIZE).contains(&cell_size) {
        let problem =
            format!("has cells of {cell_size} pixels, but must have 1 to {MAX_CELL_SIZE}");
        return Err(Error::strategy(config.features.name(), problem));
    }
    let (value, max) = (config.settings.patch_side as f32, (MAX_GRID_SIDE * cell_size) as f32);
    if value > max {
        return Err(Error::InvalidConfig { field: "patch_side", value, min: 16.0, max });
    }
    Ok(MIN_SIDE.max(1 << (value / cell_size as f32).log2().round() as u32))
}
