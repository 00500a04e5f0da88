//! The built-in strategies, and arbitrary configs made of them.

use arbitrary::{Result, Unstructured};
use rcacf::Config;
use rcacf::background::{AllPatches, NearestPatch, NoBackground, StrongestResponse};
use rcacf::features::{Color, Hog, Intensity, Stack};
use rcacf::restoration::{ConstrainedLeastSquares, Ridge, Wiener};

use super::number;

pub const PRESETS: [fn() -> Config; 3] = [Config::paper, Config::fast, Config::default];

type Choice = fn(Config) -> Config;

pub const EXTRACTORS: [Choice; 6] = [
    |config| config.with_features(Intensity::default()),
    |config| config.with_features(Hog::default()),
    |config| config.with_features(Hog::light()),
    |config| config.with_features(Color::default()),
    |config| config.with_features(Stack::new(Hog::default(), Color::default())),
    |config| config.with_features(Stack::new(Hog::light(), Intensity::default())),
];
pub const RESTORATIONS: [Choice; 3] = [
    |config| config.with_restoration(Wiener::default()),
    |config| config.with_restoration(ConstrainedLeastSquares::default()),
    |config| config.with_restoration(Ridge),
];
pub const SELECTORS: [Choice; 4] = [
    |config| config.with_selector(NearestPatch),
    |config| config.with_selector(StrongestResponse),
    |config| config.with_selector(AllPatches),
    |config| config.with_selector(NoBackground),
];

/// A preset with a few changes, of which some are out of range.
pub fn arbitrary_config(bytes: &mut Unstructured) -> Result<Config> {
    let mut config = bytes.choose(&PRESETS)?();
    for _ in 0..bytes.int_in_range(0..=8)? {
        config = match bytes.int_in_range(0..=19)? {
            0 => bytes.choose(&EXTRACTORS)?(config),
            1 => bytes.choose(&RESTORATIONS)?(config),
            2 => bytes.choose(&SELECTORS)?(config),
            3 => {
                let grey = Intensity::with_cell_size(bytes.int_in_range(0..=8)?);
                let color = Color::with_cell_size(bytes.int_in_range(0..=8)?);
                config.with_features(Stack::new(grey, color))
            }
            4 => config.with_restoration(Wiener::new(number(bytes, 0.0..=100.0)?)),
            5 => config.with_restoration(ConstrainedLeastSquares::new(number(bytes, 0.0..=10.0)?)),
            6 => config.with_patch_side(number(bytes, 16.0..=200.0)? as usize),
            7 => config.with_padding(number(bytes, 1.5..=8.0)?),
            8 => config.with_label_width(number(bytes, 0.01..=0.5)?),
            9 => config.with_learning_rate(number(bytes, 0.0..=1.0)?),
            10 => config.with_anchor_weight(number(bytes, 0.0..=100.0)?),
            11 => config.with_background_weight(number(bytes, 0.0..=1e4)?),
            12 => config.with_color_weight(number(bytes, 0.0..=10.0)?),
            13 => config.with_support_constraint(bytes.arbitrary()?),
            14 => config.with_size_following(bytes.arbitrary()?),
            15 => config.with_angle_following(bytes.arbitrary()?),
            16 => config.with_momentum(number(bytes, 0.0..=1.0)?),
            17 => config.with_solve_after(number(bytes, 0.0..=1.0)?),
            18 => config.with_filter_period(bytes.int_in_range(0..=17)?),
            _ => config.with_redetection(bytes.arbitrary()?),
        };
    }
    Ok(config)
}
