//! From the filter's position to the exact box and its angle: by a Lucas–Kanade alignment, which is best
//! on a rigid target, and by a box head, which is best on one that changes.

mod alignment;
mod head;
mod outline;
mod params;
mod template;
#[cfg(test)]
mod tests;

pub(crate) use head::Crop;
#[cfg(feature = "serde")]
pub(crate) use head::WEIGHTS;
pub(crate) use outline::Outline;
pub(crate) use params::Params;

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use crate::features::TargetPatch;
use crate::simd::ramp;
use crate::{Frame, Result, RotatedBox};
use alignment::Alignment;
use head::{BoxHead, Prediction};
use outline::{Fit, Fusion};
use template::Template;

#[derive(Clone)]
pub(crate) struct Refiner {
    pub params: Params,
    pub template: Template,
    pub head: Option<BoxHead>,
    /// The box that the user is told of, as seen from the tracked one.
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

/// What the head said of a crop.
#[derive(Clone, Copy)]
pub(crate) struct Answer<'s> {
    pub prediction: Prediction,
    crop: &'s Crop,
    /// The share of the crop that is in the frame.
    in_frame: f32,
}

/// The exact box, and how it was found.
pub(crate) struct Refinement<'s> {
    pub target: RotatedBox,
    aligned: Aligned<'s>,
    answer: Option<Answer<'s>>,
    fusion: Fusion,
}

impl<'s> Refinement<'s> {
    pub fn patch(&self) -> &'s TargetPatch {
        self.aligned.patch
    }

    pub fn outline(&self) -> Outline {
        self.fusion.outline
    }

    /// How far the head has moved the tracked box over the target, in its sides.
    pub fn shift(&self) -> nalgebra::Vector2<f32> {
        self.fusion.handed.offset
    }

    /// How much the target is changing its shape, from 0 to 1.
    pub fn freedom(&self) -> f32 {
        self.fusion.freedom
    }
}

impl Refiner {
    /// It has no first view until it is [anchored](Self::anchor_on).
    pub fn new(params: Params, patch: &TargetPatch) -> Self {
        const FIRST_MISFIT: f32 = 0.3;
        let (template, head) =
            (Template::new(&params, patch), params.uses_head().then(BoxHead::blank));
        Self {
            params,
            template,
            head,
            outline: Outline::default(),
            usual_misfit: FIRST_MISFIT,
            last_misfit: 0.0,
        }
    }

    /// Takes `target`, whose patch this is, as the first view.
    pub fn anchor_on(
        &mut self,
        frame: &Frame,
        target: &RotatedBox,
        patch: &TargetPatch,
        crop: Option<&mut Crop>,
    ) {
        self.template.anchor_on(patch);
        if let Some((head, crop)) = self.head.as_mut().zip(crop) {
            head.anchor_on(frame, target, crop);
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
        let Params { jolt, trial_turn, .. } = self.params;
        self.align_among(
            frame,
            target,
            (self.last_misfit + jolt, &[trial_turn, -trial_turn]),
            patch,
        )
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
            (self.usual_misfit + self.params.jolt, &[FRAC_PI_4, -FRAC_PI_4, FRAC_PI_2]),
            patch,
        )
    }

