//! Holds a loaded model to what a running tracker could have come to. A checksum only shows that the
//! bytes are the ones that were written, by whoever wrote them.

use std::ops::RangeInclusive;

use crate::Config;
use crate::fourier::Spectrum;
use crate::limits::{MAX_BOX_SIDE, MAX_FRAME_SIDE, MIN_BOX_SIDE};
use crate::tracker::model::{Model, Pose};
use crate::tracker::workspace::Workspace;

/// Far above anything learned, yet low enough that no product overflows.
const LARGEST: f32 = 1e6;
const SIGNED: RangeInclusive<f32> = -LARGEST..=LARGEST;
const UNSIGNED: RangeInclusive<f32> = 0.0..=LARGEST;

/// Checks what a workspace is built from.
pub(super) fn check_geometry(model: &Model) -> Result<(), String> {
    let Pose { target, share, last_seen } = &model.pose;
    let frame_size = [model.frame_size.0 as f32, model.frame_size.1 as f32];
    within("frame size", &frame_size, 1.0..=MAX_FRAME_SIDE as f32)?;
    within("size", model.first_size.iter().chain(&target.size), MIN_BOX_SIDE..=MAX_BOX_SIDE)?;
    within(
        "position",
        target.center.iter().chain(last_seen.iter()).chain([&target.angle]),
        SIGNED,
    )?;
    within("reported size", share, 0.01..=1.0)
}

pub(super) fn check_learned(
    model: &Model,
    work: &Workspace,
    config: &Config,
) -> Result<(), String> {
    let Model { statistics, gate, .. } = model;
    for (name, spectrum) in
        [("anchor", &statistics.anchor), ("target", &statistics.target), ("filter", &model.filter)]
    {
        check_spectrum(name, spectrum, &work.filter)?;
    }
    for (name, power) in [("noise", &statistics.noise), ("background", &model.background)] {
        check(name, power, work.context.power.len(), UNSIGNED)?;
    }
    let anchor_weight = config.settings.anchor_weight;
    within("anchor weight", [&statistics.anchor_weight], anchor_weight..=anchor_weight)?;
    within("mean signal", [&statistics.mean_signal], UNSIGNED)?;

    match (&model.colors, &work.color_cue) {
        (Some(colors), Some(cue)) => {
            for histogram in [&colors.target, &colors.ring] {
                check("colour model", histogram, cue.first_model().target.len(), UNSIGNED)?;
            }
        }
        (None, None) => {}
        _ => return Err("its colour model does not suit its settings".to_owned()),
    }
    check("template", &model.template.values, work.close_up.len(), SIGNED)?;
    for view in &model.gallery.views {
        check("gallery", &view.signature, work.close_up.len(), -2.0..=2.0)?;
    }
    within("usual peak", [&gate.usual_peak], UNSIGNED)?;
    within("confidence", [&gate.confidence, &gate.recognition, &gate.usual_likeness], 0.0..=1.0)
}

fn check_spectrum(name: &str, spectrum: &Spectrum, like: &Spectrum) -> Result<(), String> {
    if !spectrum.has_shape_of(like) {
        return Err(format!("its {name} has the wrong size"));
    }
    within(
        name,
        spectrum.blocks().iter().flat_map(|block| block.re.iter().chain(&block.im)),
        SIGNED,
    )
}

fn check(name: &str, values: &[f32], len: usize, range: RangeInclusive<f32>) -> Result<(), String> {
    if values.len() != len {
        return Err(format!("its {name} has {} values, not {len}", values.len()));
    }
    within(name, values, range)
}

fn within<'a>(
    name: &str,
    values: impl IntoIterator<Item = &'a f32>,
    range: RangeInclusive<f32>,
) -> Result<(), String> {
    match values.into_iter().find(|value| !range.contains(value)) {
        Some(value) => Err(format!("its {name} holds {value}, outside {range:?}")),
        None => Ok(()),
    }
}
