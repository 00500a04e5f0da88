use std::sync::Arc;

use crate::background::BackgroundSelector;
use crate::features::FeatureExtractor;
use crate::limits::{MAX_CELL_SIZE, MAX_GRID_SIDE};
use crate::parameters::{check, parameters};
use crate::restoration::Restoration;
use crate::simd::LANES;
use crate::{Error, Result};

parameters! {
    struct Params {
        /// The pixels along a side of the resampled search region.
        patch_side: usize = 128,
        /// The patch grows to this many cells, for an extractor with larger ones than the preset's.
        least_cells: usize = 32,
        /// The search region's side over the target's.
        padding: f32 = 4.3,
        shape: RegionShape = RegionShape::Square,
        /// The least and the most padding of a square region on either axis. They keep room beside
        /// a long target, and a few cells across it.
        padding_limits: (f32, f32) = (1.8, 10.0),
        /// The label's σ over the target's side.
        label_width: f32 = 0.075,
        learning_rate: f32 = 0.016,
        /// The share of the model that is replaced before the filter is solved again. As in ECO, solving
        /// for every frame tracks no better.
        solve_after: f32 = 0.09,
        /// How many times that rate is added for a target that changes its shape freely.
        reshaping: f32 = 8.0,
        /// The share of the box's slide over the target that the model goes along with at once.
        slide_share: f32 = 0.33,
        /// a, the weight of the first frame's patch.
        anchor_weight: f32 = 0.25,
        /// The share of the first patch's power that is taken for noise, until some is measured.
        first_noise: f32 = 0.1,
        /// λ, the weight of the selected background.
        background_weight: f32 = 10.0,
        /// The share of B that each selection replaces. One patch alone is too noisy.
        background_rate: f32 = 0.25,
        background_source: BackgroundSource = BackgroundSource::Cut,
        /// How far a cut patch's weights reach from its middle, in target sizes.
        background_reach: f32 = 1.2,
        /// The share of a candidate's side in which its response is read, clear of the target's peak.
        candidate_interior: f32 = 0.7,
        /// The share of the target's peak from which a rival is a candidate.
        least_rival: f32 = 0.3,
        /// Whether the filter is confined to the target's box, as BACF's is.
        support_constraint: bool = true,
        /// The share of the box's sides that it is confined to. The rim often holds background.
        support: f32 = 0.9,
        /// The corners hold more of it. They lose this much weight, between these halves of a side.
        rounding: f32 = 0.5,
        rounded: (f32, f32) = (0.5, 1.3),
        /// ρ for each of ADMM's steps, where the features' power is 1. A third tracks no better.
        admm_penalties: [f32; 2] = [0.06, 1.6],
        /// The window function hides what is far from the middle, so a move of more than this many
        /// target sides earns a second look.
        long_move: f32 = 0.62,
        /// The target sizes that its own peak covers. A rival lies outside them.
        peak_extent: f32 = 1.2,
        /// Where the window function is lower than this, a peak is mostly noise, and is raised no more.
        least_window: f32 = 0.4,
        /// A move of fewer cells than this is within the filter's own bias, and counts as none.
        short_move: f32 = 0.08,
        /// The learning rates for a corrected box whose content the filter knows, and does not know.
        correction_rates: (f32, f32) = (0.1, 0.5),
        /// The share of its usual peak at which the filter knows a corrected box's content.
        known_peak: f32 = 0.5,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum RegionShape {
    /// As near to a square as the limits allow.
    Square,
    /// The target's own.
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum BackgroundSource {
    /// From the features of the search region, at no cost but the transform.
    Cut,
    /// A whole search region of its own, as in the paper.
    Sampled,
}

/// The parts of the filter that a user can swap.
#[derive(Clone)]
pub(crate) struct Strategies {
    pub features: Arc<dyn FeatureExtractor>,
    pub restoration: Arc<dyn Restoration>,
    pub selector: Arc<dyn BackgroundSelector>,
}

impl Params {
    pub fn check(&self) -> Result<()> {
        check("patch_side", self.patch_side as f32, 16.0..=1024.0)?;
        check("padding", self.padding, 1.5..=8.0)?;
        check("label_width", self.label_width, 0.01..=0.5)?;
        check("learning_rate", self.learning_rate, 0.0..=1.0)?;
        check("solve_after", self.solve_after, 0.0..=1.0)?;
        check("anchor_weight", self.anchor_weight, 0.0..=100.0)?;
        check("background_weight", self.background_weight, 0.0..=1e4)
    }

    /// The cells along a side of the grid, which is a whole number of vectors.
    pub fn grid_side(&self, features: &dyn FeatureExtractor) -> Result<usize> {
        let cell_size = check_cell_size(features)?;
        check("patch_side", self.patch_side as f32, 16.0..=(MAX_GRID_SIDE * cell_size) as f32)?;
        let vectors = (self.patch_side as f32 / (cell_size * LANES) as f32).round() as usize;
        Ok((vectors.max(1) * LANES).max(self.least_cells))
    }
}

pub(crate) fn check_cell_size(features: &dyn FeatureExtractor) -> Result<usize> {
    let cell_size = features.cell_size();
    if !(1..=MAX_CELL_SIZE).contains(&cell_size) {
        let problem =
            format!("has cells of {cell_size} pixels, but must have 1 to {MAX_CELL_SIZE}");
        return Err(Error::strategy(features.name(), problem));
    }
    Ok(cell_size)
}
