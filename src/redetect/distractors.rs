//! What was seen beside the target while it was tracked, and so is not the target when it is lost.

use nalgebra::Point2;

use crate::features::{Signature, TargetPatch};
use crate::geometry::Affine;
use crate::parameters::parameters;
use crate::{BoundingBox, RotatedBox};

const SLOTS: usize = 4;

parameters! {
    struct Params {
        /// The share of its likeness that a distractor keeps from one survey to the next.
        persistence: f32 = 0.98,
        /// A patch within this many sides of a distractor is that distractor.
        reach: f32 = 0.6,
        /// A find may be this much less like the target than like a distractor, at no cost.
        margin: f32 = 0.12,
        /// The log-odds that a find loses: for each unit of similarity past that, for being in a
        /// distractor's place, and for ambiguity.
        lead_toll: f32 = 20.0,
        place_toll: f32 = 4.0,
        ambiguity_toll: f32 = 2.0,
    }
}

#[derive(Clone)]
pub(crate) struct Distractors(pub [Distractor; SLOTS]);

#[derive(Clone)]
pub(crate) struct Distractor {
    pub center: Point2<f32>,
    pub signature: Signature,
    /// Its similarity with the target as a share of the target's own, or 0 for an empty slot.
    pub likeness: f32,
}

impl Distractors {
    pub fn none(patch: &TargetPatch) -> Self {
        let signature = Signature::blank(patch.values.len() / TargetPatch::CELLS);
        Self(std::array::from_fn(|_| Distractor {
            center: Point2::origin(),
            signature: signature.clone(),
            likeness: 0.0,
        }))
    }

    pub fn known(&self) -> impl Iterator<Item = &Distractor> {
        self.0.iter().filter(|distractor| distractor.likeness > 0.0)
    }

    /// From 0, if nothing else was like the target, to 1.
    pub fn ambiguity(&self) -> f32 {
        self.known().map(|distractor| distractor.likeness).fold(0.0, f32::max)
    }

    /// The log-odds against a find at `place`, whose patch has this `similarity` with the target.
    pub fn toll(
        &self,
        params: &Params,
        place: &RotatedBox,
        patch: &TargetPatch,
        similarity: f32,
    ) -> f32 {
        let toll = |distractor: &Distractor| {
            let lead = distractor.signature.similarity(&patch.signature) - similarity;
            let is_there = distractor.is_at(params, place) && lead > -params.margin;
            params.lead_toll * (lead - params.margin).max(0.0)
                + params.place_toll * f32::from(is_there)
        };
        self.known().map(toll).fold(0.0, f32::max) + params.ambiguity_toll * self.ambiguity()
    }

    /// Moves them with the scene, and no farther than a frame's size out of the `frame`.
    pub fn map(&mut self, map: &Affine, frame: BoundingBox) {
        let (least, most) = (frame.top_left() - frame.size(), frame.bottom_right() + frame.size());
        self.0.iter_mut().for_each(|distractor| {
            distractor.center = map.apply(distractor.center).sup(&least).inf(&most)
        });
    }

    /// Keeps a patch in place of the distractor that it shows, or of a less deceptive one.
    pub fn learn(
        &mut self,
        params: &Params,
        place: &RotatedBox,
        patch: &TargetPatch,
        likeness: f32,
    ) {
        self.0.iter_mut().for_each(|distractor| distractor.likeness *= params.persistence);
        let worth = |slot: &Distractor| if slot.is_at(params, place) { 0.0 } else { slot.likeness };
        let least = self.0.iter_mut().min_by(|a, b| worth(a).total_cmp(&worth(b)));
        if let Some(slot) = least.filter(|slot| worth(slot) < likeness) {
            slot.signature.copy_from(&patch.signature);
            (slot.center, slot.likeness) = (place.center, likeness.min(1.0));
        }
    }
}

impl Distractor {
    fn is_at(&self, params: &Params, place: &RotatedBox) -> bool {
        place.offset_of(self.center).norm() < params.reach
    }
}
