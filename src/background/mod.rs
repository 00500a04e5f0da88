//! The choice of the background that the filter learns to ignore.
//!
//! The first candidates are the four boxes of the target's size above, below, left and right of its last
//! position. Look-alikes in the search region follow: see [`Origin`]. Only the selected ones are ever
//! transformed.
//!
//! ```
//! use rcacf::Config;
//! use rcacf::background::StrongestResponse;
//!
//! let config = Config::default().with_selector(StrongestResponse);
//! ```

mod recipe;

use std::sync::Arc;

use crate::BoundingBox;
pub(crate) use recipe::Recipe;

/// Picks the background patches to suppress, whenever the filter is
/// [solved](crate::Config::with_solve_after). See `examples/custom_selector.rs`.
pub trait BackgroundSelector: Send + Sync {
    /// Identifies the selector in errors and snapshots.
    fn name(&self) -> &str;

    /// Sets `selected[i]`, which starts as `false`, for each of the `candidates` to suppress.
    ///
    /// `provisional` is where the filter in hand puts the target. A patch wholly outside the frame
    /// is no candidate, so there may be none. There are at most
    /// [`MAX_CANDIDATES`](crate::limits::MAX_CANDIDATES).
    fn select(&self, candidates: &[Candidate], provisional: BoundingBox, selected: &mut [bool]);

    /// The data from which a built-in strategy is made again.
    #[doc(hidden)]
    fn recipe(&self) -> Option<Recipe> {
        None
    }
}

/// Lets a boxed or shared strategy be passed as any other.
macro_rules! forward_through {
    ($($pointer:ident),*) => {$(
        impl<T: BackgroundSelector + ?Sized> BackgroundSelector for $pointer<T> {
            fn name(&self) -> &str {
                (**self).name()
            }

            fn select(&self, candidates: &[Candidate], provisional: BoundingBox, selected: &mut [bool]) {
                (**self).select(candidates, provisional, selected)
            }

            fn recipe(&self) -> Option<Recipe> {
                (**self).recipe()
            }
        }
    )*};
}
forward_through!(Box, Arc);

/// A patch beside the target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Where the patch is in the frame.
    pub bbox: BoundingBox,
    /// The strongest response of the filter in hand inside the patch.
    pub response: f32,
    /// Why it is a candidate.
    pub origin: Origin,
}

/// Why a patch is a [`Candidate`]. The `paper` preset has neighbours alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// It is above, below, left or right of the target.
    #[default]
    Neighbor,
    /// The filter has its second peak there.
    Rival,
    /// Something like the target was seen there in an earlier frame.
    Distractor,
    /// The caller says that another object is there.
    Other,
}

impl Candidate {
    /// A neighbour, for trying a selector by itself.
    pub const fn new(bbox: BoundingBox, response: f32) -> Self {
        Self { bbox, response, origin: Origin::Neighbor }
    }
}

/// The patch nearest to the provisional position, into which the target is moving: the paper's
/// rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NearestPatch;

impl BackgroundSelector for NearestPatch {
    fn name(&self) -> &str {
        "nearest-patch"
    }

    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::NearestPatch {})
    }

    fn select(&self, candidates: &[Candidate], provisional: BoundingBox, selected: &mut [bool]) {
        select_least(candidates, selected, |patch| {
            (patch.bbox.center() - provisional.center()).norm()
        });
    }
}

/// The patch that looks most like the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StrongestResponse;

impl BackgroundSelector for StrongestResponse {
    fn name(&self) -> &str {
        "strongest-response"
    }

    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::StrongestResponse {})
    }

    fn select(&self, candidates: &[Candidate], _provisional: BoundingBox, selected: &mut [bool]) {
        select_least(candidates, selected, |patch| -patch.response);
    }
}

/// Every patch: the context-aware filter that the paper improves on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AllPatches;

impl BackgroundSelector for AllPatches {
    fn name(&self) -> &str {
        "all-patches"
    }

    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::AllPatches {})
    }

    fn select(&self, _candidates: &[Candidate], _provisional: BoundingBox, selected: &mut [bool]) {
        selected.fill(true);
    }
}

/// No patch: the plain correlation filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoBackground;

impl BackgroundSelector for NoBackground {
    fn name(&self) -> &str {
        "no-background"
    }

    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::NoBackground {})
    }

    fn select(&self, _candidates: &[Candidate], _provisional: BoundingBox, _selected: &mut [bool]) {
    }
}

fn select_least(candidates: &[Candidate], selected: &mut [bool], cost: impl Fn(&Candidate) -> f32) {
    let costs = candidates.iter().map(cost).zip(selected);
    if let Some((_, choice)) = costs.min_by(|a, b| a.0.total_cmp(&b.0)) {
        *choice = true;
    }
}
