//! A detector's boxes as they come: several, unlabelled, some false, and perhaps late.

use nalgebra::Point2;

use super::matching::{Pair, Run, best_pairs};
use super::{Scratch, Stages, Tracker};
use crate::lifecycle::Candidate;
use crate::network::APART;
use crate::refine::Outline;
use crate::{BoundingBox, Detection, Frame, Result, RotatedBox};

impl Tracker {
    /// Takes all that a detector found in `frame`, after that frame's [`update`](Self::update). Returns
    /// the index of the detection that is of the target, if any is.
    ///
    /// That one corrects the box, or brings it back to a target that it had lost or left. The rest are
    /// remembered as other objects. Pass an empty slice if the detector ran and found nothing.
    ///
    /// ```
    /// # use rcacf::{BoundingBox, Config, Detection, Frame, PixelFormat, Tracker};
    /// # let pixels: Vec<u8> = (0..128 * 64).map(|i| (i * i % 251) as u8).collect();
    /// # let frame = Frame::new(&pixels, 128, 64, PixelFormat::Gray8)?;
    /// let mut tracker = Tracker::init(&frame, BoundingBox::new(20.0, 20.0, 24.0, 24.0), &Config::fast())?;
    /// tracker.update(&frame)?;
    /// let detections = [
    ///     Detection::new(BoundingBox::new(80.0, 20.0, 24.0, 24.0), 0.9),
    ///     Detection::new(BoundingBox::new(21.0, 19.0, 25.0, 24.0), 0.8),
    /// ];
    /// assert_eq!(tracker.match_detections(&frame, &detections)?, Some(1));
    /// # Ok::<(), rcacf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If [`update`](Self::update) would refuse the frame, if a box or a score is not finite, if a size is
    /// negative, or if there are more than [`MAX_DETECTIONS`](crate::limits::MAX_DETECTIONS). A box that
    /// is under a pixel wide or misses the frame is no error, and is ignored.
    pub fn match_detections(
        &mut self,
        frame: &Frame,
        detections: &[Detection],
    ) -> Result<Option<usize>> {
        self.match_late_detections(frame, detections, self.frame_number())
    }

    /// Like [`match_detections`](Self::match_detections), for the earlier frame after which
    /// [`frame_number`](Self::frame_number) was `frame_number`. `frame` is always the latest.
    ///
    /// # Errors
    ///
    /// As for that, or if the detections' frame is yet to come or is more than
    /// [`MAX_CORRECTION_AGE`](crate::limits::MAX_CORRECTION_AGE) updates old.
    pub fn match_late_detections(
        &mut self,
        frame: &Frame,
        detections: &[Detection],
        frame_number: u64,
    ) -> Result<Option<usize>> {
        let (stages, scratch) = (&mut self.stages, &mut self.scratch);
        stages.check_size(frame)?;
        let run = Run::new(frame, detections, frame_number, stages.history.frame_number)?;
        let pairs = run.pairs(&[stages], scratch)?;
        let own = best_pairs(&pairs).pop();
        match own {
            Some(pair) => {
                stages.take_detection(&run, &pair, scratch)?;
                stages.note_other_objects(&run, pair.detection);
            }
            None => {
                stages.take_miss();
                let best = pairs.iter().max_by(|a, b| a.log_odds.total_cmp(&b.log_odds));
                if let Some(best) = best.filter(|_| stages.lifecycle.is_lost()) {
                    let place =
                        stages.in_latest_frame(detections[best.detection].bbox.into(), run.then);
                    stages.search_from(frame, place.center);
                }
            }
        }
        self.fingerprint = Some(scratch.fingerprint(frame, &stages.outlined()));
        Ok(own.map(|pair| pair.detection))
    }

    /// How like the target the content of `bbox` is, from 0 to 1 on the scale of the
    /// [confidence](crate::Estimate::confidence). Where the box lies plays no part. Nothing is learned: the
    /// tracker is borrowed mutably only for its scratch memory.
    ///
    /// # Errors
    ///
    /// As for [`correct`](Self::correct).
    pub fn likeness(&mut self, frame: &Frame, bbox: BoundingBox) -> Result<f32> {
        self.stages.likeness(frame, bbox, &mut self.scratch)
    }
}

