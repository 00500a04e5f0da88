//! From records to stages, held to what a running tracker could have come to.

use std::sync::Arc;

use super::damaged;
use super::records::{self, Snapshot, Strategy};
use super::values::{Order, SIGNED, UNSIGNED, both_within, within};
use crate::color::ColorCue;
use crate::confidence::{Baseline, ConfidenceEstimator, State};
use crate::dcf::{self, Dcf, Grid, Strategies};
use crate::features::{self, Hog, TargetPatch};
use crate::fft::Fft;
use crate::limits::{MAX_BOX_SIDE, MAX_FRAME_SIDE, MAX_GRID_SIDE, MIN_BOX_SIDE};
use crate::motion::Motion;
use crate::redetect::Redetector;
use crate::refine::Refiner;
use crate::simd::LANES;
use crate::tracker::{Scratch, Stages};
use crate::{Config, Error, Result, RotatedBox, Tracker};

pub fn tracker(saved: &Snapshot, given: &Config) -> Result<Tracker> {
    let config = config(saved, given)?;
    let (side, (width, height)) = (saved.dcf.grid_side, saved.frame_size);
    both_within("frame size", [width as f32, height as f32], 1.0..=MAX_FRAME_SIDE as f32)?;
    if !(LANES..=MAX_GRID_SIDE).step_by(LANES).any(|allowed| allowed == side) {
        return Err(damaged(format!("its grid has {side} cells a side")));
    }
    // Before any memory is spent on the snapshot's word.
    saved.dcf.filter.checked("filter", saved.dcf.channels.saturating_mul(side * side), SIGNED)?;

    let mut scratch = Scratch::new(&config, side)?;
    let Scratch { fft, buffers } = &mut scratch;
    let dcf = filter(&saved.dcf, &config, fft)?;
    let color = saved.color.as_ref().filter(|_| buffers.likelihood.is_some());
    let stages = Stages {
        frame_size: saved.frame_size,
        motion: motion(&saved.motion, &config)?,
        color: color.map(|saved| color_cue(saved, &config, &dcf.grid, fft)).transpose()?,
        dcf,
        refiner: refiner(&saved.refine, &config, &buffers.patch)?,
        confidence: confidence(&saved.confidence, &config, &buffers.patch)?,
        redetector: saved
            .redetect
            .as_ref()
            .map(|saved| Redetector { params: config.redetect, turn: saved.turn }),
    };
    Ok(Tracker { config, stages, scratch })
}

/// The snapshot's own settings over its preset's, with the user's code from `given`.
fn config(
    Snapshot { preset, motion, dcf, color, refine, redetect, .. }: &Snapshot,
    given: &Config,
) -> Result<Config> {
    let preset = Config::preset(preset).map_err(damaged)?;
    let mut config = preset
        .with_patch_side(dcf.patch_side)
        .with_momentum(motion.momentum)
        .with_color_weight(color.as_ref().map_or(0.0, |color| color.weight))
        .with_size_following(refine.follows_size)
        .with_angle_following(refine.follows_angle)
        .with_redetection(redetect.is_some());
    config.strategies = strategies(dcf, given)?;
    config.dcf = dcf::Params {
        padding: dcf.padding,
        shape: dcf.shape,
        label_width: dcf.label_width,
        learning_rate: dcf.learning_rate,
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

fn motion(saved: &records::Motion, config: &Config) -> Result<Motion> {
    let target = RotatedBox {
        center: both_within("position", saved.center, SIGNED)?.into(),
        size: both_within("size", saved.size, MIN_BOX_SIDE..=MAX_BOX_SIDE)?,
        angle: within("angle", saved.angle, SIGNED)?,
    };
    Ok(Motion {
        params: config.motion,
        target,
        reported_share: both_within("reported size", saved.reported_share, 0.01..=1.0)?,
        last_seen: both_within("position", saved.last_seen, SIGNED)?.into(),
        velocity: both_within("velocity", saved.velocity, SIGNED)?,
    })
}

fn filter(saved: &records::Dcf, config: &Config, fft: &Fft) -> Result<Dcf> {
    let (side, order) = (saved.grid_side, Order::of(fft));
    let grid =
        Grid { side, target_cells: both_within("grid", saved.target_cells, 1.0..=side as f32)? };
    let mut stage = Dcf::new(config.dcf, config.strategies.clone(), grid, saved.channels, fft);
    let statistics = &mut stage.statistics;
    order.load_bins("anchor", &saved.anchor, &mut statistics.anchor)?;
    order.load_bins("target", &saved.target, &mut statistics.target)?;
    order.load_bins("filter", &saved.filter, &mut stage.filter)?;
    order.load_powers("noise", &saved.noise, &mut statistics.noise)?;
    order.load_powers("background", &saved.background, &mut stage.background)?;
    statistics.mean_signal = within("mean signal", saved.mean_signal, UNSIGNED)?;
    (statistics.samples, stage.is_solved) = (saved.samples, true);
    Ok(stage)
}

fn color_cue(
    saved: &records::Color,
    config: &Config,
    grid: &Grid,
    fft: &mut Fft,
) -> Result<ColorCue> {
    let mut stage = ColorCue::new(config.color, grid.target_cells, fft);
    saved.target.fill("colour model", &mut stage.target, UNSIGNED)?;
    saved.ring.fill("colour model", &mut stage.ring, UNSIGNED)?;
    Ok(stage)
}

fn refiner(saved: &records::Refine, config: &Config, blank: &TargetPatch) -> Result<Refiner> {
    let mut stage = Refiner::new(config.refine, blank);
    saved.template.fill("template", &mut stage.template.values, SIGNED)?;
    saved.residual_variance.fill("template", &mut stage.template.residual_variance, UNSIGNED)?;
    Ok(stage)
}

fn confidence(
    saved: &records::Confidence,
    config: &Config,
    blank: &TargetPatch,
) -> Result<ConfidenceEstimator> {
    let mut stage = ConfidenceEstimator::new(config.confidence, blank, 0.0);
    if saved.views.len() != stage.gallery.views.len() {
        return Err(damaged(format!("its gallery has {} views", saved.views.len())));
    }
    for (view, (signature, idle_for)) in stage.gallery.views.iter_mut().zip(&saved.views) {
        signature.fill("gallery", &mut view.signature, -2.0..=2.0)?;
        view.idle_for = *idle_for;
    }
    stage.gallery.settled_for = saved.settled_for;
    stage.state = State {
        confidence: within("confidence", saved.confidence, 0.0..=1.0)?,
        baseline: Baseline {
            peak: within("baseline", saved.baseline_peak, 0.0..=Baseline::MOST)?,
            similarity: within("baseline", saved.baseline_similarity, 0.0..=1.0)?,
            recognition: within("baseline", saved.baseline_recognition, 0.0..=Baseline::MOST)?,
            frames: saved.baseline_frames,
        },
        recognition: within("recognition", saved.recognition, 0.0..=1.0)?,
        lost_for: saved.lost_for,
        probation: saved.probation,
    };
    Ok(stage)
}
