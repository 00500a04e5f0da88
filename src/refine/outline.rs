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
        offset_gain: f32 = 0.7,
        size_gain: f32 = 0.68,
        /// The logit of how freely a typical target changes shape.
        typical_freedom: f32 = -1.7,
        /// That target's usual misfit, expected overlap, and side in pixels.
        typical_misfit: f32 = 0.5,
        typical_overlap: f32 = 0.8,
        typical_side: f32 = 40.0,
        /// What each unit past those adds to the logit. The side counts by its logarithm.
        freedom_by_misfit: f32 = 2.3,
        freedom_by_overlap: f32 = 14.0,
        freedom_by_side: f32 = 1.1,
        /// The shares of the outline's offset, shrinkage, growth and aspect that one answer hands to the
        /// tracked box of a wholly free target. A box that grows takes in background.
        handed_offset: f32 = 0.15,
        handed_shrinkage: f32 = 0.38,
        handed_growth: f32 = 0.13,
        handed_aspect: f32 = 0.22,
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
        let offset = self.offset.lerp(&said.offset, trust * params.offset_gain);
        let log_size = self.log_size.lerp(&said.log_size, trust * params.size_gain);

        let side = (target.side() / params.typical_side).ln().clamp(-1.0, 1.0);
        let logit = params.typical_freedom
            + params.freedom_by_misfit * (fit.usual_misfit - params.typical_misfit)
            + params.freedom_by_overlap * (answer.overlap - params.typical_overlap)
            + params.freedom_by_side * side;
        let freedom = trust * change * sigmoid(logit);
        let growth = log_size.mean();
        let scale =
            growth * if growth < 0.0 { params.handed_shrinkage } else { params.handed_growth };
        let aspect = log_size.add_scalar(-growth) * params.handed_aspect;
        let handed =
            Self { offset: offset * params.handed_offset, log_size: aspect.add_scalar(scale) }
                .scaled(freedom);
        Fusion {
            outline: Self { offset: offset - handed.offset, log_size: log_size - handed.log_size },
            handed,
            freedom,
        }
    }
}
