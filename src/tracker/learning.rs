//! What the stages learn from the first frame, and from each later one.

use nalgebra::Vector2;

use super::outcome::{Observation, Outcome};
use super::propose::Proposal;
use super::verify::Verified;
use super::{Scene, Scratch, Stages};
use crate::association::Association;
use crate::color::ColorCue;
use crate::dcf::{Cues, Dcf, Grid};
use crate::distractors::Distractors;
use crate::fft::Fft;
use crate::lifecycle::Lifecycle;
use crate::motion::{History, Moment, Motion};
use crate::network::Network;
use crate::redetect::Redetector;
use crate::refine::{Refinement, Refiner};
use crate::sampling::is_blank;
use crate::schedule::Schedule;
use crate::shortcut::{FilterRun, Shortcut};
use crate::verifier::Verifier;
use crate::{BoundingBox, Config, Error, Frame, Result, RotatedBox};

impl Stages {
    /// Each stage, having learned the first frame.
    pub fn start(
        frame: &Frame,
        bbox: BoundingBox,
        config: &Config,
        frame_number: u64,
        scratch: &mut Scratch,
    ) -> Result<Self> {
        let Scratch { fft, buffers, .. } = scratch;
        let motion = Motion::new(config.motion, bbox.into());
        if is_blank(frame, motion.target.bbox()) {
            return Err(Error::BlankBox(bbox));
        }
        let grid = Grid::new(&config.dcf, fft.side(), motion.target.size);
        let channels = buffers.region.channel_count();
        let mut dcf = Dcf::new(config.dcf, config.strategies.clone(), grid, channels, fft);
        let region = dcf.sample(frame, motion.target, fft, &mut buffers.region)?;
        let provisional = dcf.anchor_on(region, &buffers.response);
        let background = dcf.select_background(
            frame,
            &provisional,
            [].into_iter(),
            fft,
            &mut buffers.background,
        )?;
        let solved = dcf.solve(&provisional, background, fft, &mut buffers.solution)?;
        let own = dcf.detect(
            (Some(solved.filter()), region),
            Cues::default(),
            fft,
            &mut buffers.response,
        );
        dcf.keep(solved);

        let color = buffers.likelihood.as_mut().map(|likelihood| {
            let mut color = ColorCue::new(config.color, grid.target_cells, fft);
            color.learn(color.observe(region.pixels(), fft, likelihood), Vector2::zeros(), 1.0);
            color
        });
        let patch = buffers.patch.sample(frame, &motion.target)?;
        let mut stages = Self {
            frame_size: (frame.width(), frame.height()),
            lifecycle: Lifecycle::new(config.lifecycle),
            motion,
            history: History { frame_number, ..History::new(bbox.into()) },
            dcf,
            color,
            refiner: Refiner::new(config.refine, patch),
            network: config.network.is_on.then(|| Network::blank(config.network)),
            verifier: Verifier::new(config.verifier, own.peak),
            schedule: Schedule::new(config.schedule),
            distractors: Distractors::none(config.distractors),
            redetector: config
                .redetect
                .is_on
                .then(|| Redetector::new(config.redetect, motion.target, patch.sketch)),
            shortcut: Shortcut::closed(config.shortcut),
            association: Association::new(config.association, None, frame_number),
            awaits_initial_template: true,
            is_corrected: false,
        };
        stages.take_initial_template(frame, &motion.target, false, scratch)?;
        Ok(stages)
    }

    /// Replaces the initial template as a whole, in every stage that has a part of it. It also becomes the
    /// online template, unless the network `keeps_online`.
    pub(super) fn take_initial_template(
        &mut self,
        frame: &Frame,
        target: &RotatedBox,
        keeps_online: bool,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let patch = scratch.buffers.patch.sample(frame, target)?;
        self.refiner.template.take_initial(patch);
        if let Some(redetector) = &mut self.redetector {
            *redetector = Redetector::new(redetector.params, *target, patch.sketch);
        }
        if let Some((network, crop)) = self.network.as_mut().zip(scratch.crop.as_mut()) {
            network.initial.learn(crop.sample(frame, target), target);
            if !keeps_online || self.awaits_initial_template {
                network.online.learn(crop, target);
            }
        }
        // Scores from the old templates no longer hold.
        self.verifier.usual_log_odds = 0.0;
        self.schedule.forget();
        self.awaits_initial_template = false;
        Ok(())
    }

