//! Corrections: a box from the caller, for the latest frame or for an earlier one.

use std::f32::consts::TAU;

use nalgebra::{Point2, Vector2};

use super::{Scratch, Stages, Tracker};
use crate::limits::MAX_CORRECTION_AGE;
use crate::motion::{Moment, Motion};
use crate::refine::Outline;
use crate::{BoundingBox, Error, Estimate, Frame, Result, RotatedBox, Status};

/// If the tracked box had this IoU with a late correction, it was on the target, and its motion since then
/// is the target's.
const ON_TARGET: f32 = 0.25;
/// A correction whose corners are within this many sides of the tracked box's changes nothing that was learned.
const AGREEMENT: f32 = 0.002;

/// The log-odds that a place gains because a detector saw the target there a few frames ago.
const DETECTOR_LOG_ODDS: f32 = 2.0;

/// Where the target is, or was in an earlier frame. It is made from a [`BoundingBox`], which keeps the
/// tracked angle, or from a [`RotatedBox`]. See [`Tracker::correct_with`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    place: Place,
    frame_number: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Upright(BoundingBox),
    Rotated(RotatedBox),
}

impl From<BoundingBox> for Correction {
    fn from(bbox: BoundingBox) -> Self {
        Self { place: Place::Upright(bbox), frame_number: None }
    }
}

impl From<RotatedBox> for Correction {
    fn from(rotated: RotatedBox) -> Self {
        Self { place: Place::Rotated(rotated), frame_number: None }
    }
}

impl Correction {
    /// Says that the box is for the frame after which [`Tracker::frame_number`] was `number`. If a
    /// [`CameraChange`](crate::CameraChange) was reported since, the box is in the changed pixels.
    pub fn for_frame(self, number: u64) -> Self {
        Self { frame_number: Some(number), ..self }
    }
}

impl Tracker {
    /// The updates so far, which is the number of the latest frame if the first is 0.
    pub fn frame_number(&self) -> u64 {
        self.stages.history.frame_number
    }

    /// Says that the target is in `bbox`, as a detector would. The angle and what was learned are kept,
    /// and this view becomes the initial template, in place of the first box. Call it after the frame's
    /// `update`, or in place of it. In that case the frame's pixels are new, and it counts as a frame.
    ///
    /// # Errors
    ///
    /// If [`update`](Self::update) would refuse the frame, or the box is not finite, is outside the
    /// [`limits`](crate::limits) or misses the frame.
    pub fn correct(&mut self, frame: &Frame, bbox: BoundingBox) -> Result<Estimate> {
        self.correct_with(frame, bbox)
    }

    /// Like [`correct`](Self::correct), for a rotated box, or for one that comes late. `frame` is
    /// always the latest.
    ///
    /// A late box is carried forward by the tracked motion. If the tracker was not on the target then,
    /// or has come to doubt it since, the target is sought around the box, and the correction is taken
    /// only if it is found there. [`Estimate::is_corrected`] tells which.
    ///
    /// ```
    /// # use rcacf::{BoundingBox, Config, Correction, Frame, PixelFormat, Tracker};
    /// # let pixels: Vec<u8> = (0..64 * 64).map(|i| (i * i % 251) as u8).collect();
    /// # let frame = Frame::new(&pixels, 64, 64, PixelFormat::Gray8)?;
    /// # let detected = BoundingBox::new(20.0, 20.0, 24.0, 24.0);
    /// # let mut tracker = Tracker::init(&frame, detected, &Config::fast())?;
    /// let sent_at = tracker.frame_number();
    /// for _ in 0..5 {
    ///     tracker.update(&frame)?;
    /// }
    /// tracker.correct_with(&frame, Correction::from(detected).for_frame(sent_at))?;
    /// # Ok::<(), rcacf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`correct`](Self::correct), or if the box's frame is yet to come or is more than
    /// [`MAX_CORRECTION_AGE`] updates old.
    pub fn correct_with(
        &mut self,
        frame: &Frame,
        correction: impl Into<Correction>,
    ) -> Result<Estimate> {
        let (stages, scratch, correction) =
            (&mut self.stages, &mut self.scratch, correction.into());
        let is_new = correction.frame_number.is_none()
            && self.fingerprint != Some(scratch.fingerprint(frame, &stages.outlined()));
        stages.correct(frame, correction, is_new, scratch)?;
        self.fingerprint = Some(scratch.fingerprint(frame, &stages.outlined()));
        self.camera_scratch.skip_to(&mut self.camera, frame);
        Ok(self.estimate())
    }
}

