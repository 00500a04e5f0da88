use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::appearance::Freedom;
use crate::background::{BackgroundSelector, NearestPatch};
use crate::features::{Color, FeatureExtractor, Hog, Intensity, Stack};
use crate::restoration::{Restoration, Wiener};
use crate::{Error, Result};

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
#[derive(Clone)]
pub struct Config {
    pub(super) features: Arc<dyn FeatureExtractor>,
    pub(super) restoration: Arc<dyn Restoration>,
    pub(super) selector: Arc<dyn BackgroundSelector>,
    pub(super) settings: Settings,
}

/// All of a config but its strategies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    /// The preset that this began as.
    #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "snapshots need it"))]
    pub preset: &'static str,
    pub patch_side: usize,
    pub padding: f32,
    pub label_width: f32,
    pub learning_rate: f32,
    pub anchor_weight: f32,
    pub background_weight: f32,
    pub color_weight: f32,
    pub momentum: f32,
    pub support_constraint: bool,
    pub redetection: bool,
    pub freedom: Freedom,
    pub layout: Layout,
    pub close_up: Hog,
}

/// How the window and the background patches lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// The window has the target's shape, and each background patch is a whole window of its own.
    /// Only grey pixels decide the position.
    Paper,
    /// The window is about square, and the background patches are cut from it.
    Shared,
}

/// The most accurate preset.
impl Default for Config {
    fn default() -> Self {
        Self {
            features: Arc::new(Stack::new(Hog::default(), Color::default())),
            restoration: Arc::new(Wiener::default()),
            selector: Arc::new(NearestPatch),
            settings: Settings {
                preset: "default",
                patch_side: 128,
                padding: 4.3,
                label_width: 0.075,
                learning_rate: 0.015,
                anchor_weight: 0.25,
                background_weight: 10.0,
                color_weight: 1.4,
                momentum: 0.6,
                support_constraint: true,
                redetection: true,
                freedom: Freedom { size: true, angle: true },
                layout: Layout::Shared,
                close_up: Hog::default(),
            },
        }
    }
}

impl Config {
    /// Nearly the accuracy of [`default`](Self::default), from a quarter of the pixels.
    pub fn fast() -> Self {
        let (config, hog) = (Self::default(), Hog::light());
        let settings = Settings {
            preset: "fast",
            patch_side: 64,
            padding: 3.5,
            close_up: hog,
            ..config.settings
        };
        Self { settings, ..config }
            .with_features(Stack::new(hog, Color::with_cell_size(hog.cell_size())))
    }

    /// The paper's tracker: grey pixels at a fixed size, with the weights 0.25 and 20.
    pub fn paper() -> Self {
        let config = Self::fast();
        let settings = Settings {
            preset: "paper",
            padding: 2.6,
            label_width: 0.07,
            learning_rate: 0.07,
            background_weight: 20.0,
            color_weight: 0.0,
            momentum: 0.0,
            support_constraint: false,
            redetection: false,
            freedom: Freedom { size: false, angle: false },
            layout: Layout::Paper,
            ..config.settings
        };
        Self { settings, ..config }.with_features(Intensity::default())
    }

    /// Sets what the filter sees.
    pub fn with_features(self, features: impl FeatureExtractor + 'static) -> Self {
        Self { features: Arc::new(features), ..self }
    }

    /// Sets how the filter is restored.
    pub fn with_restoration(self, restoration: impl Restoration + 'static) -> Self {
        Self { restoration: Arc::new(restoration), ..self }
    }

    /// Sets which background patches are suppressed.
    pub fn with_selector(self, selector: impl BackgroundSelector + 'static) -> Self {
        Self { selector: Arc::new(selector), ..self }
    }

    /// Sets the pixels along a side of the patch to which the window is resampled, from 16 to 1024.
    ///
    /// The grid has this many over the extractor's cell size, moved to the nearest power of two
    /// from 32 up. It may not pass [`MAX_GRID_SIDE`](crate::limits::MAX_GRID_SIDE).
    pub fn with_patch_side(mut self, pixels: usize) -> Self {
        self.settings.patch_side = pixels;
        self
    }

    /// Sets the window's side over the target's, from 1.5 to 8. A wider window allows faster
    /// motion, and leaves fewer cells for the target.
    pub fn with_padding(mut self, padding: f32) -> Self {
        self.settings.padding = padding;
        self
    }

    /// Sets the σ of the Gaussian label as a share of the target's side, from 0.01 to 0.5.
    pub fn with_label_width(mut self, share: f32) -> Self {
        self.settings.label_width = share;
        self
    }

    /// Sets the share of the filter's model that each frame replaces, from 0 to 1.
    pub fn with_learning_rate(mut self, rate: f32) -> Self {
        self.settings.learning_rate = rate;
        self
    }

    /// Sets a, the weight of the first frame's patch against drift, from 0 to 100.
    pub fn with_anchor_weight(mut self, weight: f32) -> Self {
        self.settings.anchor_weight = weight;
        self
    }

    /// Sets λ, how strongly the selected background is suppressed, from 0 to 10,000.
    pub fn with_background_weight(mut self, weight: f32) -> Self {
        self.settings.background_weight = weight;
        self
    }

    /// Sets the colour cue's weight against the filter's usual peak, from 0, which is off, to 10.
    pub fn with_color_weight(mut self, weight: f32) -> Self {
        self.settings.color_weight = weight;
        self
    }

    /// Sets the share of a brisk move that is expected to carry on into the next frame, from 0 to 1.
    /// More suits a panning camera, and less a target that darts about.
    pub fn with_momentum(mut self, share: f32) -> Self {
        self.settings.momentum = share;
        self
    }

    /// Sets whether the filter is confined to the target's extent.
    pub fn with_support_constraint(mut self, on: bool) -> Self {
        self.settings.support_constraint = on;
        self
    }

    /// Sets whether the box follows the target's width and height.
    pub fn with_size_following(mut self, on: bool) -> Self {
        self.settings.freedom.size = on;
        self
    }

    /// Sets whether the window turns with the target. The box is upright either way.
    pub fn with_angle_following(mut self, on: bool) -> Self {
        self.settings.freedom.angle = on;
        self
    }

    /// Sets whether the whole frame is searched while the target is lost.
    pub fn with_redetection(mut self, on: bool) -> Self {
        self.settings.redetection = on;
        self
    }
}

impl Settings {
    /// Each number's name, value and allowed range.
    pub fn numbers(&self) -> [(&'static str, f32, RangeInclusive<f32>); 8] {
        [
            ("patch_side", self.patch_side as f32, 16.0..=1024.0),
            ("padding", self.padding, 1.5..=8.0),
            ("label_width", self.label_width, 0.01..=0.5),
            ("learning_rate", self.learning_rate, 0.0..=1.0),
            ("anchor_weight", self.anchor_weight, 0.0..=100.0),
            ("background_weight", self.background_weight, 0.0..=1e4),
            ("color_weight", self.color_weight, 0.0..=10.0),
            ("momentum", self.momentum, 0.0..=1.0),
        ]
    }

    pub fn check(&self) -> Result<()> {
        match self.numbers().into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((field, value, range)) => {
                Err(Error::InvalidConfig { field, value, min: *range.start(), max: *range.end() })
            }
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config")
            .field("features", &self.features.name())
            .field("restoration", &self.restoration.name())
            .field("selector", &self.selector.name())
            .field("settings", &self.settings)
            .finish()
    }
}
