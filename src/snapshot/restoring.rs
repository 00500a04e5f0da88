//! From records to stages, held to what a running tracker could have come to.

use super::records::{self, Snapshot};
use super::values::{Order, SIGNED, UNSIGNED, both_within, within};
use super::{damaged, settings};
use crate::association::{self, Association};
use crate::color::ColorCue;
use crate::dcf::{Dcf, Grid};
use crate::distractors::{Distractors, Track};
use crate::features::{Sketch, TargetPatch};
use crate::fft::Fft;
use crate::lifecycle::{CERTAIN, Lifecycle, State};
use crate::limits::{MAX_BOX_SIDE, MAX_FRAME_SIDE, MAX_GRID_SIDE};
use crate::motion::{History, Moment, Motion, Trajectory, Velocities};
use crate::network::{Crop, Extent, Network};
use crate::redetect::{Lead, Redetector};
use crate::refine::{Outline, Refiner};
use crate::schedule::{LastAnswer, Schedule};
use crate::shortcut::Shortcut;
use crate::simd::LANES;
use crate::tracker::{CameraScratch, Scratch, Stages, check_interval};
use crate::verifier::Verifier;
use crate::{Config, Result, RotatedBox, Tracker};

/// No offset in sides is beyond this.
const MODERATE: std::ops::RangeInclusive<f32> = -16.0..=16.0;

pub fn tracker(saved: &Snapshot, given: &Config) -> Result<Tracker> {
    let config = settings::config(saved, given)?;
    let side = saved.dcf.grid_side;
    if !(LANES..=MAX_GRID_SIDE).step_by(LANES).any(|allowed| allowed == side) {
        return Err(damaged(format!("its grid has {side} cells a side")));
    }
    // Before any memory is spent on the snapshot's word.
    saved.dcf.filter.checked("filter", saved.dcf.channels.saturating_mul(side * side), SIGNED)?;

    let mut scratch = Scratch::new(&config, side)?;
    let stages = stages(saved, &config, &mut scratch)?;
    let camera_scratch = CameraScratch::new(&config);
    let mut camera = camera_scratch.new_camera();
    if let (Some(camera), Some(thumbnail), Some(records::Camera { phases: Some(phases), shift })) =
        (&mut camera, &camera_scratch.0, &saved.camera)
    {
        Order::of(&thumbnail.fft).load_bins("thumbnail", phases, &mut camera.phases)?;
        camera.shift = both_within("camera's motion", *shift, -1.0..=1.0)?;
    }
    Ok(Tracker { config, stages, camera, scratch, camera_scratch, fingerprint: saved.fingerprint })
}

/// Their sizes must be those of the scratch memory.
pub fn stages(
    saved: &Snapshot,
    config: &Config,
    Scratch { fft, buffers, crop, .. }: &mut Scratch,
) -> Result<Stages> {
    let (width, height) = saved.frame_size;
    both_within("frame size", [width as f32, height as f32], 1.0..=MAX_FRAME_SIDE as f32)?;
    let dcf = filter(&saved.dcf, config, buffers.region.channel_count(), fft)?;
    let color = saved.color.as_ref().filter(|_| buffers.likelihood.is_some());
    let motion = motion(&saved.motion, config)?;
    let refiner = refiner(&saved.refine, config, &buffers.patch)?;
    let (saved_network, redetect) = (saved.network.as_ref(), saved.redetect.as_ref());
    let mut stages = Stages {
        frame_size: saved.frame_size,
        lifecycle: lifecycle(&saved.lifecycle, config)?,
        history: History::new(motion.target),
        motion,
        color: color.map(|saved| color_cue(saved, config, &dcf.grid, fft)).transpose()?,
        dcf,
        network: saved_network
            .zip(crop.as_mut())
            .map(|(saved, crop)| network(saved, config, crop))
            .transpose()?,
        verifier: verifier(&saved.verifier, config)?,
        schedule: schedule(&saved.verifier, config)?,
        distractors: distractors(saved, config)?,
        redetector: redetect
            .map(|saved| redetector(saved, config, motion.target, &refiner))
            .transpose()?,
        refiner,
        shortcut: Shortcut {
            params: config.shortcut,
            resting: saved.shortcut.resting,
            is_open: saved.shortcut.is_open,
            skipped: saved.shortcut.skipped.min(config.filter_period()),
        },
        association: association(saved, config)?,
        awaits_initial_template: saved.refine.initial_template.is_none()
            || saved_network.is_some_and(|network| network.templates.is_none()),
        is_corrected: saved.is_corrected,
    };
    stages.history = history(&saved.history, stages.estimate().rotated_box)?;
    Ok(stages)
}

