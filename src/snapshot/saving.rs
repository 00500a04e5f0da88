//! From a tracker's stages to their records.

use super::records::{self, Snapshot, Strategy};
use super::values::{Floats, Order};
use crate::color::ColorCue;
use crate::confidence::{ConfidenceEstimator, Trail};
use crate::dcf::Dcf;
use crate::features::Hog;
use crate::fft::{Fft, Spectrum};
use crate::motion::{Camera, History, Motion};
use crate::redetect::Redetector;
use crate::refine::{Refiner, WEIGHTS};
use crate::tracker::{CameraScratch, Find, Stages};
use crate::{Config, RotatedBox};

pub fn snapshot(
    (config, stages): (&Config, &Stages),
    (camera, camera_scratch): (&Option<Camera>, &CameraScratch),
    fft: &Fft,
) -> Snapshot {
    let camera = camera.as_ref().zip(camera_scratch.0.as_ref());
    Snapshot {
        preset: config.preset.to_owned(),
        frame_size: stages.frame_size,
        motion: motion(&stages.motion),
        history: history(&stages.history),
        camera: camera.map(|(camera, thumbnail)| records::Camera {
            phases: Some(bins(&camera.phases, &thumbnail.fft)),
            shift: camera.shift.into(),
        }),
        dcf: dcf(config, &stages.dcf, fft),
        color: stages.color.as_ref().map(color),
        refine: refine(&stages.refiner, stages.awaits_first_view),
        confidence: confidence(&stages.confidence),
        redetect: stages.redetector.as_ref().map(|stage| redetect(stage, stages.find)),
        shortcut: records::Shortcut {
            filter_period: config.filter_period(),
            is_open: stages.shortcut.is_open,
            skipped: stages.shortcut.skipped,
        },
    }
}

fn place(&RotatedBox { center, size, angle }: &RotatedBox) -> records::Place {
    [center.x, center.y, size.x, size.y, angle]
}

fn bins(spectrum: &Spectrum, fft: &Fft) -> Floats {
    Order::of(fft).save_bins(spectrum.blocks().iter().map(|block| (block.re, block.im)))
}

fn motion(stage @ Motion { pace, course, .. }: &Motion) -> records::Motion {
    records::Motion {
        momentum: stage.params.momentum,
        target: place(&stage.target),
        reported_share: stage.reported_share.into(),
        velocity: stage.velocity.into(),
        step: pace.step.map(Into::into),
        turn: pace.turn,
        growth: pace.growth,
        course_place: course.place.into(),
        course_velocity: course.velocity.into(),
        unseen_for: course.unseen_for,
        crossing_for: course.crossing_for,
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
    awaits_first_view: bool,
) -> records::Refine {
    let first_view = || records::FirstView {
        template: Floats::of(&template.first),
        head: stage.head.as_ref().map(|head| records::Head {
            first_crop: head.first_crop.clone(),
            recent_view: head.recent.0.iter().flat_map(|word| word.to_le_bytes()).collect(),
            weights: crc32fast::hash(WEIGHTS),
        }),
    };
    records::Refine {
        follows_size: stage.params.follows_size,
        follows_angle: stage.params.follows_angle,
        has_light_gradients: stage.params.gradients == Hog::light(),
        is_grey: stage.params.is_grey,
        has_head: stage.params.has_head,
        template: Floats::of(&template.values),
        residual_variance: Floats::of(&template.residual_variance),
        first_view: (!awaits_first_view).then(first_view),
        outline: [outline.offset.x, outline.offset.y, outline.log_size.x, outline.log_size.y],
        usual_misfit: stage.usual_misfit,
        last_misfit: stage.last_misfit,
    }
}

fn confidence(
    stage @ ConfidenceEstimator { gallery, baseline, .. }: &ConfidenceEstimator,
) -> records::Confidence {
    records::Confidence {
        views: gallery
            .views
            .iter()
            .map(|view| (Floats::of(&view.signature.grids()), view.idle_for))
            .collect(),
        settled_for: gallery.settled_for,
        sketch: Some(Floats::of(gallery.sketch.0.as_slice())),
        first_sketch: Some(Floats::of(gallery.first_sketch.0.as_slice())),
        confidence: stage.confidence,
        baseline_peak: baseline.peak,
        baseline_similarity: baseline.similarity,
        baseline_recognition: baseline.recognition,
        baseline_frames: baseline.frames,
        usual_cues: Some(Floats::of(baseline.usual.as_slice())),
        late_cues: Some(Floats::of(baseline.lately.as_slice())),
        trail: trail(&stage.trail),
        lost_for: stage.lost_for,
    }
}

fn trail(trail: &Trail) -> records::Trail {
    records::Trail {
        recent_cues: Some(Floats::of(trail.recent.as_slice())),
        recognition: trail.recognition,
        head: trail.head.map(|head| [head.presence, head.agreement, head.overlap]),
        head_age: trail.head_age,
        proof: trail.proof,
        telling_similarity: trail.telling_similarity,
    }
}

fn redetect(stage: &Redetector, find: Option<Find>) -> records::Redetect {
    let distractors = stage.distractors.0.iter();
    records::Redetect {
        is_searching: stage.is_searching,
        turn: stage.turn,
        survey_turn: stage.survey_turn,
        probation: stage.probation.map(|(left, frames)| (place(&left), frames)),
        distractors: distractors
            .map(|one| (one.center.into(), Floats::of(&one.signature.grids()), one.likeness))
            .collect(),
        first: Some(place(&stage.first)),
        find: find.map(|find| records::Find {
            target: place(&find.target),
            step: find.step.into(),
            trail: trail(&find.trail),
            age: find.age,
        }),
    }
}
