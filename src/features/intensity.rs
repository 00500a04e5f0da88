use super::cells::{CellMeans, Mapping};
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

    fn extract(&self, patch: &Patch, channels: &mut [f32], _scratch: &mut [f32]) {
        CellMeans::of_colors(patch, self.cell_size).map(Grey(channels));
    }
}

struct Grey<'a>(&'a mut [f32]);

impl Mapping<3> for Grey<'_> {
    #[inline(always)]
    fn put<S: Simd>(&mut self, [red, green, blue]: [Wide<S>; 3], at: usize) {
        store(luma(red, green, blue), self.0, at);
    }
}

/// BT.601's weights.
#[inline(always)]
pub(super) fn luma<S: Simd>(red: Wide<S>, green: Wide<S>, blue: Wide<S>) -> Wide<S> {
    red.mul_add(0.299, green.mul_add(0.587, blue * 0.114))
}
