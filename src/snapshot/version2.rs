//! Format version 2, which release 0.2.0 wrote. Its sections are version 3's, but for those below. They
//! name only what this release has a use for, and must never change.

use serde::Deserialize;

use super::damaged;
use super::records::{self, Place};
use super::values::Floats;
use crate::{Config, Result};

#[derive(Deserialize)]
pub struct Snapshot {
    preset: String,
    frame_size: (u32, u32),
    motion: records::Motion,
    history: records::History,
    camera: Option<records::Camera>,
    dcf: records::Dcf,
    color: Option<records::Color>,
    refine: Refine,
    confidence: Confidence,
    redetect: Option<Redetect>,
    shortcut: records::Shortcut,
}

#[derive(Deserialize)]
struct Refine {
    follows_size: bool,
    follows_angle: bool,
    has_light_gradients: bool,
    is_grey: bool,
    has_head: bool,
    template: Floats,
    residual_variance: Floats,
    first_view: Option<FirstView>,
    outline: [f32; 4],
    usual_misfit: f32,
    last_misfit: f32,
}

#[derive(Deserialize)]
struct FirstView {
    template: Floats,
    head: Option<Head>,
}

#[derive(Deserialize)]
struct Head {
    #[serde(with = "serde_bytes")]
    first_crop: Vec<u8>,
}

#[derive(Deserialize)]
struct Confidence {
    sketch: Option<Floats>,
    first_sketch: Option<Floats>,
    confidence: f32,
    baseline_peak: f32,
    baseline_frames: u32,
    lost_for: u32,
}

#[derive(Deserialize)]
struct Redetect {
    /// Each one's centre, signature, and likeness to the target.
    distractors: Vec<([f32; 2], Floats, f32)>,
    find: Option<Find>,
    first: Option<Place>,
}

#[derive(Deserialize)]
struct Find {
    target: Place,
}

pub fn migrate(old: Snapshot) -> Result<records::Snapshot> {
    /// That release also kept things that were hardly like the target.
    const MIN_LIKENESS: f32 = 0.7;
    let Snapshot { refine, confidence, redetect, .. } = old;
    // An alignment by grey kept only that channel, so its initial template is taken anew.
    let first_view = refine.first_view.filter(|_| !refine.is_grey);
    let (initial_template, head) = first_view.map(|view| (view.template, view.head)).unzip();
    // That release's crop has the size and the scale of a narrow one.
    let template = (head.flatten())
        .map(|head| records::Template { pixels: head.first_crop, target: [0.0, 0.0, 1.0, 1.0] });
    let find = redetect.as_ref().and_then(|redetect| Some(redetect.find.as_ref()?.target));
    let distractors = redetect.iter().flat_map(|redetect| &redetect.distractors);
    Ok(records::Snapshot {
        lifecycle: lifecycle(&old.preset, confidence.confidence, confidence.lost_for, find)?,
        preset: old.preset,
        frame_size: old.frame_size,
        motion: old.motion,
        history: old.history,
        camera: old.camera,
        dcf: old.dcf,
        color: old.color,
        refine: records::Refine {
            follows_size: refine.follows_size,
            follows_angle: refine.follows_angle,
            has_light_gradients: refine.has_light_gradients,
            is_grey: refine.is_grey,
            template: refine.template,
            residual_variance: refine.residual_variance,
            initial_template,
            outline: refine.outline,
            usual_misfit: refine.usual_misfit,
            last_misfit: refine.last_misfit,
        },
        network: refine.has_head.then(|| records::Network {
            templates: template.map(|one| [one.clone(), one]),
            online_until: 0,
        }),
        verifier: records::Verifier {
            usual_peak: confidence.baseline_peak,
            samples: confidence.baseline_frames,
            usual_log_odds: 0.0,
            answer: None,
        },
        distractors: (distractors.filter(|(.., likeness)| *likeness > MIN_LIKENESS))
            .map(|&(center, ..)| Some((center, [0.0; 2], 0)))
            .collect(),
        ambiguity: 0.0,
        redetect: redetect.map(|redetect| records::Redetect {
            sketch: confidence.sketch,
            initial_sketch: confidence.first_sketch,
            initial_box: redetect.first,
            ..records::Redetect::default()
        }),
        shortcut: old.shortcut,
        association: None,
        is_corrected: false,
        fingerprint: None,
    })
}

/// The state and the belief that give this `confidence`. A search may have had a candidate in hand.
pub fn lifecycle(
    preset: &str,
    confidence: f32,
    lost_for: u32,
    candidate: Option<Place>,
) -> Result<records::Lifecycle> {
    let state = match (lost_for, candidate) {
        (0, _) => records::State::Tracked,
        (frames, None) => records::State::Lost { frames },
        (frames, Some(place)) => records::State::Tentative { frames, place, evidence: 0.0 },
    };
    let params = Config::preset(preset).map_err(damaged)?.lifecycle;
    Ok(records::Lifecycle { state, belief: params.belief_at(confidence) })
}
