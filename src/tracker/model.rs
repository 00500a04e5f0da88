use nalgebra::Vector2;

use super::config::{Layout, Settings};
use super::pose::Pose;
use super::workspace::Workspace;
use crate::Frame;
use crate::appearance::{Gallery, Template};
use crate::color_model::{ColorCue, ColorModel};
use crate::confidence::Gate;
use crate::filter::Statistics;
use crate::fourier::Spectrum;
use crate::simd::Buffer;

/// All that a tracker knows. It changes only once nothing can fail any more.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Model {
    pub frame_size: (u32, u32),
    /// The tracked size in the first frame, which fixed the grid.
    #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "snapshots need it"))]
    pub first_size: Vector2<f32>,
    pub pose: Pose,
    pub statistics: Statistics,
    /// B, the running power of the selected background patch.
    pub background: Buffer,
    /// w, as last solved.
    pub filter: Spectrum,
    pub colors: Option<ColorModel>,
    pub template: Template,
    pub gallery: Gallery,
    pub gate: Gate,
    /// The frames since the search began.
    pub search_turn: u32,
}

impl Model {
    /// What `work` has just seen of the target. The filter is yet to be solved.
    pub fn new(frame: &Frame, pose: Pose, work: &Workspace, settings: &Settings) -> Self {
        Self {
            frame_size: (frame.width(), frame.height()),
            first_size: pose.target.size,
            pose,
            statistics: Statistics::new(
                &work.fourier,
                &work.window.spectrum,
                settings.anchor_weight,
            ),
            background: work.context.power.clone(),
            filter: work.filter.clone(),
            colors: work.color_cue.as_ref().map(ColorCue::first_model),
            template: Template::new(&work.close_up, settings.layout == Layout::Paper),
            gallery: Gallery::new(&work.close_up),
            gate: Gate::new(0.0),
            search_turn: 0,
        }
    }
}
