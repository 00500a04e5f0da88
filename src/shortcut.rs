//! When the filter may skip a frame. Between two of its looks, an easy target is followed by one step of
//! the alignment, in a fifth of the time. The confidence stands meanwhile, and nothing is learned.

use crate::Result;
use crate::parameters::{check, parameters};

parameters! {
    struct Params {
        /// The most frames from one look of the filter to the next.
        period: u32 = 1,
        /// An easy target has at least this confidence, and has been learned from this many frames.
        sure: f32 = 0.7,
        samples: u32 = 16,
        /// It has at most this misfit, and a rival has at most this share of its peak.
        misfit: f32 = 0.6,
        rival: f32 = 0.6,
        /// A step is believed if the misfit has risen by less than this since the filter's look,
        rise: f32 = 0.12,
        /// and if it moves and resizes the predicted box by less than these shares of its sides.
        shift: f32 = 0.08,
        resizing: f32 = 0.04,
        /// If not even the first step is believed, none is tried for this many looks.
        rest: u32 = 3,
        /// What each skipped frame adds to the pace of the next sample.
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
    /// Whether the filter's last look showed an easy target.
    pub is_open: bool,
    /// The frames since that look.
    pub skipped: u32,
    /// The looks for which it stays closed, since it was last tried in vain.
    pub resting: u32,
}

/// What a look of the filter showed.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    /// Whether the target is tracked, with no look-alike near.
    pub is_clear: bool,
    pub confidence: f32,
    pub samples: u32,
    pub misfit: f32,
    pub rival: f32,
}

impl Shortcut {
    /// One that waits for the filter's next look.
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
    pub fn believes(&self, rise: f32, shift: f32, resizing: f32) -> bool {
        rise < self.params.rise && shift < self.params.shift && resizing < self.params.resizing
    }

    /// How many times its usual rate a stage learns at from a look, to make up for the skipped frames.
    /// What ends the shortcut is unlike them.
    pub fn pace(&self, look: Look) -> f32 {
        1.0 + self.params.catching_up * self.skipped as f32 * f32::from(self.is_easy(look))
    }

    pub fn review(&mut self, look: Look) {
        let was_in_vain = self.may_be_taken() && self.skipped == 0;
        self.resting = if was_in_vain { self.params.rest } else { self.resting.saturating_sub(1) };
        (self.is_open, self.skipped) = (self.is_easy(look) && self.resting == 0, 0);
    }

    fn is_easy(&self, Look { is_clear, confidence, samples, misfit, rival }: Look) -> bool {
        is_clear
            && confidence > self.params.sure
            && samples >= self.params.samples
            && misfit < self.params.misfit
            && rival < self.params.rival
    }
}
