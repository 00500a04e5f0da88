//! Where to look for a lost target, at a bounded cost for each frame.

mod tiles;

use nalgebra::{Point2, Vector2};

use crate::BoundingBox;
use crate::parameters::parameters;

parameters! {
    struct Params {
        is_on: bool = true,
        /// The distance between tiles, in search regions. The overlap keeps a target whole in one.
        tile_step: f32 = 0.65,
        /// The share of the baseline peak from which a place is worth verifying.
        promising_peak: f32 = 0.5,
    }
}

#[derive(Clone)]
pub(crate) struct Redetector {
    pub params: Params,
    /// The frames since the search began.
    pub turn: u32,
}

impl Redetector {
    pub fn new(params: Params) -> Option<Self> {
        params.is_on.then_some(Self { params, turn: 0 })
    }

    /// The middles of this frame's tiles, for search regions of `size` pixels.
    pub fn propose(
        &self,
        last_seen: Point2<f32>,
        size: Vector2<f32>,
        frame: BoundingBox,
    ) -> impl Iterator<Item = Point2<f32>> {
        let (near, far) = tiles::centers(self.turn, last_seen, size * self.params.tile_step, frame);
        [near].into_iter().chain(far)
    }

    /// Moves on to the next frame's tiles, or back to the first ones if the search is over.
    pub fn advance(&mut self, is_searching: bool) {
        self.turn = if is_searching { self.turn.wrapping_add(1) } else { 0 };
    }
}
