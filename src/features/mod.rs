//! What the filter sees: a patch of pixels, described as channels on a grid of cells.
//!
//! ```
//! use rcacf::Config;
//! use rcacf::features::{Hog, Intensity, Stack};
//!
//! let config = Config::default().with_features(Stack::new(Hog::default(), Intensity::default()));
//! ```

mod cells;
mod color;
mod hog;
mod intensity;
mod map;
mod recipe;
mod sketch;
mod stack;
mod target_patch;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use crate::sampling::Patch;
pub(crate) use cells::{CellMeans, Mapping};
pub use color::Color;
pub use hog::Hog;
pub use intensity::Intensity;
pub(crate) use map::FeatureMap;
pub(crate) use recipe::Recipe;
pub(crate) use sketch::Sketch;
pub use stack::Stack;
pub(crate) use target_patch::TargetPatch;

/// Describes a patch as channels on a square grid of cells.
///
/// An extractor holds no state: the tracker owns the buffers, and centres, scales and windows the
/// channels afterwards. See `examples/custom_features.rs`.
pub trait FeatureExtractor: Send + Sync {
    /// Identifies the extractor in errors and snapshots.
    fn name(&self) -> &str;

    /// The side of a cell in patch pixels, from 1 to
    /// [`MAX_CELL_SIZE`](crate::limits::MAX_CELL_SIZE).
    fn cell_size(&self) -> usize;

    /// The channels that [`extract`](Self::extract) fills, in order. Asked once, at `init`.
    fn channel_groups(&self) -> Vec<ChannelGroup>;

    /// The scratch values that [`extract`](Self::extract) needs for a patch of this side.
    fn scratch_len(&self, _patch_side: usize) -> usize {
        0
    }

    /// Fills all of `channels` with finite values: one row-major grid after another, each of
    /// `patch.side() / cell_size()` cells a side. Neither buffer is cleared between calls.
    fn extract(&self, patch: &Patch, channels: &mut [f32], scratch: &mut [f32]);

    /// The data from which a built-in strategy is made again.
    #[doc(hidden)]
    fn recipe(&self) -> Option<Vec<Recipe>> {
        None
    }
}

/// Lets a boxed or shared strategy be passed as any other.
macro_rules! forward_through {
    ($($pointer:ident),*) => {$(
        impl<T: FeatureExtractor + ?Sized> FeatureExtractor for $pointer<T> {
            fn name(&self) -> &str {
                (**self).name()
            }

            fn cell_size(&self) -> usize {
                (**self).cell_size()
            }

            fn channel_groups(&self) -> Vec<ChannelGroup> {
                (**self).channel_groups()
            }

            fn scratch_len(&self, patch_side: usize) -> usize {
                (**self).scratch_len(patch_side)
            }

            fn extract(&self, patch: &Patch, channels: &mut [f32], scratch: &mut [f32]) {
                (**self).extract(patch, channels, scratch)
            }

            fn recipe(&self) -> Option<Vec<Recipe>> {
                (**self).recipe()
            }
        }
    )*};
}
forward_through!(Box, Arc);

/// Channels that share a unit. On every frame the tracker scales each group to its share of the
/// total power, so that an extractor need not care about the size of its values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChannelGroup {
    /// How many channels the group has.
    pub channels: usize,
    /// The group's power, relative to the other groups'.
    pub weight: f32,
    /// The summed variance that counts as noise. A group much flatter than this stays faint.
    pub noise_floor: f32,
    /// Whether each channel loses its mean over the patch.
    pub centered: bool,
}

impl ChannelGroup {
    /// Centred channels of weight 1, with a noise floor that suits values from 0 to 1.
    pub const fn new(channels: usize) -> Self {
        Self { channels, weight: 1.0, noise_floor: 1e-4, centered: true }
    }

    /// Sets [`weight`](Self::weight).
    pub const fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Sets [`noise_floor`](Self::noise_floor).
    pub const fn with_noise_floor(self, noise_floor: f32) -> Self {
        Self { noise_floor, ..self }
    }

    /// Sets [`centered`](Self::centered).
    pub const fn with_centered(self, centered: bool) -> Self {
        Self { centered, ..self }
    }
}
