use crate::Result;
use crate::parameters::{check, parameters};

parameters! {
    struct Params {
        /// Whether the camera's motion is measured.
        follows_camera: bool = true,
        /// The share of the target's own velocity that carries on into the next frame.
        momentum: f32 = 0.85,
        /// The search region is centred on the prediction only if that is this many box sides away. A shorter
        /// move stays well within the region, and a wrong prediction would do harm.
        min_recentering_move: f32 = 0.38,
        /// The least turn in radians, and the least change of the size's logarithm, that are extrapolated.
        min_turn: f32 = 0.015,
        min_growth: f32 = 0.025,
        /// The share of a turn or a zoom that is extrapolated.
        persistence: f32 = 0.85,
        /// The alignment's misfits at which its turn and zoom are not trusted at all, and are fully trusted.
        trusted_misfits: (f32, f32) = (0.7, 0.4),
        /// A step that differs from the last by fewer box sides than this is mostly noise,
        jitter: f32 = 0.0,
        /// and only this share of the difference is taken.
        jitter_gain: f32 = 0.5,
        /// The learning rates of the recent velocities, and of the trajectory's velocity.
        velocity_rate: f32 = 0.6,
        trajectory_rate: f32 = 0.12,
        /// The height of the prior on the position as a share of the usual peak, and its σ in box sides.
        prior_height: f32 = 0.36,
        prior_width: f32 = 0.4,
        /// The prior's height during a crossing.
        crossing_prior: f32 = 0.6,
        /// How far the trajectory moves towards a box that is crossing or in doubt, as a share of the way.
        doubtful_gain: f32 = 0.04,
        /// The share of its speed that the trajectory keeps from one lost frame to the next.
        coasting: f32 = 0.93,
        /// A late correction shows the box's error in an earlier frame. This share of it is assumed to remain.
        late_share: f32 = 0.85,
        /// The share of the box's growth since that frame that is taken for the target's own.
        late_growth: f32 = 0.4,
        /// A first box that is thinner than this many pixels is tracked with its surroundings.
        least_first_side: f32 = 8.0,
        /// The least that a side may shrink to, in pixels.
        least_side: f32 = 6.0,
        /// The most that a side may grow to, as a share of the frame's.
        greatest_side: f32 = 1.2,
        /// How far a lost box may step in a frame, and how far it may be from the trajectory, in box sides.
        max_drift: f32 = 1.5,
        /// A lost box follows the filter only above this share of the usual peak. A lower peak is noise.
        min_followed_peak: f32 = 0.15,
    }
}

impl Params {
    pub fn check(&self) -> Result<()> {
        check("momentum", self.momentum, 0.0..=1.0)
    }
}
