//! What the stages learn from the first frame, and from each later one.

use nalgebra::{Point2, Vector2};

use super::{Buffers, Expectation, Observation, Scene, Scratch, Stages};
use crate::color::ColorCue;
use crate::confidence::ConfidenceEstimator;
use crate::dcf::{Cues, Dcf, Grid};
use crate::fft::Fft;
use crate::geometry::Affine;
use crate::motion::{History, Moment, Motion};
use crate::redetect::Redetector;
use crate::refine::Refiner;
use crate::sampling::is_blank;
use crate::shortcut::Shortcut;
use crate::{BoundingBox, Config, Error, Frame, Result, Status};

impl Stages {
    /// Each stage, having learned the first frame.
    pub fn start(
        frame: &Frame,
        bbox: BoundingBox,
        config: &Config,
        Scratch { fft, buffers }: &mut Scratch,
    ) -> Result<Self> {
        let motion = Motion::new(config.motion, bbox.into());
        if is_blank(frame, motion.target.bbox()) {
            return Err(Error::BlankBox(bbox));
        }
        let (grid, channels) = (
            Grid::new(&config.dcf, fft.side(), motion.target.size),
            buffers.region.channel_count(),
        );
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
        let mut refiner = Refiner::new(config.refine, patch);
        refiner.anchor_on(frame, &motion.target, patch, buffers.crop.as_mut());
        Ok(Self {
            frame_size: (frame.width(), frame.height()),
            motion,
            history: History::new(bbox.into()),
            dcf,
            color,
            refiner,
            confidence: ConfidenceEstimator::new(
                config.confidence,
                patch,
                own.peak,
                config.refine.uses_head(),
            ),
            redetector: config
                .redetect
                .is_on
                .then(|| Redetector::new(config.redetect, motion.target, patch)),
            shortcut: Shortcut::closed(config.shortcut),
            find: None,
            awaits_first_view: false,
        })
    }

    /// Goes on from an observation, and learns what it showed: the less, the more doubt there is, and
    /// nothing while a jump may still be undone.
    pub(super) fn commit(&mut self, observation: Observation, scene: Scene, fft: &mut Fft) {
        let Observation { expectation, motion, verdict, samples, rival } = observation;
        let left = (matches!(expectation, Expectation::Found(_)) && samples.is_some())
            .then(|| self.home());
        if let Some(redetector) = &mut self.redetector {
            redetector.advance((verdict.confidence, self.find.is_none()), left);
        }
        self.find = if let Expectation::Predicted(find) = expectation { find } else { None };
        self.refiner.advance(samples.as_ref().map(|(.., refinement)| refinement));
        let is_followed = samples.is_some() && matches!(expectation, Expectation::Predicted(_));
        self.move_on(motion, scene, is_followed);
        let samples = samples.filter(|_| self.probation().is_none());
        let catching_up = self.shortcut.pace(self.look_with(verdict.confidence, rival.1));
        let patch = samples.as_ref().map(|(.., refinement)| refinement.patch());
        self.confidence.learn(&verdict, patch, catching_up);
        let Some((sample, colors, refinement)) = samples else { return };

        let pace = self.confidence.pace(&verdict) * catching_up;
        let center = motion.target.center;
        if let Some((color, colors)) = self.color.as_mut().zip(colors) {
            let rate = color.params.learning_rate.max(self.dcf.params.learning_rate);
            color.learn(colors, sample.region.offset_of(center), (pace * rate).min(1.0));
        }
        self.dcf.learn(sample, center, (pace, refinement.freedom()), refinement.shift(), fft);
        self.refiner.learn(&refinement, pace);
    }

    /// Ends a frame, however it was spent. The box `is_followed` if it neither jumped nor guessed.
    pub(super) fn move_on(&mut self, motion: Motion, scene: Scene, is_followed: bool) {
        self.motion = motion;
        if let Some(redetector) = &mut self.redetector {
            redetector.distractors.map(&Affine::shift(scene.camera), scene.frame.bounds());
        }
        let reported = self.estimate().rotated_box;
        self.history.push(Moment { reported, camera: scene.camera, is_followed });
    }

    /// After a sure frame: takes a first view if one is lacking, and now and then looks for distractors.
    pub(super) fn survey(
        &mut self,
        frame: &Frame,
        rival: (Point2<f32>, f32),
        buffers: &mut Buffers,
    ) {
        if Status::of(self.confidence.confidence) != Status::Tracking || self.probation().is_some()
        {
            return;
        }
        let (target, refiner, confidence) =
            (&self.motion.target, &mut self.refiner, &mut self.confidence);
        let Buffers { patch, crop, sweep, .. } = buffers;
        if self.awaits_first_view
            && let Ok(patch) = patch.sample(frame, target)
        {
            refiner.anchor_on(frame, target, patch, crop.as_mut());
            (confidence.gallery.sketch, confidence.gallery.first_sketch) =
                (patch.sketch, patch.sketch);
            self.awaits_first_view = false;
        }
        let Some((redetector, sweep)) = self.redetector.as_mut().zip(sweep.as_mut()) else {
            return;
        };
        let is_close = redetector.is_close(target, rival, confidence.baseline.similarity);
        let place = if is_close {
            Some(target.moved_to(rival.0))
        } else {
            redetector.survey(frame, (target, &confidence.gallery.sketch), rival, sweep)
        };
        redetector.survey_turn = redetector.survey_turn.wrapping_add(1);
        if let Some(place) = place
            && let Ok(patch) = patch.sample(frame, &place)
        {
            let similarity = confidence.gallery.compare(patch).similarity;
            if is_close && similarity > redetector.params.twin_similarity {
                self.motion.expect_crossing();
            }
            let likeness = similarity / confidence.baseline.similarity.max(f32::EPSILON);
            redetector.distractors.learn(&redetector.params.distractors, &place, patch, likeness);
        }
    }
}
