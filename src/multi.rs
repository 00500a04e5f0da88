//! Many targets in one frame.

use rayon::prelude::*;

use crate::{Estimate, Frame, Result, Tracker};

impl Tracker {
    /// [Updates](Self::update) each of `trackers` with one frame, on the current `rayon` pool.
    ///
    /// The results are in the trackers' order, and are exactly those of updating one after another.
    pub fn update_all(trackers: &mut [Self], frame: &Frame) -> Vec<Result<Estimate>> {
        trackers.par_iter_mut().with_max_len(1).map(|tracker| tracker.update(frame)).collect()
    }
}
