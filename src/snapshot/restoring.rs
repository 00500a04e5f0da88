//! From records to stages, held to what a running tracker could have come to.

use super::records::{self, Snapshot};
use super::values::{Floats, Order, SIGNED, UNSIGNED, both_within, within};
use super::{damaged, settings};
use crate::color::ColorCue;
use crate::confidence::{Baseline, ConfidenceEstimator, HeadReading, Trail};
use crate::dcf::{Dcf, Grid};
use crate::features::{Signature, TargetPatch};
use crate::fft::Fft;
use crate::limits::{MAX_BOX_SIDE, MAX_FRAME_SIDE, MAX_GRID_SIDE};
use crate::motion::{Course, History, Moment, Motion, Pace};
use crate::redetect::Redetector;
use crate::refine::{Outline, Refiner, WEIGHTS};
use crate::shortcut::Shortcut;
use crate::simd::LANES;
use crate::tracker::{Buffers, CameraScratch, Find, Scratch, Stages, check_interval};
use crate::{Config, Result, RotatedBox, Tracker};

/// No offset in sides, change of a logarithm or cue is beyond this.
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
    Ok(Tracker { config, stages, camera, scratch, camera_scratch })
}

/// Their sizes must be those of the scratch memory.
pub fn stages(
    saved: &Snapshot,
    config: &Config,
    Scratch { fft, buffers }: &mut Scratch,
) -> Result<Stages> {
    let (width, height) = saved.frame_size;
    both_within("frame size", [width as f32, height as f32], 1.0..=MAX_FRAME_SIDE as f32)?;
    let dcf = filter(&saved.dcf, config, buffers.region.channel_count(), fft)?;
    let color = saved.color.as_ref().filter(|_| buffers.likelihood.is_some());
    let (motion, find) = (
        motion(&saved.motion, config)?,
        saved.redetect.as_ref().and_then(|saved| saved.find.as_ref()),
    );
    let mut stages = Stages {
        frame_size: saved.frame_size,
        history: History::new(motion.target),
        motion,
        color: color.map(|saved| color_cue(saved, config, &dcf.grid, fft)).transpose()?,
        dcf,
        refiner: refiner(&saved.refine, config, buffers)?,
        confidence: confidence(&saved.confidence, config, &buffers.patch)?,
        redetector: saved
            .redetect
            .as_ref()
            .map(|saved| redetector(saved, config, motion.target, &buffers.patch))
            .transpose()?,
        shortcut: Shortcut {
            params: config.shortcut,
            is_open: saved.shortcut.is_open,
            skipped: saved.shortcut.skipped.min(config.filter_period()),
        },
        find: find.map(self::find).transpose()?,
        awaits_first_view: saved.refine.first_view.is_none(),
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

fn motion(saved: &records::Motion, config: &Config) -> Result<Motion> {
    Ok(Motion {
        params: config.motion,
        target: place(saved.target)?.within_limits(),
        reported_share: both_within("reported size", saved.reported_share, 0.01..=1.0)?,
        velocity: both_within("velocity", saved.velocity, SIGNED)?,
        pace: Pace {
            step: saved.step.map(|step| both_within("velocity", step, SIGNED)).transpose()?,
            turn: within("turn", saved.turn, -1.0..=1.0)?,
            growth: within("growth", saved.growth, -1.0..=1.0)?,
        },
        course: Course {
            place: both_within("position", saved.course_place, SIGNED)?.into(),
            velocity: both_within("velocity", saved.course_velocity, SIGNED)?,
            unseen_for: saved.unseen_for,
            crossing_for: saved.crossing_for,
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

fn refiner(saved: &records::Refine, config: &Config, buffers: &mut Buffers) -> Result<Refiner> {
    let ([x, y, width, height], mut stage) =
        (saved.outline, Refiner::new(config.refine, &buffers.patch));
    saved.template.fill("template", &mut stage.template.values, SIGNED)?;
    saved.residual_variance.fill("template", &mut stage.template.residual_variance, UNSIGNED)?;
    stage.outline = Outline {
        offset: both_within("outline", [x, y], MODERATE)?,
        log_size: both_within("outline", [width, height], -4.0..=4.0)?,
    };
    [stage.usual_misfit, stage.last_misfit] =
        both_within("misfit", [saved.usual_misfit, saved.last_misfit], 0.0..=1.0)?.into();
    let Some(first_view) = &saved.first_view else { return Ok(stage) };
    first_view.template.fill("first view", &mut stage.template.first, SIGNED)?;
    if let (Some(head), Some(crop), Some(saved)) =
        (&mut stage.head, &mut buffers.crop, &first_view.head)
    {
        if saved.first_crop.len() != head.first_crop.len() {
            return Err(damaged(format!("its first crop has {} bytes", saved.first_crop.len())));
        }
        head.first_crop.copy_from_slice(&saved.first_crop);
        head.describe_first(crop);
        if saved.weights == crc32fast::hash(WEIGHTS) {
            let bytes = &saved.recent_view;
            if bytes.len() != size_of_val(&*head.recent.0) {
                return Err(damaged(format!("its recent view has {} bytes", bytes.len())));
            }
            for (word, &bytes) in head.recent.0.iter_mut().zip(bytes.as_chunks().0) {
                *word = i32::from_le_bytes(bytes);
            }
        }
    }
    Ok(stage)
}

fn confidence(
    saved: &records::Confidence,
    config: &Config,
    blank: &TargetPatch,
) -> Result<ConfidenceEstimator> {
    let mut stage = ConfidenceEstimator::new(config.confidence, blank, 0.0, false);
    if saved.views.len() != stage.gallery.views.len() {
        return Err(damaged(format!("its gallery has {} views", saved.views.len())));
    }
    for (view, (signature, idle_for)) in stage.gallery.views.iter_mut().zip(&saved.views) {
        view.signature = self::signature("gallery", signature, blank)?;
        view.idle_for = *idle_for;
    }
    stage.gallery.settled_for = saved.settled_for;
    fill_if_saved(&saved.sketch, "sketch", stage.gallery.sketch.0.as_mut_slice(), SIGNED)?;
    fill_if_saved(
        &saved.first_sketch,
        "sketch",
        stage.gallery.first_sketch.0.as_mut_slice(),
        SIGNED,
    )?;
    stage.baseline = Baseline {
        peak: within("baseline", saved.baseline_peak, 0.0..=Baseline::MOST)?,
        similarity: within("baseline", saved.baseline_similarity, 0.0..=1.0)?,
        recognition: within("baseline", saved.baseline_recognition, 0.0..=Baseline::MOST)?,
        frames: saved.baseline_frames,
        ..stage.baseline
    };
    fill_if_saved(&saved.usual_cues, "cues", stage.baseline.usual.as_mut_slice(), MODERATE)?;
    fill_if_saved(&saved.late_cues, "cues", stage.baseline.lately.as_mut_slice(), MODERATE)?;
    stage.confidence = within("confidence", saved.confidence, 0.0..=1.0)?;
    (stage.trail, stage.lost_for) = (trail(&saved.trail)?, saved.lost_for);
    Ok(stage)
}

fn trail(saved: &records::Trail) -> Result<Trail> {
    let head = |[presence, agreement, overlap]: [f32; 3]| {
        let [agreement, overlap] = both_within("overlap", [agreement, overlap], 0.0..=2.0)?.into();
        Ok(HeadReading { presence: within("presence", presence, SIGNED)?, agreement, overlap })
    };
    let mut trail = Trail {
        recognition: within("recognition", saved.recognition, 0.0..=1.0)?,
        head: saved.head.map(head).transpose()?,
        head_age: saved.head_age,
        proof: within("proof", saved.proof, UNSIGNED)?,
        telling_similarity: within("similarity", saved.telling_similarity, -2.0..=1.0)?,
        ..Trail::clear(false)
    };
    fill_if_saved(&saved.recent_cues, "cues", trail.recent.as_mut_slice(), MODERATE)?;
    Ok(trail)
}

fn redetector(
    saved: &records::Redetect,
    config: &Config,
    latest: RotatedBox,
    blank: &TargetPatch,
) -> Result<Redetector> {
    let first = saved.first.map_or(Ok(latest), place)?.within_limits();
    let mut stage = Redetector::new(config.redetect, first, blank);
    (stage.is_searching, stage.turn, stage.survey_turn) =
        (saved.is_searching, saved.turn, saved.survey_turn);
    stage.probation = saved
        .probation
        .map(|(left, frames)| Ok((place(left)?.within_limits(), frames)))
        .transpose()?;
    for (slot, (center, signature, likeness)) in
        stage.distractors.0.iter_mut().zip(&saved.distractors)
    {
        slot.signature = self::signature("distractor", signature, blank)?;
        slot.center = both_within("position", *center, SIGNED)?.into();
        slot.likeness = within("distractor", *likeness, 0.0..=1.0)?;
    }
    Ok(stage)
}

fn signature(name: &str, saved: &Floats, blank: &TargetPatch) -> Result<Signature> {
    Ok(Signature::of_grids(&saved.checked(name, blank.values.len(), -2.0..=2.0)?))
}

fn find(saved: &records::Find) -> Result<Find> {
    let (target, step) = (place(saved.target)?, both_within("velocity", saved.step, SIGNED)?);
    Ok(Find { target, step, trail: trail(&saved.trail)?, age: saved.age })
}

fn fill_if_saved(
    saved: &Option<Floats>,
    name: &str,
    values: &mut [f32],
    range: std::ops::RangeInclusive<f32>,
) -> Result<()> {
    saved.as_ref().map_or(Ok(()), |saved| saved.fill(name, values, range))
}
