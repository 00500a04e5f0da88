//! From the cues' readings to one confidence, on the scale of [`Status`].

use crate::Status;

/// What one frame says for the box that was found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    /// The filter's response, which would be 1 for a perfect filter and an unchanged target.
    pub peak: f32,
    /// The correlation with the nearest of the gallery's views.
    pub likeness: f32,
    pub first: f32,
    /// How much the target's colours stand out in the box, if the colour cue is on.
    pub color_contrast: Option<f32>,
}

/// Judges evidence by what is usual for this target.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gate {
    pub usual_peak: f32,
    pub usual_likeness: f32,
    /// The recent mean of how well the target was recognised.
    pub recognition: f32,
    /// The frames for which the target has been lost.
    pub lost_for: u32,
    pub confidence: f32,
}

impl Gate {
    /// `own_peak` is the filter's response to the patch that it was made from.
    pub fn new(own_peak: f32) -> Self {
        Self {
            usual_peak: own_peak * knob!("peak0", 0.7),
            usual_likeness: knob!("like0", 0.8),
            recognition: 1.0,
            lost_for: 0,
            confidence: 1.0,
        }
    }

    pub fn status(&self) -> Status {
        Status::of(self.confidence)
    }

    /// The gate after one more frame.
    pub fn judge(&self, evidence: &Evidence) -> Self {
        let strength = evidence.peak / self.usual_peak.max(1e-6);
        let recognized = (knob!("e_like", 1.0) * evidence.likeness
            + knob!("e_first", 0.0) * evidence.first
            + knob!("e_col", 0.8) * evidence.color_contrast.unwrap_or(0.2)
            + knob!("e_peak", 0.0) * evidence.peak
            + knob!("e_0", -0.05))
        .clamp(0.0, 1.0);
        let recognition = self.recognition
            + (recognized - self.recognition)
                * if recognized > self.recognition {
                    knob!("e_up", 0.5)
                } else {
                    knob!("e_down", 0.2)
                };
        let mut confidence = (knob!("c_ratio", 0.7) * strength)
            .min(recognition)
            .min(evidence.likeness / self.usual_likeness + knob!("c_rel", 0.2));
        if self.lost_for >= knob!("settle", 3.0) as u32
            && evidence.likeness < knob!("back", 0.5) * self.usual_likeness
        {
            confidence = confidence.min(0.2);
        }
        let confidence = confidence.max(0.0).min(1.0);
        let mut next = Self { recognition, confidence, lost_for: 0, ..*self };
        if next.status() == Status::Lost {
            next.lost_for = self.lost_for.saturating_add(1);
        } else {
            next.usual_peak += (evidence.peak - self.usual_peak) * knob!("prate", 0.05);
            next.usual_likeness +=
                (evidence.likeness.max(0.1) - self.usual_likeness) * knob!("urate", 0.05);
        }
        next
    }

    /// Whether a place far from the box is worth a closer look.
    pub fn is_promising(&self, peak: f32) -> bool {
        peak > knob!("sratio", 0.5) * self.usual_peak
    }

    /// Whether to leave the box for a place that has this likeness.
    pub fn is_convincing(&self, likeness: f32) -> bool {
        likeness
            > knob!("slike", 0.55).max(knob!("srel", 0.6) * self.usual_likeness).max(
                if self.lost_for > 0 { 0.0 } else { self.usual_likeness + knob!("smargin", 0.15) },
            )
    }
}
