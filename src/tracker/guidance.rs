//! The calls by which a caller, or its detector, guides the tracker.

use std::sync::Arc;

use nalgebra::Point2;

use super::{Scene, Tracker};
use crate::background::BackgroundSelector;
use crate::limits::MAX_INTERVAL;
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
        self.update_with(frame, Some(hint.into()), &[])
    }

    /// Like [`update`](Self::update), given the boxes of other objects in this frame. They are
    /// candidates for the background, and a lost target is not found on any of them.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update), or if a box is not finite.
    pub fn update_among(&mut self, frame: &Frame, others: &[BoundingBox]) -> Result<Estimate> {
        self.update_with(frame, None, others)
    }

    /// [`update_near`](Self::update_near) and [`update_among`](Self::update_among) in one call.
    ///
    /// # Errors
    ///
    /// As for those.
    pub fn update_with(
        &mut self,
        frame: &Frame,
        hint: Option<Point2<f32>>,
        others: &[BoundingBox],
    ) -> Result<Estimate> {
        check_guidance(hint.into_iter(), others)?;
        self.step(Scene { hint, others, ..Scene::of(frame) })
    }

    /// What [`update`](Self::update) would return. Nothing is learned, not even the position:
    /// the tracker is borrowed mutably only for its scratch memory.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn locate(&mut self, frame: &Frame) -> Result<Estimate> {
        self.stages.check_size(frame)?;
        let camera = self.camera_scratch.observe(&self.camera, frame);
        self.stages.locate(Scene { camera, ..Scene::of(frame) }, &mut self.scratch)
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
    ///
    /// # Errors
    ///
    /// If the restoration gives a penalty that is out of range for what has been learned, as it does with
    /// a bad strength.
    pub fn set_restoration(&mut self, restoration: impl Restoration + 'static) -> Result<()> {
        self.stages.dcf.try_restoration(&restoration, &mut self.scratch.buffers.solution)?;
        self.config.strategies.restoration = Arc::new(restoration);
        self.stages.dcf.swap(self.config.strategies.clone());
        Ok(())
    }

    /// Swaps the background selector, and keeps what was learned.
    pub fn set_selector(&mut self, selector: impl BackgroundSelector + 'static) {
        self.config.strategies.selector = Arc::new(selector);
        self.stages.dcf.swap(self.config.strategies.clone());
    }
}

/// Refuses hints, and boxes of other objects, that are not finite.
pub(crate) fn check_guidance(
    mut hints: impl Iterator<Item = Point2<f32>>,
    others: &[BoundingBox],
) -> Result<()> {
    if let Some(hint) = hints.find(|hint| !(hint.x.is_finite() && hint.y.is_finite())) {
        return Err(Error::InvalidHint { x: hint.x, y: hint.y });
    }
    let unsound = others.iter().find(|other| !(other.area() + other.x + other.y).is_finite());
    unsound.map_or(Ok(()), |&other| Err(Error::InvalidBox(other)))
}

pub(crate) fn check_interval(intervals: f32) -> Result<f32> {
    let most = f64::from(MAX_INTERVAL);
    Error::unless_within("interval", intervals.into(), (1.0 / most, most)).map(|()| intervals)
}
