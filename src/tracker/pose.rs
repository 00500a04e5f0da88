use nalgebra::{Point2, Vector2};

use crate::appearance::Freedom;
use crate::confidence::Gate;
use crate::limits::MAX_BOX_SIDE;
use crate::sampling::Region;
use crate::{BoundingBox, Estimate};

/// In pixels. A thinner box has too little in it, and is tracked with its surroundings.
const LEAST_TRACKED_SIDE: f32 = 8.0;
/// The least that a side may shrink to, in pixels.
const LEAST_SIDE: f32 = 6.0;
/// The most that a side may grow to, as a share of the frame's.
const GREATEST_SIDE: f32 = 1.2;

/// How far a lost target's box may step in a frame, and stray from the last sighting, in target
/// sides.
const TETHER: f32 = 1.5;
/// Under this share of its usual peak the filter follows noise, so a lost target's box stays put.
const FAINT: f32 = 0.15;
/// Over this share it may be on a target that is merely not recognised, so the tether goes along.
const STRONG: f32 = 0.55;

/// A move of fewer target sides than this stays well within the window, and is not anticipated.
const BRISK: f32 = 0.3;

/// Where the target is believed to be.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Pose {
    pub target: Region,
    /// The reported size over the tracked size: 1, but for a very thin box.
    pub share: Vector2<f32>,
    pub last_seen: Point2<f32>,
    /// The last move in pixels, or zero if that was a guess or a jump.
    pub velocity: Vector2<f32>,
}

impl Pose {
    pub fn new(bbox: BoundingBox) -> Self {
        let size = bbox.size().map(|side| side.max(LEAST_TRACKED_SIDE));
        let target = Region { center: bbox.center(), size, angle: 0.0 };
        let share = bbox.size().component_div(&size);
        Self { target, share, last_seen: target.center, velocity: Vector2::zeros() }
    }

    /// The centre in the next frame, if the share `momentum` of a brisk move carries on.
    pub fn heading_for(&self, momentum: f32) -> Point2<f32> {
        let is_brisk = self.velocity.norm() > BRISK * self.target.side();
        self.target.center + self.velocity * if is_brisk { momentum } else { 0.0 }
    }

    /// The same pose, with no move to carry on.
    pub fn at_rest(&self) -> Self {
        Self { velocity: Vector2::zeros(), ..*self }
    }

    pub fn estimate(&self, gate: &Gate, freedom: Freedom) -> Estimate {
        // A turn would change the sides of the upright box.
        let angle = if freedom.size { self.target.angle } else { 0.0 };
        let bbox = Region { angle, ..self.target }.scaled(self.share).bbox();
        Estimate { bbox, confidence: gate.confidence, status: gate.status() }
    }

    /// The pose after the target was seen at `seen`, within the limits of a `frame`.
    pub fn seen_at(&self, seen: &Region, frame: BoundingBox) -> Self {
        let greatest = (frame.size() * GREATEST_SIDE).sup(&self.target.size);
        let size = seen.size.inf(&greatest).map(|side| side.clamp(LEAST_SIDE, MAX_BOX_SIDE));
        let target = Region { size, ..*seen }.touching(frame);
        let velocity = target.center - self.target.center;
        Self { target, last_seen: target.center, velocity, ..*self }
    }

    /// The pose of a lost target, after the filter peaked at `guess` with this `strength`.
    pub fn guessed_at(&self, guess: Point2<f32>, strength: f32, frame: BoundingBox) -> Self {
        let tether = TETHER * self.target.side();
        if !(strength > FAINT && (guess - self.target.center).norm() < tether) {
            return *self;
        }
        let last_seen = if strength > STRONG { guess } else { self.last_seen };
        let center = last_seen + (guess - last_seen).cap_magnitude(tether);
        Self { target: self.target.moved_to(center).touching(frame), last_seen, ..*self }
    }
}
