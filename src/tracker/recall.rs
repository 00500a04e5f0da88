//! The way back to the first view. A target that changes takes the filter, the templates and the size
//! along, and if they then slip, no search with them finds it as it first was.

use super::{Buffers, Scene, Scratch, Stages};
use crate::motion::Motion;
use crate::{Result, RotatedBox, Status};

/// A place that is unmistakably the first view.
#[derive(Clone, Copy)]
pub(super) struct Recall {
    pub motion: Motion,
    pub similarity: f32,
}

impl Stages {
    /// Sweeps one tile for the first view, while a target that has changed is in doubt.
    pub(super) fn recall(&self, scene: Scene, buffers: &mut Buffers) -> Result<Option<Recall>> {
        let (Self { confidence, refiner, .. }, frame) = (self, scene.frame);
        let is_due =
            Status::of(confidence.confidence) != Status::Tracking && confidence.has_changed();
        let Some((redetector, sweep)) =
            self.redetector.as_ref().zip(buffers.sweep.as_mut()).filter(|_| is_due)
        else {
            return Ok(None);
        };
        let is_taken = |place: &RotatedBox| scene.has_other_at(place);
        let (sketch, turn) = (&confidence.gallery.first_sketch, self.history.frame_number);
        let Some(place) = redetector.sweep_for_first(frame, (sketch, turn), is_taken, sweep) else {
            return Ok(None);
        };
        let aligned = refiner.align_to_first(frame, place, &mut buffers.patch)?;
        Ok(aligned.and_then(|aligned| {
            let similarity = confidence.gallery.compare(aligned.patch).first_similarity.min(1.0);
            let target = aligned.alignment.apply(&aligned.target, 1.0);
            let motion = self.motion.placed_at(&target, frame.bounds());
            (similarity > confidence.params.most_telling).then_some(Recall { motion, similarity })
        }))
    }

    /// Starts again from there, as after a correction, but with the first view kept.
    pub(super) fn return_to(
        &mut self,
        Recall { motion, similarity }: Recall,
        scene: Scene,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.reinitialize(scene.frame, &motion.target, scratch)?;
        self.refiner.forget_recent_view();
        self.confidence.return_to_first(similarity);
        self.end_search();
        self.move_on(motion, scene, false);
        Ok(())
    }
}
