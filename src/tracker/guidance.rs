//! The calls by which a caller, or its detector, guides the tracker.

use std::sync::Arc;

use nalgebra::Point2;

use super::{Observation, Outcome, Recall, Scene, Scratch, Tracker};
use crate::background::BackgroundSelector;
use crate::limits::MAX_INTERVAL;
use crate::refine::Outline;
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
        let hint = hint.into();
        if !(hint.x.is_finite() && hint.y.is_finite()) {
            return Err(Error::InvalidHint { x: hint.x, y: hint.y });
        }
        self.step(frame, Some(hint), &[])
    }

    /// Like [`update`](Self::update), given the boxes of other objects in this frame. They are
    /// candidates for the background, and a lost target is not found on any of them.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update), or if a box is not finite.
    pub fn update_among(&mut self, frame: &Frame, others: &[BoundingBox]) -> Result<Estimate> {
        match others.iter().find(|other| !(other.area() + other.x + other.y).is_finite()) {
            Some(&other) => Err(Error::InvalidBox(other)),
            None => self.step(frame, None, others),
        }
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
        let scene = Scene {
            frame,
            camera: self.camera_scratch.observe(&self.camera, frame),
            others: &[],
            claimed: &[],
        };
        let (outline, confidence) = (stages.refiner.outline, stages.confidence.confidence);
        Ok(match stages.look(scene, None, fft, buffers)? {
            Outcome::Observed(Observation { motion, verdict, samples, .. }) => {
                let outline = samples.map_or(outline, |(.., refinement)| refinement.outline());
                stages.report(&motion, outline, verdict.confidence)
            }
            Outcome::Aligned(motion) | Outcome::Coasted(motion, _) => {
                stages.report(&motion, outline, confidence)
            }
            Outcome::Recalled(Recall { motion, similarity }) => {
                stages.report(&motion, Outline::default(), similarity)
            }
        })
    }

    /// Says how much time passes until the next frame, in usual intervals between frames: 3 if two
    /// frames were dropped. It holds for that frame alone.
    ///
    /// # Errors
    ///
    /// If the time is not finite, or is outside the [`limits`](crate::limits::MAX_INTERVAL).
    pub fn set_next_interval(&mut self, intervals: f32) -> Result<()> {
        self.stages.motion.interval = check_interval(intervals)?;
        Ok(())
    }

    /// Swaps the restoration, and keeps what was learned.
    pub fn set_restoration(&mut self, restoration: impl Restoration + 'static) {
        self.config.strategies.restoration = Arc::new(restoration);
        self.stages.dcf.swap(self.config.strategies.clone());
    }

    /// Swaps the background selector, and keeps what was learned.
    pub fn set_selector(&mut self, selector: impl BackgroundSelector + 'static) {
        self.config.strategies.selector = Arc::new(selector);
        self.stages.dcf.swap(self.config.strategies.clone());
    }
}

pub(crate) fn check_interval(intervals: f32) -> Result<f32> {
    let most = f64::from(MAX_INTERVAL);
    Error::unless_within("interval", intervals.into(), (1.0 / most, most)).map(|()| intervals)
}
