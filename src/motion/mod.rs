//! Where the target is, and where it is heading. `camera` is always how far the scene has moved in the
//! picture since the last frame, in pixels.

mod camera;
mod history;
mod params;

use nalgebra::{Point2, Vector2};

pub(crate) use camera::{Camera, Thumbnail};
pub(crate) use history::{History, Moment};
pub(crate) use params::Params;

use crate::geometry::Affine;
use crate::limits::MAX_BOX_SIDE;
use crate::simd::ramp;
use crate::{BoundingBox, RotatedBox};

/// The most that is extrapolated for one frame: of a turn in radians, and of the size's logarithm.
const FASTEST: f32 = 0.5;
/// The intervals over which a turn or a zoom is taken to go on.
const LONGEST_EXTRAPOLATION: f32 = 4.0;

/// Each observation returns a new value, so it can be made without being kept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub params: Params,
    pub target: RotatedBox,
    /// The reported size over the tracked size: 1, but for a very thin box.
    pub reported_share: Vector2<f32>,
    /// The last move in pixels, or zero if that was a guess or a jump.
    pub velocity: Vector2<f32>,
    pub recent: Velocities,
    pub trajectory: Trajectory,
    /// The time until the next frame, in usual intervals between frames.
    pub interval: f32,
}

/// How the target has moved, turned and grown in the last few frames, for each frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Velocities {
    /// Against the scene, in pixels. Until one is seen, the camera is taken to follow the target.
    pub step: Option<Vector2<f32>>,
    /// In radians.
    pub turn: f32,
    /// Of the size's logarithm.
    pub growth: f32,
}

/// A constant-velocity model that follows the box closely only while the target is clear. It therefore stays
/// on the target's path when an occluder or a look-alike carries the box off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trajectory {
    pub place: Point2<f32>,
    /// Against the scene, in pixels.
    pub velocity: Vector2<f32>,
}

/// What a prediction is based on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mode {
    /// The velocities of the last few frames.
    Following,
    /// The trajectory, since the box may be on either of two look-alikes.
    Crossing,
    /// The trajectory, which fades with these frames of not seeing the target.
    Coasting(u32),
}

/// Where the target is expected in the next frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prediction {
    /// The box to look around.
    pub target: RotatedBox,
    /// The likeliest centre, with the height and width of a Gaussian prior around it.
    pub center: Point2<f32>,
    pub prior: (f32, f32),
}

/// How a frame showed the target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measurement {
    pub target: RotatedBox,
    pub is_sure: bool,
    /// The share of the patch that the alignment could not explain.
    pub misfit: f32,
}

impl Motion {
    pub fn new(params: Params, first: RotatedBox) -> Self {
        let target =
            RotatedBox { size: first.size.map(|side| side.max(params.least_first_side)), ..first };
        let (reported_share, still) = (first.size.component_div(&target.size), Vector2::zeros());
        let trajectory = Trajectory { place: target.center, velocity: still };
        Self {
            params,
            target,
            reported_share,
            velocity: still,
            recent: Velocities::default(),
            trajectory,
            interval: 1.0,
        }
    }

    pub fn predict(&self, mode: Mode, camera: Vector2<f32>) -> Prediction {
        let (Self { params, target, recent, trajectory, interval, .. }, width) =
            (self, self.params.prior_width * self.interval.sqrt());
        let (center, height) = match mode {
            Mode::Following => {
                let step = recent.step.map(|step| camera + step * params.momentum * *interval);
                (target.center + step.unwrap_or_default(), params.prior_height)
            }
            Mode::Crossing => {
                (trajectory.place + self.coasting_step(mode, camera), params.crossing_prior)
            }
            Mode::Coasting(_) => {
                let center = target.center + self.coasting_step(mode, camera);
                return Prediction {
                    target: target.moved_to(center),
                    center,
                    prior: (params.prior_height, width),
                };
            }
        };
        let extrapolated = |change: f32, least: f32| {
            if change.abs() > least { change * interval.min(LONGEST_EXTRAPOLATION) } else { 0.0 }
        };
        let is_far = (center - target.center).norm() > params.min_recentering_move * target.side();
        let target = RotatedBox {
            center: if is_far { center } else { target.center },
            size: target.size * extrapolated(recent.growth, params.min_growth).exp(),
            angle: target.angle + extrapolated(recent.turn, params.min_turn),
        };
        Prediction { target, center, prior: (height, width) }
    }

