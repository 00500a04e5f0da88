//! The options that choose a tracker's config.

use clap::ValueEnum;
use rcacf::Config;
use rcacf::background::{AllPatches, NearestPatch, NoBackground, StrongestResponse};
use rcacf::eval::Contender;
use rcacf::restoration::{ConstrainedLeastSquares, Ridge, Wiener};

#[derive(Clone, Copy, ValueEnum)]
pub enum Preset {
    /// The most accurate
    Default,
    /// Less accurate, and faster
    Fast,
    /// The published method: grey pixels at a fixed size
    Paper,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Restoration {
    /// Wiener, with the noise measured on the target
    Wiener,
    /// Constrained least squares
    Cls,
    /// No restoration
    Ridge,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Selector {
    /// The patch nearest to the provisional position
    Nearest,
    /// The patch on which the filter responds most
    Strongest,
    /// All four patches
    All,
    /// No background patch
    None,
}

/// Replacements for a preset's strategies.
#[derive(Clone, Copy, clap::Args)]
pub struct Strategies {
    /// How the filter is restored [default: the preset's]
    #[arg(long, ignore_case = true)]
    pub restoration: Option<Restoration>,

    /// Which background is suppressed [default: the preset's]
    #[arg(long, ignore_case = true)]
    pub selector: Option<Selector>,
}

impl Strategies {
    /// The preset with these strategies, labelled with the words that chose them.
    pub fn apply_to(self, preset: Preset) -> Contender {
        let config = match preset {
            Preset::Default => Config::default(),
            Preset::Fast => Config::fast(),
            Preset::Paper => Config::paper(),
        };
        let config = match self.restoration {
            Some(Restoration::Wiener) => config.with_restoration(Wiener::default()),
            Some(Restoration::Cls) => config.with_restoration(ConstrainedLeastSquares::default()),
            Some(Restoration::Ridge) => config.with_restoration(Ridge),
            None => config,
        };
        let config = match self.selector {
            Some(Selector::Nearest) => config.with_selector(NearestPatch),
            Some(Selector::Strongest) => config.with_selector(StrongestResponse),
            Some(Selector::All) => config.with_selector(AllPatches),
            Some(Selector::None) => config.with_selector(NoBackground),
            None => config,
        };
        let words = [word(Some(preset)), word(self.restoration), word(self.selector)];
        Contender::new(words.into_iter().flatten().collect::<Vec<_>>().join("-"), config)
    }
}

/// How a choice is spelled on the command line.
pub fn word(choice: Option<impl ValueEnum>) -> Option<String> {
    Some(choice?.to_possible_value()?.get_name().to_owned())
}