impl Stages {
    /// The frame `is_new` if no update has seen it.
    pub(crate) fn correct(
        &mut self,
        frame: &Frame,
        correction: Correction,
        is_new: bool,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.check_size(frame)?;
        let now = self.history.frame_number;
        let then = correction.frame_number.unwrap_or(now);
        check_age("correction's frame", then, now)?;
        let tracked = self.history.at(then).reported;
        let given = self.as_tracked(frame, correction.place, &tracked)?;
        let was_on_target = given.bbox().iou(&tracked.bbox()) > ON_TARGET;
        self.is_corrected = if then == now {
            self.adopt(frame, given, was_on_target, scratch)?;
            true
        } else if was_on_target && self.is_motion_trusted_since(then) {
            let target = self.carry_forward(frame, &given, then, self.motion.params.late_share);
            self.adopt(frame, target, true, scratch)?;
            true
        } else {
            let is_refuted = !was_on_target && self.has_followed_since(then);
            self.seek_near(frame, &given, then, is_refuted, scratch)?
        };
        let reported = self.reported_box();
        if is_new {
            self.history.push(Moment {
                reported,
                camera: Vector2::zeros(),
                is_followed: was_on_target,
            });
            self.motion.interval = 1.0;
        }
        self.history.at_mut(self.history.frame_number).reported = reported;
        Ok(())
    }

    /// Whether the box's motion since frame `then` can be taken for the target's. It can if the box was
    /// followed all along. It also can if the tracker was lost all along, though its box was on the target:
    /// then it no longer recognises the target, and only the detector can teach it.
    fn is_motion_trusted_since(&self, then: u64) -> bool {
        let has_coasted =
            (then..=self.history.frame_number).all(|number| !self.history.at(number).is_followed);
        self.has_followed_since(then) && self.lifecycle.status() == Status::Tracking
            || self.lifecycle.is_lost() && has_coasted
    }

    /// Whether the box has neither jumped nor coasted after frame `then`, and is not lost.
    pub(super) fn has_followed_since(&self, then: u64) -> bool {
        !self.lifecycle.is_lost() && self.history.since(then).all(|moment| moment.is_followed)
    }

    /// The latest box without this `share` of the error that the box had in frame `then`.
    pub(super) fn carry_forward(
        &mut self,
        frame: &Frame,
        given: &RotatedBox,
        then: u64,
        share: f32,
    ) -> RotatedBox {
        let tracked = self.history.at(then).reported;
        let (error, trusted_growth) =
            (Outline::between(&tracked, given).scaled(share), self.motion.params.late_growth);
        let corrected = |place: &RotatedBox| {
            let angle = place.angle + given.angle - tracked.angle;
            // Much of a change of size in a few frames is the tracker's own error.
            let growth = place.size.component_div(&tracked.size);
            let doubted = growth.map(|growth| growth.powf(share * (trusted_growth - 1.0)));
            RotatedBox { angle, ..error.around(place).scaled(doubted) }
                .within_limits()
                .touching(frame.bounds())
        };
        // The history is corrected too. Otherwise the next late box would remove the same error again.
        for number in then..self.history.frame_number {
            let past = &mut self.history.at_mut(number).reported;
            *past = corrected(past);
        }
        corrected(&self.reported_box())
    }

