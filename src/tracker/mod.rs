//! The tracker, which strings the other modules together.

mod config;
mod context;
mod grid;
mod learning;
#[cfg(feature = "rayon")]
mod many;
mod model;
mod pose;
mod search;
#[cfg(feature = "serde")]
mod snapshot;
mod steps;
#[cfg(test)]
mod tests;
mod tiles;
mod view;
mod window;
mod workspace;

use std::fmt;
use std::sync::Arc;

use nalgebra::Point2;

pub use config::Config;
pub use view::ResponseMap;

use crate::background::BackgroundSelector;
use crate::confidence::Gate;
use crate::restoration::Restoration;
use crate::sampling::is_blank;
use crate::{BoundingBox, Error, Estimate, Frame, Result};
use model::Model;
use pose::Pose;
use steps::Observation;
use workspace::Workspace;

/// The share of B that each frame's patch replaces. One patch alone is too noisy an estimate.
const BACKGROUND_RATE: f32 = 0.05;

/// Follows one target from frame to frame.
///
/// A tracker owns all that it has learned and all its scratch memory, so [`update`](Self::update)
/// never allocates, and a clone goes on exactly as the original would. A call that returns an error
/// leaves the tracker unchanged.
#[derive(Clone)]
pub struct Tracker {
    config: Config,
    model: Model,
    work: Workspace,
}

impl Tracker {
    /// Starts to track what `bbox` holds in `frame`.
    ///
    /// # Errors
    ///
    /// If the box is not finite, is outside the [`limits`](crate::limits), misses the frame or is
    /// [blank](Error::BlankBox), if a number in the config is out of range, or if a strategy breaks
    /// its contract.
    pub fn init(frame: &Frame, bbox: BoundingBox, config: &Config) -> Result<Self> {
        frame.check_box(bbox)?;
        let pose = Pose::new(bbox);
        if is_blank(frame, pose.target.bbox()) {
            return Err(Error::BlankBox(bbox));
        }
        let mut work = Workspace::new(config, pose.target.size, pose.target)?;
        work.look_at(frame, pose.target)?;
        let model = Model::new(frame, pose, &work, &config.settings);
        let mut tracker = Self { config: config.clone(), model, work };
        tracker.select_background(frame, &pose.target, 1.0)?;
        tracker.solve()?;
        tracker.model.gate = Gate::new(tracker.find_final().peak);
        tracker.keep_filter();
        Ok(tracker)
    }

    /// Finds the target in the next frame, and learns from it unless it is
    /// [lost](crate::Status::Lost).
    ///
    /// # Errors
    ///
    /// If the frame's size is not the first frame's, or if a strategy breaks its contract.
    pub fn update(&mut self, frame: &Frame) -> Result<Estimate> {
        let observation = self.seek(frame)?;
        self.accept(observation);
        self.advance_search();
        Ok(self.estimate())
    }

    /// Observes where the target is heading, unless it is in doubt and a search finds it elsewhere.
    fn seek(&mut self, frame: &Frame) -> Result<Observation> {
        self.check_size(frame)?;
        match self.search(frame)? {
            Some(place) => self.observe(frame, place).map(Observation::after_jump),
            None => self.observe(frame, self.model.pose.heading_for(self.config.settings.momentum)),
        }
    }

    /// The paper's method, for the window around `expected`. It changes nothing that was learned.
    fn observe(&mut self, frame: &Frame, expected: Point2<f32>) -> Result<Observation> {
        // Steps 1, 2 and 4: a provisional position, from the restored filter in hand.
        let provisional = self.find_provisional(frame, expected)?;
        // Steps 3, 5 and 6: of the four patches around the target, the one that it is moving into.
        self.select_background(frame, &provisional, BACKGROUND_RATE)?;
        // Steps 7 and 8: the final position, from the filter solved with that patch and the anchor.
        self.solve()?;
        let sighting = self.find_final();
        // Beyond the paper: confidence, size and angle.
        self.examine(frame, sighting)
    }

    /// Like [`update`](Self::update), but looks around `hint` and not around the last position.
    ///
    /// The hint is where a detector or a motion model expects the target's centre: a point, an
    /// `[x, y]` or a [`BoundingBox`]. It may be off by about the target's size.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update), or if the hint is not finite.
    pub fn update_near(&mut self, frame: &Frame, hint: impl Into<Point2<f32>>) -> Result<Estimate> {
        let hint = hint.into();
        self.check_size(frame)?;
        if !(hint.x.is_finite() && hint.y.is_finite()) {
            return Err(Error::InvalidHint { x: hint.x, y: hint.y });
        }
        let observation = self.observe(frame, hint)?.after_jump();
        self.accept(observation);
        Ok(self.estimate())
    }

    /// What [`update`](Self::update) would return. Nothing is learned, not even the position:
    /// the tracker is borrowed mutably only for its scratch memory.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn locate(&mut self, frame: &Frame) -> Result<Estimate> {
        let Observation { pose, gate, .. } = self.seek(frame)?;
        Ok(pose.estimate(&gate, self.config.settings.freedom))
    }

    /// Says that the target is in `bbox`, as a detector would. What was learned is kept, and this
    /// view of the target is added to it. Call it after, or in place of, the frame's `update`.
    ///
    /// # Errors
    ///
    /// If [`update`](Self::update) would refuse the frame, or the box is not finite, is outside the
    /// [`limits`](crate::limits) or misses the frame.
    pub fn correct(&mut self, frame: &Frame, bbox: BoundingBox) -> Result<Estimate> {
        self.check_size(frame)?;
        frame.check_box(bbox)?;
        let pose = Pose::new(bbox);
        self.work.look_at(frame, pose.target)?;
        self.adopt(pose);
        Ok(self.estimate())
    }

    /// The latest estimate. After [`init`](Self::init), that is the first box.
    pub fn estimate(&self) -> Estimate {
        self.model.pose.estimate(&self.model.gate, self.config.settings.freedom)
    }

    /// The config in force, swapped strategies included.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Swaps the restoration, and keeps what was learned.
    pub fn set_restoration(&mut self, restoration: impl Restoration + 'static) {
        self.config.restoration = Arc::new(restoration);
    }

    /// Swaps the background selector, and keeps what was learned.
    pub fn set_selector(&mut self, selector: impl BackgroundSelector + 'static) {
        self.config.selector = Arc::new(selector);
    }

    fn check_size(&self, frame: &Frame) -> Result<()> {
        let (expected, actual) = (self.model.frame_size, (frame.width(), frame.height()));
        if actual == expected { Ok(()) } else { Err(Error::FrameSizeChanged { expected, actual }) }
    }
}

impl fmt::Debug for Tracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracker")
            .field("estimate", &self.estimate())
            .field("config", &self.config)
            .finish_non_exhaustive()
    }
}
