//! From the other stages' readings to the chance that a box is on the target, and to the proof that a
//! lost target needs before it counts as found.

mod gallery;
mod model;
mod params;
mod rule;
#[cfg(test)]
mod tests;
mod verdict;

pub(crate) use gallery::Recognition;
pub(crate) use model::{Cues, Inputs};
pub(crate) use params::Params;
pub(crate) use verdict::{HeadReading, Readings, Subject, Trail, Verdict};

use crate::Status;
use crate::features::TargetPatch;
use crate::simd::ramp;
use gallery::Gallery;

#[derive(Clone)]
pub(crate) struct ConfidenceEstimator {
    pub params: Params,
    pub gallery: Gallery,
    pub confidence: f32,
    pub trail: Trail,
    pub baseline: Baseline,
    pub lost_for: u32,
}

/// What this target scores while it is not lost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Baseline {
    pub peak: f32,
    pub similarity: f32,
    pub recognition: f32,
    /// Far slower than the others, so that a box that has slipped is long measured against the target.
    pub usual: Cues,
    /// These keep up with any gradual change, and lag only behind a sudden drop.
    pub lately: Cues,
    pub frames: u32,
}

impl Baseline {
    /// More than any sound filter or cue gives.
    pub const MOST: f32 = 100.0;
    /// A flat first view has no peak to divide by.
    const LEAST_PEAK: f32 = 1e-6;
}

impl ConfidenceEstimator {
    /// For a new filter, whose response to its own patch is `own_peak`.
    pub fn new(params: Params, first: &TargetPatch, own_peak: f32, has_head: bool) -> Self {
        let baseline = Baseline {
            peak: (own_peak * params.first_peak_share).clamp(0.0, Baseline::MOST),
            similarity: params.first_similarity,
            recognition: 1.0,
            usual: model::CLEAR,
            lately: model::CLEAR,
            frames: 1,
        };
        let (gallery, trail) = (Gallery::new(first), Trail::clear(has_head));
        Self { params, gallery, confidence: 1.0, trail, baseline, lost_for: 0 }
    }

    /// A peak as a share of the baseline.
    pub fn relative(&self, peak: f32) -> f32 {
        peak / self.baseline.peak.max(Baseline::LEAST_PEAK)
    }

    /// Of the tracked box being on the target.
    pub fn log_odds(&self) -> f32 {
        (self.confidence / (1.0 - self.confidence + f32::EPSILON)).ln()
    }

    /// Whether the target has been lost for more than a moment.
    pub fn is_gone(&self) -> bool {
        self.lost_for >= self.params.gone_after
    }

    /// Whether the target has long looked unlike its first view.
    pub fn has_changed(&self) -> bool {
        self.baseline.usual[model::FIRST_SIMILARITY] < self.params.changed
    }

    /// Whether the filter, the shape and the colours together make a place worth the box head's time.
    pub fn is_promising(&self, readings: &Readings, known: &Recognition) -> bool {
        let (params, evidence) = (&self.params, self.evidence(readings, known));
        evidence.recognition + params.promise_by_peak * evidence.peak.min(1.0) > params.promising
    }

    /// Whether the box head is to be asked about the tracked box more often than usual.
    pub fn is_doubtful(&self, readings: &Readings, known: &Recognition) -> bool {
        if self.is_gone() {
            return self.is_promising(readings, known);
        }
        let continuity =
            self.params.rule.continuity(&self.evidence(readings, known), &self.baseline);
        self.confidence.min(continuity) < self.params.doubtful
    }

    /// The similarity that tells the target from the look-alikes that make up this `ambiguity`.
    pub fn telling_similarity(&self, ambiguity: f32) -> f32 {
        let Params { least_telling, telling_margin, most_telling, .. } = self.params;
        (ambiguity * self.baseline.similarity + telling_margin).max(least_telling).min(most_telling)
    }

    /// For a box that is on another target.
    pub fn overruled(&self, verdict: Verdict) -> Verdict {
        let confidence = verdict.confidence.min(self.params.unproved);
        Verdict { confidence, trail: Trail { proof: 0.0, ..verdict.trail }, ..verdict }
    }

