use nalgebra::{Point2, Vector2};

use crate::{BoundingBox, Frame, RotatedBox};

/// A frame, and what is known of it beside the target.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub frame: &'a Frame<'a>,
    /// How far the scene has moved in the picture since the last frame, in pixels.
    pub camera: Vector2<f32>,
    /// Where the caller expects the target's centre.
    pub hint: Option<Point2<f32>>,
    /// Objects that are not the target.
    pub others: &'a [BoundingBox],
    /// More of them, which are other targets with a better claim to where they are.
    pub claimed: &'a [BoundingBox],
}

impl<'a> Scene<'a> {
    /// With nothing else known.
    pub fn of(frame: &'a Frame<'a>) -> Self {
        Self { frame, camera: Vector2::zeros(), hint: None, others: &[], claimed: &[] }
    }

    /// The boxes of all other objects: the caller's, and other targets'.
    pub(super) fn other_objects(self) -> impl Iterator<Item = &'a BoundingBox> {
        self.claimed.iter().chain(self.others)
    }

    pub(super) fn has_other_at(self, place: &RotatedBox) -> bool {
        is_on_any(place, self.other_objects())
    }

    pub(super) fn is_claimed(self, place: &RotatedBox) -> bool {
        is_on_any(place, self.claimed.iter())
    }
}

fn is_on_any<'a>(place: &RotatedBox, mut boxes: impl Iterator<Item = &'a BoundingBox>) -> bool {
    const SAME_OBJECT: f32 = 0.5;
    let bbox = place.bbox();
    boxes.any(|other| other.iou(&bbox) > SAME_OBJECT)
}
