//! From the filter's position to the exact box and its angle: by a Lucas–Kanade alignment, which is best
//! on a rigid target, and by the network's box, which is best on one that changes.

mod alignment;
mod outline;
mod params;
mod template;
#[cfg(test)]
mod tests;

pub(crate) use alignment::Alignment;
pub(crate) use outline::{Fusion, Outline, Suggestion};
pub(crate) use params::Params;

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use crate::features::TargetPatch;
use crate::simd::ramp;
use crate::{Frame, Result, RotatedBox};
use template::Template;

/// The usual misfit of a template that has yet to be tried.
const FIRST_MISFIT: f32 = 0.3;

#[derive(Clone)]
pub(crate) struct Refiner {
    pub params: Params,
    pub template: Template,
    /// The box that is reported, as seen from the tracked one.
    pub outline: Outline,
    pub usual_misfit: f32,
    /// Of the tracked box at the filter's last look, or 1 if it was lost.
    pub last_misfit: f32,
}

/// A target patch, and how the target lies in it.
#[derive(Clone, Copy)]
pub(crate) struct Aligned<'s> {
    pub patch: &'s TargetPatch,
    /// Where the patch was sampled.
    pub target: RotatedBox,
    pub alignment: Alignment,
}

/// The exact box, and how it was found.
pub(crate) struct Refinement<'s> {
    pub target: RotatedBox,
    pub aligned: Aligned<'s>,
    pub fusion: Fusion,
}

impl Refiner {
    /// It has no initial template yet.
    pub fn new(params: Params, patch: &TargetPatch) -> Self {
        Self {
            params,
            template: Template::new(&params, patch),
            outline: Outline::default(),
            usual_misfit: FIRST_MISFIT,
            last_misfit: 0.0,
        }
    }

    /// Samples the patch at `target`, and again for as long as the alignment takes long steps.
    pub fn align<'s>(
        &self,
        frame: &Frame,
        target: RotatedBox,
        patch: &'s mut TargetPatch,
    ) -> Result<Aligned<'s>> {
        // A turn that starts at once is past what one step sees.
        let turn = self.params.trial_turn;
        self.align_among(frame, target, self.last_misfit, &[turn, -turn], patch)
    }

    /// The same for a target that may have turned by any angle while it was lost.
    pub fn align_anew<'s>(
        &self,
        frame: &Frame,
        target: RotatedBox,
        patch: &'s mut TargetPatch,
    ) -> Result<Aligned<'s>> {
        self.align_among(
            frame,
            target,
            self.usual_misfit,
            &[FRAC_PI_4, -FRAC_PI_4, FRAC_PI_2],
            patch,
        )
    }

    /// The `turns` are tried if the misfit is far above the expected one.
    fn align_among<'s>(
        &self,
        frame: &Frame,
        target: RotatedBox,
        expected_misfit: f32,
        turns: &[f32],
        patch: &'s mut TargetPatch,
    ) -> Result<Aligned<'s>> {
        let Params { most_steps, long_step, sudden_misfit, follows_angle, .. } = self.params;
        let mut step = |target: &RotatedBox| {
            Ok(self.template.align(&self.params, patch.sample(frame, target)?, target))
        };
        let mut target = self.settled(&target);
        let mut alignment = step(&target)?;
        if follows_angle && alignment.misfit > expected_misfit + sudden_misfit {
            let (mut least, first) = (alignment.misfit - sudden_misfit / 2.0, target);
            for turn in turns {
                let trial = RotatedBox { angle: first.angle + turn, ..first };
                let misfit = step(&trial)?.misfit;
                (least, target) = if misfit < least { (misfit, trial) } else { (least, target) };
            }
            alignment = step(&target)?;
        }
        for _ in 1..most_steps {
            let next = self.settled(&alignment.apply(&target, 1.0));
            if alignment.resizing().max((next.angle - target.angle).abs()) > long_step {
                target = next;
                alignment = step(&target)?;
            }
        }
        Ok(Aligned { patch, target, alignment })
    }

    /// The box after one step from `target`.
    pub fn align_once(
        &self,
        frame: &Frame,
        target: &RotatedBox,
        patch: &mut TargetPatch,
    ) -> Result<(RotatedBox, Alignment)> {
        let target = self.settled(target);
        let alignment = self.template.align(&self.params, patch.sample(frame, &target)?, &target);
        Ok((self.righted(alignment.apply(&target, 1.0)), alignment))
    }

    /// From 0 for a target whose box is the network's to 1 for one that the alignment follows alone.
    pub fn rigidity(&self, aligned: &Aligned) -> f32 {
        let Params { outline, deforming_misfits, .. } = self.params;
        let unchanged = 1.0 - ramp(aligned.alignment.initial_similarity, outline.changed);
        unchanged.max(1.0 - ramp(self.usual_misfit, deforming_misfits))
    }

    /// Combines the alignment with the network's `suggestion`, if it was asked. The less `confidence` there
    /// is in the patch, the less it may change the size and the angle.
    pub fn refine<'s>(
        &self,
        aligned: Aligned<'s>,
        suggestion: Option<Suggestion>,
        confidence: f32,
    ) -> Refinement<'s> {
        let Aligned { alignment, .. } = aligned;
        let share = (confidence / self.params.full_step_confidence).min(1.0).powi(2);
        let target = self.righted(alignment.apply(&aligned.target, share));
        let unchanged = Fusion { outline: self.outline, ..Fusion::default() };
        let fusion = suggestion.map_or(unchanged, |suggestion| {
            self.outline.fuse(
                &self.params.outline,
                &target,
                &suggestion,
                alignment.initial_similarity,
            )
        });
        Refinement { target: fusion.passed_on.around(&target), aligned, fusion }
    }

    /// Upright, unless its angle is more than the alignment's noise.
    fn settled(&self, target: &RotatedBox) -> RotatedBox {
        let Params { least_angles: (rigid, changing), deforming_misfits, .. } = self.params;
        target
            .upright_within(rigid + (changing - rigid) * ramp(self.usual_misfit, deforming_misfits))
    }

    /// With a little of its angle forgotten.
    fn righted(&self, target: RotatedBox) -> RotatedBox {
        let Params { upright_rate, upright_limit: limit, .. } = self.params;
        let angle = target.angle - (target.angle * upright_rate).clamp(-limit, limit);
        RotatedBox { angle, ..target }
    }

    /// Starts again from a patch, which replaces this `share` of the running template.
    pub fn restart(&mut self, patch: &TargetPatch, share: f32) {
        self.template.blend(patch, share);
        self.usual_misfit = self.usual_misfit.max(FIRST_MISFIT);
    }

    /// Learns a refinement's patch at `gain` times the usual rate, and its misfit at `misfit_rate`.
    pub fn learn(&mut self, refinement: &Refinement, gain: f32, misfit_rate: f32) {
        let Refinement { aligned, fusion, .. } = refinement;
        let Self { params, template, usual_misfit, last_misfit, .. } = self;
        *last_misfit = aligned.alignment.misfit;
        *usual_misfit += misfit_rate * (*last_misfit - *usual_misfit);
        let rate = params.template_rate + params.reshaping_rate * fusion.deformability;
        template.learn(params, aligned.patch, &aligned.alignment, gain * rate);
    }
}
