use super::cells::{CellMeans, Mapping};
use super::intensity::luma;
use super::{ChannelGroup, FeatureExtractor, Patch, Recipe};
use crate::simd::*;

/// Keeps the chroma of nearly black cells, which is noise, near zero.
const DARKNESS: f32 = 30.0 / 255.0;

/// They stretch the two axes of chroma to about one range.
const RED_GREEN_GAIN: f32 = 3.0;
const YELLOW_BLUE_GAIN: f32 = 1.7;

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
        CellMeans::of_colors(patch, self.cell_size).map(Opponents { channels, cells });
    }
}

struct Opponents<'a> {
    channels: &'a mut [f32],
    cells: usize,
}

impl Mapping<3> for Opponents<'_> {
    #[inline(always)]
    fn put<S: Simd>(&mut self, [red, green, blue]: [Wide<S>; 3], at: usize) {
        let per_brightness = 1.0 / ((red + green + blue).abs() + DARKNESS);
        store(luma(red, green, blue), self.channels, at);
        store((red - green) * RED_GREEN_GAIN * per_brightness, self.channels, self.cells + at);
        store(
            (red + green - blue * 2.0) * YELLOW_BLUE_GAIN * per_brightness,
            self.channels,
            2 * self.cells + at,
        );
    }
}
