//! Named lists of configs that are compared in one run.

use rcacf::Config;
use rcacf::background::NoBackground;
use rcacf::eval::{self, Contender};
use rcacf::features::Hog;
use rcacf::restoration::{ConstrainedLeastSquares, Ridge};

use crate::settings::{Preset, Restoration, Selector, Strategies};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Study {
    /// The paper's experiment: each background with each restoration, with and without the anchor
    Paper,
    /// The default preset, and the same with each stage left out or swapped
    Stages,
}

impl Study {
    pub fn contenders(self) -> Vec<Contender> {
        match self {
            Self::Paper => paper(),
            Self::Stages => stages(),
        }
    }
}

fn paper() -> Vec<Contender> {
    let backgrounds = [
        ("plain filter", Selector::None),
        ("four patches", Selector::All),
        ("one patch", Selector::Nearest),
    ];
    let restorations = [
        ("no restoration", Restoration::Ridge),
        ("Wiener", Restoration::Wiener),
        ("CLS", Restoration::Cls),
    ];
    let mut contenders = Vec::new();
    for (background, selector) in backgrounds {
        for (restored, restoration) in restorations {
            let strategies =
                Strategies { restoration: Some(restoration), selector: Some(selector) };
            let anchored = strategies.apply_to(Preset::Paper.contender()).config;
            let unanchored = anchored.clone().with_anchor_weight(0.0);
            for (anchor, config) in [("no anchor", unanchored), ("anchor", anchored)] {
                contenders
                    .push(Contender::new(format!("{background}, {restored}, {anchor}"), config));
            }
        }
    }
    contenders
}

fn stages() -> Vec<Contender> {
    let whole = Config::default;
    let variants = [
        ("default", whole()),
        ("no restoration", whole().with_restoration(Ridge)),
        ("CLS for Wiener", whole().with_restoration(ConstrainedLeastSquares::default())),
        ("no background patch", whole().with_selector(NoBackground)),
        ("no anchor", whole().with_anchor_weight(0.0)),
        ("no support constraint", whole().with_support_constraint(false)),
        ("no colour channels", whole().with_features(Hog::default())),
        ("no colour cue", whole().with_color_weight(0.0)),
        ("fixed size", whole().with_size_following(false)),
        ("fixed angle", whole().with_angle_following(false)),
        ("no network", whole().with_box_head(false)),
        ("no camera motion", whole().with_camera_motion(false)),
        ("no momentum", whole().with_momentum(0.0)),
        ("no re-detection", whole().with_redetection(false)),
        ("fast", Config::fast()),
        ("fast, the filter in every frame", Config::fast().with_filter_period(1)),
        ("fast, no re-detection", Config::fast().with_redetection(false)),
    ];
    let by_settings = variants.map(|(label, config)| Contender::new(label, config));
    by_settings.into_iter().chain(eval::ablations()).collect()
}
