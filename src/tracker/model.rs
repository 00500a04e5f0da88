use nalgebra::{Point2, Vector2};

use crate::appearance::{Gallery, Template};
use crate::color_model::ColorModel;
use crate::confidence::Gate;
use crate::filter::Statistics;
use crate::fourier::Spectrum;
use crate::sampling::Region;
use crate::simd::Buffer;
use crate::{BoundingBox, Estimate};

/// In pixels. A thinner box has too little in it, and is tracked with its surroundings.
const LEAST_TRACKED_SIDE: f32 = 8.0;
/// The least that a side may shrink to, in pixels.
const LEAST_SIDE: f32 = 6.0;
/// The most that a side may grow to, as a share of the frame's.
const GREATEST_SIDE: f32 = 1.2;

/// All that a tracker knows. It changes only once nothing can fail any more.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Model {
    pub frame_size: (u32, u32),
    /// The tracked size in the first frame, which fixed the grid.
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
    /// The tiles that were searched since the target was last tracked.
    pub tiles_searched: u32,
}

impl Model {
    pub fn estimate(&self) -> Estimate {
        self.pose.estimate(&self.gate)
    }
}

/// Where the target is believed to be.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Pose {
    pub target: Region,
    /// The reported size over the tracked size: 1, but for a very thin box.
    pub share: Vector2<f32>,
    /// Where the target was when it was last not lost.
    pub last_seen: Point2<f32>,
}

impl Pose {
    pub fn new(bbox: BoundingBox) -> Self {
        let size = bbox.size().map(|side| side.max(LEAST_TRACKED_SIDE));
        let target = Region { center: bbox.center(), size, angle: 0.0 };
        Self { target, share: bbox.size().component_div(&size), last_seen: target.center }
    }

    pub fn estimate(&self, gate: &Gate) -> Estimate {
        let bbox = self.target.scaled(self.share).bbox();
        Estimate { bbox, confidence: gate.confidence, status: gate.status() }
    }

    /// The pose after the target was seen at `seen`, within the limits of a `frame`.
    pub fn seen_at(&self, seen: &Region, frame: BoundingBox) -> Self {
        let greatest = (frame.size() * GREATEST_SIDE).sup(&self.target.size);
        let size = seen.size.inf(&greatest).map(|side| side.max(LEAST_SIDE));
        let target = Region { size, ..*seen }.touching(frame);
        Self { target, last_seen: target.center, ..*self }
    }

    /// The pose after a lost target was guessed to be at `guess`. It stays near the last sighting.
    pub fn guessed_at(&self, guess: Point2<f32>, frame: BoundingBox) -> Self {
        let tether = knob!("tether", 1.5) * self.target.size.product().sqrt();
        let center = self.last_seen + (guess - self.last_seen).cap_magnitude(tether);
        Self { target: self.target.moved_to(center).touching(frame), ..*self }
    }
}
