//! The frames in which the filter does not look at the box's place.

use super::{Find, Scene, Stages};
use crate::features::TargetPatch;
use crate::motion::{Measurement, Motion};
use crate::shortcut::Look;
use crate::{BoundingBox, Result};

impl Stages {
    /// The motion of an easy target, if the alignment alone can tell it.
    pub(super) fn align_alone(
        &self,
        scene @ Scene { frame, camera, .. }: Scene,
        patch: &mut TargetPatch,
    ) -> Result<Option<Motion>> {
        let Self { motion, refiner, shortcut, .. } = self;
        if !shortcut.may_be_taken() || motion.interval != 1.0 {
            return Ok(None);
        }
        let prediction = motion.predict(camera);
        let expected = prediction.target.moved_to(prediction.center).touching(frame.bounds());
        let bbox = expected.bbox();
        let touches = |other: &BoundingBox| other.intersection_area(&bbox) > 0.0;
        if scene.other_objects().any(touches) {
            return Ok(None);
        }
        let (target, alignment) = refiner.align_once(frame, &expected, patch)?;
        let (misfit, shift) = (alignment.misfit, expected.offset_of(target.center).norm());
        let seen = Measurement { target, misfit, is_sure: true };
        Ok(shortcut
            .believes(misfit - refiner.last_misfit, shift, alignment.resizing())
            .then(|| motion.seen_at(&seen, camera, frame.bounds())))
    }

    pub(super) fn take_shortcut(&mut self, motion: Motion, scene: Scene) {
        self.shortcut.skipped += 1;
        self.move_on(motion, scene, true);
    }

    /// For a look of the filter whose second peak had the share `rival` of its first.
    pub(super) fn look_with(&self, confidence: f32, rival: f32) -> Look {
        let (samples, misfit) = (self.confidence.baseline.frames, self.refiner.last_misfit);
        Look { confidence, samples, misfit, rival }
    }

    pub(super) fn review_shortcut(&mut self, rival: f32) {
        self.shortcut.review(self.look_with(self.confidence.confidence, rival));
        if self.motion.course.crossing_for > 0 || self.probation().is_some() {
            self.shortcut.close();
        }
    }

    /// Late in a search, the filter's tiles and the box's own place take turns.
    pub(super) fn yields_to_search(&self) -> bool {
        self.find.is_none()
            && self.confidence.is_gone()
            && self.redetector.as_ref().is_some_and(|redetector| redetector.has_late_tile())
    }

    pub(super) fn coast(&mut self, motion: Motion, find: Option<Find>, scene: Scene) {
        if let Some(redetector) = &mut self.redetector {
            redetector.advance((self.confidence.confidence, true), None);
        }
        (self.find, self.confidence.lost_for) = (find, self.confidence.lost_for.saturating_add(1));
        self.move_on(motion, scene, false);
    }
}
