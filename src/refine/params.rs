use super::alignment::MOTIONS;
use super::outline;
use crate::features::Hog;
use crate::parameters::parameters;

parameters! {
    struct Params {
        follows_size: bool = true,
        follows_angle: bool = true,
        outline: outline::Params = outline::Params::default(),
        /// The share of the way to the initial aspect that the network's boxes are drawn. Its crop is
        /// stretched to a square, so it cannot tell when a person's box has spread over a group.
        aspect_pull: f32 = 0.1,
        /// The gradient channels of the target patch.
        gradients: Hog = Hog::default(),
        /// Whether the alignment goes by grey alone, as the paper's tracker does.
        is_grey: bool = false,
        /// Where an alignment's weights begin to fall and where they end, in halves of the target's
        /// side. They reach past the outline, which shows the size best.
        focus: (f32, f32) = (0.8, 1.25),
        /// How firmly each motion is held back, for each unit of misfit. Aspect is the easiest to
        /// mistake.
        damping: [f32; MOTIONS] = [0.8, 0.8, 11.0, 60.0, 18.0],
        /// The weight of the initial template against the running template, where both fit. It cannot drift.
        initial_weight: f32 = 0.4,
        /// Misfit that is as good as none.
        least_misfit: f32 = 1e-3,
        /// The most of each motion in one step. Past that, the linear model no longer holds.
        limits: [f32; MOTIONS] = [1.0, 1.0, 0.08, 0.08, 0.2],
        /// A step of more scale or rotation than this is followed by another, up to this many in all.
        long_step: f32 = 0.02,
        most_steps: u32 = 3,
        /// A rise of the misfit by this much in one frame has this turn tried both ways, in radians.
        sudden_misfit: f32 = 0.3,
        trial_turn: f32 = 0.16,
        /// A patch whose contrast is further than this factor from the template's is nothing like it.
        contrast_limit: f32 = 20.0,
        /// The confidence under which the size and the angle change less.
        sure: f32 = 0.4,
        /// An angle under the first is taken for none, for a rigid target, and one under the second for a
        /// target that changes. Its parts' motion looks like a turn.
        least_angles: (f32, f32) = (0.015, 0.08),
        /// The usual misfits of those two.
        deforming_misfits: (f32, f32) = (0.35, 0.6),
        /// The share of the angle that is forgotten in a frame. Its errors would add up, and most
        /// things return to how they stood.
        upright_rate: f32 = 0.1,
        /// The most that is forgotten in a frame, in radians, so that a real turn is kept.
        upright_limit: f32 = 0.008,
        /// Slow, since whatever error the template learns, the size keeps.
        template_rate: f32 = 0.013,
        /// What is added to that rate for a wholly deformable target.
        reshaping_rate: f32 = 0.05,
        /// Fast, so that a passing occluder is soon ignored and soon forgiven.
        variance_rate: f32 = 0.2,
        /// A cell's weight halves when its residual variance is this share of the mean.
        tolerated_variance: f32 = 0.2,
        /// Residual variance that is as good as none.
        least_variance: f32 = 1e-3,
    }
}
