//! The options that choose a tracker's config.

use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use rcacf::Config;
use rcacf::background::{AllPatches, NearestPatch, NoBackground, StrongestResponse};
use rcacf::eval::{Contender, read_text};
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
    /// Every candidate
    All,
    /// No background patch
    None,
}

/// Replacements for a config's strategies.
#[derive(Clone, Copy, clap::Args)]
pub struct Strategies {
    /// How the filter is restored [default: the preset's]
    #[arg(long, ignore_case = true)]
    pub restoration: Option<Restoration>,

    /// Which background is suppressed [default: the preset's]
    #[arg(long, ignore_case = true)]
    pub selector: Option<Selector>,
}

impl Preset {
    pub fn contender(self) -> Contender {
        let config = match self {
            Self::Default => Config::default(),
            Self::Fast => Config::fast(),
            Self::Paper => Config::paper(),
        };
        Contender::new(config.preset_name(), config)
    }
}

/// The config in a TOML file, labelled with the file's name.
pub fn read_config(path: &Path) -> Result<Contender> {
    let config = toml::from_str(&read_text(path)?).context(path.display().to_string())?;
    let label = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Contender::new(label.replace(char::is_control, " "), config))
}

impl Strategies {
    /// The contender with these strategies, and with the words that chose them in its label.
    pub fn apply_to(self, Contender { label, config }: Contender) -> Contender {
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
        let words = [Some(label), word(self.restoration), word(self.selector)];
        Contender::new(words.into_iter().flatten().collect::<Vec<_>>().join("-"), config)
    }
}

/// How a choice is spelled on the command line.
pub fn word(choice: Option<impl ValueEnum>) -> Option<String> {
    Some(choice?.to_possible_value()?.get_name().to_owned())
}