impl Stages {
    pub(crate) fn likeness(
        &self,
        frame: &Frame,
        bbox: BoundingBox,
        scratch: &mut Scratch,
    ) -> Result<f32> {
        self.check_size(frame)?;
        frame.check_box(bbox)?;
        let seen = self.verify_box(frame, bbox.into(), false, false, scratch)?;
        Ok(self.lifecycle.params.confidence_at(seen.log_odds))
    }

    /// Moves the box to the detection that was matched with it.
    pub(crate) fn take_detection(
        &mut self,
        run: &Run,
        pair: &Pair,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (params, now) = (self.association.params, self.history.frame_number);
        let was_on_target = pair.overlap > params.pairing.min_overlap;
        let target = self.place_after(run, pair, was_on_target);
        let score = run.score_if_clear(pair.detection, params.max_cover);
        let appearance = pair.seen.map_or(self.lifecycle.belief, |seen| seen.log_odds);
        let is_better_view = self.association.prefers(score, appearance, now);
        if is_better_view || self.estimate().bbox.iou(&target.bbox()) < params.min_agreement {
            self.refit(run.frame, target, was_on_target, scratch)?;
        } else {
            self.report_as(&target);
        }
        if is_better_view {
            self.take_initial_template(run.frame, &self.outlined(), was_on_target, scratch)?;
            self.association.took_template(score, now);
        }
        self.lifecycle = self
            .lifecycle
            .relocate(&Candidate { target, log_odds: appearance.max(0.0) + params.pairing.prior });
        self.association.hit(now);
        self.is_corrected = true;
        self.history.at_mut(now).reported = self.reported_box();
        Ok(())
    }

    /// After a run of the detector that had no box for the target.
    pub(crate) fn take_miss(&mut self) {
        self.association.miss(self.history.frame_number);
        self.is_corrected = false;
        if self.association.debt() > 0.0 {
            // The shortcut would let the confidence stand.
            self.shortcut.close();
        }
    }

    /// Where the target is in the latest frame, going by its detection.
    fn place_after(&mut self, run: &Run, pair: &Pair, was_on_target: bool) -> RotatedBox {
        let (now, tracked) = (self.history.frame_number, self.history.at(run.then).reported);
        let given = self.at_angle_of(&tracked, run.detections[pair.detection].bbox);
        if was_on_target && self.has_followed_since(run.then) {
            return self.carry_forward(run.frame, &given, run.then, self.association.gain(now));
        }
        let is_better = |seen: &Candidate| {
            run.then < now && self.association.params.pairing.is_recognized(seen.log_odds)
        };
        let moved = pair.seen.filter(is_better).map(|seen| given.moved_to(seen.target.center));
        moved.unwrap_or_else(|| self.in_latest_frame(given, run.then)).touching(run.frame.bounds())
    }

    /// The detections nearest to the target's `own` become distractors.
    fn note_other_objects(&mut self, run: &Run, own: usize) {
        let target = self.outlined();
        let others = run.usable().filter(|&(index, _)| index != own);
        let mut others = Vec::from_iter(
            others.map(|(_, other)| self.in_latest_frame(other.bbox.into(), run.then)),
        );
        let distance = |other: &RotatedBox| target.offset_of(other.center).amax();
        others.retain(|other| distance(other) > APART);
        others.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        others
            .iter()
            .take(self.distractors.tracks.len())
            .for_each(|other| self.distractors.track(other));
    }

    /// Puts a lost box at a place where the target may be, and searches on from there.
    pub(super) fn search_from(&mut self, frame: &Frame, center: Point2<f32>) {
        self.motion = self.motion.put_at(&self.motion.target.moved_to(center), frame.bounds());
        self.refiner.outline = Outline::default();
    }
}
