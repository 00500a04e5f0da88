use nalgebra::{Point2, Rotation2, Vector2};

use crate::{Frame, RotatedBox};

/// From this many pixels between points, one sample for each misses too much of a fine texture.
const SPARSE: f32 = 6.8;
/// A cell that spans this many pixels evens out what interpolation would.
const WIDE_CELL: f32 = 4.5;
/// A patch with a longer side than this has enough samples as it is.
const SMALL_PATCH: usize = 64;

/// How hard to work on a region that is larger than the patch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// Whether each pixel of a small patch is the mean of two samples, where they are sparse.
    doubles: bool,
    /// From this many pixels between points, an upright region takes the nearest pixel as it is.
    nearest_from: f32,
}

impl Effort {
    pub const FULL: Self = Self { doubles: true, nearest_from: f32::INFINITY };
    pub const QUICK: Self = Self { doubles: false, ..Self::FULL };
    pub const ROUGH: Self = Self { doubles: false, nearest_from: 3.0 };

    /// For a patch that is pooled into cells of this many points a side.
    pub fn pooled(cell_size: usize) -> Self {
        let nearest_from = (WIDE_CELL / cell_size as f32).max(1.0);
        if cell_size > 1 { Self { nearest_from, ..Self::FULL } } else { Self::FULL }
    }
}

/// Where a patch's pixels fall in a plane, whose first pixel is centred on (0, 0).
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub side: usize,
    pub origin: Point2<f32>,
    pub column_step: Vector2<f32>,
    pub row_step: Vector2<f32>,
    /// The plane's bottom-right pixel.
    pub last: Point2<f32>,
    /// Where each pixel is sampled, in steps from its centre.
    pub points: &'static [[f32; 2]],
    /// A turned region always is.
    pub is_interpolated: bool,
}

impl Lattice {
    pub fn new(region: &RotatedBox, side: usize, frame: &Frame, effort: Effort) -> Self {
        let (turn, step) = (Rotation2::new(region.angle), region.size / side as f32);
        let column_step = turn * Vector2::new(step.x, 0.0);
        let row_step = turn * Vector2::new(0.0, step.y);
        let to_first = (column_step + row_step) * (0.5 - side as f32 / 2.0);
        let origin = region.center + to_first - Vector2::repeat(0.5);
        let last = Point2::new(frame.width() - 1, frame.height() - 1).cast();
        let is_sparse = effort.doubles && side <= SMALL_PATCH && step.product() >= SPARSE * SPARSE;
        let points: &[_] = if is_sparse { &[[-0.25, -0.25], [0.25, 0.25]] } else { &[[0.0, 0.0]] };
        let is_interpolated = step.min() < effort.nearest_from;
        Self { side, origin, column_step, row_step, last, points, is_interpolated }
    }

    pub fn is_upright(&self) -> bool {
        self.column_step.y == 0.0 && self.column_step.x > 0.0
    }

    /// From which a point's pixel is found by rounding down: the one to its left, or else the nearest.
    pub fn rounding_origin(&self) -> Point2<f32> {
        self.origin.map(|at| if self.is_interpolated { at } else { at + 0.5 })
    }

    pub fn shifted(self, [columns, rows]: [f32; 2]) -> Self {
        Self { origin: self.origin + self.column_step * columns + self.row_step * rows, ..self }
    }

    /// The same points in a plane of half the width and this share of the height, rounded up.
    pub fn subsampled(self, height: f32) -> Self {
        let shrunk = |vector: Vector2<f32>| vector.component_mul(&Vector2::new(0.5, height));
        Self {
            origin: shrunk(self.origin.coords.add_scalar(0.5)).add_scalar(-0.5).into(),
            column_step: shrunk(self.column_step),
            row_step: shrunk(self.row_step),
            last: shrunk(self.last.coords).map(f32::floor).into(),
            ..self
        }
    }
}
