//! From a tracker's stages to their records.

use super::records::{self, Snapshot, Strategy};
use super::values::{Floats, Order};
use crate::association::Association;
use crate::color::ColorCue;
use crate::dcf::Dcf;
use crate::features::Hog;
use crate::fft::{Fft, Spectrum};
use crate::lifecycle::{Lifecycle, State};
use crate::motion::{Camera, History, Motion};
use crate::network::{Network, Template};
use crate::redetect::Redetector;
use crate::refine::Refiner;
use crate::schedule::Schedule;
use crate::tracker::{CameraScratch, Stages};
use crate::verifier::Verifier;
use crate::{Config, RotatedBox};

pub fn snapshot(
    (config, stages): (&Config, &Stages),
    (camera, camera_scratch): (&Option<Camera>, &CameraScratch),
    fft: &Fft,
) -> Snapshot {
    let camera = camera.as_ref().zip(camera_scratch.0.as_ref());
    let (has_initial, tracks) = (!stages.awaits_initial_template, stages.distractors.tracks.iter());
    Snapshot {
        preset: config.preset.to_owned(),
        frame_size: stages.frame_size,
        lifecycle: lifecycle(&stages.lifecycle),
        motion: motion(&stages.motion),
        history: history(&stages.history),
        camera: camera.map(|(camera, thumbnail)| records::Camera {
            phases: Some(bins(&camera.phases, &thumbnail.fft)),
            shift: camera.shift.into(),
        }),
        dcf: dcf(config, &stages.dcf, fft),
        color: stages.color.as_ref().map(color),
        refine: refine(&stages.refiner, has_initial),
        network: stages.network.as_ref().map(|stage| network(stage, has_initial)),
        verifier: verifier(&stages.verifier, &stages.schedule),
        distractors: tracks
            .map(|slot| {
                slot.map(|track| (track.center.into(), track.velocity.into(), track.unseen_for))
            })
            .collect(),
        ambiguity: stages.distractors.ambiguity,
        redetect: stages.redetector.as_ref().map(redetect),
        association: Some(association(&stages.association)),
        is_corrected: stages.is_corrected,
        fingerprint: None,
        shortcut: records::Shortcut {
            filter_period: config.filter_period(),
            is_open: stages.shortcut.is_open,
            skipped: stages.shortcut.skipped,
            resting: stages.shortcut.resting,
        },
    }
}

fn place(&RotatedBox { center, size, angle }: &RotatedBox) -> records::Place {
    [center.x, center.y, size.x, size.y, angle]
}

fn bins(spectrum: &Spectrum, fft: &Fft) -> Floats {
    Order::of(fft).save_bins(spectrum.blocks().iter().map(|block| (block.re, block.im)))
}

fn lifecycle(&Lifecycle { state, belief, .. }: &Lifecycle) -> records::Lifecycle {
    let state = match state {
        State::Tracked => records::State::Tracked,
        State::Crossing { frames_left } => records::State::Crossing { frames_left },
        State::Doubtful { frames } => records::State::Doubtful { frames },
        State::Lost { frames } => records::State::Lost { frames },
        State::Tentative { frames, place: at, evidence } => {
            records::State::Tentative { frames, place: place(&at), evidence }
        }
    };
    records::Lifecycle { state, belief }
}

fn motion(stage @ Motion { recent, trajectory, .. }: &Motion) -> records::Motion {
    records::Motion {
        momentum: stage.params.momentum,
        target: place(&stage.target),
        reported_share: stage.reported_share.into(),
        velocity: stage.velocity.into(),
        step: recent.step.map(Into::into),
        turn: recent.turn,
        growth: recent.growth,
        course_place: trajectory.place.into(),
        course_velocity: trajectory.velocity.into(),
        interval: stage.interval,
    }
}

fn history(stage: &History) -> records::History {
    let moments =
        (0..=stage.frame_number).rev().take(stage.moments.len()).map(|number| stage.at(number));
    let moments =
        moments.map(|moment| (place(&moment.reported), moment.camera.into(), moment.is_followed));
    records::History { frame_number: stage.frame_number, moments: moments.collect() }
}