    /// Verifies the places that a box of frame `then` points to now, and returns whether the box jumped
    /// to one. If it did not, a search goes on from there. The tracked box `is_refuted` if it was
    /// elsewhere then, and has only followed that other thing since.
    fn seek_near(
        &mut self,
        frame: &Frame,
        given: &RotatedBox,
        then: u64,
        is_refuted: bool,
        scratch: &mut Scratch,
    ) -> Result<bool> {
        let Scratch { fft, buffers, crop, .. } = scratch;
        // The target may have kept its place in the scene, or the camera may have followed it.
        let [first, second] = [self.in_latest_frame(*given, then), *given]
            .map(|place| self.verify_near(frame, place, fft, buffers, crop.as_mut()));
        let best = std::cmp::max_by(first?, second?, |a, b| a.log_odds.total_cmp(&b.log_odds));
        let is_elsewhere = best.target.bbox().iou(&self.outlined().bbox()) < ON_TARGET;
        if is_refuted {
            self.distractors.track(&self.outlined());
            self.lifecycle = self.lifecycle.refute();
            self.interrupt();
        }
        let is_lost = self.lifecycle.is_lost();
        let is_taken = (is_elsewhere || is_lost)
            && best.log_odds + DETECTOR_LOG_ODDS > self.lifecycle.belief.max(0.0);
        let size =
            if self.refiner.params.follows_size { given.size } else { self.motion.target.size };
        let place = RotatedBox { size, ..if is_taken { best.target } else { *given } };
        let motion = self.motion.put_at(&place, frame.bounds());
        if is_taken {
            self.restart(frame, &motion.target, false, scratch)?;
            self.lifecycle = self.lifecycle.relocate(&best);
        }
        if is_taken || is_lost {
            self.schedule.forget();
            (self.motion, self.refiner.outline) = (motion, Outline::default());
        }
        Ok(is_taken)
    }

    /// An upright box, turned as the `tracked` one is.
    pub(super) fn at_angle_of(&self, tracked: &RotatedBox, bbox: BoundingBox) -> RotatedBox {
        if self.refiner.params.follows_size {
            tracked.fitted_to(bbox).within_limits()
        } else {
            RotatedBox { angle: tracked.angle, ..bbox.into() }
        }
    }

    fn as_tracked(&self, frame: &Frame, place: Place, tracked: &RotatedBox) -> Result<RotatedBox> {
        match place {
            Place::Upright(bbox) => {
                frame.check_box(bbox)?;
                Ok(self.at_angle_of(tracked, bbox))
            }
            Place::Rotated(rotated) => {
                Error::unless_within("angle", rotated.angle.into(), ((-TAU).into(), TAU.into()))?;
                frame.check_box(BoundingBox::from_center(rotated.center, rotated.size))?;
                Ok(rotated)
            }
        }
    }

    /// Takes `target` as the truth about this frame. If the box `was_on_target`, its velocities are kept.
    fn adopt(
        &mut self,
        frame: &Frame,
        target: RotatedBox,
        was_on_target: bool,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Estimate { rotated_box: own, status, .. } = self.estimate();
        let is_near = |(a, b): (Point2<f32>, Point2<f32>)| (a - b).norm() < AGREEMENT * own.side();
        if status == Status::Tracking
            && own.corners().into_iter().zip(target.corners()).all(is_near)
        {
            self.motion.target.angle += target.angle - own.angle;
            self.report_as(&target);
            return Ok(());
        }
        self.refit(frame, target, was_on_target, scratch)?;
        self.take_initial_template(frame, &self.outlined(), was_on_target, scratch)?;
        self.lifecycle = self.lifecycle.correct();
        Ok(())
    }

    /// Changes the reported box, and nothing that was learned.
    pub(super) fn report_as(&mut self, target: &RotatedBox) {
        let unshared = target.scaled(self.motion.reported_share.map(f32::recip));
        self.refiner.outline = Outline::between(&self.motion.target, &unshared);
    }

    /// Puts the box at `target`, and fits the filter and the alignment to it there.
    pub(super) fn refit(
        &mut self,
        frame: &Frame,
        target: RotatedBox,
        was_on_target: bool,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let mut motion =
            Motion { interval: self.motion.interval, ..Motion::new(self.motion.params, target) };
        if was_on_target {
            (motion.recent, motion.trajectory.velocity) =
                (self.motion.recent, self.motion.trajectory.velocity);
        }
        self.restart(frame, &motion.target, true, scratch)?;
        (self.motion, self.refiner.outline) = (motion, Outline::default());
        Ok(())
    }
}

/// Refuses the frame numbered `then` if it is after the latest, or too long before it.
pub(super) fn check_age(name: &'static str, then: u64, now: u64) -> Result<()> {
    Error::unless_within(
        name,
        then as f64,
        (now.saturating_sub(MAX_CORRECTION_AGE) as f64, now as f64),
    )
}