    /// For a box `distance` sides from where the target should be. `ambiguity` is from 0, if nothing
    /// else was ever like the target, to 1.
    pub fn needed_proof(&self, distance: f32, ambiguity: f32) -> f32 {
        let (params, frames) = (&self.params, self.lost_for as f32);
        let speed = (distance / (frames + 1.0)).min(1.0);
        params.least_proof
            + params.proof_by_distance * distance.ln_1p()
            + params.proof_by_time * frames.ln_1p()
            + ambiguity * (params.proof_by_ambiguity + params.proof_by_speed * speed)
    }

    /// The share of their usual rates at which the other stages may learn from a box.
    pub fn pace(&self, verdict: &Verdict) -> f32 {
        ramp(verdict.chance, self.params.learning)
    }

    /// Goes on from the verdict on the tracked box. Its `patch` is learned if it is sure, and counts
    /// for this many `frames` in the baselines.
    pub fn learn(&mut self, verdict: &Verdict, patch: Option<&TargetPatch>, frames: f32) {
        (self.confidence, self.trail) = (verdict.confidence, verdict.trail);
        self.lost_for =
            if verdict.status() == Status::Lost { self.lost_for.saturating_add(1) } else { 0 };
        let Some(patch) = patch else { return };
        let is_clear = self.hidden(&verdict.known) < self.params.clear
            && verdict.readings.visibility > self.params.wholly_visible;
        let (pace, Self { params, baseline, gallery, .. }) = (self.pace(verdict), self);
        baseline.frames = baseline.frames.saturating_add(1);
        let rate =
            |least: f32| (pace * (frames * least).max(1.0 / baseline.frames as f32)).min(1.0);
        let toward = |mean: f32, seen: f32, most: f32| {
            mean + (seen.clamp(0.0, most) - mean) * rate(params.baseline_rate)
        };
        baseline.peak = toward(baseline.peak, verdict.readings.peak, Baseline::MOST);
        baseline.similarity = toward(baseline.similarity, verdict.known.similarity, 1.0);
        baseline.recognition = toward(baseline.recognition, verdict.recognition, Baseline::MOST);
        let (rise, fall) = params.lately_rates;
        baseline.lately +=
            ((verdict.cues - baseline.lately) * rise).sup(&Cues::repeat(-fall)) * pace;
        if verdict.status() == Status::Tracking {
            baseline.usual = baseline.usual.lerp(&verdict.cues, rate(params.usual_rate));
            if is_clear {
                gallery.learn(&params.gallery, patch, &verdict.known);
            }
        }
    }

    /// Takes `patch` as a view of the target, and ends all doubt.
    pub fn reinitialize(&mut self, patch: &TargetPatch) {
        self.gallery.add(patch);
        self.baseline.lately = self.baseline.lately.inf(&self.baseline.usual);
        (self.confidence, self.trail, self.lost_for) =
            (1.0, Trail::clear(self.trail.head.is_some()), 0);
    }

    /// For a target that has this `similarity` with its first view again.
    pub fn return_to_first(&mut self, similarity: f32) {
        (self.confidence, self.gallery.sketch) = (similarity, self.gallery.first_sketch);
    }

    /// Forgets what spoke for or against the box, which has been moved on another's word.
    pub fn reopen(&mut self) {
        let trail = Trail {
            recent: self.baseline.usual,
            head_age: u32::MAX,
            ..Trail::clear(self.trail.head.is_some())
        };
        (self.confidence, self.trail, self.lost_for) = (self.params.reopened, trail, 0);
    }

    /// How far the similarity has suddenly dropped.
    fn hidden(&self, known: &Recognition) -> f32 {
        self.baseline.lately[model::SIMILARITY] - known.similarity
    }

    fn evidence(&self, readings: &Readings, known: &Recognition) -> rule::Evidence {
        let recognition =
            known.similarity + self.params.rule.color_weight * self.color_contrast(readings);
        rule::Evidence {
            peak: self.relative(readings.peak),
            similarity: known.similarity,
            recognition,
        }
    }

    fn color_contrast(&self, readings: &Readings) -> f32 {
        readings.color_contrast.unwrap_or(self.params.rule.neutral_contrast)
    }
}
