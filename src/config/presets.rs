use std::sync::Arc;

use super::Config;
use crate::background::NearestPatch;
use crate::dcf::{self, BackgroundSource, RegionShape, Strategies};
use crate::features::{Color, Hog, Intensity, Stack};
use crate::network::Extent;
use crate::restoration::Wiener;
use crate::{Error, Result, motion, refine};

/// The most accurate preset.
impl Default for Config {
    fn default() -> Self {
        Self {
            preset: "default",
            strategies: Strategies {
                features: Arc::new(Stack::new(Hog::default(), Color::default())),
                restoration: Arc::new(Wiener::default()),
                selector: Arc::new(NearestPatch),
            },
            motion: Default::default(),
            dcf: Default::default(),
            color: Default::default(),
            refine: Default::default(),
            network: Default::default(),
            verifier: Default::default(),
            schedule: Default::default(),
            lifecycle: Default::default(),
            distractors: Default::default(),
            redetect: Default::default(),
            shortcut: Default::default(),
            association: Default::default(),
        }
    }
}

impl Config {
    /// The names that [`preset`](Self::preset) knows.
    pub const PRESETS: [&str; 3] = ["default", "fast", "paper"];

    /// The preset of this name, in any letter case.
    ///
    /// # Errors
    ///
    /// If the name is not one of [`PRESETS`](Self::PRESETS).
    pub fn preset(name: &str) -> Result<Self> {
        let mut presets = [Self::default, Self::fast, Self::paper].into_iter().map(|make| make());
        presets
            .find(|config| config.preset.eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownPreset(name.to_owned()))
    }

    /// Most of the accuracy of [`default`](Self::default), in about a third of the time. The filter sees a
    /// quarter of the pixels and skips easy frames. The network sees less and is asked less often. A search
    /// starts later, and verifies fewer places.
    pub fn fast() -> Self {
        let mut config = Self { preset: "fast", ..Self::default() };
        (config.dcf.patch_side, config.dcf.padding) = (64, 3.5);
        config.dcf.learning_rate = 0.022;
        config.refine.gradients = Hog::light();
        config.network.extent = Extent::Narrow;
        config.schedule.periods = (3.0, 12.0);
        config.schedule.doubtful_period = 2;
        config.lifecycle.min_tracked_belief = -2.0;
        config.schedule.lost_period = 6;
        config.redetect.patience = 5;
        config.motion.jitter = 0.015;
        config.redetect.mining_period = 16;
        config.shortcut.period = 6;
        config.with_features(Stack::new(Hog::light(), Color::with_cell_size(2)))
    }

    /// The paper's tracker: grey pixels at a fixed size, with the weights 0.25 and 20.
    pub fn paper() -> Self {
        let mut config = Self { preset: "paper", ..Self::fast() };
        config.dcf = dcf::Params {
            padding: 2.6,
            shape: RegionShape::Target,
            label_width: 0.07,
            learning_rate: 0.07,
            solve_after: 0.0,
            long_move: 0.5,
            background_weight: 20.0,
            background_rate: 0.05,
            background_source: BackgroundSource::Sampled,
            support_constraint: false,
            ..config.dcf
        };
        config.refine = refine::Params {
            is_grey: true,
            focus: (0.8, 1.3),
            initial_weight: 0.0,
            full_step_confidence: 0.7,
            template_rate: 0.012,
            ..config.refine
        };
        config.motion =
            motion::Params { prior_height: 0.0, jitter: 0.0, doubtful_gain: 1.0, ..config.motion };
        config
            .with_features(Intensity::default())
            .with_filter_period(1)
            .with_color_weight(0.0)
            .with_momentum(0.0)
            .with_camera_motion(false)
            .with_box_head(false)
            .with_size_following(false)
            .with_angle_following(false)
            .with_redetection(false)
    }
}
