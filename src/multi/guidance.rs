//! The [`MultiTracker`] versions of the [`Tracker`] methods other than `update` and the matching of detections.

use std::sync::Arc;

use super::MultiTracker;
#[cfg(doc)]
use crate::Tracker;
use crate::background::BackgroundSelector;
use crate::motion::Camera;
use crate::restoration::Restoration;
use crate::tracker::{Scene, check_interval};
use crate::{
    BoundingBox, CameraChange, Correction, Estimate, Filter, Frame, ResponseMap, Result, TargetId,
};

impl MultiTracker {
    /// As [`Tracker::correct_with`], for one target. Call it after the frame's update.
    ///
    /// # Errors
    ///
    /// As for the [`Tracker`] method, or if there is no such target.
    pub fn correct(
        &mut self,
        id: TargetId,
        frame: &Frame,
        correction: impl Into<Correction>,
    ) -> Result<Estimate> {
        let index = self.index_of(id)?;
        let stages = &mut self.targets[index].stages;
        stages.correct(frame, correction.into(), false, &mut self.scratches[0])?;
        Ok(stages.estimate())
    }

    /// As [`Tracker::locate`]: what [`estimates`](Self::estimates) would give after an update.
    ///
    /// # Errors
    ///
    /// As for the [`Tracker`] method.
    pub fn locate(&mut self, frame: &Frame) -> Result<Vec<(TargetId, Estimate)>> {
        self.check_size(frame)?;
        let scene =
            Scene { camera: self.camera_scratch.observe(&self.camera, frame), ..Scene::of(frame) };
        self.claims.rank(&mut self.targets, scene.camera, &[]);
        let reported = self.targets.iter().filter(|target| target.is_reported());
        let located = reported.map(|target| {
            let scene = self.claims.seen_by(target, scene);
            Ok((target.id, target.stages.locate(scene, &mut self.scratches[0])?))
        });
        located.collect()
    }

    /// As [`Tracker::likeness`], for one target.
    ///
    /// # Errors
    ///
    /// As for the [`Tracker`] method, or if there is no such target.
    pub fn likeness(&mut self, id: TargetId, frame: &Frame, bbox: BoundingBox) -> Result<f32> {
        self.targets[self.index_of(id)?].stages.likeness(frame, bbox, &mut self.scratches[0])
    }

    /// As [`Tracker::report_camera_change`], for every target.
    ///
    /// # Errors
    ///
    /// As for the [`Tracker`] method.
    pub fn report_camera_change(&mut self, change: CameraChange) -> Result<()> {
        let (map, frame_size) =
            change.map(self.targets.first().map_or((1, 1), |target| target.stages.frame_size))?;
        self.targets.iter_mut().for_each(|target| target.stages.map(&map, frame_size));
        self.camera.iter_mut().for_each(Camera::forget);
        Ok(())
    }

    /// As [`Tracker::set_next_interval`], for every target.
    ///
    /// # Errors
    ///
    /// As for the [`Tracker`] method.
    pub fn set_next_interval(&mut self, intervals: f32) -> Result<()> {
        let interval = check_interval(intervals)?;
        self.targets.iter_mut().for_each(|target| target.stages.motion.interval = interval);
        Ok(())
    }

    /// As [`Tracker::set_restoration`], for every target.
    ///
    /// # Errors
    ///
    /// As for the [`Tracker`] method.
    pub fn set_restoration(&mut self, restoration: impl Restoration + 'static) -> Result<()> {
        for target in &self.targets {
            target
                .stages
                .dcf
                .try_restoration(&restoration, &mut self.scratches[0].buffers.solution)?;
        }
        self.config.strategies.restoration = Arc::new(restoration);
        self.swap_strategies();
        Ok(())
    }

    /// As [`Tracker::set_selector`], for every target.
    pub fn set_selector(&mut self, selector: impl BackgroundSelector + 'static) {
        self.config.strategies.selector = Arc::new(selector);
        self.swap_strategies();
    }

    /// A target's [response map](Tracker::response_map) and
    /// [background patches](Tracker::background_patches), if there is such a target.
    pub fn views(&self, id: TargetId) -> Option<(ResponseMap<'_>, &[BoundingBox])> {
        let target = &self.targets[self.index_of(id).ok()?];
        Some((target.response.get(), target.stages.dcf.suppressed.boxes()))
    }

    /// A copy of a target's [filter](Tracker::filter), if there is such a target.
    pub fn filter(&self, id: TargetId) -> Option<Filter> {
        Some(self.targets[self.index_of(id).ok()?].stages.filter(&self.scratches[0]))
    }

    fn swap_strategies(&mut self) {
        for target in &mut self.targets {
            target.stages.dcf.swap(self.config.strategies.clone());
        }
    }
}
