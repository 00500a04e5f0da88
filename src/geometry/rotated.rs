use nalgebra::{Matrix2, Point2, Rotation2, Vector2};

use crate::BoundingBox;
use crate::limits::{MAX_BOX_SIDE, MIN_BOX_SIDE};

/// A box that may be turned about its centre, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RotatedBox {
    /// The middle of the box.
    pub center: Point2<f32>,
    /// The width and the height, as they are before the box is turned.
    pub size: Vector2<f32>,
    /// Clockwise on the screen, in radians.
    pub angle: f32,
}

/// A map from the pixels of one frame to those of another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    pub linear: Matrix2<f32>,
    pub shift: Vector2<f32>,
}

impl Affine {
    /// The map that leaves `pivot` where it is.
    pub fn about(pivot: Point2<f32>, linear: Matrix2<f32>) -> Self {
        Self { linear, shift: pivot - linear * pivot }
    }

    pub fn shift(shift: Vector2<f32>) -> Self {
        Self { linear: Matrix2::identity(), shift }
    }

    pub fn apply(&self, point: Point2<f32>) -> Point2<f32> {
        self.linear * point + self.shift
    }
}

impl From<BoundingBox> for RotatedBox {
    fn from(bbox: BoundingBox) -> Self {
        Self { center: bbox.center(), size: bbox.size(), angle: 0.0 }
    }
}

impl RotatedBox {
    /// Clockwise, from the one that is at the top left while the angle is 0.
    pub fn corners(&self) -> [Point2<f32>; 4] {
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
            .map(|corner| self.point_at(corner.into()))
    }

    /// Moved as little as it takes not to be clear of `frame`.
    pub(crate) fn touching(self, frame: BoundingBox) -> Self {
        let (least, most) =
            (frame.top_left() - self.size / 2.0, frame.bottom_right() + self.size / 2.0);
        self.moved_to(self.center.sup(&least).inf(&most))
    }

    pub(crate) fn within_limits(self) -> Self {
        Self { size: self.size.map(|side| side.clamp(MIN_BOX_SIDE, MAX_BOX_SIDE)), ..self }
    }

    /// The side of a square with the same area.
    pub(crate) fn side(&self) -> f32 {
        self.size.product().sqrt()
    }

    /// The point at `offset` from the centre, measured in the box's own width and height.
    pub(crate) fn point_at(&self, offset: Vector2<f32>) -> Point2<f32> {
        self.center + Rotation2::new(self.angle) * offset.component_mul(&self.size)
    }

    /// Undoes [`point_at`](Self::point_at).
    pub(crate) fn offset_of(&self, point: Point2<f32>) -> Vector2<f32> {
        (Rotation2::new(-self.angle) * (point - self.center)).component_div(&self.size)
    }

    /// The share that lies in `frame`, of as much as the frame could hold.
    pub(crate) fn visibility(&self, frame: BoundingBox) -> f32 {
        let bbox = self.bbox();
        bbox.intersection_area(&frame) / bbox.size().inf(&frame.size()).product()
    }

    /// Upright, if its angle is too slight for the filter, a sweep or the network to notice.
    pub(crate) fn roughly(&self) -> Self {
        const SLIGHT: f32 = 0.1;
        self.upright_within(SLIGHT)
    }

    /// With no angle if it has less than this. An upright box is sampled in half the time.
    pub(crate) fn upright_within(&self, radians: f32) -> Self {
        Self { angle: if self.angle.abs() < radians { 0.0 } else { self.angle }, ..*self }
    }

    pub(crate) fn moved_to(self, center: Point2<f32>) -> Self {
        Self { center, ..self }
    }

    pub(crate) fn scaled(self, factors: Vector2<f32>) -> Self {
        Self { size: self.size.component_mul(&factors), ..self }
    }

    /// At the same angle, with `bbox` as its [upright box](Self::bbox). Near 45° that tells nothing of
    /// the aspect, which is then kept.
    pub(crate) fn fitted_to(&self, bbox: BoundingBox) -> Self {
        const LEAST_CONDITION: f32 = 0.5;
        let (cos, sin) = (self.angle.cos().powi(2), self.angle.sin().powi(2));
        let mixed = |sides: Vector2<f32>, own: f32, other: f32| sides * own + sides.yx() * other;
        let squares = mixed(bbox.size().map(|side| side * side), cos, -sin) / (cos - sin);
        let size = if (cos - sin).abs() > LEAST_CONDITION && squares.min() > 1.0 {
            squares.map(f32::sqrt)
        } else {
            let change = bbox.size().component_div(&self.bbox().size()).map(f32::ln);
            self.size.component_mul(&mixed(change, cos, sin).map(f32::exp))
        };
        Self { center: bbox.center(), size, ..*self }
    }

    /// As near as a box comes to this one under an affine map.
    pub(crate) fn mapped(&self, map: &Affine) -> Self {
        let axes = map.linear * Rotation2::new(self.angle).matrix();
        let (across, turn) = (axes.column(0), Rotation2::new(-self.angle));
        let seen = turn * across.into_owned();
        let size = self.size.component_mul(&Vector2::new(across.norm(), axes.column(1).norm()));
        Self { center: map.apply(self.center), size, angle: self.angle + seen.y.atan2(seen.x) }
    }

    /// The upright box around the ellipse that fills this one. Objects seldom fill their corners,
    /// so the box around the corners would be too large.
    pub fn bbox(&self) -> BoundingBox {
        let (sin, cos) = self.angle.sin_cos();
        let (width, height) = (self.size.x, self.size.y);
        let size = [(width * cos).hypot(height * sin), (width * sin).hypot(height * cos)];
        BoundingBox::from_center(self.center, size)
    }
}
