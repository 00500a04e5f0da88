use crate::Result;
use crate::parameters::{check, parameters};

parameters! {
    struct Params {
        /// Whether the camera's motion is measured.
        follows_camera: bool = true,
        /// The share of the target's own velocity that carries on into the next frame.
        momentum: f32 = 0.85,
        /// A move of fewer target sides than this stays well within the search region, which is then
        /// left where it is.
        brisk: f32 = 0.38,
        /// A turn in radians, and a change of the size's logarithm, that are taken to go on.
        brisk_turn: f32 = 0.015,
        brisk_growth: f32 = 0.025,
        /// The share of them that does, and the misfits at which none does and all of that.
        persistence: f32 = 0.85,
        checked: (f32, f32) = (0.7, 0.4),
        /// A step within this many sides of a steady one is mostly noise, and counts only for this share.
        jitter: (f32, f32) = (0.0, 0.5),
        /// How fast those three velocities follow, and how fast the course's does.
        pace_rate: f32 = 0.6,
        course_rate: f32 = 0.12,
        /// The height of the prior on the position as a share of the usual peak, and its σ in target
        /// sides.
        prior_height: f32 = 0.36,
        prior_width: f32 = 0.4,
        /// The prior's height during a crossing.
        crossing_prior: f32 = 0.6,
        /// The share of the way to the box that the course goes in a crossing, or while in doubt.
        doubtful_gain: f32 = 0.04,
        /// The share of its speed that the course keeps from one lost frame to the next.
        coasting: f32 = 0.93,
        /// The share of its error in an earlier frame that the box is taken to have still.
        late_share: f32 = 0.8,
        /// The share of its growth since that frame that is taken for the target's.
        late_growth: f32 = 0.4,
        /// In pixels. A thinner box has too little in it, and is tracked with its surroundings.
        least_first_side: f32 = 8.0,
        /// The least that a side may shrink to, in pixels.
        least_side: f32 = 6.0,
        /// The most that a side may grow to, as a share of the frame's.
        greatest_side: f32 = 1.2,
        /// How far a lost target's box may step in a frame, and stray from its course, in target sides.
        tether: f32 = 1.5,
        /// Under this share of its usual peak the filter follows noise, so a lost target's box keeps to
        /// its course.
        faint_peak: f32 = 0.15,
        /// Over this share it may be on a target that is merely not recognised, so the course goes along.
        strong_peak: f32 = 0.55,
    }
}

impl Params {
    pub fn check(&self) -> Result<()> {
        check("momentum", self.momentum, 0.0..=1.0)
    }
}
