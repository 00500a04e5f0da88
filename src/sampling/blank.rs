//! Whether a box holds anything that could be tracked.

use super::{Effort, Patch};
use crate::{BoundingBox, Frame};

/// The side that is looked at over the box's, since a plain target has only its outline.
const MARGIN: f32 = 1.5;
const SIDE: usize = 64;

/// Whether no two samples in and around `bbox` are even a quarter of one of the frame's levels apart.
pub(crate) fn is_blank(frame: &Frame, bbox: BoundingBox) -> bool {
    let (around, bounds) =
        (BoundingBox::from_center(bbox.center(), bbox.size() * MARGIN), frame.bounds());
    let visible = BoundingBox::from_corners(
        around.top_left().sup(&bounds.top_left()),
        around.bottom_right().inf(&bounds.bottom_right()),
    );
    let mut patch = Patch::zeros(SIDE);
    patch.sample(frame, &visible.into(), Effort::Quick);
    let is_flat =
        |plane: &[f32]| plane.iter().all(|value| (value - plane[0]).abs() < frame.level() / 4.0);
    patch.planes().into_iter().all(is_flat)
}
