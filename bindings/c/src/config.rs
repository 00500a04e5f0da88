use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::boundary::{Failure, Outcome, guarded, required, text};

/// A tracker's settings.
pub struct Config(rcacf::Config);

impl Config {
    pub fn or_default(config: Option<&Self>) -> rcacf::Config {
        config.map(|config| config.0.clone()).unwrap_or_default()
    }
}

/// The preset "default", "fast" or "paper".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_config_preset(
    name: *const c_char,
    config: Option<&mut MaybeUninit<Box<Config>>>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let preset = rcacf::Config::preset(unsafe { text(name, "name") }?)?;
        required(config, "config")?.write(Box::new(Config(preset)));
        Ok(())
    })
}

/// The settings in the text of a config file, such as "preset = 'fast'\nlearning_rate = 0.02".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_config_parse(
    toml: *const c_char,
    config: Option<&mut MaybeUninit<Box<Config>>>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let parsed = toml::from_str(unsafe { text(toml, "toml") }?);
        let parsed = parsed.map_err(|error| Failure(Outcome::BadConfig, error.to_string()))?;
        required(config, "config")?.write(Box::new(Config(parsed)));
        Ok(())
    })
}

/// `config` is optional. The trackers that were made with it do not need it.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_config_free(config: Option<Box<Config>>) {
    drop(config);
}
