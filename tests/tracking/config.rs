//! A config is data, and its strategies can be passed in any form.

use std::sync::Arc;

use rcacf::background::{BackgroundSelector, NearestPatch};
use rcacf::features::{FeatureExtractor, Hog, Stack};
use rcacf::restoration::{Restoration, Wiener};
use rcacf::{Config, Error};

use crate::cases::*;

#[test]
fn presets_are_known_by_name_and_show_their_settings() {
    for name in Config::PRESETS {
        assert_eq!(Config::preset(&name.to_uppercase()).unwrap().preset_name(), name);
    }
    assert_eq!(Config::preset("slow").unwrap_err(), Error::UnknownPreset("slow".into()));
    let config = Config::paper().with_padding(3.0);
    assert_eq!(
        (config.padding(), config.background_weight(), config.redetection()),
        (3.0, 20.0, false)
    );
}

#[test]
fn boxed_and_shared_strategies_track_as_plain_ones_do() {
    in_each_preset(|case| {
        let (restoration, selector): (Box<dyn Restoration>, Arc<dyn BackgroundSelector>) =
            (Box::new(Wiener::default()), Arc::new(NearestPatch));
        let (own, extra) =
            (case.config.features().clone(), Box::new(Hog::light()) as Box<dyn FeatureExtractor>);
        let plain = case.config.clone().with_features(Stack::new(own.clone(), Hog::light()));
        let boxed = case.config.clone().with_features(Stack::new(own, extra));
        let [plain, boxed] = [plain, boxed.with_restoration(restoration).with_selector(selector)]
            .map(|config| {
                let case = Case { config, ..*case };
                case.stroll_on(&mut case.settled().0)
            });
        assert_eq!(plain, boxed);
    });
}

#[test]
fn every_size_of_grid_tracks() {
    in_each_preset(|case| {
        for cells in [16, 48, 80] {
            let config =
                case.config.clone().with_patch_side(cells * case.config.features().cell_size());
            let case = Case { config, ..*case };
            let (mut tracker, _) = case.settled();
            case.stroll_on(&mut tracker);
            assert_eq!(tracker.filter().side(), cells);
        }
    });
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_config_loads_as_it_was_and_a_wrong_one_is_named() {
    in_each_preset(|case| {
        let config =
            case.config.clone().with_features(Hog::default()).with_restoration(Wiener::new(2.0));
        let loaded = serde_json::from_str(&serde_json::to_string(&config).unwrap()).unwrap();
        let [loaded, original] =
            [loaded, config].map(|config| Case { config, ..*case }.settled().0);
        assert!(loaded.snapshot() == original.snapshot());
    });
    for (text, cause) in [
        (r#"{"preset": "slow"}"#, "no preset \"slow\""),
        (r#"{"paddding": 2}"#, "unknown field `paddding`"),
        (r#"{"momentum": 2}"#, "`momentum` is 2"),
        (r#"{"features": []}"#, "0 extractors"),
        (
            r#"{"restoration": {"name": "ridge", "noise_weight": 1}}"#,
            "unknown field `noise_weight`",
        ),
    ] {
        let message = serde_json::from_str::<Config>(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text} gave {message:?}");
    }
}
