//! The confidence of a tracker that has no box head, and so nothing that was fitted.
//!
//! The filter's peak cannot be the judge, since a filter that slips onto the background learns it and
//! peaks again. So this is the least of three verdicts.

use super::Baseline;
use crate::parameters::parameters;

parameters! {
    struct Params {
        /// The weight of colour contrast against similarity, and the contrast assumed with no cue.
        color_weight: f32 = 0.8,
        neutral_contrast: f32 = 0.2,
        /// How fast recognition rises and falls. It falls slowly, so that one blurred frame is no loss.
        recognition_rates: (f32, f32) = (0.5, 0.2),
        /// Presence is this share of the relative peak, or the similarity less this margin.
        presence_peak_weight: f32 = 0.7,
        presence_margin: f32 = 0.1,
        /// Continuity with no peak and no drop, then what each adds, and the relative peak's cap.
        continuity_base: f32 = 0.58,
        continuity_peak_weight: f32 = 0.3,
        continuity_drop_weight: f32 = 0.9,
        continuity_peak_cap: f32 = 1.2,
        /// A drop in similarity is measured against at least this.
        least_drop_scale: f32 = 0.85,
        /// The least recognition and similarity of a return, as shares of their baselines.
        returned_recognition: f32 = 0.55,
        returned_similarity: f32 = 0.45,
        /// Turns a verdict into log-odds.
        steepness: f32 = 10.0,
    }
}

/// What the rule goes by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    /// As a share of the baseline.
    pub peak: f32,
    pub similarity: f32,
    /// How well the box is known by its shape and colour. The filter has no part in this.
    pub recognition: f32,
}

impl Params {
    /// The mean recognition of the last few frames, if there are any, with one more.
    pub(super) fn recognition_after(&self, mean: Option<f32>, seen: f32) -> f32 {
        let (seen, (rise, fall)) = (seen.clamp(0.0, 1.0), self.recognition_rates);
        let mean = mean.unwrap_or(seen);
        mean + (seen - mean) * if seen > mean { rise } else { fall }
    }

    pub(super) fn chance(&self, evidence: &Evidence, recognition: f32, baseline: &Baseline) -> f32 {
        // Something is there: the filter answers, or else the patch is plainly the target.
        let presence = (self.presence_peak_weight * evidence.peak)
            .max(evidence.similarity - self.presence_margin);
        presence.min(self.continuity(evidence, baseline)).min(recognition).clamp(0.0, 1.0)
    }

    /// Nothing sudden has happened. A target that deforms has little similarity to lose.
    pub(super) fn continuity(&self, evidence: &Evidence, baseline: &Baseline) -> f32 {
        let drop = (baseline.similarity - evidence.similarity)
            / baseline.similarity.max(self.least_drop_scale);
        self.continuity_base
            + self.continuity_peak_weight * evidence.peak.min(self.continuity_peak_cap)
            - self.continuity_drop_weight * drop
    }

    /// What a frame adds to the proof of a return. Colour alone proves nothing.
    pub(super) fn log_odds(&self, chance: f32, evidence: &Evidence, baseline: &Baseline) -> f32 {
        let is_known = evidence.recognition > self.returned_recognition * baseline.recognition
            && evidence.similarity > self.returned_similarity * baseline.similarity;
        self.steepness * (if is_known { chance } else { 0.0 } - 0.5)
    }
}
