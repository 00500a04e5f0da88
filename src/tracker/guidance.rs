//! The calls by which a caller, or its detector, guides the tracker.

use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::{Expectation, Scratch, Tracker};
use crate::background::BackgroundSelector;
use crate::motion::Motion;
use crate::restoration::Restoration;
use crate::{BoundingBox, Error, Estimate, Frame, Result};

impl Tracker {
    /// Like [`update`](Self::update), but looks around `hint` and not around the last position.
    ///
    /// The hint is where a detector or a motion model expects the target's centre: a point, an
    /// `[x, y]` or a [`BoundingBox`]. It may be off by about the target's size.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update), or if the hint is not finite.
    pub fn update_near(&mut self, frame: &Frame, hint: impl Into<Point2<f32>>) -> Result<Estimate> {
        let (stages, Scratch { fft, buffers }, hint) =
            (&mut self.stages, &mut self.scratch, hint.into());
        stages.check_size(frame)?;
        if !(hint.x.is_finite() && hint.y.is_finite()) {
            return Err(Error::InvalidHint { x: hint.x, y: hint.y });
        }
        let observation = stages.observe(frame, Expectation::Proposed(hint), fft, buffers)?;
        stages.commit(observation, fft);
        Ok(self.estimate())
    }

    /// What [`update`](Self::update) would return. Nothing is learned, not even the position:
    /// the tracker is borrowed mutably only for its scratch memory.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn locate(&mut self, frame: &Frame) -> Result<Estimate> {
        let (stages, Scratch { fft, buffers }) = (&self.stages, &mut self.scratch);
        stages.check_size(frame)?;
        let expectation = stages.expect(frame, fft, buffers)?;
        let observation = stages.observe(frame, expectation, fft, buffers)?;
        Ok(stages.estimate(&observation.motion, observation.verdict.state.confidence))
    }

    /// Says that the target is in `bbox`, as a detector would. What was learned is kept, and this
    /// view of the target is added to it. Call it after, or in place of, the frame's `update`.
    ///
    /// # Errors
    ///
    /// If [`update`](Self::update) would refuse the frame, or the box is not finite, is outside the
    /// [`limits`](crate::limits) or misses the frame.
    pub fn correct(&mut self, frame: &Frame, bbox: BoundingBox) -> Result<Estimate> {
        let (stages, Scratch { fft, buffers }) = (&mut self.stages, &mut self.scratch);
        stages.check_size(frame)?;
        frame.check_box(bbox)?;
        let motion = Motion::new(stages.motion.params, bbox);
        let region = stages.dcf.sample(frame, motion.target, fft, &mut buffers.region)?;
        let patch = buffers.patch.sample(frame, &motion.target)?;

        stages.motion = motion;
        let baseline_peak = stages.confidence.state.baseline.peak;
        let rate = stages.dcf.reinitialize(region, baseline_peak, fft, &mut buffers.response);
        if let Some((color, likelihood)) = stages.color.as_mut().zip(buffers.likelihood.as_mut()) {
            color.learn(color.observe(region.pixels(), fft, likelihood), Vector2::zeros(), rate);
        }
        stages.refiner.reinitialize(patch);
        stages.confidence.reinitialize(patch);
        stages.advance_search();
        Ok(self.estimate())
    }

    /// Swaps the restoration, and keeps what was learned.
    pub fn set_restoration(&mut self, restoration: impl Restoration + 'static) {
        self.config.strategies.restoration = Arc::new(restoration);
        self.stages.dcf.strategies = self.config.strategies.clone();
    }

    /// Swaps the background selector, and keeps what was learned.
    pub fn set_selector(&mut self, selector: impl BackgroundSelector + 'static) {
        self.config.strategies.selector = Arc::new(selector);
        self.stages.dcf.strategies = self.config.strategies.clone();
    }
}
