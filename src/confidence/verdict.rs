//! The verdict on one box in one frame.

use super::{ConfidenceEstimator, Cues, Inputs, Recognition, model, rule};
use crate::Status;
use crate::simd::sigmoid;

/// What the last few frames said for one box: the tracked one, or a search's find.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trail {
    pub recent: Cues,
    pub recognition: f32,
    /// The box head's last answer if there is a head, and the filter's looks since.
    pub head: Option<HeadReading>,
    pub head_age: u32,
    pub proof: f32,
    /// A box that a search found may be a look-alike, and is not sure until it has this similarity.
    pub telling_similarity: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HeadReading {
    /// A logit.
    pub presence: f32,
    /// The IoU of its box with the filter's, and the IoU that it expects with the truth.
    pub agreement: f32,
    pub overlap: f32,
}

/// What the other stages read at one place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Readings {
    /// The filter's response, and the second peak's share of it.
    pub peak: f32,
    pub rival: f32,
    /// How much the target's colours stand out in the box, if the colour cue is on.
    pub color_contrast: Option<f32>,
    pub misfit: f32,
    pub head: Option<HeadReading>,
    /// The share of the box that is in the frame.
    pub visibility: f32,
    /// How far it is from where it was expected, in its sides.
    pub surprise: f32,
    /// Against the scene, in its sides. A box that has slipped onto the background stands still.
    pub speed: f32,
    /// In pixels.
    pub side: f32,
}

/// Which box is being judged.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Tracked,
    /// A search's find, with its trail unless it is new.
    Find(Option<Trail>),
    /// A find that was proved, or a place that the caller gave.
    Vouched(Option<Trail>),
}

/// What one frame's readings amount to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Verdict {
    pub confidence: f32,
    /// That the box is on the target at all, however loosely. Learning goes by this.
    pub chance: f32,
    pub trail: Trail,
    pub known: Recognition,
    /// What the fitted model was given.
    pub inputs: Inputs,
    pub(super) readings: Readings,
    pub(super) cues: Cues,
    pub(super) recognition: f32,
}

/// Before the bounds that hold for any box.
struct Odds {
    chance: f32,
    confidence: f32,
    /// What the frame adds to a proof.
    log_odds: f32,
}

impl Default for HeadReading {
    /// Of the first view.
    fn default() -> Self {
        Self { presence: 6.0, agreement: 0.9, overlap: 0.85 }
    }
}

impl Trail {
    pub fn clear(has_head: bool) -> Self {
        let head = has_head.then(HeadReading::default);
        Self {
            recent: model::CLEAR,
            recognition: 1.0,
            head,
            head_age: 0,
            proof: 0.0,
            telling_similarity: 0.0,
        }
    }
}

impl Verdict {
    pub fn status(&self) -> Status {
        Status::of(self.confidence)
    }
}

impl ConfidenceEstimator {
    pub fn judge(&self, subject: Subject, readings: Readings, known: Recognition) -> Verdict {
        let (Self { params, baseline, .. }, evidence) = (self, self.evidence(&readings, &known));
        let (last, is_gone, is_find) = match subject {
            Subject::Tracked => (Some(self.trail), self.is_gone(), false),
            Subject::Find(trail) => (trail, false, true),
            Subject::Vouched(trail) => (trail, false, false),
        };
        let mut trail = last.unwrap_or(Trail::clear(false));
        trail.head_age = if readings.head.is_some() { 0 } else { trail.head_age.saturating_add(1) };
        trail.head = readings.head.or(trail.head);
        let cues =
            model::cues(&readings, evidence.peak, self.color_contrast(&readings), &known, &trail);
        trail.recent = last.map_or(cues, |last| last.recent.lerp(&cues, params.recent_rate));
        let mean = last.filter(|_| !is_gone).map(|last| last.recognition);
        trail.recognition = params.rule.recognition_after(mean, evidence.recognition);

        let inputs = model::inputs(&cues, baseline, &readings, &trail, [is_gone, is_find]);
        let odds = match trail.head {
            Some(_) => self.by_model(&inputs, &known, is_gone),
            None => self.by_rule(&evidence, trail.recognition),
        };
        let bias = if is_find { params.find_bias } else { params.box_bias };
        let proof = trail.proof * params.proof_memory + odds.log_odds + bias;
        trail.proof = if is_gone || is_find { proof.max(0.0) } else { 0.0 };
        let is_unproved = is_gone && trail.proof < self.needed_proof(0.0, 0.0);
        let is_told = known.similarity >= trail.telling_similarity;
        trail.telling_similarity =
            if is_told { 0.0 } else { trail.telling_similarity - params.telling_decline };

        let most = readings.visibility.min(if is_unproved { params.unproved } else { 1.0 });
        let confidence = odds.confidence.min(most).min(if is_told { 1.0 } else { params.untold });
        let (chance, recognition) = (odds.chance.min(most), evidence.recognition);
        Verdict { confidence, chance, trail, known, inputs, readings, cues, recognition }
    }

    fn by_model(&self, inputs: &Inputs, known: &Recognition, is_gone: bool) -> Odds {
        let (params, hidden) = (&self.params, self.hidden(known));
        let mut log_odds =
            model::log_odds(inputs) - params.shock_toll * (hidden - params.shocking).max(0.0);
        let is_relit = known.sketches[1].grey_distance > params.relit;
        if (is_gone || is_relit) && known.first_similarity > params.unmistakable {
            log_odds = log_odds.max(params.unmistakable_log_odds);
        }
        // What suddenly hides a part of the target hides as much of the evidence for it.
        let bounded = |log_odds| sigmoid(log_odds).min(1.0 - params.hiding * hidden).max(0.0);
        let (chance, of_close_box) = (bounded(log_odds), bounded(model::calibrated(log_odds)));
        Odds { chance, confidence: of_close_box.max(chance.min(Status::LEAST_UNCERTAIN)), log_odds }
    }

    fn by_rule(&self, evidence: &rule::Evidence, recognition: f32) -> Odds {
        let chance = self.params.rule.chance(evidence, recognition, &self.baseline);
        Odds {
            chance,
            confidence: chance,
            log_odds: self.params.rule.log_odds(chance, evidence, &self.baseline),
        }
    }
}
