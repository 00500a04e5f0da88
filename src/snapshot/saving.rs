//! From a tracker's stages to their records.

use super::records::{self, Snapshot, Strategy};
use super::values::{Floats, Order};
use crate::Tracker;
use crate::color::ColorCue;
use crate::confidence::ConfidenceEstimator;
use crate::features::Hog;
use crate::fft::Spectrum;
use crate::motion::Motion;
use crate::refine::Refiner;

pub fn snapshot(tracker: &Tracker) -> Snapshot {
    let stages = &tracker.stages;
    Snapshot {
        preset: tracker.config.preset.to_owned(),
        frame_size: stages.frame_size,
        motion: motion(&stages.motion),
        dcf: dcf(tracker),
        color: stages.color.as_ref().map(color),
        refine: refine(&stages.refiner),
        confidence: confidence(&stages.confidence),
        redetect: stages.redetector.as_ref().map(|stage| records::Redetect { turn: stage.turn }),
    }
}

fn motion(stage: &Motion) -> records::Motion {
    records::Motion {
        momentum: stage.params.momentum,
        center: stage.target.center.into(),
        size: stage.target.size.into(),
        angle: stage.target.angle,
        reported_share: stage.reported_share.into(),
        last_seen: stage.last_seen.into(),
        velocity: stage.velocity.into(),
    }
}

fn dcf(Tracker { config, stages, scratch }: &Tracker) -> records::Dcf {
    let (stage, order) = (&stages.dcf, Order::of(&scratch.fft));
    let (params, statistics) = (&stage.params, &stage.statistics);
    let bins = |spectrum: &Spectrum| {
        order.save_bins(spectrum.blocks().iter().map(|block| (block.re, block.im)))
    };
    records::Dcf {
        features: Strategy::new(config.features().name(), config.features().recipe()),
        restoration: Strategy::new(config.restoration().name(), config.restoration().recipe()),
        selector: Strategy::new(config.selector().name(), config.selector().recipe()),
        patch_side: config.patch_side(),
        padding: params.padding,
        shape: params.shape,
        label_width: params.label_width,
        learning_rate: params.learning_rate,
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
    }
}

fn color(stage: &ColorCue) -> records::Color {
    records::Color {
        weight: stage.params.weight,
        target: Floats::of(&stage.target),
        ring: Floats::of(&stage.ring),
    }
}

fn refine(stage: &Refiner) -> records::Refine {
    records::Refine {
        follows_size: stage.params.follows_size,
        follows_angle: stage.params.follows_angle,
        has_light_gradients: stage.params.gradients == Hog::light(),
        is_grey: stage.params.is_grey,
        template: Floats::of(&stage.template.values),
        residual_variance: Floats::of(&stage.template.residual_variance),
    }
}

fn confidence(
    ConfidenceEstimator { gallery, state, .. }: &ConfidenceEstimator,
) -> records::Confidence {
    records::Confidence {
        views: gallery
            .views
            .iter()
            .map(|view| (Floats::of(&view.signature), view.idle_for))
            .collect(),
        settled_for: gallery.settled_for,
        confidence: state.confidence,
        baseline_peak: state.baseline.peak,
        baseline_similarity: state.baseline.similarity,
        baseline_recognition: state.baseline.recognition,
        baseline_frames: state.baseline.frames,
        recognition: state.recognition,
        lost_for: state.lost_for,
        probation: state.probation,
    }
}