    /// Learns from a frame in which the box was followed: the lower the confidence, the more slowly.
    pub(super) fn learn(&mut self, observation: Observation, outcome: &Outcome, fft: &mut Fft) {
        let Observation { proposal, verified, refinement } = observation;
        let (Proposal { sample, colors, second_peak, .. }, Verified { own, readings, answer, .. }) =
            (proposal, verified);
        let (Refinement { aligned, fusion, .. }, lifecycle) = (&refinement, &outcome.lifecycle);
        let run = FilterRun {
            is_clear: lifecycle.is_clear(),
            confidence: lifecycle.confidence(),
            samples: self.verifier.samples,
            misfit: aligned.alignment.misfit,
            second_peak,
        };
        let gain = lifecycle.learning_gain() * self.shortcut.learning_gain(run);
        self.shortcut.review(run);
        let usual_rate = self.verifier.learn(&readings, own.log_odds, gain);

        let center = outcome.motion.target.center;
        if let Some((color, colors)) = self.color.as_mut().zip(colors) {
            let rate = color.params.learning_rate.max(self.dcf.params.learning_rate);
            color.learn(colors, sample.region.offset_of(center), (gain * rate).min(1.0));
        }
        self.dcf.learn(sample, center, (gain, fusion.deformability), fusion.passed_on.offset, fft);
        self.refiner.learn(&refinement, gain, usual_rate);
        if lifecycle.is_clear() {
            self.redetector
                .iter_mut()
                .for_each(|redetector| redetector.learn(&aligned.patch.sketch));
            if let Some((network, answer)) = self.network.as_mut().zip(answer) {
                let target = outcome.outline.around(&outcome.motion.target);
                let frame_number = self.history.frame_number;
                network.offer(answer.crop, &target, answer.suggestion.log_odds, frame_number);
            }
        }
    }

    /// After a jump. A filter that does not know what is in the box has slipped or gone stale, so it and
    /// the alignment start again from there. If the box `is_exact`, they are fitted to it in any case.
    pub(super) fn restart(
        &mut self,
        frame: &Frame,
        target: &RotatedBox,
        is_exact: bool,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Scratch { fft, buffers, .. } = scratch;
        let region = self.dcf.sample(frame, *target, fft, &mut buffers.region)?;
        let patch = buffers.patch.sample(frame, target)?;
        let known_at =
            self.dcf.recognize(region, self.verifier.usual_peak, fft, &mut buffers.response);
        if is_exact || known_at.is_none() {
            let rate = self.dcf.reinitialize(region, known_at, fft);
            if let Some((color, likelihood)) = self.color.as_mut().zip(buffers.likelihood.as_mut())
            {
                let rate = rate.max(color.params.learning_rate);
                color.learn(
                    color.observe(region.pixels(), fft, likelihood),
                    Vector2::zeros(),
                    rate,
                );
            }
            // A known appearance only has a new box. An unknown one is blended with the old.
            self.refiner.restart(patch, if known_at.is_some() { 1.0 } else { rate });
        }
        self.schedule.forget();
        self.interrupt();
        Ok(())
    }

    /// Forgets what held only for a box that was followed from frame to frame.
    pub(super) fn interrupt(&mut self) {
        self.refiner.last_misfit = 1.0;
        self.shortcut.close();
    }

    /// Keeps what a frame changed in the small stages. The box `is_followed` if it neither jumped nor coasted.
    pub(super) fn end_frame(&mut self, outcome: Outcome, scene: Scene, is_followed: bool) {
        let Outcome { lifecycle, motion, outline, schedule, distractors, lead } = outcome;
        (self.lifecycle, self.motion, self.refiner.outline) = (lifecycle, motion, outline);
        (self.schedule, self.distractors) = (schedule, distractors);
        if let Some(redetector) = &mut self.redetector {
            if lifecycle.is_searching() {
                redetector.advance(lead);
            } else {
                redetector.end_search();
            }
        }
        self.is_corrected = false;
        let reported = self.reported_box();
        self.history.push(Moment { reported, camera: scene.camera, is_followed });
    }
}