    /// After the target was seen near where it was predicted.
    pub fn seen_at(
        &self,
        seen: &Measurement,
        mode: Mode,
        camera: Vector2<f32>,
        frame: BoundingBox,
    ) -> Self {
        let (Self { params, recent, trajectory, .. }, target) =
            (self, self.within_limits(&self.smoothed(&seen.target), frame));
        let velocity = self.per_interval(target.center - self.target.center);
        let own_step = velocity - self.per_interval(camera);
        // A turn or a zoom that the alignment cannot check would feed on itself.
        let trust = params.persistence * ramp(seen.misfit, params.trusted_misfits);
        let toward = |old: f32, new: f32| {
            old + ((new * trust / self.interval).clamp(-FASTEST, FASTEST) - old)
                * params.velocity_rate
        };
        let recent = Velocities {
            step: Some(recent.step.unwrap_or(own_step).lerp(&own_step, params.velocity_rate)),
            turn: toward(recent.turn, target.angle - self.target.angle),
            growth: toward(recent.growth, (target.side() / self.target.side()).ln()),
        };

        let gain = if seen.is_sure { 1.0 } else { params.doubtful_gain };
        let trajectory = Trajectory {
            place: (trajectory.place + self.coasting_step(mode, camera)).lerp(&target.center, gain),
            velocity: trajectory.velocity.lerp(&own_step, gain * params.trajectory_rate),
        };
        Self { target, velocity, recent, trajectory, interval: 1.0, ..*self }
    }

    /// Drawn towards where a steady motion would have taken it, if it is nearly there.
    fn smoothed(&self, seen: &RotatedBox) -> RotatedBox {
        let steady = self.target.center + self.velocity * self.interval;
        let is_noise = seen.offset_of(steady).norm() < self.params.jitter;
        let gain = self.params.jitter_gain;
        seen.moved_to(if is_noise { steady.lerp(&seen.center, gain) } else { seen.center })
    }

    /// A step to the next frame as a velocity, in pixels for each usual interval.
    pub fn per_interval(&self, step: Vector2<f32>) -> Vector2<f32> {
        (step / self.interval).cap_magnitude(MAX_BOX_SIDE)
    }

    /// After the box jumped. A jump says nothing of the target's velocity.
    pub fn placed_at(&self, target: &RotatedBox, frame: BoundingBox) -> Self {
        let target = self.within_limits(target, frame);
        Self { target, reported_share: self.reported_share, ..Self::new(self.params, target) }
    }

    /// The same between two frames, so the time until the next one stands.
    pub fn put_at(&self, target: &RotatedBox, frame: BoundingBox) -> Self {
        Self { interval: self.interval, ..self.placed_at(target, frame) }
    }

    /// For a lost target, after the filter peaked at `guess` with this share of its usual peak.
    pub fn guessed_at(
        &self,
        (guess, peak): (Point2<f32>, f32),
        mode: Mode,
        camera: Vector2<f32>,
        frame: BoundingBox,
    ) -> Self {
        let (step, max_drift) =
            (self.coasting_step(mode, camera), self.params.max_drift * self.target.side());
        let (place, mut center) = (self.trajectory.place + step, self.target.center + step);
        if peak > self.params.min_followed_peak && (guess - center).norm() < max_drift {
            center = place + (guess - place).cap_magnitude(max_drift);
        }
        let place = self.target.moved_to(place).touching(frame).center;
        Self {
            target: self.target.moved_to(center).touching(frame),
            velocity: Vector2::zeros(),
            recent: Velocities::default(),
            interval: 1.0,
            trajectory: Trajectory { place, ..self.trajectory },
            ..*self
        }
    }

    /// In the pixels of a changed camera, whose frames have these bounds.
    pub fn mapped(&self, map: &Affine, frame: BoundingBox) -> Self {
        let target = self.within_limits(&self.target.mapped(map), frame);
        let place = target.moved_to(map.apply(self.trajectory.place)).touching(frame).center;
        let moved = |step: Vector2<f32>| (map.linear * step).cap_magnitude(frame.size().norm());
        let trajectory = Trajectory { place, velocity: moved(self.trajectory.velocity) };
        Self {
            target,
            velocity: moved(self.velocity),
            recent: Velocities { step: self.recent.step.map(moved), ..self.recent },
            trajectory,
            ..*self
        }
    }

    /// A camera that follows the target cancels its velocity, so the two fade together.
    fn coasting_step(&self, mode: Mode, camera: Vector2<f32>) -> Vector2<f32> {
        let unseen_for = if let Mode::Coasting(frames) = mode { frames } else { 0 };
        let own = if self.params.momentum > 0.0 {
            self.trajectory.velocity * self.interval
        } else {
            Vector2::zeros()
        };
        (camera + own) * self.params.coasting.powf(unseen_for as f32)
    }

    fn within_limits(&self, seen: &RotatedBox, frame: BoundingBox) -> RotatedBox {
        let greatest = (frame.size() * self.params.greatest_side).sup(&self.target.size);
        let size =
            seen.size.inf(&greatest).map(|side| side.clamp(self.params.least_side, MAX_BOX_SIDE));
        RotatedBox { size, ..*seen }.touching(frame)
    }
}
