use nalgebra::{Point2, Rotation2, Vector2};

use crate::{Frame, RotatedBox};

/// From this many pixels between points, one sample for each misses too much of a fine texture.
const SPARSE: f32 = 6.8;
/// A patch with a longer side than this has enough samples as it is.
const SMALL_PATCH: usize = 64;

/// How hard to work on a region that is far larger than the patch.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effort {
    /// Two samples for each pixel of a small patch.
    Full,
    /// One, as for any other region.
    Quick,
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
}

impl Lattice {
    pub fn new(region: &RotatedBox, side: usize, frame: &Frame, effort: Effort) -> Self {
        let (turn, step) = (Rotation2::new(region.angle), region.size / side as f32);
        let column_step = turn * Vector2::new(step.x, 0.0);
        let row_step = turn * Vector2::new(0.0, step.y);
        let to_first = (column_step + row_step) * (0.5 - side as f32 / 2.0);
        let origin = region.center + to_first - Vector2::repeat(0.5);
        let last = Point2::new(frame.width() - 1, frame.height() - 1).cast();
        let points: &[_] = match effort {
            Effort::Full if side <= SMALL_PATCH && step.product() >= SPARSE * SPARSE => {
                &[[-0.25, -0.25], [0.25, 0.25]]
            }
            _ => &[[0.0, 0.0]],
        };
        Self { side, origin, column_step, row_step, last, points }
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
