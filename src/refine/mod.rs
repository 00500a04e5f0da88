//! From the filter's position to the exact box and its angle.

mod alignment;
mod template;
#[cfg(test)]
mod tests;

use crate::RotatedBox;
use crate::features::{Hog, TargetPatch};
use crate::parameters::parameters;
use alignment::{Alignment, MOTIONS};
use template::Template;

parameters! {
    struct Params {
        follows_size: bool = true,
        follows_angle: bool = true,
        /// The gradient channels of the target patch.
        gradients: Hog = Hog::default(),
        /// Whether the alignment goes by grey alone, as the paper's tracker does.
        is_grey: bool = false,
        /// Where an alignment's weights begin to fall and where they end, in halves of the target's
        /// side. They reach past the outline, which shows the size best.
        focus: (f32, f32) = (0.8, 1.3),
        /// How firmly each motion is held back, for each unit of misfit. Aspect is the easiest to
        /// mistake.
        damping: [f32; MOTIONS] = [0.8, 0.8, 6.0, 40.0, 10.0],
        /// Misfit that is as good as none.
        least_misfit: f32 = 1e-3,
        /// The most of each motion in one step. Past that, the linear model no longer holds.
        limits: [f32; MOTIONS] = [1.0, 1.0, 0.08, 0.08, 0.2],
        /// A patch whose contrast is further than this factor from the template's is nothing like it.
        contrast_limit: f32 = 20.0,
        /// The confidence under which the size and the angle are damped more.
        sure: f32 = 0.7,
        /// The share of the angle that is forgotten in a frame. Its errors would add up, and most
        /// things return to how they stood.
        upright_rate: f32 = 0.07,
        /// The most that is forgotten in a frame, in radians, so that a real turn is kept.
        upright_limit: f32 = 0.007,
        /// Slow, since whatever error the template learns, the size keeps.
        template_rate: f32 = 0.012,
        /// Fast, so that a passing occluder is soon ignored and soon forgiven.
        variance_rate: f32 = 0.2,
        /// A cell's weight halves when its residual variance is this share of the mean.
        tolerated_variance: f32 = 0.2,
        /// Residual variance that is as good as none.
        least_variance: f32 = 1e-3,
    }
}

#[derive(Clone)]
pub(crate) struct Refiner {
    pub params: Params,
    pub template: Template,
}

/// The exact box, and how it was found.
pub(crate) struct Refinement<'s> {
    pub target: RotatedBox,
    patch: &'s TargetPatch,
    alignment: Alignment,
}

impl Refiner {
    pub fn new(params: Params, first: &TargetPatch) -> Self {
        Self { template: Template::new(&params, first), params }
    }

    /// `patch` was sampled at `target`.
    pub fn refine<'s>(
        &self,
        patch: &'s TargetPatch,
        target: &RotatedBox,
        confidence: f32,
    ) -> Refinement<'s> {
        let alignment = self.template.align(&self.params, patch, target, confidence);
        Refinement { target: alignment.apply(target, &self.params), patch, alignment }
    }

    pub fn learn(&mut self, refinement: &Refinement) {
        self.template.learn(&self.params, refinement.patch, &refinement.alignment);
    }

    /// Takes `patch` as the truth about the target's size and place.
    pub fn reinitialize(&mut self, patch: &TargetPatch) {
        self.template.reset(patch);
    }
}
