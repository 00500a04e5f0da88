//! How the network's boxes become the box that is reported.
//!
//! The filter and the alignment are exact on a rigid target, and the network would only shake them. So its
//! boxes go into an outline, which the user sees and they do not. Their own box moves to the outline only
//! as the target proves to change its shape.

use nalgebra::Vector2;

use crate::RotatedBox;
use crate::parameters::parameters;
use crate::simd::{ramp, sigmoid};

parameters! {
    struct Params {
        /// The similarities with the initial template at which the network's box counts for nothing, and
        /// in full.
        changed: (f32, f32) = (0.76, 0.45),
        /// The same for the share of the box's surroundings that is in the frame. The network sees repeated
        /// border pixels in place of the rest.
        in_frame: (f32, f32) = (0.12, 0.25),
        /// The share of the way to the network's offset, and to its size, that one answer goes.
        offset_gain: f32 = 0.9,
        size_gain: f32 = 0.75,
        /// The shares of the outline's offset, shrinkage, growth and aspect that one answer passes on to
        /// the tracked box of a wholly deformable target. A box that grows takes in background.
        offset_share: f32 = 0.45,
        shrinkage_share: f32 = 0.28,
        growth_share: f32 = 0.2,
        aspect_share: f32 = 0.25,
    }
}

/// One box as seen from another.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outline {
    /// In the other's sides.
    pub offset: Vector2<f32>,
    pub log_size: Vector2<f32>,
}

/// The network's box for the target, and how far to trust it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Suggestion {
    pub target: RotatedBox,
    pub log_odds: f32,
    /// The share of a wide crop around the box that is in the frame.
    pub in_frame: f32,
}

/// What comes of one suggestion.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fusion {
    pub outline: Outline,
    /// The change of the tracked box.
    pub passed_on: Outline,
    /// From 0 for a rigid target to 1.
    pub deformability: f32,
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

    /// After a suggestion for the tracked box `target`, which has this similarity with the initial template.
    pub(super) fn fuse(
        &self,
        params: &Params,
        target: &RotatedBox,
        suggestion: &Suggestion,
        initial_similarity: f32,
    ) -> Fusion {
        let change =
            ramp(initial_similarity, params.changed) * ramp(suggestion.in_frame, params.in_frame);
        let trust = sigmoid(suggestion.log_odds);
        let said = Self::between(target, &suggestion.target).scaled(change);
        let offset = self.offset.lerp(&said.offset, trust * params.offset_gain);
        let log_size = self.log_size.lerp(&said.log_size, trust * params.size_gain);

        let deformability = trust * change;
        let growth = log_size.mean();
        let scale =
            growth * if growth < 0.0 { params.shrinkage_share } else { params.growth_share };
        let aspect = log_size.add_scalar(-growth) * params.aspect_share;
        let passed_on =
            Self { offset: offset * params.offset_share, log_size: aspect.add_scalar(scale) }
                .scaled(deformability);
        let outline =
            Self { offset: offset - passed_on.offset, log_size: log_size - passed_on.log_size };
        Fusion { outline, passed_on, deformability }
    }
}
