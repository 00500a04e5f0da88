//! Format version 3: a CBOR map with a named section for each stage. These types are the format, so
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
    pub lifecycle: Lifecycle,
    pub motion: Motion,
    pub history: History,
    pub camera: Option<Camera>,
    pub dcf: Dcf,
    pub color: Option<Color>,
    pub refine: Refine,
    pub network: Option<Network>,
    pub verifier: Verifier,
    pub distractors: Vec<Option<Distractor>>,
    pub ambiguity: f32,
    pub redetect: Option<Redetect>,
    pub shortcut: Shortcut,
    pub association: Option<Association>,
    pub is_corrected: bool,
    /// A hash of the latest frame.
    pub fingerprint: Option<u32>,
}

/// A `MultiTracker`'s. The settings and the camera are those of its first target.
#[derive(Serialize, Deserialize)]
pub struct Targets<Target = Snapshot> {
    pub last_id: u64,
    pub frame_number: u64,
    /// By rising id.
    pub targets: Vec<(u64, Target)>,
    /// The settings, if there is no target to hold them and no strategy is the user's code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<crate::Config>,
    pub has_redetection: Option<bool>,
    /// From 0 just after a run of the detector to 1, when the next is due.
    pub need: Option<f32>,
}

/// The centre's x and y, the width, the height and the angle, in pixels and radians.
pub type Place = [f32; 5];

/// Its centre, its velocity, and the frames since it was seen.
pub type Distractor = ([f32; 2], [f32; 2], u32);

#[derive(Serialize, Deserialize)]
pub struct Lifecycle {
    pub state: State,
    /// In log-odds.
    pub belief: f32,
}

#[derive(Serialize, Deserialize)]
pub enum State {
    Tracked,
    Crossing { frames_left: u32 },
    Doubtful { frames: u32 },
    Lost { frames: u32 },
    Tentative { frames: u32, place: Place, evidence: f32 },
}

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
    pub template: Floats,
    pub residual_variance: Floats,
    /// None until the target has been clear in a release that keeps one.
    pub initial_template: Option<Floats>,
    /// The offset in sides, and the logarithms of the width's and the height's factors.
    pub outline: [f32; 4],
    pub usual_misfit: f32,
    pub last_misfit: f32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Network {
    /// The initial one and the online one, unless the initial one is still to be taken.
    pub templates: Option<[Template; 2]>,
    /// The number of the frame from which the online one may be replaced.
    pub online_until: u64,
}

/// As pixels, so that it means the same to any weights.
#[derive(Clone, Serialize, Deserialize)]
pub struct Template {
    /// Planes of 96 × 96 or 64 × 64 bytes: red, green and blue.
    #[serde(with = "serde_bytes")]
    pub pixels: Vec<u8>,
    /// The target's centre, from the crop's middle, and its size. The unit is 32 pixels.
    pub target: [f32; 4],
}

#[derive(Serialize, Deserialize)]
pub struct Verifier {
    pub usual_peak: f32,
    pub usual_log_odds: f32,
    pub samples: u32,
    /// The network's last log-odds, what the other terms added to them, and the frames since.
    pub answer: Option<(f32, f32, u32)>,
}

/// The alignment's template stands in for a sketch that is not known, and the latest box for the initial.
#[derive(Default, Serialize, Deserialize)]
pub struct Redetect {
    pub sketch: Option<Floats>,
    pub initial_sketch: Option<Floats>,
    pub initial_box: Option<Place>,
    /// Each with its correlation.
    pub tried: Vec<Option<(Place, f32)>>,
}

#[derive(Serialize, Deserialize)]
pub struct Shortcut {
    pub filter_period: u32,
    pub is_open: bool,
    pub skipped: u32,
    #[serde(default)]
    pub resting: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Association {
    pub birth_score: f32,
    pub sure_score: f32,
    pub max_lost_frames: u32,
    /// If a detection started the target: its class, whether it is confirmed, and its template's score.
    pub track: Option<(Option<u32>, bool, Option<f32>)>,
    /// In frames.
    pub credit: Option<f32>,
    /// The numbers of the last frames in which the detector ran, and in which it had a box for the target.
    pub run_at: u64,
    pub matched_at: u64,
    /// The number of the frame that the initial template is from.
    pub template_from: u64,
}