/// A box that is reported, or that a search tries, may be outside the limits on a first box.
fn place([x, y, width, height, angle]: records::Place) -> Result<RotatedBox> {
    Ok(RotatedBox {
        center: both_within("position", [x, y], SIGNED)?.into(),
        size: both_within("size", [width, height], 0.01..=16.0 * MAX_BOX_SIDE)?,
        angle: within("angle", angle, SIGNED)?,
    })
}

fn lifecycle(saved: &records::Lifecycle, config: &Config) -> Result<Lifecycle> {
    let state = match saved.state {
        records::State::Tracked => State::Tracked,
        records::State::Crossing { frames_left } => State::Crossing { frames_left },
        records::State::Doubtful { frames } => State::Doubtful { frames: frames.max(1) },
        records::State::Lost { frames } => State::Lost { frames: frames.max(1) },
        records::State::Tentative { frames, place: at, evidence } => State::Tentative {
            frames: frames.max(1),
            place: place(at)?.within_limits(),
            evidence: within("evidence", evidence, UNSIGNED)?,
        },
    };
    let belief = within("belief", saved.belief, -CERTAIN..=CERTAIN)?;
    Ok(Lifecycle { params: config.lifecycle, state, belief })
}

fn motion(saved: &records::Motion, config: &Config) -> Result<Motion> {
    Ok(Motion {
        params: config.motion,
        target: place(saved.target)?.within_limits(),
        reported_share: both_within("reported size", saved.reported_share, 0.01..=1.0)?,
        velocity: both_within("velocity", saved.velocity, SIGNED)?,
        recent: Velocities {
            step: saved.step.map(|step| both_within("velocity", step, SIGNED)).transpose()?,
            turn: within("turn", saved.turn, -1.0..=1.0)?,
            growth: within("growth", saved.growth, -1.0..=1.0)?,
        },
        trajectory: Trajectory {
            place: both_within("position", saved.course_place, SIGNED)?.into(),
            velocity: both_within("velocity", saved.course_velocity, SIGNED)?,
        },
        interval: check_interval(saved.interval).map_err(damaged)?,
    })
}

fn history(saved: &records::History, latest: RotatedBox) -> Result<History> {
    let mut stage = History { frame_number: saved.frame_number, ..History::new(latest) };
    for (number, &(reported, camera, is_followed)) in
        (0..=saved.frame_number).rev().zip(&saved.moments)
    {
        *stage.at_mut(number) = Moment {
            reported: place(reported)?,
            camera: both_within("velocity", camera, SIGNED)?,
            is_followed,
        };
    }
    Ok(stage)
}

fn filter(saved: &records::Dcf, config: &Config, channels: usize, fft: &Fft) -> Result<Dcf> {
    let (side, order) = (fft.side(), Order::of(fft));
    let grid =
        Grid { side, target_cells: both_within("grid", saved.target_cells, 1.0..=side as f32)? };
    let mut stage = Dcf::new(config.dcf, config.strategies.clone(), grid, channels, fft);
    let statistics = &mut stage.statistics;
    order.load_bins("anchor", &saved.anchor, &mut statistics.anchor)?;
    order.load_bins("target", &saved.target, &mut statistics.target)?;
    order.load_bins("filter", &saved.filter, &mut stage.filter)?;
    order.load_powers("noise", &saved.noise, &mut statistics.noise)?;
    order.load_powers("background", &saved.background, &mut stage.background)?;
    statistics.mean_signal = within("mean signal", saved.mean_signal, UNSIGNED)?;
    (statistics.samples, stage.is_solved) = (saved.samples, true);
    stage.staleness = within("staleness", saved.staleness, 0.0..=1.0)?;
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
    let ([x, y, width, height], mut stage) = (saved.outline, Refiner::new(config.refine, blank));
    saved.template.fill("template", &mut stage.template.values, SIGNED)?;
    saved.residual_variance.fill("template", &mut stage.template.residual_variance, UNSIGNED)?;
    stage.outline = Outline {
        offset: both_within("outline", [x, y], MODERATE)?,
        log_size: both_within("outline", [width, height], -4.0..=4.0)?,
    };
    [stage.usual_misfit, stage.last_misfit] =
        both_within("misfit", [saved.usual_misfit, saved.last_misfit], 0.0..=1.0)?.into();
    if let Some(initial) = &saved.initial_template {
        initial.fill("initial template", &mut stage.template.initial, SIGNED)?;
    }
    Ok(stage)
}

