//! The places where the target may be: where the filter follows the box to, and what a search turns up.

use nalgebra::Point2;

use super::{Buffers, Scene, Stages};
use crate::background::Origin;
use crate::color::Likelihood;
use crate::dcf::{Cues, Detection, Prior, SearchRegion, Solved, TrainingSample};
use crate::features::TargetPatch;
use crate::fft::Fft;
use crate::lifecycle::State;
use crate::motion::{Measurement, Mode, Motion};
use crate::redetect::{Lead, Sweep};
use crate::refine::Aligned;
use crate::{BoundingBox, Frame, Result, RotatedBox};

/// Where the filter and the alignment put the target, and what they may learn from that.
pub(super) struct Proposal<'s> {
    /// Where the target's centre was expected.
    pub expected: Point2<f32>,
    pub detection: Detection,
    pub aligned: Aligned<'s>,
    /// The share of the filter's peak that its second peak had.
    pub second_peak: f32,
    pub sample: TrainingSample<'s>,
    pub colors: Option<&'s Likelihood>,
}

impl Stages {
    /// The paper's method, and then the alignment.
    pub(super) fn follow<'s>(
        &self,
        scene: Scene,
        fft: &mut Fft,
        buffers: &'s mut Buffers,
    ) -> Result<Proposal<'s>> {
        let Buffers { region, response, background, solution, likelihood, patch } = buffers;
        let (Self { dcf, motion, .. }, frame) = (self, scene.frame);
        let (expected, prior) = self.predict(scene);
        let is_lost = self.lifecycle.is_lost();

        // Steps 1, 2 and 4: a provisional position, from the restored filter in hand.
        let looks = if is_lost { 1 } else { 2 };
        let provisional =
            dcf.locate(frame, (&motion.target, expected), looks, fft, (region, response))?;
        let solved = if dcf.is_due(is_lost) {
            // Steps 3, 5 and 6: of the patches around the target, the one that the selector picks.
            let distractors = self
                .distractors
                .centers()
                .map(|center| (center + scene.camera, Origin::Distractor));
            let others = scene.other_objects().map(|other| (other.center(), Origin::Other));
            let background = dcf.select_background(
                frame,
                &provisional,
                distractors.chain(others),
                fft,
                background,
            )?;
            // Step 7: the filter, solved again with that patch and the anchor.
            Some(dcf.solve(&provisional, background, fft, solution)?)
        } else {
            None
        };
        // Step 8: the final position, from that filter, the colour cue and the motion.
        let (region, second_peak) = (provisional.region, provisional.rival.1);
        let colors = self.colors(region, fft, likelihood);
        let cues = Cues { prior, ..self.cues(colors) };
        let detection =
            dcf.detect((solved.as_ref().map(Solved::filter), region), cues, fft, response);

        let aligned = self.refiner.align(
            frame,
            dcf.beyond_bias(motion.target.center, detection.target),
            patch,
        )?;
        let expected = prior.map_or(expected.center, |prior| prior.center);
        let sample = TrainingSample { region, solved };
        Ok(Proposal { expected, detection, aligned, second_peak, sample, colors })
    }

    /// The box to look around, and the prior on the position.
    fn predict(&self, scene: Scene) -> (RotatedBox, Option<Prior>) {
        if let Some(hint) = scene.hint {
            return (self.motion.target.moved_to(hint), None);
        }
        let prediction = self.motion.predict(self.mode(), scene.camera);
        let (height, width) = prediction.prior;
        let prior =
            Prior { center: prediction.center, height: height * self.verifier.usual_peak, width };
        (prediction.target, (height > 0.0).then_some(prior))
    }

    /// What the motion model predicts from in this state.
    pub(super) fn mode(&self) -> Mode {
        match self.lifecycle.state {
            _ if self.lifecycle.is_lost() => Mode::Coasting(self.lifecycle.searched_for()),
            State::Crossing { .. } => Mode::Crossing,
            _ => Mode::Following,
        }
    }

    /// One more place to verify. For a target in doubt, that is where else it may be. For a tracked one it
    /// is a possible distractor, every few frames.
    pub(super) fn search(&self, scene: Scene, sweep: Option<&mut Sweep>) -> Option<Lead> {
        let (redetector, sweep) =
            self.redetector.as_ref().zip(sweep).filter(|_| scene.hint.is_none())?;
        let (frame, home, is_taken) =
            (scene.frame, self.home(scene), |place: &RotatedBox| scene.has_other_at(place));
        match self.lifecycle.state {
            State::Tracked => {
                redetector.mine_distractor(frame, &home, self.verifier.samples, is_taken, sweep)
            }
            State::Crossing { .. } => None,
            State::Doubtful { frames } | State::Lost { frames } => {
                redetector.propose(frame, &home, frames - 1, is_taken, sweep)
            }
            State::Tentative { place, .. } => {
                Some(Lead { place: place.moved_to(place.center + scene.camera), correlation: 0.0 })
            }
        }
    }

    /// Where the target should be by its trajectory.
    pub(super) fn home(&self, scene: Scene) -> RotatedBox {
        let center = scene.hint.unwrap_or(self.motion.trajectory.place + scene.camera);
        self.refiner.outline.around(&self.motion.target.moved_to(center))
    }

    /// The best place around `middle`, by the filter in hand.
    pub(super) fn evaluate(
        &self,
        frame: &Frame,
        middle: RotatedBox,
        fft: &mut Fft,
        buffers: &mut Buffers,
    ) -> Result<Detection> {
        let (dcf, Buffers { region, likelihood, response, .. }) = (&self.dcf, buffers);
        let region = dcf.sample(frame, middle, fft, region)?;
        let cues = self.cues(self.colors(region, fft, likelihood));
        Ok(dcf.detect((Some(&dcf.filter), region), cues, fft, response))
    }

    /// The motion of an easy target, if the alignment alone can tell it.
    pub(super) fn align_alone(
        &self,
        scene: Scene,
        patch: &mut TargetPatch,
    ) -> Result<Option<Motion>> {
        let (Self { motion, refiner, shortcut, .. }, Scene { frame, camera, .. }) = (self, scene);
        if !shortcut.may_be_taken() || scene.hint.is_some() || motion.interval != 1.0 {
            return Ok(None);
        }
        let prediction = motion.predict(Mode::Following, camera);
        let expected = prediction.target.moved_to(prediction.center).touching(frame.bounds());
        let touches = |other: &BoundingBox| other.intersection_area(&expected.bbox()) > 0.0;
        if scene.other_objects().any(touches) {
            return Ok(None);
        }
        let (target, alignment) = refiner.align_once(frame, &expected, patch)?;
        let (misfit, shift) = (alignment.misfit, expected.offset_of(target.center).norm());
        let seen = Measurement { target, misfit, is_sure: true };
        Ok(shortcut
            .accepts(misfit - refiner.last_misfit, shift, alignment.resizing())
            .then(|| motion.seen_at(&seen, Mode::Following, camera, frame.bounds())))
    }

    fn colors<'s>(
        &self,
        region: &SearchRegion,
        fft: &mut Fft,
        room: &'s mut Option<Likelihood>,
    ) -> Option<&'s Likelihood> {
        let (color, likelihood) = self.color.as_ref().zip(room.as_mut())?;
        Some(color.observe(region.pixels(), fft, likelihood))
    }

    /// The colour cue's response, weighed against the filter's.
    fn cues<'s>(&self, colors: Option<&'s Likelihood>) -> Cues<'s> {
        let weight =
            self.color.as_ref().map(|color| color.params.weight * self.verifier.usual_peak);
        Cues { color: colors.map(|colors| &colors.response).zip(weight), prior: None }
    }
}
