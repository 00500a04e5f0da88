//! From records to the config that they were made with.

use std::sync::Arc;

use super::damaged;
use super::records::{self, Snapshot, Strategy};
use crate::dcf::{self, Strategies};
use crate::features::{self, Hog};
use crate::{Config, Error, Result};

/// The snapshot's own settings over its preset's, with the user's code from `given`.
pub fn config(
    Snapshot {
        preset,
        motion,
        camera,
        dcf,
        color,
        refine,
        network,
        redetect,
        shortcut,
        association,
        ..
    }: &Snapshot,
    given: &Config,
) -> Result<Config> {
    let preset = Config::preset(preset).map_err(damaged)?;
    let mut config = preset
        .with_patch_side(dcf.patch_side)
        .with_filter_period(shortcut.filter_period)
        .with_momentum(motion.momentum)
        .with_color_weight(color.as_ref().map_or(0.0, |color| color.weight))
        .with_camera_motion(camera.is_some())
        .with_box_head(network.is_some())
        .with_size_following(refine.follows_size)
        .with_angle_following(refine.follows_angle)
        .with_redetection(redetect.is_some());
    if let Some(saved) = association {
        config = config
            .with_birth_score(saved.birth_score)
            .with_sure_score(saved.sure_score)
            .with_max_lost_frames(saved.max_lost_frames);
    }
    config.strategies = strategies(dcf, given)?;
    config.dcf = dcf::Params {
        padding: dcf.padding,
        shape: dcf.shape,
        label_width: dcf.label_width,
        learning_rate: dcf.learning_rate,
        solve_after: dcf.solve_after,
        anchor_weight: dcf.anchor_weight,
        background_weight: dcf.background_weight,
        background_source: dcf.background_source,
        support_constraint: dcf.support_constraint,
        ..config.dcf
    };
    config.refine.gradients =
        if refine.has_light_gradients { Hog::light() } else { Hog::default() };
    config.refine.is_grey = refine.is_grey;
    config.check().map_err(damaged)?;
    Ok(config)
}

fn strategies(saved: &records::Dcf, given: &Config) -> Result<Strategies> {
    fn own<T: ?Sized>(field: &str, saved: &str, name: &str, strategy: &Arc<T>) -> Result<Arc<T>> {
        expect_same(field, saved, name).map(|()| strategy.clone())
    }
    let Strategies { features, restoration, selector } = &given.strategies;
    let strategies = Strategies {
        features: match &saved.features {
            // However the config's stack is nested, it rounds as it did.
            Strategy::BuiltIn(recipes) if features.recipe().as_ref() == Some(recipes) => {
                features.clone()
            }
            Strategy::BuiltIn(recipes) => features::Recipe::stack(recipes).map_err(damaged)?,
            Strategy::Custom(name) => own("features", name, features.name(), features)?,
        },
        restoration: match &saved.restoration {
            Strategy::BuiltIn(recipe) => recipe.make(),
            Strategy::Custom(name) => own("restoration", name, restoration.name(), restoration)?,
        },
        selector: match &saved.selector {
            Strategy::BuiltIn(recipe) => recipe.make(),
            Strategy::Custom(name) => own("selector", name, selector.name(), selector)?,
        },
    };
    let groups = strategies.features.channel_groups();
    let channels = groups.iter().fold(0, |sum, group| group.channels.saturating_add(sum));
    expect_same("cell_size", saved.cell_size, strategies.features.cell_size())?;
    expect_same("channels", saved.channels, channels)?;
    dcf::check_cell_size(&*strategies.features)?;
    Ok(strategies)
}

fn expect_same<T: PartialEq + ToString>(field: &str, saved: T, given: T) -> Result<()> {
    if saved == given {
        return Ok(());
    }
    Err(Error::SnapshotMismatch {
        field: field.to_owned(),
        saved: saved.to_string(),
        given: given.to_string(),
    })
}
