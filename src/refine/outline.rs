//! How the box head's answers become the box.
//!
//! The filter and the alignment are exact on a rigid target, and the head would only shake them. So its
//! answers go into an outline, which the user sees and they do not. Their own box moves to it only as
//! the target proves to change its shape.

use nalgebra::Vector2;

use super::head::Prediction;
use crate::RotatedBox;
use crate::parameters::parameters;
use crate::simd::{ramp, sigmoid};

const TYPICAL_MISFIT: f32 = 0.5;

parameters! {
    struct Params {
        /// The filter's looks from one answer of the head to the next: for a target that changes, while in
        /// doubt, and for a rigid target.
        period: f32 = 2.0,
        doubtful_period: f32 = 1.5,
        rigid_period: f32 = 8.0,
        /// The usual misfits of those two kinds of target.
        steady: (f32, f32) = (0.76, 0.1),
        /// The similarities with the first view at which the head counts for nothing, and in full.
        changed: (f32, f32) = (0.8, 0.57),
        /// The same for the share of its crop that is in the frame. The rest is smears.
        in_frame: (f32, f32) = (0.25, 0.45),
        /// The share of the head's error on the first view that is taken for a habit.
        habit: f32 = 0.35,
        /// The share of the way to the head's offset, and to its size, that one answer goes.
        gains: (f32, f32) = (0.7, 0.68),
        /// The logit of how freely the target changes shape: for a typical one, and for each unit of
        /// usual misfit, of expected overlap and of the size's logarithm.
        freedom: [f32; 4] = [-1.7, 2.3, 14.0, 1.1],
        /// The expected overlap and the side in pixels of that typical target.
        typical: (f32, f32) = (0.8, 40.0),
        /// The shares of the outline's offset, shrinkage, growth and aspect that one answer hands to the
        /// tracked box of a wholly free target. A box that grows takes in background.
        handed: [f32; 4] = [0.15, 0.38, 0.13, 0.22],
        /// The logit of presence from which a crop becomes the recent view.
        clear: f32 = 1.5,
        /// How fast the usual misfit follows.
        misfit_rate: f32 = 0.056,
        /// The share of the way to the head's box that a search's find goes.
        find_gain: f32 = 0.5,
    }
}

/// One box as seen from another.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outline {
    /// In the other's sides.
    pub offset: Vector2<f32>,
    pub log_size: Vector2<f32>,
}

/// How well the target still fits the alignment's templates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub usual_misfit: f32,
    pub first_similarity: f32,
    /// The share of the head's crop that is in the frame.
    pub in_frame: f32,
}

/// What comes of one answer of the head.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fusion {
    pub outline: Outline,
    /// The change of the tracked box.
    pub handed: Outline,
    /// From 0 for a rigid target to 1.
    pub freedom: f32,
}

impl Outline {
    pub fn between(from: &RotatedBox, to: &RotatedBox) -> Self {
        Self {
            offset: from.offset_of(to.center),
            log_size: to.size.component_div(&from.size).map(f32::ln),
        }
    }

    pub fn around(&self, target: &RotatedBox) -> RotatedBox {
        target.scaled(self.log_size.map(f32::exp)).moved_to(target.point_at(self.offset))
    }

    pub fn scaled(&self, share: f32) -> Self {
        Self { offset: self.offset * share, log_size: self.log_size * share }
    }

    /// After the head gave `answer` for the tracked box `target`.
    pub(super) fn fuse(
        &self,
        params: &Params,
        target: &RotatedBox,
        answer: &Prediction,
        fit: Fit,
    ) -> Fusion {
        let change =
            ramp(fit.first_similarity, params.changed) * ramp(fit.in_frame, params.in_frame);
        let trust = sigmoid(answer.presence);
        let said = Self::between(target, &answer.target).scaled(change);
        let offset = self.offset.lerp(&said.offset, trust * params.gains.0);
        let log_size = self.log_size.lerp(&said.log_size, trust * params.gains.1);

        let ([base, by_usual, by_overlap, by_size], (overlap, side)) =
            (params.freedom, params.typical);
        let size = (target.side() / side).ln().clamp(-1.0, 1.0);
        let logit = base
            + by_usual * (fit.usual_misfit - TYPICAL_MISFIT)
            + by_overlap * (answer.overlap - overlap)
            + by_size * size;
        let freedom = trust * change * sigmoid(logit);
        let [of_offset, of_shrinkage, of_growth, of_aspect] = params.handed;
        let scale = log_size.mean() * if log_size.mean() < 0.0 { of_shrinkage } else { of_growth };
        let aspect = log_size.add_scalar(-log_size.mean()) * of_aspect;
        let handed =
            Self { offset: offset * of_offset, log_size: aspect.add_scalar(scale) }.scaled(freedom);
        Fusion {
            outline: Self { offset: offset - handed.offset, log_size: log_size - handed.log_size },
            handed,
            freedom,
        }
    }
}
