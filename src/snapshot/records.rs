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
    pub dcf: Dcf,
    pub color: Option<Color>,
    pub refine: Refine,
    pub confidence: Confidence,
    pub redetect: Option<Redetect>,
}

/// In pixels and radians.
#[derive(Serialize, Deserialize)]
pub struct Motion {
    pub momentum: f32,
    pub center: [f32; 2],
    pub size: [f32; 2],
    pub angle: f32,
    pub reported_share: [f32; 2],
    pub last_seen: [f32; 2],
    pub velocity: [f32; 2],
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
}

#[derive(Serialize, Deserialize)]
pub struct Confidence {
    /// Each view's signature, and the samples since it was last the nearest.
    pub views: Vec<(Floats, u32)>,
    pub settled_for: u32,
    pub confidence: f32,
    pub baseline_peak: f32,
    pub baseline_similarity: f32,
    pub baseline_recognition: f32,
    pub baseline_frames: u32,
    pub recognition: f32,
    pub lost_for: u32,
    pub probation: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Redetect {
    pub turn: u32,
}
