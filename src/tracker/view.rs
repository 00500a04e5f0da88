use super::Tracker;
use crate::BoundingBox;

/// How well the target matched at each place of the last window. See [`Tracker::response_map`].
#[derive(Clone, Copy, Debug)]
pub struct ResponseMap<'a> {
    values: &'a [f32],
    window: BoundingBox,
}

impl<'a> ResponseMap<'a> {
    /// The values along a side of the square map.
    pub fn side(&self) -> usize {
        self.values.len().isqrt()
    }

    /// The responses, row by row. That at `side / 2` on both axes is for the middle of the window.
    pub fn values(&self) -> &'a [f32] {
        self.values
    }

    /// The part of the frame that the map covers, before it is turned about its centre to the
    /// target's angle.
    pub fn window(&self) -> BoundingBox {
        self.window
    }
}

/// Views for debugging. They show the last frame that was looked at, and are in no snapshot.
impl Tracker {
    /// The response from which the final position was taken, colour cue included.
    pub fn response_map(&self) -> ResponseMap<'_> {
        let window = self.work.window.region();
        ResponseMap {
            values: self.work.response.values(),
            window: BoundingBox::from_center(window.center, window.size),
        }
    }

    /// The background patches that were selected and suppressed.
    pub fn background_patches(&self) -> &[BoundingBox] {
        &self.work.context.boxes
    }
}
