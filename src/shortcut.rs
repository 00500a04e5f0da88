//! When the filter may skip a frame. Between two runs of the filter, an easy target is followed by one step
//! of the alignment, in a fifth of the time. Meanwhile the confidence stays as it was, and nothing is learned.

use crate::Result;
use crate::parameters::{check, parameters};

parameters! {
    struct Params {
        /// The most frames from one run of the filter to the next.
        period: u32 = 1,
        /// An easy target has at least this confidence, and has been learned from this many frames.
        min_confidence: f32 = 0.7,
        min_samples: u32 = 16,
        /// It has at most this misfit, and the filter's second peak has at most this share of the first.
        max_misfit: f32 = 0.6,
        max_second_peak: f32 = 0.6,
        /// A step is accepted if the misfit has risen by less than this since the filter last ran,
        max_misfit_rise: f32 = 0.12,
        /// and if it moves and resizes the predicted box by less than these shares of its sides.
        max_shift: f32 = 0.08,
        max_resizing: f32 = 0.04,
        /// If not even the first step is accepted, none is tried for this many runs of the filter.
        backoff: u32 = 3,
        /// What each skipped frame adds to the learning rates of the next sample, as a share of them.
        catching_up: f32 = 0.7,
    }
}

impl Params {
    pub fn check(&self) -> Result<()> {
        check("filter_period", self.period as f32, 1.0..=16.0)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Shortcut {
    pub params: Params,
    /// Whether the filter's last run showed an easy target.
    pub is_open: bool,
    /// The frames since that run.
    pub skipped: u32,
    /// The runs for which it stays closed, since it was last tried in vain.
    pub resting: u32,
}

/// What a run of the filter showed.
#[derive(Clone, Copy)]
pub(crate) struct FilterRun {
    /// Whether the target is tracked, with no look-alike near.
    pub is_clear: bool,
    pub confidence: f32,
    pub samples: u32,
    pub misfit: f32,
    pub second_peak: f32,
}

impl Shortcut {
    /// One that waits for the filter's next run.
    pub fn closed(params: Params) -> Self {
        Self { params, is_open: false, skipped: 0, resting: 0 }
    }

    pub fn close(&mut self) {
        *self = Self::closed(self.params);
    }

    pub fn may_be_taken(&self) -> bool {
        self.is_open && self.skipped + 1 < self.params.period
    }

    /// Whether the filter could add nothing to a step with this `rise` of the misfit.
    pub fn accepts(&self, rise: f32, shift: f32, resizing: f32) -> bool {
        rise < self.params.max_misfit_rise
            && shift < self.params.max_shift
            && resizing < self.params.max_resizing
    }

    /// How many times its usual rate a stage learns at from a run, to make up for the skipped frames.
    /// A frame that ends the shortcut is unlike the skipped ones, and so does not stand for them.
    pub fn learning_gain(&self, run: FilterRun) -> f32 {
        1.0 + self.params.catching_up * self.skipped as f32 * f32::from(self.is_easy(run))
    }

    pub fn review(&mut self, run: FilterRun) {
        let was_in_vain = self.may_be_taken() && self.skipped == 0;
        self.resting =
            if was_in_vain { self.params.backoff } else { self.resting.saturating_sub(1) };
        (self.is_open, self.skipped) = (self.is_easy(run) && self.resting == 0, 0);
    }

    fn is_easy(
        &self,
        FilterRun { is_clear, confidence, samples, misfit, second_peak }: FilterRun,
    ) -> bool {
        is_clear
            && confidence > self.params.min_confidence
            && samples >= self.params.min_samples
            && misfit < self.params.max_misfit
            && second_peak < self.params.max_second_peak
    }
}