fn dcf(config: &Config, stage: &Dcf, fft: &Fft) -> records::Dcf {
    let (params, statistics, order) = (&stage.params, &stage.statistics, Order::of(fft));
    let bins = |spectrum| bins(spectrum, fft);
    records::Dcf {
        features: Strategy::new(config.features().name(), config.features().recipe()),
        restoration: Strategy::new(config.restoration().name(), config.restoration().recipe()),
        selector: Strategy::new(config.selector().name(), config.selector().recipe()),
        patch_side: config.patch_side(),
        padding: params.padding,
        shape: params.shape,
        label_width: params.label_width,
        learning_rate: params.learning_rate,
        solve_after: params.solve_after,
        anchor_weight: params.anchor_weight,
        background_weight: params.background_weight,
        background_source: params.background_source,
        support_constraint: params.support_constraint,
        cell_size: config.features().cell_size(),
        channels: stage.filter.channel_count(),
        grid_side: stage.grid.side,
        target_cells: stage.grid.target_cells.into(),
        anchor: bins(&statistics.anchor),
        target: bins(&statistics.target),
        filter: bins(&stage.filter),
        noise: order.save_powers(&statistics.noise),
        background: order.save_powers(&stage.background),
        mean_signal: statistics.mean_signal,
        samples: statistics.samples,
        staleness: stage.staleness,
    }
}

fn color(stage: &ColorCue) -> records::Color {
    records::Color {
        weight: stage.params.weight,
        target: Floats::of(&stage.target),
        ring: Floats::of(&stage.ring),
    }
}

fn refine(
    stage @ Refiner { template, outline, .. }: &Refiner,
    has_initial: bool,
) -> records::Refine {
    records::Refine {
        follows_size: stage.params.follows_size,
        follows_angle: stage.params.follows_angle,
        has_light_gradients: stage.params.gradients == Hog::light(),
        is_grey: stage.params.is_grey,
        template: Floats::of(&template.values),
        residual_variance: Floats::of(&template.residual_variance),
        initial_template: has_initial.then(|| Floats::of(&template.initial)),
        outline: [outline.offset.x, outline.offset.y, outline.log_size.x, outline.log_size.y],
        usual_misfit: stage.usual_misfit,
        last_misfit: stage.last_misfit,
    }
}

fn network(stage: &Network, has_initial: bool) -> records::Network {
    let template = |Template { pixels, center, size, .. }: &Template| records::Template {
        pixels: pixels.clone(),
        target: [center.x, center.y, size.x, size.y],
    };
    records::Network {
        templates: has_initial.then(|| [&stage.initial, &stage.online].map(template)),
        online_until: stage.online_until,
    }
}

fn verifier(
    &Verifier { usual_peak, usual_log_odds, samples, .. }: &Verifier,
    schedule: &Schedule,
) -> records::Verifier {
    let answer = schedule.last.map(|last| (last.log_odds, last.support, last.age));
    records::Verifier { usual_peak, usual_log_odds, samples, answer }
}

fn redetect(stage: &Redetector) -> records::Redetect {
    records::Redetect {
        sketch: Some(Floats::of(stage.sketch.0.as_slice())),
        initial_sketch: Some(Floats::of(stage.initial_sketch.0.as_slice())),
        initial_box: Some(place(&stage.initial_box)),
        tried: stage
            .tried
            .iter()
            .map(|tried| tried.map(|lead| (place(&lead.place), lead.correlation)))
            .collect(),
    }
}

fn association(
    &Association { params, track, credit, run_at, matched_at, template_from }: &Association,
) -> records::Association {
    records::Association {
        birth_score: params.birth_score,
        sure_score: params.sure_score,
        max_lost_frames: params.max_lost_frames,
        track: track.map(|track| (track.class, track.is_confirmed, track.template_score)),
        credit,
        run_at,
        matched_at,
        template_from,
    }
}
