//! Whether a box holds anything that could be tracked.

use super::{Effort, Patch, WHITE};
use crate::{BoundingBox, Frame};

/// The side that is looked at over the box's, since a plain target has only its outline.
const MARGIN: f32 = 1.5;
const SIDE: usize = 64;
/// A quarter of a byte's step, in levels.
const FAINTEST: u16 = (WHITE / 255.0 / 4.0) as u16;

/// Whether no two samples in and around `bbox` are even a quarter of one of the frame's levels apart.
pub(crate) fn is_blank(frame: &Frame, bbox: BoundingBox) -> bool {
    let (around, bounds) =
        (BoundingBox::from_center(bbox.center(), bbox.size() * MARGIN), frame.bounds());
    let visible = BoundingBox::from_corners(
        around.top_left().sup(&bounds.top_left()),
        around.bottom_right().inf(&bounds.bottom_right()),
    );
    let flat_level = |frame: &Frame| {
        let mut patch = Patch::zeros(SIDE);
        patch.sample(frame, &visible.into(), Effort::QUICK);
        let is_flat =
            |plane: &&[i16]| plane.iter().all(|level| level.abs_diff(plane[0]) < FAINTEST);
        patch.levels().iter().all(is_flat).then(|| f32::from(patch.levels()[0][0]) / WHITE)
    };
    flat_level(frame).and_then(|level| flat_level(&frame.magnified_at(level))).is_some()
}
