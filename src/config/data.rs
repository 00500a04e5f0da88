//! A config through serde.

use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Config;
use super::settings::Data;
use crate::features;

/// It is an error if a strategy is not a built-in one.
impl Serialize for Config {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let refusal =
            |name| S::Error::custom(format!("the strategy `{name}` is code, and cannot be saved"));
        let (features, restoration, selector) =
            (self.features(), self.restoration(), self.selector());
        let mut data = Data::of_settings(self);
        (data.preset, data.patch_side) = (Some(self.preset.to_owned()), Some(self.patch_side()));
        data.features = Some(features.recipe().ok_or_else(|| refusal(features.name()))?);
        data.restoration = Some(restoration.recipe().ok_or_else(|| refusal(restoration.name()))?);
        data.selector = Some(selector.recipe().ok_or_else(|| refusal(selector.name()))?);
        data.serialize(serializer)
    }
}

/// An unknown key, or a number out of range, is an error.
impl<'de> Deserialize<'de> for Config {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let data = Data::deserialize(deserializer)?;
        let mut config =
            Self::preset(data.preset.as_deref().unwrap_or("default")).map_err(D::Error::custom)?;
        data.apply_settings(&mut config);
        if let Some(pixels) = data.patch_side {
            config = config.with_patch_side(pixels);
        }
        if let Some(recipes) = &data.features {
            config.strategies.features =
                features::Recipe::stack(recipes).map_err(D::Error::custom)?;
        }
        if let Some(recipe) = data.restoration {
            config.strategies.restoration = recipe.make();
        }
        if let Some(recipe) = data.selector {
            config.strategies.selector = recipe.make();
        }
        config.check().map_err(D::Error::custom)?;
        Ok(config)
    }
}
