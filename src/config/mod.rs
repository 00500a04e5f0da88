//! The strategies, and each stage's parameters.

#[cfg(feature = "serde")]
mod data;
mod presets;
mod settings;

use std::sync::Arc;

use crate::background::BackgroundSelector;
use crate::features::FeatureExtractor;
use crate::restoration::Restoration;
use crate::simd::LANES;
use crate::{
    Result, association, color, dcf, distractors, lifecycle, motion, network, redetect, refine,
    schedule, shortcut, verifier,
};

/// The strategies and numbers of a [`Tracker`](crate::Tracker). Start from a preset:
///
/// | Preset | Features | Follows | Finds a lost target |
/// |---|---|---|---|
/// | [`default`](Self::default) | HOG and colour, 128 pixels a side | position, size, aspect, angle | anywhere |
/// | [`fast`](Self::fast) | HOG and colour, 64 pixels a side | position, size, aspect, angle | anywhere |
/// | [`paper`](Self::paper) | grey, 64 pixels a side | position | where it was lost |
///
/// Numbers are checked by [`Tracker::init`](crate::Tracker::init). Cloning is cheap, and shares the
/// strategies.
///
/// With the feature `serde`, a config of built-in strategies can be saved and loaded. The keys are the
/// getters' names, and any that is missing comes from the preset. In TOML:
///
/// ```toml
/// preset = "fast"
/// learning_rate = 0.02
/// features = [{ name = "light-hog" }, { name = "color", cell_size = 2 }]
/// restoration = { name = "wiener", noise_weight = 3.0 }
/// selector = { name = "strongest-response" }
/// ```
#[derive(Clone)]
pub struct Config {
    pub(crate) preset: &'static str,
    pub(crate) strategies: dcf::Strategies,
    pub(crate) motion: motion::Params,
    pub(crate) dcf: dcf::Params,
    pub(crate) color: color::Params,
    pub(crate) refine: refine::Params,
    pub(crate) network: network::Params,
    pub(crate) verifier: verifier::Params,
    pub(crate) schedule: schedule::Params,
    pub(crate) lifecycle: lifecycle::Params,
    pub(crate) distractors: distractors::Params,
    pub(crate) redetect: redetect::Params,
    pub(crate) shortcut: shortcut::Params,
    pub(crate) association: association::Params,
}

impl Config {
    /// The name of the preset that this began as.
    pub fn preset_name(&self) -> &'static str {
        self.preset
    }

    /// Sets what the filter sees.
    pub fn with_features(mut self, features: impl FeatureExtractor + 'static) -> Self {
        self.strategies.features = Arc::new(features);
        self
    }

    /// See [`with_features`](Self::with_features).
    pub fn features(&self) -> &Arc<dyn FeatureExtractor> {
        &self.strategies.features
    }

    /// Sets how the filter is restored.
    pub fn with_restoration(mut self, restoration: impl Restoration + 'static) -> Self {
        self.strategies.restoration = Arc::new(restoration);
        self
    }

    /// See [`with_restoration`](Self::with_restoration).
    pub fn restoration(&self) -> &Arc<dyn Restoration> {
        &self.strategies.restoration
    }

    /// Sets which background patches are suppressed.
    pub fn with_selector(mut self, selector: impl BackgroundSelector + 'static) -> Self {
        self.strategies.selector = Arc::new(selector);
        self
    }

    /// See [`with_selector`](Self::with_selector).
    pub fn selector(&self) -> &Arc<dyn BackgroundSelector> {
        &self.strategies.selector
    }

    /// Sets the pixels along a side of the patch to which the search region is resampled, from 16 to
    /// 1024. Until it is set, it is the preset's, or 32 of the extractor's cells if that is more.
    ///
    /// The grid has this many over the extractor's cell size, moved to the nearest multiple of 16. It
    /// may not pass [`MAX_GRID_SIDE`](crate::limits::MAX_GRID_SIDE). Grids of 32, 64, 128 and 256 cells
    /// have a faster transform than the others.
    pub fn with_patch_side(mut self, pixels: usize) -> Self {
        (self.dcf.patch_side, self.dcf.least_cells) = (pixels, LANES);
        self
    }

    /// See [`with_patch_side`](Self::with_patch_side).
    pub fn patch_side(&self) -> usize {
        self.dcf.patch_side.max(self.features().cell_size().saturating_mul(self.dcf.least_cells))
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.dcf.check()?;
        self.shortcut.check()?;
        self.color.check()?;
        self.association.check()?;
        self.motion.check()
    }
}
