//! A detector's word on where the target is, or was.

use std::f32::consts::TAU;

use nalgebra::{Point2, Vector2};

use super::{Buffers, Scratch, Stages, Tracker};
use crate::limits::MAX_CORRECTION_AGE;
use crate::motion::Motion;
use crate::refine::Outline;
use crate::{BoundingBox, Error, Estimate, Frame, Result, RotatedBox, Status};

/// The IoU with a late correction from which the tracker was on the target, so that its motion since
/// is the target's.
const ON_TARGET: f32 = 0.25;
/// A correction whose corners are within this many sides of the tracker's has nothing to teach it.
const AGREEMENT: f32 = 0.002;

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
    /// and this view of the target is added. From now on the size is tied to it, and not to the first
    /// box. Call it after, or in place of, the frame's `update`.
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
    /// the box is carried by the camera's motion, and the target is sought around it.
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
        self.stages.correct(frame, correction.into(), &mut self.scratch)?;
        self.camera_scratch.skip_to(&mut self.camera, frame);
        Ok(self.estimate())
    }
}

impl Stages {
    pub(crate) fn correct(
        &mut self,
        frame: &Frame,
        correction: Correction,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.check_size(frame)?;
        let now = self.history.frame_number;
        let then = correction.frame_number.unwrap_or(now);
        Error::unless_within(
            "correction's frame",
            then as f64,
            (now.saturating_sub(MAX_CORRECTION_AGE) as f64, now as f64),
        )?;
        let tracked = self.history.at(then).reported;
        let given = self.as_tracked(frame, correction.place, &tracked)?;
        let (was_on_target, since) =
            (given.bbox().iou(&tracked.bbox()) > ON_TARGET, self.history.since(then));
        let (is_followed, camera) = (
            since.clone().all(|moment| moment.is_followed),
            since.map(|moment| moment.camera).sum::<Vector2<f32>>(),
        );
        let estimate = self.estimate();
        if then == now {
            self.adopt(frame, given, was_on_target, scratch)
        } else if was_on_target && is_followed {
            let (change, angle) = (
                Outline::between(&tracked, &given).scaled(self.motion.params.late_share),
                estimate.angle() + given.angle - tracked.angle,
            );
            let carried = RotatedBox { angle, ..change.around(&estimate.rotated_box) };
            self.adopt(frame, carried.within_limits().touching(frame.bounds()), true, scratch)?;
            // Or else a box that is still on its way would be corrected twice.
            for number in then..now {
                let past = &mut self.history.at_mut(number).reported;
                *past = RotatedBox {
                    angle: past.angle + given.angle - tracked.angle,
                    ..change.around(past)
                }
                .within_limits()
                .touching(frame.bounds());
            }
            Ok(())
        } else if !is_followed
            && (estimate.status == Status::Tracking
                || was_on_target && estimate.status != Status::Lost)
        {
            // It has found the target since, and knows better.
            Ok(())
        } else {
            // The target may have kept its place in the scene, or the camera may have followed it.
            let guesses = [given.center + camera, given.center]
                .map(|center| given.moved_to(center).touching(frame.bounds()));
            self.relocate(frame, guesses, scratch)
        }
    }

    /// An upright box takes the angle of the `tracked` one.
    fn as_tracked(&self, frame: &Frame, place: Place, tracked: &RotatedBox) -> Result<RotatedBox> {
        match place {
            Place::Upright(bbox) => {
                frame.check_box(bbox)?;
                let unturned = RotatedBox { angle: tracked.angle, ..bbox.into() };
                Ok(if self.refiner.params.follows_size {
                    tracked.fitted_to(bbox).within_limits()
                } else {
                    unturned
                })
            }
            Place::Rotated(rotated) => {
                Error::unless_within("angle", rotated.angle.into(), ((-TAU).into(), TAU.into()))?;
                frame.check_box(BoundingBox::from_center(rotated.center, rotated.size))?;
                Ok(rotated)
            }
        }
    }

    /// Takes `target` as the truth about this frame. One that `was_on_target` keeps its pace.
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
            let unshared = target.scaled(self.motion.reported_share.map(f32::recip));
            self.motion.target.angle += target.angle - own.angle;
            self.refiner.outline = Outline::between(&self.motion.target, &unshared);
            self.go_on_from(self.motion);
            return Ok(());
        }
        let mut motion = Motion::new(self.motion.params, target);
        if was_on_target {
            (motion.pace, motion.course.velocity) = (self.motion.pace, self.motion.course.velocity);
        }
        self.reinitialize(frame, &motion.target, scratch)?;
        let Buffers { patch, crop, .. } = &mut scratch.buffers;
        self.refiner.anchor_on(frame, &motion.target, patch, crop.as_mut());
        self.go_on_from(motion);
        Ok(())
    }

    /// Each stage learns much of `target` at once. Its patch is left in the scratch memory.
    pub(super) fn reinitialize(
        &mut self,
        frame: &Frame,
        target: &RotatedBox,
        Scratch { fft, buffers }: &mut Scratch,
    ) -> Result<()> {
        let region = self.dcf.sample(frame, *target, fft, &mut buffers.region)?;
        let patch = buffers.patch.sample(frame, target)?;

        let rate = self.dcf.reinitialize(
            region,
            self.confidence.baseline.peak,
            fft,
            &mut buffers.response,
        );
        if let Some((color, likelihood)) = self.color.as_mut().zip(buffers.likelihood.as_mut()) {
            let rate = rate.max(color.params.learning_rate);
            color.learn(color.observe(region.pixels(), fft, likelihood), Vector2::zeros(), rate);
        }
        self.refiner.reinitialize(patch);
        self.confidence.reinitialize(patch);
        Ok(())
    }

    /// Moves the box to the filter's best place around the `guesses`. Nothing is learned from so little,
    /// and the next update judges it.
    fn relocate(
        &mut self,
        frame: &Frame,
        guesses: [RotatedBox; 2],
        Scratch { fft, buffers }: &mut Scratch,
    ) -> Result<()> {
        let guesses = guesses.map(|guess| Motion::new(self.motion.params, guess));
        let [first, second] =
            guesses.map(|guess| self.glance(frame, guess.target, false, fft, buffers));
        let (first, second) = (first?, second?);
        let found = if first.score >= second.score { first } else { second };
        let is_clear = self.confidence.relative(found.peak) > self.dcf.params.known_peak;
        self.refiner.outline = Outline::default();
        self.confidence.reopen();
        self.go_on_from(if is_clear {
            guesses[0].placed_at(&found.target, frame.bounds())
        } else {
            guesses[1]
        });
        Ok(())
    }

    fn go_on_from(&mut self, motion: Motion) {
        self.motion = Motion { interval: self.motion.interval, ..motion };
        self.end_search();
        self.shortcut.close();
        self.history.at_mut(self.history.frame_number).reported = self.estimate().rotated_box;
    }
}
