//! The search for a lost target, at a bounded cost for each frame.

use std::cmp::max_by;

use nalgebra::Point2;

use super::pose::Pose;
use super::steps::Sighting;
use super::{Tracker, tiles};
use crate::{Frame, Result};

/// The distance between tiles, in windows. The overlap keeps a target whole in one of them.
const TILE_STEP: f32 = 0.65;
/// The share of the usual peak from which a place is worth a close-up.
const PROMISING: f32 = 0.5;

impl Tracker {
    pub(super) fn is_searching(&self) -> bool {
        self.config.settings.redetection && self.model.gate.calls_for_search()
    }

    /// The place in this frame's tiles that passes for the target, if a search is called for.
    pub(super) fn search(&mut self, frame: &Frame) -> Result<Option<Point2<f32>>> {
        let gate = self.model.gate;
        if !self.is_searching() {
            return Ok(None);
        }
        let Pose { target, last_seen, .. } = self.model.pose;
        let step = self.work.window.grid.window(&target).size * TILE_STEP;
        let (near, far) = tiles::centers(self.model.search_turn, last_seen, step, frame.bounds());
        let mut best = self.scan(frame, near)?;
        if let Some(far) = far {
            best = max_by(best, self.scan(frame, far)?, |a, b| a.score.total_cmp(&b.score));
        }
        let is_target =
            gate.strength(best.score) > PROMISING && gate.prefers(&self.inspect(frame, &best)?.0);
        Ok(is_target.then_some(best.target.center))
    }

    /// Moves on to the next frame's tiles, or back to the first ones if the search is over.
    pub(super) fn advance_search(&mut self) {
        let model = &mut self.model;
        let next = model.search_turn.wrapping_add(1);
        model.search_turn = if model.gate.calls_for_search() { next } else { 0 };
    }

    /// The best place in one tile, other than where the box already is. It costs half an update.
    fn scan(&mut self, frame: &Frame, tile: Point2<f32>) -> Result<Sighting> {
        let (model, work) = (&self.model, &mut self.work);
        let target = model.pose.target;
        work.window.scan(frame, target.moved_to(tile), &mut work.fourier)?;
        work.read_colors();
        work.response.correlate(&model.filter, &work.window.spectrum);
        let avoided = work.window.grid.area(work.window.offset_of(target.center));
        Ok(self.sight(Some(avoided)))
    }
}
