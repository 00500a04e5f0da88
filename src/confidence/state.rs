use super::Params;
use crate::Status;

/// What one frame says for a box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    pub peak: f32,
    /// With the nearest of the gallery's views.
    pub similarity: f32,
    /// How well the box is known by its shape and colour. The filter has no part in this.
    pub recognition: f32,
    pub visibility: f32,
}

/// What this target usually scores while it is not lost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Baseline {
    pub peak: f32,
    pub similarity: f32,
    pub recognition: f32,
    pub frames: u32,
}

impl Baseline {
    /// More than any sound filter or cue gives.
    pub const MOST: f32 = 100.0;

    fn after(&self, rate: f32, evidence: &Evidence) -> Self {
        let frames = self.frames.saturating_add(1);
        let toward = |mean: f32, seen: f32, most: f32| {
            mean + (seen.clamp(0.0, most) - mean) * rate.max(1.0 / frames as f32)
        };
        Self {
            peak: toward(self.peak, evidence.peak, Self::MOST),
            similarity: toward(self.similarity, evidence.similarity, 1.0),
            recognition: toward(self.recognition, evidence.recognition, Self::MOST),
            frames,
        }
    }
}

/// The confidence, and what the next frame's evidence is judged against.
#[derive(Clone, Copy, Debug)]
pub(crate) struct State {
    pub confidence: f32,
    pub baseline: Baseline,
    /// The mean recognition of the last few frames.
    pub recognition: f32,
    pub lost_for: u32,
    pub probation: u32,
}

impl State {
    pub fn new(params: &Params, own_peak: f32) -> Self {
        let peak = (own_peak * params.first_peak_share).clamp(0.0, Baseline::MOST);
        let baseline =
            Baseline { peak, similarity: params.first_similarity, recognition: 1.0, frames: 1 };
        Self { confidence: 1.0, baseline, recognition: 1.0, lost_for: 0, probation: 0 }
    }

    pub fn status(&self) -> Status {
        Status::of(self.confidence)
    }

    /// A peak as a share of the baseline.
    pub fn relative(&self, peak: f32) -> f32 {
        peak / self.baseline.peak.max(1e-6)
    }

    /// Whether the target may well be somewhere else than in the box.
    pub(super) fn calls_for_search(&self, params: &Params) -> bool {
        self.is_gone(params) || self.probation > 0
    }

    /// The state after one more frame.
    pub(super) fn after(&self, params: &Params, evidence: &Evidence) -> Self {
        let (recognition, is_gone) =
            (self.recognition_after(params, evidence), self.is_gone(params));
        let verdicts = [
            self.presence(params, evidence),
            self.continuity(params, evidence),
            recognition,
            evidence.visibility,
        ];
        let ceiling =
            if is_gone && !self.proves_return(params, evidence) { params.unproved } else { 1.0 };
        let confidence = verdicts.into_iter().fold(ceiling, f32::min).max(0.0);
        if Status::of(confidence) == Status::Lost {
            return Self {
                confidence,
                recognition,
                lost_for: self.lost_for.saturating_add(1),
                ..*self
            };
        }
        let probation = if is_gone { params.probation } else { self.probation.saturating_sub(1) };
        let baseline = self.baseline.after(params.baseline_rate, evidence);
        Self { confidence, baseline, recognition, lost_for: 0, probation }
    }

    pub(super) fn prefers(&self, params: &Params, found: &Evidence) -> bool {
        let ((least, share), (weight, neutral)) = (params.find_recognition, params.find_peak_bonus);
        let bonus = weight * (self.relative(found.peak).min(1.0) - neutral);
        found.recognition + bonus > least.max(share * self.baseline.recognition)
            && found.recognition > self.recognition + params.find_lead
    }

    /// Whether the target has been lost for more than a moment.
    fn is_gone(&self, params: &Params) -> bool {
        self.lost_for >= params.gone_after
    }

    /// Something is there: the filter answers, or else the patch is plainly the target.
    fn presence(&self, params: &Params, evidence: &Evidence) -> f32 {
        (params.presence_peak_weight * self.relative(evidence.peak))
            .max(evidence.similarity - params.presence_margin)
    }

    /// Nothing sudden has happened. A target that deforms has little similarity to lose, so for it
    /// this says little.
    fn continuity(&self, params: &Params, evidence: &Evidence) -> f32 {
        let usual = self.baseline.similarity;
        let drop = (usual - evidence.similarity) / usual.max(params.least_drop_scale);
        let peak = self.relative(evidence.peak).min(params.continuity_peak_cap);
        params.continuity_base + params.continuity_peak_weight * peak
            - params.continuity_drop_weight * drop
    }

    fn recognition_after(&self, params: &Params, evidence: &Evidence) -> f32 {
        let (seen, (rise, fall)) = (evidence.recognition.clamp(0.0, 1.0), params.recognition_rates);
        let rate = match seen > self.recognition {
            _ if self.is_gone(params) => 1.0,
            true => rise,
            false => fall,
        };
        self.recognition + (seen - self.recognition) * rate
    }

    /// Whether a target that was gone is back. Colour alone proves nothing.
    fn proves_return(&self, params: &Params, evidence: &Evidence) -> bool {
        let (least, share) = params.return_recognition;
        evidence.recognition > least.max(share * self.baseline.recognition)
            && evidence.similarity > params.return_similarity * self.baseline.similarity
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAR: Evidence =
        Evidence { peak: 0.6, similarity: 0.8, recognition: 1.1, visibility: 1.0 };
    const NOTHING: Evidence = Evidence { peak: 0.05, similarity: 0.0, recognition: 0.0, ..CLEAR };

    fn after(frames: &[(Evidence, usize)]) -> State {
        let params = Params::default();
        let frames = frames.iter().flat_map(|&(evidence, count)| vec![evidence; count]);
        frames.fold(State::new(&params, 1.0), |state, evidence| state.after(&params, &evidence))
    }

    #[test]
    fn a_loss_leaves_the_baseline_alone_and_calls_for_a_search_once_it_lasts() {
        let [held, brief, long] = [0, 1, 9].map(|frames| after(&[(CLEAR, 20), (NOTHING, frames)]));
        assert_eq!([held, brief].map(|state| state.status()), [Status::Tracking, Status::Lost]);
        assert_eq!(long.baseline.peak, held.baseline.peak);
        let searches = [held, brief, long].map(|state| state.calls_for_search(&Params::default()));
        assert_eq!(searches, [false, false, true]);
    }

    #[test]
    fn colour_alone_ends_a_brief_loss_but_not_a_long_one() {
        let colorful = Evidence { similarity: 0.3, recognition: 0.9, ..CLEAR };
        let status = |frames| after(&[(CLEAR, 20), (NOTHING, frames), (colorful, 1)]).status();
        assert!(status(1) != Status::Lost && status(9) == Status::Lost);
    }

    #[test]
    fn the_search_goes_on_for_a_while_after_a_return() {
        let searches = [5, 40].map(|frames| after(&[(CLEAR, 20), (NOTHING, 9), (CLEAR, frames)]));
        assert_eq!(searches.map(|state| state.calls_for_search(&Params::default())), [true, false]);
    }
}
