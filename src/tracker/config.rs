use std::fmt;
use std::sync::Arc;

use crate::background::{BackgroundSelector, NearestPatch};
use crate::features::{Color, FeatureExtractor, Hog, Intensity, Stack};
use crate::restoration::{Restoration, Wiener};

/// c
#[derive(Clone)]
pub struct Config {
    pub(crate) features: Arc<dyn FeatureExtractor>,
    pub(crate) restoration: Arc<dyn Restoration>,
    pub(crate) selector: Arc<dyn BackgroundSelector>,
    pub(crate) patch_side: usize,
    pub(crate) padding: f32,
    pub(crate) label_width: f32,
    pub(crate) learning_rate: f32,
    pub(crate) anchor_weight: f32,
    pub(crate) background_weight: f32,
    pub(crate) color_weight: f32,
    pub(crate) paper: bool,
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Config")
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            features: Arc::new(Stack::new(
                Hog::default(),
                Color::with_cell_size(Hog::default().cell),
            )),
            restoration: Arc::new(Wiener::default()),
            selector: Arc::new(NearestPatch),
            patch_side: knob!("patch", 128.0) as usize,
            padding: knob!("pad", 4.0),
            label_width: knob!("sigma", 0.0625),
            learning_rate: knob!("rate", 0.015),
            anchor_weight: knob!("anchor", 0.25),
            background_weight: knob!("lambda", 1.0),
            color_weight: knob!("color", 0.5),
            paper: false,
        }
    }
}

impl Config {
    /// f
    pub fn fast() -> Self {
        Self::default()
    }
    /// p
    pub fn paper() -> Self {
        Self {
            features: Arc::new(Intensity::default()),
            patch_side: knob!("patch", 64.0) as usize,
            padding: knob!("pad", 3.0),
            label_width: knob!("sigma", 0.1),
            learning_rate: knob!("rate", 0.05),
            background_weight: knob!("lambda", 20.0),
            color_weight: 0.0,
            paper: true,
            ..Self::default()
        }
    }
    /// r
    pub fn with_restoration(self, restoration: impl Restoration + 'static) -> Self {
        Self { restoration: Arc::new(restoration), ..self }
    }
    /// r
    pub fn with_selector(self, selector: impl BackgroundSelector + 'static) -> Self {
        Self { selector: Arc::new(selector), ..self }
    }
    /// r
    pub fn with_features(self, features: impl FeatureExtractor + 'static) -> Self {
        Self { features: Arc::new(features), ..self }
    }
    /// r
    pub fn with_anchor_weight(self, anchor_weight: f32) -> Self {
        Self { anchor_weight, ..self }
    }
}
