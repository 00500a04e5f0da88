//! Named lists of configs that are compared in one run.

use rcacf::eval::Contender;

use crate::settings::{Preset, Restoration, Selector, Strategies};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Study {
    /// The paper's experiment: each background with each restoration, with and without the anchor
    Paper,
}

impl Study {
    pub fn contenders(self) -> Vec<Contender> {
        match self {
            Self::Paper => paper(),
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
            let anchored = strategies.apply_to(Preset::Paper).config;
            let unanchored = anchored.clone().with_anchor_weight(0.0);
            for (anchor, config) in [("no anchor", unanchored), ("anchor", anchored)] {
                contenders
                    .push(Contender::new(format!("{background}, {restored}, {anchor}"), config));
            }
        }
    }
    contenders
}
