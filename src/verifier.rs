//! From what the stages read at a place to the log-odds that the target is there.
//!
//! The network's answer counts most. The filter and the alignment add to it, and without a network they
//! stand in for it.

use crate::parameters::parameters;
use crate::simd::ramp;

parameters! {
    /// The log-odds are a sum of terms with these weights.
    struct Weights {
        bias: f32 = 0.0,
        /// For the share of its usual peak that the filter falls short of.
        peak: f32 = 1.6,
        /// For the logarithm of how many times its usual misfit the alignment has. A rigid target thus has
        /// far more to lose than one that never fitted well.
        misfit_rise: f32 = 1.8,
        /// For the similarity with the running template.
        similarity: f32 = 0.0,
        /// For how far the similarity with the initial template is above `min_initial_similarity`.
        initial_similarity: f32 = 7.0,
    }
}

parameters! {
    struct Params {
        with_network: Weights = Weights::default(),
        without_network: Weights =
            Weights { bias: -2.4, peak: 5.0, misfit_rise: 0.5, similarity: 3.0, initial_similarity: 8.0 },
        /// Unrelated patches often correlate this well, so only the excess counts.
        min_initial_similarity: f32 = 0.3,
        /// The IoU that the network usually expects of its box. A box that it expects more of scores higher.
        usual_quality: f32 = 0.8,
        quality_weight: f32 = 18.0,
        /// The share of its usual peak that the filter is assumed to have where it has not looked.
        unexamined_peak: f32 = 0.6,
        /// This is added to both misfits before they are compared, so that noise on a perfect fit does not count.
        min_misfit: f32 = 0.08,
        /// The network's log-odds under which a place is not worth the filter's and the alignment's time.
        min_promising_log_odds: f32 = -3.0,
        /// A challenger may score this much under the target's usual log-odds. It loses any further shortfall
        /// again, so that a target that was always clear is not exchanged for a vague likeness.
        shortfall_margin: f32 = 3.5,
        /// The learning rate of the usual log-odds, and their upper limit.
        usual_log_odds_rate: f32 = 0.1,
        max_usual_log_odds: f32 = 8.0,
        /// A box loses log-odds if less than this share of it is in the frame, and this many if none is.
        min_visibility: f32 = 0.5,
        outside_penalty: f32 = 16.0,
        /// The log-odds that a place loses for each unit of the logarithm of its distance. The distance is
        /// measured in how far the target may have strayed.
        distance_penalty: f32 = 1.9,
        /// How far a lost target may stray in each frame, in its sides.
        straying: f32 = 0.2,
        /// The distances, in sides, at which the ambiguity counts for nothing and in full.
        ambiguous_distances: (f32, f32) = (1.0, 3.0),
        /// How fast the usual values follow, once they rest on enough frames.
        usual_rate: f32 = 0.06,
        /// A new filter fits its own patch too well: later frames reach about this share of its peak.
        first_peak_share: f32 = 0.6,
    }
}

/// What the filter and the alignment read at one place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Readings {
    pub peak: f32,
    /// The share of the patch that the alignment's running template does not explain, now and usually.
    pub misfit: f32,
    pub usual_misfit: f32,
    /// The patch's normalised correlation with the initial template.
    pub initial_similarity: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Verifier {
    pub params: Params,
    /// The running mean of the filter's peak, and the frames that it rests on.
    pub usual_peak: f32,
    pub samples: u32,
    /// The running mean of the log-odds that the target has had by its appearance.
    pub usual_log_odds: f32,
}

impl Verifier {
    /// More than any sound filter gives.
    pub const MOST_PEAK: f32 = 100.0;

    /// For a new filter, whose response to its own patch is `own_peak`.
    pub fn new(params: Params, own_peak: f32) -> Self {
        let usual_peak = (own_peak * params.first_peak_share).clamp(0.0, Self::MOST_PEAK);
        Self { params, usual_peak, samples: 1, usual_log_odds: 0.0 }
    }

    /// A peak as a share of the usual one.
    pub fn relative(&self, peak: f32) -> f32 {
        // A flat first box has no peak to divide by.
        peak / self.usual_peak.max(1e-6)
    }

    /// The network's log-odds that the target is at a place, and that its box there is a good one.
    pub fn with_quality(&self, log_odds: f32, quality: f32) -> f32 {
        log_odds + self.params.quality_weight * (quality - self.params.usual_quality)
    }

    /// By the appearance of a place, with the network's log-odds if there is a network.
    pub fn log_odds(&self, readings: &Readings, network: Option<f32>) -> f32 {
        let Params { with_network, without_network, min_initial_similarity, min_misfit, .. } =
            &self.params;
        let weights = if network.is_some() { with_network } else { without_network };
        network.unwrap_or(0.0)
            + weights.bias
            + weights.peak * (self.relative(readings.peak).clamp(0.0, 1.0) - 1.0)
            - weights.misfit_rise
                * ((readings.misfit + min_misfit) / (readings.usual_misfit + min_misfit))
                    .ln()
                    .max(0.0)
            + weights.similarity * (1.0 - readings.misfit).max(0.0).sqrt()
            + weights.initial_similarity
                * (readings.initial_similarity - min_initial_similarity).max(0.0)
    }

    /// For a place that only the network has looked at.
    pub fn unexamined(&self, network: f32, usual_misfit: f32) -> f32 {
        let peak = self.params.unexamined_peak * self.usual_peak;
        self.log_odds(
            &Readings { peak, misfit: 1.0, usual_misfit, initial_similarity: 0.0 },
            Some(network),
        )
    }

    /// What the filter and the alignment add to the network's log-odds.
    pub fn support(&self, readings: &Readings) -> f32 {
        self.log_odds(readings, Some(0.0))
    }

    /// The penalty for a challenger that has these `log_odds` by its appearance.
    pub fn shortfall_penalty(&self, log_odds: f32) -> f32 {
        (self.usual_log_odds - self.params.shortfall_margin - log_odds).max(0.0)
    }

    /// The penalty for a box of which this share is in the frame.
    pub fn visibility_penalty(&self, share: f32) -> f32 {
        self.params.outside_penalty * (1.0 - share / self.params.min_visibility).max(0.0)
    }

    /// The penalty for a place `distance` sides from where the target should be, after this many `frames` of
    /// searching. Distractors have scored the log-odds `ambiguity`, so a far place has to beat that too.
    pub fn motion_penalty(&self, distance: f32, frames: u32, ambiguity: f32) -> f32 {
        let reach = 1.0 + self.params.straying * frames as f32;
        self.params.distance_penalty * (distance / reach).ln_1p()
            + ambiguity * ramp(distance, self.params.ambiguous_distances)
    }

    /// Learns what the target scores, at `gain` times the usual rate, and returns the rate that it took.
    pub fn learn(&mut self, readings: &Readings, log_odds: f32, gain: f32) -> f32 {
        let Params { usual_log_odds_rate: rate, max_usual_log_odds: most, .. } = self.params;
        self.usual_log_odds +=
            (rate * gain).min(1.0) * (log_odds.clamp(0.0, most) - self.usual_log_odds);
        self.samples = self.samples.saturating_add(1);
        let rate = (gain * self.params.usual_rate.max(1.0 / self.samples as f32)).min(1.0);
        self.usual_peak += rate * (readings.peak.clamp(0.0, Self::MOST_PEAK) - self.usual_peak);
        rate
    }
}
