use super::alignment::MOTIONS;
use super::outline;
use crate::features::Hog;
use crate::parameters::parameters;

parameters! {
    struct Params {
        follows_size: bool = true,
        follows_angle: bool = true,
        outline: outline::Params = outline::Params::default(),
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
        /// This is added to the misfit, so that a perfect fit does not get an infinite weight.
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
        /// Under this confidence the size and the angle change less, so that they survive a loss.
        full_step_confidence: f32 = 0.4,
        /// Smaller angles than these count as none: for a rigid target, and for a deformable one, whose
        /// moving parts look like a turn.
        least_angles: (f32, f32) = (0.015, 0.3),
        /// The usual misfits of a rigid target and of a deformable one.
        deforming_misfits: (f32, f32) = (0.35, 0.6),
        /// The share of the angle that is forgotten in a frame. Its errors would add up, and most
        /// things return to how they stood.
        upright_rate: f32 = 0.1,
        /// The most that is forgotten in a frame, in radians, so that a real turn is kept.
        upright_limit: f32 = 0.008,
        /// The running template's learning rate. It is low, since an error in it becomes an error in the size.
        template_rate: f32 = 0.013,
        /// What is added to that rate for a wholly deformable target.
        reshaping_rate: f32 = 0.05,
        /// The residual variance's learning rate. It is high, so that a passing occluder's cells soon lose weight and soon regain it.
        variance_rate: f32 = 0.2,
        /// A cell's weight halves when its residual variance is this share of the mean.
        tolerated_variance: f32 = 0.2,
        /// The same floor for the residual variance.
        least_variance: f32 = 1e-3,
    }
}
