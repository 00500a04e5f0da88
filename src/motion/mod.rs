//! Where the target is, and where it is heading.

use nalgebra::{Point2, Vector2};

use crate::limits::MAX_BOX_SIDE;
use crate::parameters::{check, parameters};
use crate::{BoundingBox, Result, RotatedBox};

parameters! {
    struct Params {
        /// The share of a brisk move that carries on into the next frame.
        momentum: f32 = 0.6,
        /// A move of fewer target sides than this stays well within the search region, and is not
        /// anticipated.
        brisk: f32 = 0.3,
        /// In pixels. A thinner box has too little in it, and is tracked with its surroundings.
        least_first_side: f32 = 8.0,
        /// The least that a side may shrink to, in pixels.
        least_side: f32 = 6.0,
        /// The most that a side may grow to, as a share of the frame's.
        greatest_side: f32 = 1.2,
        /// How far a lost target's box may step in a frame, and stray from where it was last seen, in
        /// target sides.
        tether: f32 = 1.5,
        /// Under this share of its baseline peak the filter follows noise, so a lost target's box
        /// stays put.
        faint_peak: f32 = 0.15,
        /// Over this share it may be on a target that is merely not recognised, so the tether goes
        /// along.
        strong_peak: f32 = 0.55,
    }
}

impl Params {
    pub fn check(&self) -> Result<()> {
        check("momentum", self.momentum, 0.0..=1.0)
    }
}

/// It is small, so each observation gives a whole new one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub params: Params,
    pub target: RotatedBox,
    /// The reported size over the tracked size: 1, but for a very thin box.
    pub reported_share: Vector2<f32>,
    pub last_seen: Point2<f32>,
    /// The last move in pixels, or zero if that was a guess or a jump.
    pub velocity: Vector2<f32>,
}

impl Motion {
    pub fn new(params: Params, bbox: BoundingBox) -> Self {
        let size = bbox.size().map(|side| side.max(params.least_first_side));
        let (target, reported_share) =
            (RotatedBox { size, ..bbox.into() }, bbox.size().component_div(&size));
        Self {
            params,
            target,
            reported_share,
            last_seen: target.center,
            velocity: Vector2::zeros(),
        }
    }

    /// The centre in the next frame.
    pub fn predict(&self) -> Point2<f32> {
        let is_brisk = self.velocity.norm() > self.params.brisk * self.target.side();
        self.target.center + self.velocity * if is_brisk { self.params.momentum } else { 0.0 }
    }

    /// The same, with no move to carry on.
    pub fn at_rest(&self) -> Self {
        Self { velocity: Vector2::zeros(), ..*self }
    }

    /// The box that the user is told of.
    pub fn reported(&self) -> RotatedBox {
        let (sin, cos) = self.target.angle.sin_cos();
        RotatedBox { angle: sin.atan2(cos), ..self.target.scaled(self.reported_share) }
    }

    /// After the target was seen at `seen`, within the limits of a `frame`.
    pub fn seen_at(&self, seen: &RotatedBox, frame: BoundingBox) -> Self {
        let greatest = (frame.size() * self.params.greatest_side).sup(&self.target.size);
        let size =
            seen.size.inf(&greatest).map(|side| side.clamp(self.params.least_side, MAX_BOX_SIDE));
        let target = RotatedBox { size, ..*seen }.touching(frame);
        let velocity = target.center - self.target.center;
        Self { target, last_seen: target.center, velocity, ..*self }
    }

    /// For a lost target, after the filter peaked at `guess` with this share of its baseline.
    pub fn guessed_at(&self, guess: Point2<f32>, peak: f32, frame: BoundingBox) -> Self {
        let tether = self.params.tether * self.target.side();
        if !(peak > self.params.faint_peak && (guess - self.target.center).norm() < tether) {
            return self.at_rest();
        }
        let last_seen = if peak > self.params.strong_peak { guess } else { self.last_seen };
        let center = last_seen + (guess - last_seen).cap_magnitude(tether);
        Self { target: self.target.moved_to(center).touching(frame), last_seen, ..self.at_rest() }
    }
}
