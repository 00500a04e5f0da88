use super::cells::average_cells;
use super::{ChannelGroup, FeatureExtractor, Patch, Recipe};
use crate::simd::*;

/// Beside gradients of weight 1.
const WEIGHT: f32 = 0.2;
/// High, so that a flat patch of background stays fainter than the target.
const NOISE_FLOOR: f32 = 0.05;

/// One channel of grey: the paper's feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Intensity {
    cell_size: usize,
}

impl Intensity {
    /// Grey averaged over cells of this many pixels a side. The default is 1.
    pub const fn with_cell_size(cell_size: usize) -> Self {
        Self { cell_size }
    }
}

impl Default for Intensity {
    fn default() -> Self {
        Self::with_cell_size(1)
    }
}

impl FeatureExtractor for Intensity {
    fn name(&self) -> &str {
        "intensity"
    }

    fn recipe(&self) -> Option<Vec<Recipe>> {
        Some(vec![Recipe::Intensity { cell_size: self.cell_size }])
    }

    fn cell_size(&self) -> usize {
        self.cell_size
    }

    fn channel_groups(&self) -> Vec<ChannelGroup> {
        vec![ChannelGroup::new(1).with_weight(WEIGHT).with_noise_floor(NOISE_FLOOR)]
    }

    fn scratch_len(&self, patch_side: usize) -> usize {
        patch_side * patch_side
    }

    fn extract(&self, patch: &Patch, channels: &mut [f32], scratch: &mut [f32]) {
        let [red, green, blue] = patch.planes();
        vectorized!(_simd => {
            for (((grey, red), green), blue) in scratch.iter_mut().zip(red).zip(green).zip(blue) {
                *grey = luma(*red, *green, *blue);
            }
        });
        average_cells(scratch, self.cell_size, channels);
    }
}

/// BT.601's weights.
#[inline(always)]
pub(super) fn luma(red: f32, green: f32, blue: f32) -> f32 {
    0.299 * red + 0.587 * green + 0.114 * blue
}