    /// The `turns` are tried if the misfit is above the `tolerated` one.
    fn align_among<'s>(
        &self,
        frame: &Frame,
        mut target: RotatedBox,
        (tolerated, turns): (f32, &[f32]),
        patch: &'s mut TargetPatch,
    ) -> Result<Aligned<'s>> {
        let Params { most_steps, long_step, jolt, follows_angle, .. } = self.params;
        let mut step = |target: &RotatedBox| {
            Ok(self.template.align(&self.params, patch.sample(frame, target)?, target))
        };
        target = self.settled(&target);
        let mut alignment = step(&target)?;
        if follows_angle && alignment.misfit > tolerated {
            let (mut least, first) = (alignment.misfit - jolt / 2.0, target);
            for trial in turns.iter().map(|turn| RotatedBox { angle: first.angle + turn, ..first })
            {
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

    /// Steps from a rough `target` to the first view, unless it is nothing like that.
    pub fn align_to_first<'s>(
        &self,
        frame: &Frame,
        mut target: RotatedBox,
        patch: &'s mut TargetPatch,
    ) -> Result<Option<Aligned<'s>>> {
        for step in 1.. {
            let alignment =
                self.template.align_to_first(&self.params, patch.sample(frame, &target)?, &target);
            if alignment.misfit > self.params.hopeless {
                break;
            } else if step > self.params.most_steps {
                return Ok(Some(Aligned { patch, target, alignment }));
            }
            target = self.settled(&alignment.apply(&target, 1.0));
        }
        Ok(None)
    }

    /// Whether the head is to be asked, `age` looks of the filter after its last answer.
    pub fn is_due(&self, age: u32, is_doubtful: bool, first_similarity: f32) -> bool {
        let outline::Params { period, doubtful_period, rigid_period, changed, steady, .. } =
            self.params.outline;
        let rigidity =
            if first_similarity > changed.0 { 1.0 } else { ramp(self.usual_misfit, steady) };
        age as f32
            >= if is_doubtful {
                doubtful_period
            } else {
                period + rigidity * (rigid_period - period)
            }
    }

    pub fn ask<'s>(
        &self,
        frame: &Frame,
        target: &RotatedBox,
        crop: Option<&'s mut Crop>,
    ) -> Option<Answer<'s>> {
        let (head, crop) = self.head.as_ref().filter(|head| head.is_anchored).zip(crop)?;
        let target = &target.roughly();
        let prediction =
            head.predict(crop.sample(frame, target), target, self.params.outline.habit);
        Some(Answer { prediction, crop, in_frame: head::in_frame(target, frame) })
    }

    /// The less `confidence` there is in the patch, the less it may change the size and the angle.
    pub fn refine<'s>(
        &self,
        aligned: Aligned<'s>,
        answer: Option<Answer<'s>>,
        (confidence, first_similarity): (f32, f32),
    ) -> Refinement<'s> {
        let Params { sure, outline: params, .. } = &self.params;
        let share = (confidence / sure).min(1.0).powi(2);
        let target = self.righted(aligned.alignment.apply(&aligned.target, share));
        let fusion = match answer {
            Some(Answer { prediction, in_frame, .. }) => self.outline.fuse(
                params,
                &target,
                &prediction,
                Fit { usual_misfit: self.usual_misfit, first_similarity, in_frame },
            ),
            None => Fusion { outline: self.outline, ..Fusion::default() },
        };
        Refinement { target: fusion.handed.around(&target), aligned, answer, fusion }
    }

    /// Upright, unless its angle is more than the alignment's noise.
    fn settled(&self, target: &RotatedBox) -> RotatedBox {
        let Params { least_angles: (rigid, changing), loose, .. } = self.params;
        target.upright_within(rigid + (changing - rigid) * ramp(self.usual_misfit, loose))
    }

    /// With a little of its angle forgotten.
    fn righted(&self, target: RotatedBox) -> RotatedBox {
        let Params { upright_rate, upright_limit: limit, .. } = self.params;
        let angle = target.angle - (target.angle * upright_rate).clamp(-limit, limit);
        RotatedBox { angle, ..target }
    }

    /// The filter is off the middle of a rigid target that has turned, and the head is not.
    pub fn recentered(
        &self,
        frame: &Frame,
        aligned: &Aligned,
        crop: Option<&mut Crop>,
    ) -> RotatedBox {
        let Params { jolt, outline, .. } = &self.params;
        let has_turned =
            self.usual_misfit < outline.steady.1 + jolt && aligned.alignment.misfit > 1.0 - jolt;
        let answer = self
            .ask(frame, &aligned.target, crop.filter(|_| has_turned))
            .filter(|answer| answer.prediction.presence > outline.clear);
        answer.map_or(aligned.target, |answer| {
            aligned.target.moved_to(answer.prediction.target.center)
        })
    }

    /// The box of a search's find, whose size is only a guess, so that the head counts for more.
    pub fn refine_find(&self, aligned: &Aligned, answer: Option<&Answer>) -> RotatedBox {
        let target = aligned.alignment.apply(&aligned.target, 1.0);
        let Some(Answer { prediction, .. }) = answer else { return target };
        let change = Outline::between(&self.outline.around(&target), &prediction.target);
        let gain = self.params.outline.find_gain * aligned.alignment.misfit;
        target.scaled(nalgebra::Vector2::repeat((gain * change.log_size.mean()).exp()))
    }

    /// Goes on from a frame, which has no refinement if the target was lost.
    pub fn advance(&mut self, refinement: Option<&Refinement>) {
        self.outline = refinement.map_or(self.outline, Refinement::outline);
        self.last_misfit = refinement.map_or(1.0, |refinement| refinement.aligned.alignment.misfit);
    }

    /// Learns a refinement's patch at `pace` times the usual rate.
    pub fn learn(&mut self, Refinement { aligned, answer, fusion, .. }: &Refinement, pace: f32) {
        let Self { params, template, head, usual_misfit, .. } = self;
        *usual_misfit += params.outline.misfit_rate * (aligned.alignment.misfit - *usual_misfit);
        let rate = pace * (params.template_rate + params.reshaping_rate * fusion.freedom);
        template.learn(params, aligned.patch, &aligned.alignment, rate);
        if let Some((head, answer)) = head.as_mut().zip(*answer)
            && answer.prediction.presence > params.outline.clear
        {
            head.learn(answer.crop);
        }
    }

    pub fn forget_recent_view(&mut self) {
        self.head.iter_mut().for_each(BoxHead::forget_recent);
    }

    /// Takes `patch` as the truth about the target's size and place.
    pub fn reinitialize(&mut self, patch: &TargetPatch) {
        self.template.reset(patch);
        self.outline = Outline::default();
    }
}
