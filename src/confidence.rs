//! From the cues' readings to one confidence, on the scale of [`Status`].
//!
//! The filter's peak cannot be the judge, since a filter that slips onto the background learns it
//! and peaks again. So confidence is the least of four verdicts: see [`Gate::judge`].

use crate::Status;

/// The weight of colour contrast against likeness, and the contrast assumed with no colour cue.
const COLOR_WEIGHT: f32 = 0.8;
const NEUTRAL_CONTRAST: f32 = 0.2;
/// How fast recognition rises and falls. It falls slowly, so that one blurred frame is not a loss.
const RECOGNITION_RATES: (f32, f32) = (0.5, 0.2);
/// How fast the usual values follow, once they rest on enough frames.
const USUAL_RATE: f32 = 0.06;
/// A new filter fits its own patch too well: later frames reach about this share of its peak.
const FIRST_PEAK_SHARE: f32 = 0.6;
const FIRST_LIKENESS: f32 = 0.6;

/// After this many lost frames, the target has to be proved before it counts as found.
const GONE_AFTER: u32 = 3;
/// The confidence in a box that is not yet proved.
const UNPROVED: f32 = 0.2;
/// The frames for which the search goes on after a find, which may be of a look-alike.
const PROBATION: u32 = 30;

/// What one frame says for a box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    /// The filter's response.
    pub peak: f32,
    /// The correlation with the nearest of the gallery's views.
    pub likeness: f32,
    /// How much the target's colours stand out in the box, if the colour cue is on.
    pub color_contrast: Option<f32>,
    /// The share of the box that is in the frame.
    pub visibility: f32,
}

impl Evidence {
    /// How well the box is known by its shape and colour. The filter has no part in this.
    fn recognition(&self) -> f32 {
        self.likeness + COLOR_WEIGHT * self.color_contrast.unwrap_or(NEUTRAL_CONTRAST)
    }
}

/// What this target usually scores while it is not lost.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Usual {
    pub peak: f32,
    pub likeness: f32,
    pub recognition: f32,
    frames: u32,
}

impl Usual {
    fn after(&self, evidence: &Evidence) -> Self {
        let frames = self.frames.saturating_add(1);
        let toward = |usual: f32, seen: f32, most: f32| {
            usual + (seen.clamp(0.0, most) - usual) * USUAL_RATE.max(1.0 / frames as f32)
        };
        Self {
            peak: toward(self.peak, evidence.peak, Self::MOST),
            likeness: toward(self.likeness, evidence.likeness, 1.0),
            recognition: toward(self.recognition, evidence.recognition(), Self::MOST),
            frames,
        }
    }

    /// More than any sound filter or cue gives.
    pub const MOST: f32 = 100.0;
}

/// Judges each frame's evidence in the light of the frames before.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gate {
    pub confidence: f32,
    pub usual: Usual,
    /// The mean recognition of the last few frames.
    pub recognition: f32,
    lost_for: u32,
    probation: u32,
}

impl Gate {
    /// The gate for a new filter, whose response to its own patch is `own_peak`.
    pub fn new(own_peak: f32) -> Self {
        let peak = (own_peak * FIRST_PEAK_SHARE).clamp(0.0, Usual::MOST);
        let usual = Usual { peak, likeness: FIRST_LIKENESS, recognition: 1.0, frames: 1 };
        Self { confidence: 1.0, usual, recognition: 1.0, lost_for: 0, probation: 0 }
    }

    /// The gate after being told where the target is.
    pub fn assured(&self) -> Self {
        Self { usual: self.usual, ..Self::new(0.0) }
    }

    pub fn status(&self) -> Status {
        Status::of(self.confidence)
    }

    /// Whether the target has been lost for more than a moment.
    fn is_gone(&self) -> bool {
        self.lost_for >= GONE_AFTER
    }

    /// Whether the target may well be somewhere else than in the box.
    pub fn calls_for_search(&self) -> bool {
        self.is_gone() || self.probation > 0
    }

    /// A peak as a share of the usual one.
    pub fn strength(&self, peak: f32) -> f32 {
        peak / self.usual.peak.max(1e-6)
    }

    /// The gate after one more frame.
    pub fn judge(&self, evidence: &Evidence) -> Self {
        let recognition = self.recognition_after(evidence);
        let verdicts =
            [self.presence(evidence), self.continuity(evidence), recognition, evidence.visibility];
        let ceiling = if self.is_gone() && !self.proves_return(evidence) { UNPROVED } else { 1.0 };
        let confidence = verdicts.into_iter().fold(ceiling, f32::min).max(0.0);
        if Status::of(confidence) == Status::Lost {
            return Self {
                confidence,
                recognition,
                lost_for: self.lost_for.saturating_add(1),
                ..*self
            };
        }
        let probation = if self.is_gone() { PROBATION } else { self.probation.saturating_sub(1) };
        Self { confidence, usual: self.usual.after(evidence), recognition, lost_for: 0, probation }
    }

    /// Whether a place that a search found is more surely the target than the box is. The bar is
    /// high, since a frame has many places and some are bound to look a little like the target.
    pub fn prefers(&self, found: &Evidence) -> bool {
        const LEAST: f32 = 0.5;
        const SHARE_OF_USUAL: f32 = 0.55;
        const LEAD: f32 = 0.15;
        let bonus = 0.3 * (self.strength(found.peak).min(1.0) - 0.6);
        found.recognition() + bonus > LEAST.max(SHARE_OF_USUAL * self.usual.recognition)
            && found.recognition() > self.recognition + LEAD
    }

    /// Something is there: the filter answers, or else the close-up is plainly the target.
    fn presence(&self, evidence: &Evidence) -> f32 {
        (0.7 * self.strength(evidence.peak)).max(evidence.likeness - 0.1)
    }

    /// Nothing sudden has happened. A target that deforms has little likeness to lose, so for it
    /// this says little.
    fn continuity(&self, evidence: &Evidence) -> f32 {
        let drop = (self.usual.likeness - evidence.likeness) / self.usual.likeness.max(0.85);
        0.58 + 0.3 * self.strength(evidence.peak).min(1.2) - 0.9 * drop
    }

    fn recognition_after(&self, evidence: &Evidence) -> f32 {
        let (seen, (rise, fall)) = (evidence.recognition().clamp(0.0, 1.0), RECOGNITION_RATES);
        let rate = match seen > self.recognition {
            _ if self.is_gone() => 1.0,
            true => rise,
            false => fall,
        };
        self.recognition + (seen - self.recognition) * rate
    }

    /// Whether a target that was gone is back. Colour alone proves nothing.
    fn proves_return(&self, evidence: &Evidence) -> bool {
        const LEAST: f32 = 0.4;
        evidence.recognition() > LEAST.max(0.5 * self.usual.recognition)
            && evidence.likeness > 0.45 * self.usual.likeness
    }
}
