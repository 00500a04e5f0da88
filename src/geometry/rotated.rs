use nalgebra::{Point2, Rotation2, Vector2};

use crate::BoundingBox;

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

    /// The side of a square with the same area.
    pub(crate) fn side(&self) -> f32 {
        self.size.product().sqrt()
    }

    /// The point at `offset` from the centre, measured in the box's own width and height.
    pub(crate) fn point_at(&self, offset: Vector2<f32>) -> Point2<f32> {
        self.center + Rotation2::new(self.angle) * offset.component_mul(&self.size)
    }

    /// The share that lies in `frame`, of as much as the frame could hold.
    pub(crate) fn visibility(&self, frame: BoundingBox) -> f32 {
        let bbox = self.bbox();
        bbox.intersection_area(&frame) / bbox.size().inf(&frame.size()).product()
    }

    pub(crate) fn moved_to(self, center: Point2<f32>) -> Self {
        Self { center, ..self }
    }

    pub(crate) fn scaled(self, factors: Vector2<f32>) -> Self {
        Self { size: self.size.component_mul(&factors), ..self }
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
