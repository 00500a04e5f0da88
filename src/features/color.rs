use super::cells::average_cells;
use super::intensity::luma;
use super::{ChannelGroup, FeatureExtractor, Patch, Recipe};
use crate::simd::*;

/// Keeps the chroma of nearly black cells, which is noise, near zero.
const DARKNESS: f32 = 30.0 / 255.0;

/// Beside gradients of weight 1. Light changes grey far more than chroma, so grey counts less.
const GREY_WEIGHT: f32 = 0.03;
const CHROMA_WEIGHT: f32 = 0.17;
/// High, so that the faint tints of a nearly grey scene are not amplified.
const NOISE_FLOOR: f32 = 0.02;

/// Three channels of a cell's mean colour: grey, red against green, and yellow against blue.
/// The last two are divided by the brightness, so that shade changes them little.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color {
    cell_size: usize,
}

impl Color {
    /// Colour averaged over cells of this many pixels a side. The default is 4.
    pub const fn with_cell_size(cell_size: usize) -> Self {
        Self { cell_size }
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::with_cell_size(4)
    }
}

impl FeatureExtractor for Color {
    fn name(&self) -> &str {
        "color"
    }

    fn recipe(&self) -> Option<Vec<Recipe>> {
        Some(vec![Recipe::Color { cell_size: self.cell_size }])
    }

    fn cell_size(&self) -> usize {
        self.cell_size
    }

    fn channel_groups(&self) -> Vec<ChannelGroup> {
        let grey = ChannelGroup::new(1).with_weight(GREY_WEIGHT).with_noise_floor(NOISE_FLOOR);
        vec![grey, ChannelGroup::new(2).with_weight(CHROMA_WEIGHT).with_noise_floor(NOISE_FLOOR)]
    }

    fn extract(&self, patch: &Patch, channels: &mut [f32], _scratch: &mut [f32]) {
        let cells = channels.len() / 3;
        for (plane, grid) in patch.planes().into_iter().zip(channels.chunks_exact_mut(cells)) {
            average_cells(plane, self.cell_size, grid);
        }
        let (first, rest) = channels.split_at_mut(cells);
        let (second, third) = rest.split_at_mut(cells);
        vectorized!(_simd => {
            for ((first, second), third) in first.iter_mut().zip(second).zip(third) {
                let (red, green, blue) = (*first, *second, *third);
                let per_brightness = 1.0 / ((red + green + blue).abs() + DARKNESS);
                *first = luma(red, green, blue);
                *second = 3.0 * (red - green) * per_brightness;
                *third = 1.7 * (red + green - 2.0 * blue) * per_brightness;
            }
        });
    }
}
