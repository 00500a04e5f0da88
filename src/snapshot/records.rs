//! Format version 2: a CBOR map with a named section for each stage. These types are the format, so
//! a field is never renamed, and one that is added has a default.

use serde::{Deserialize, Serialize};

use super::values::Floats;
use crate::dcf::{BackgroundSource, RegionShape};
use crate::{background, features, restoration};

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// Where the tuned numbers come from that no section holds.
    pub preset: String,
    pub frame_size: (u32, u32),
    pub motion: Motion,
    pub history: History,
    pub camera: Option<Camera>,
    pub dcf: Dcf,
    pub color: Option<Color>,
    pub refine: Refine,
    pub confidence: Confidence,
    pub redetect: Option<Redetect>,
    pub shortcut: Shortcut,
}

/// A `MultiTracker`'s. The settings and the camera are those of its first target.
#[derive(Serialize, Deserialize)]
pub struct Targets {
    pub last_id: u64,
    pub frame_number: u64,
    /// By rising id.
    pub targets: Vec<(u64, Snapshot)>,
    /// The settings, if there is no target to hold them and no strategy is the user's code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<crate::Config>,
}

/// The centre's x and y, the width, the height and the angle, in pixels and radians.
pub type Place = [f32; 5];

/// In pixels and radians, and for each frame.
#[derive(Default, Serialize, Deserialize)]
pub struct Motion {
    pub momentum: f32,
    pub target: Place,
    pub reported_share: [f32; 2],
    pub velocity: [f32; 2],
    pub step: Option<[f32; 2]>,
    pub turn: f32,
    pub growth: f32,
    pub course_place: [f32; 2],
    pub course_velocity: [f32; 2],
    pub unseen_for: u32,
    pub crossing_for: u32,
    pub interval: f32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    pub frame_number: u64,
    /// The latest first: the reported box, the camera's shift, and whether the box was followed there.
    pub moments: Vec<(Place, [f32; 2], bool)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Camera {
    /// Of the last frame's thumbnail of 32 × 32 cells, in [natural order](super::values::Order).
    pub phases: Option<Floats>,
    /// In shares of the frame's sides.
    pub shift: [f32; 2],
}

#[derive(Serialize, Deserialize)]
pub enum Strategy<Recipe> {
    BuiltIn(Recipe),
    /// A user's, by its name.
    Custom(String),
}

impl<Recipe> Strategy<Recipe> {
    pub fn new(name: &str, recipe: Option<Recipe>) -> Self {
        recipe.map_or_else(|| Self::Custom(name.to_owned()), Self::BuiltIn)
    }
}

/// Spectra and powers are channel after channel, each in [natural order](super::values::Order).
#[derive(Serialize, Deserialize)]
pub struct Dcf {
    pub features: Strategy<Vec<features::Recipe>>,
    pub restoration: Strategy<restoration::Recipe>,
    pub selector: Strategy<background::Recipe>,
    pub patch_side: usize,
    pub padding: f32,
    pub shape: RegionShape,
    pub label_width: f32,
    pub learning_rate: f32,
    pub solve_after: f32,
    pub anchor_weight: f32,
    pub background_weight: f32,
    pub background_source: BackgroundSource,
    pub support_constraint: bool,
    pub cell_size: usize,
    pub channels: usize,
    pub grid_side: usize,
    pub target_cells: [f32; 2],
    pub anchor: Floats,
    pub target: Floats,
    pub filter: Floats,
    pub noise: Floats,
    pub background: Floats,
    pub mean_signal: f32,
    pub samples: u32,
    pub staleness: f32,
}

/// Histograms of 16 levels each of red, green and blue, with blue changing fastest.
#[derive(Serialize, Deserialize)]
pub struct Color {
    pub weight: f32,
    pub target: Floats,
    pub ring: Floats,
}

/// A target patch is grids of 16 × 16 cells, row by row: three of colour, then those of HOG.
#[derive(Serialize, Deserialize)]
pub struct Refine {
    pub follows_size: bool,
    pub follows_angle: bool,
    pub has_light_gradients: bool,
    pub is_grey: bool,
    pub has_head: bool,
    pub template: Floats,
    pub residual_variance: Floats,
    /// None until the target has been sure in a release that keeps one.
    pub first_view: Option<FirstView>,
    /// The offset in sides, and the logarithms of the width's and the height's factors.
    pub outline: [f32; 4],
    pub usual_misfit: f32,
    pub last_misfit: f32,
}

#[derive(Serialize, Deserialize)]
pub struct FirstView {
    pub template: Floats,
    pub head: Option<Head>,
}

#[derive(Serialize, Deserialize)]
pub struct Head {
    /// Planes of 64 × 64 bytes: red, green and blue.
    #[serde(with = "serde_bytes")]
    pub first_crop: Vec<u8>,
    /// Little-endian words, which mean something only to the weights with this CRC-32. Others start
    /// from the first crop.
    #[serde(with = "serde_bytes")]
    pub recent_view: Vec<u8>,
    pub weights: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Confidence {
    /// Each view's signature, and the samples since it was last the nearest.
    pub views: Vec<(Floats, u32)>,
    pub settled_for: u32,
    pub sketch: Option<Floats>,
    pub first_sketch: Option<Floats>,
    pub confidence: f32,
    pub baseline_peak: f32,
    pub baseline_similarity: f32,
    pub baseline_recognition: f32,
    pub baseline_frames: u32,
    pub usual_cues: Option<Floats>,
    pub late_cues: Option<Floats>,
    pub trail: Trail,
    pub lost_for: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Trail {
    pub recent_cues: Option<Floats>,
    pub recognition: f32,
    /// Presence, agreement and overlap.
    pub head: Option<[f32; 3]>,
    pub head_age: u32,
    pub proof: f32,
    pub telling_similarity: f32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Redetect {
    pub is_searching: bool,
    pub turn: u32,
    pub survey_turn: u32,
    pub probation: Option<(Place, u32)>,
    /// Each one's centre, signature and likeness.
    pub distractors: Vec<([f32; 2], Floats, f32)>,
    pub find: Option<Find>,
    /// The box of the first view. The latest box stands in for one that is not known.
    pub first: Option<Place>,
}

#[derive(Serialize, Deserialize)]
pub struct Shortcut {
    pub filter_period: u32,
    pub is_open: bool,
    pub skipped: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Find {
    pub target: Place,
    pub step: [f32; 2],
    pub trail: Trail,
    pub age: u32,
}
