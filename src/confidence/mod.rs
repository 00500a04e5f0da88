//! From the other stages' readings to one confidence, on the scale of [`Status`].
//!
//! The filter's peak cannot be the judge, since a filter that slips onto the background learns it
//! and peaks again. So confidence is the least of four verdicts: see [`State::after`].

mod gallery;
mod params;
mod state;

pub(crate) use params::Params;
#[cfg(feature = "serde")]
pub(crate) use state::Baseline;
pub(crate) use state::State;

use crate::Status;
use crate::features::TargetPatch;
use gallery::{Gallery, Similarity};
use state::Evidence;

#[derive(Clone)]
pub(crate) struct ConfidenceEstimator {
    pub params: Params,
    pub gallery: Gallery,
    pub state: State,
}

/// What the other stages read at one place.
#[derive(Clone, Copy)]
pub(crate) struct Readings<'s> {
    pub patch: &'s TargetPatch,
    /// The filter's response.
    pub peak: f32,
    /// How much the target's colours stand out in the box, if the colour cue is on.
    pub color_contrast: Option<f32>,
    /// The share of the box that is in the frame.
    pub visibility: f32,
}

/// What one frame's readings amount to.
pub(crate) struct Verdict<'s> {
    pub state: State,
    /// The patch and its similarity, if they are sure enough for the gallery.
    trusted: Option<(&'s TargetPatch, Similarity)>,
}

impl ConfidenceEstimator {
    /// For a new filter, whose response to its own patch is `own_peak`.
    pub fn new(params: Params, first: &TargetPatch, own_peak: f32) -> Self {
        Self { gallery: Gallery::new(first), state: State::new(&params, own_peak), params }
    }

    pub fn verify<'s>(&self, readings: Readings<'s>) -> Verdict<'s> {
        let (evidence, similarity) = self.weigh(readings);
        let state = self.state.after(&self.params, &evidence);
        let is_trusted =
            state.status() == Status::Tracking && readings.visibility > self.params.wholly_visible;
        Verdict { state, trusted: is_trusted.then_some((readings.patch, similarity)) }
    }

    /// Whether a place that a search found is more surely the target than the box is.
    pub fn prefers(&self, found: Readings) -> bool {
        self.state.prefers(&self.params, &self.weigh(found).0)
    }

    pub fn calls_for_search(&self) -> bool {
        self.state.calls_for_search(&self.params)
    }

    pub fn learn(&mut self, verdict: &Verdict) {
        self.state = verdict.state;
        if let Some((patch, similarity)) = verdict.trusted {
            self.gallery.learn(&self.params.gallery, patch, similarity);
        }
    }

    /// Takes `patch` as a view of the target, and ends all doubt.
    pub fn reinitialize(&mut self, patch: &TargetPatch) {
        self.gallery.add(patch);
        self.state = State { baseline: self.state.baseline, ..State::new(&self.params, 0.0) };
    }

    fn weigh(
        &self,
        Readings { patch, peak, color_contrast, visibility }: Readings,
    ) -> (Evidence, Similarity) {
        let similarity = self.gallery.compare(patch);
        let colors =
            self.params.color_weight * color_contrast.unwrap_or(self.params.neutral_contrast);
        let evidence = Evidence {
            peak,
            similarity: similarity.score,
            recognition: similarity.score + colors,
            visibility,
        };
        (evidence, similarity)
    }
}