fn network(saved: &records::Network, config: &Config, crop: &mut Crop) -> Result<Network> {
    let mut stage = Network { online_until: saved.online_until, ..Network::blank(config.network) };
    let templates = [&mut stage.initial, &mut stage.online].into_iter();
    for (template, records::Template { pixels, target }) in
        templates.zip(saved.templates.iter().flatten())
    {
        template.pixels = refitted(pixels, config.network.extent)?;
        template.center = both_within("template's box", [target[0], target[1]], SIGNED)?;
        template.size =
            both_within("template's box", [target[2], target[3]], 1e-6..=*SIGNED.end())?;
        template.describe(crop);
    }
    Ok(stage)
}

/// The middle of a template's planes. If they are too small, their border pixels repeat, as past a frame's edge.
fn refitted(planes: &[u8], extent: Extent) -> Result<Vec<u8>> {
    let mut sides = [Extent::Narrow, Extent::Wide].map(Extent::pixels).into_iter();
    let saved = (sides.find(|side| planes.len() == 3 * side * side))
        .ok_or_else(|| damaged(format!("its template has {} bytes", planes.len())))?;
    let side = extent.pixels();
    let inside = |at: usize| (at % side + saved / 2).saturating_sub(side / 2).min(saved - 1);
    let pixel =
        |at: usize| planes[(at / side / side * saved + inside(at / side)) * saved + inside(at)];
    Ok((0..3 * side * side).map(pixel).collect())
}

fn verifier(saved: &records::Verifier, config: &Config) -> Result<Verifier> {
    Ok(Verifier {
        params: config.verifier,
        usual_peak: within("usual peak", saved.usual_peak, 0.0..=Verifier::MOST_PEAK)?,
        usual_log_odds: within("usual log-odds", saved.usual_log_odds, UNSIGNED)?,
        samples: saved.samples,
    })
}

fn schedule(saved: &records::Verifier, config: &Config) -> Result<Schedule> {
    let last = |(log_odds, support, age)| {
        let [log_odds, support] = both_within("log-odds", [log_odds, support], SIGNED)?.into();
        Ok(LastAnswer { log_odds, support, age })
    };
    Ok(Schedule { params: config.schedule, last: saved.answer.map(last).transpose()? })
}

fn distractors(saved: &Snapshot, config: &Config) -> Result<Distractors> {
    let track = |(center, velocity, unseen_for)| {
        let center = both_within("position", center, SIGNED)?.into();
        Ok(Track { center, velocity: both_within("velocity", velocity, SIGNED)?, unseen_for })
    };
    let ambiguity = within("ambiguity", saved.ambiguity, UNSIGNED)?;
    let mut stage = Distractors { ambiguity, ..Distractors::none(config.distractors) };
    for (slot, saved) in stage.tracks.iter_mut().zip(&saved.distractors) {
        *slot = saved.map(track).transpose()?;
    }
    Ok(stage)
}

fn redetector(
    saved: &records::Redetect,
    config: &Config,
    latest: RotatedBox,
    refiner: &Refiner,
) -> Result<Redetector> {
    let initial_box = saved.initial_box.map_or(Ok(latest), place)?.within_limits();
    let stand_in = Sketch::of(refiner.template.values.chunks_exact(TargetPatch::CELLS));
    let mut stage = Redetector::new(config.redetect, initial_box, stand_in);
    for (sketch, saved) in
        [(&mut stage.sketch, &saved.sketch), (&mut stage.initial_sketch, &saved.initial_sketch)]
    {
        if let Some(saved) = saved {
            saved.fill("sketch", sketch.0.as_mut_slice(), SIGNED)?;
        }
    }
    for (slot, saved) in stage.tried.iter_mut().zip(&saved.tried) {
        let lead = |(at, correlation)| {
            Ok(Lead { place: place(at)?, correlation: within("correlation", correlation, SIGNED)? })
        };
        *slot = saved.map(lead).transpose()?;
    }
    Ok(stage)
}

fn association(saved: &Snapshot, config: &Config) -> Result<Association> {
    let params = config.association;
    let Some(records::Association { track, credit, run_at, matched_at, template_from, .. }) =
        saved.association
    else {
        return Ok(Association::new(params, None, saved.history.frame_number));
    };
    let track = track.map(|(class, is_confirmed, template_score)| association::Track {
        class,
        is_confirmed,
        template_score,
    });
    let credit = credit.map(|credit| within("credit", credit, SIGNED)).transpose()?;
    Ok(Association { params, track, credit, run_at, matched_at, template_from })
}
