//! Holds a loaded model to what a running tracker could have come to. A checksum only shows that
//! the bytes are the ones that were written, by whoever wrote them.

use std::ops::RangeInclusive;

use crate::Config;
use crate::appearance::{Gallery, Template};
use crate::color_model::ColorCue;
use crate::confidence::{Gate, Usual};
use crate::fourier::Spectrum;
use crate::limits::{MAX_BOX_SIDE, MAX_FRAME_SIDE, MIN_BOX_SIDE};
use crate::tracker::config::Layout;
use crate::tracker::model::Model;
use crate::tracker::pose::Pose;
use crate::tracker::workspace::Workspace;

/// Far above anything learned, yet low enough that no product overflows.
const LARGEST: f32 = 1e6;
const SIGNED: RangeInclusive<f32> = -LARGEST..=LARGEST;
const UNSIGNED: RangeInclusive<f32> = 0.0..=LARGEST;

/// Checks what a workspace is built from.
pub(super) fn check_geometry(model: &Model) -> Result<(), String> {
    let Pose { target, share, last_seen, velocity } = &model.pose;
    let frame_size = [model.frame_size.0 as f32, model.frame_size.1 as f32];
    within("frame size", &frame_size, 1.0..=MAX_FRAME_SIDE as f32)?;
    within("size", model.first_size.iter().chain(&target.size), MIN_BOX_SIDE..=MAX_BOX_SIDE)?;
    within(
        "position",
        target.center.iter().chain(last_seen.iter()).chain([&target.angle]),
        SIGNED,
    )?;
    within("velocity", velocity, SIGNED)?;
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

    let Gate { confidence, recognition, usual, .. } = gate;
    within("usual scores", [&usual.peak, &usual.recognition], 0.0..=Usual::MOST)?;
    within("confidence", [confidence, recognition, &usual.likeness], 0.0..=1.0)?;
    check_appearance(model, work, config)
}

fn check_appearance(model: &Model, work: &Workspace, config: &Config) -> Result<(), String> {
    let blank = work.color_cue.as_ref().map(ColorCue::first_model);
    match (&model.colors, blank) {
        (Some(colors), Some(blank)) => {
            check("colour model", &colors.target, blank.target.len(), UNSIGNED)?;
            check("colour model", &colors.ring, blank.ring.len(), UNSIGNED)?;
        }
        (None, None) => {}
        _ => return Err("its colour model does not suit its settings".to_owned()),
    }
    let blank = Template::new(&work.close_up, config.settings.layout == Layout::Paper);
    check("template", &model.template.values, blank.values.len(), SIGNED)?;
    check("template", &model.template.unrest, blank.unrest.len(), UNSIGNED)?;
    for (view, blank) in model.gallery.views.iter().zip(Gallery::new(&work.close_up).views) {
        check("gallery", &view.signature, blank.signature.len(), -2.0..=2.0)?;
    }
    Ok(())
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
