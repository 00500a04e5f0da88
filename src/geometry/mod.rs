//! Boxes in a frame's pixels.

mod rotated;

use std::fmt;

use nalgebra::{Point2, Vector2, Vector4};

pub(crate) use rotated::Affine;
pub use rotated::RotatedBox;

/// An upright box, in pixels. The top-left corner of the top-left pixel is (0, 0).
///
/// ```
/// use rcacf::BoundingBox;
/// use rcacf::nalgebra::Point2;
///
/// let bbox = BoundingBox::from_corners([30.0, 40.0], [10.0, 20.0]);
/// assert_eq!(bbox, BoundingBox::new(10.0, 20.0, 20.0, 20.0));
/// assert_eq!(bbox.center(), Point2::new(20.0, 30.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BoundingBox {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// The distance from the left edge to the right.
    pub width: f32,
    /// The distance from the top edge to the bottom.
    pub height: f32,
}

impl BoundingBox {
    /// A box from its top-left corner and its size.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    /// The box between two opposite corners, given in any order.
    pub fn from_corners(a: impl Into<Point2<f32>>, b: impl Into<Point2<f32>>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self::from((a.inf(&b), (a - b).abs()))
    }

    /// A box from its centre and its size.
    pub fn from_center(center: impl Into<Point2<f32>>, size: impl Into<Vector2<f32>>) -> Self {
        let size = size.into();
        Self::from((center.into() - size / 2.0, size))
    }

    /// The corner with the least coordinates.
    pub fn top_left(&self) -> Point2<f32> {
        Point2::new(self.x, self.y)
    }

    /// The corner with the greatest coordinates.
    pub fn bottom_right(&self) -> Point2<f32> {
        self.top_left() + self.size()
    }

    /// The middle of the box.
    pub fn center(&self) -> Point2<f32> {
        self.top_left() + self.size() / 2.0
    }

    /// Width and height.
    pub fn size(&self) -> Vector2<f32> {
        Vector2::new(self.width, self.height)
    }

    /// Width times height.
    pub fn area(&self) -> f32 {
        self.width * self.height
    }

    /// The area that both boxes cover.
    pub fn intersection_area(&self, other: &Self) -> f32 {
        let start = self.top_left().sup(&other.top_left());
        let end = self.bottom_right().inf(&other.bottom_right());
        (end - start).map(|side| side.max(0.0)).product()
    }

    /// Intersection over union: 0 for boxes that are apart or empty, 1 for equal ones.
    pub fn iou(&self, other: &Self) -> f32 {
        let shared = self.intersection_area(other);
        let union = self.area() + other.area() - shared;
        if union > 0.0 { (shared / union).min(1.0) } else { 0.0 }
    }
}

/// As `(x, y, width, height)`. A precision, as in `{:.1}`, applies to each number.
impl fmt::Display for BoundingBox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { x, y, width, height } = self;
        match f.precision() {
            Some(n) => write!(f, "({x:.n$}, {y:.n$}, {width:.n$}, {height:.n$})"),
            None => write!(f, "({x}, {y}, {width}, {height})"),
        }
    }
}

/// From the top-left corner and the size.
impl From<(Point2<f32>, Vector2<f32>)> for BoundingBox {
    fn from((corner, size): (Point2<f32>, Vector2<f32>)) -> Self {
        Self::new(corner.x, corner.y, size.x, size.y)
    }
}

/// To the top-left corner and the size.
impl From<BoundingBox> for (Point2<f32>, Vector2<f32>) {
    fn from(bbox: BoundingBox) -> Self {
        (bbox.top_left(), bbox.size())
    }
}

/// To the centre, so that a box serves as a search hint.
impl From<BoundingBox> for Point2<f32> {
    fn from(bbox: BoundingBox) -> Self {
        bbox.center()
    }
}

/// From `[x, y, width, height]`.
impl From<Vector4<f32>> for BoundingBox {
    fn from(values: Vector4<f32>) -> Self {
        Self::new(values[0], values[1], values[2], values[3])
    }
}

/// To `[x, y, width, height]`.
impl From<BoundingBox> for Vector4<f32> {
    fn from(bbox: BoundingBox) -> Self {
        Self::new(bbox.x, bbox.y, bbox.width, bbox.height)
    }
}
