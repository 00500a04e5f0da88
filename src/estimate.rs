use std::fmt;

use nalgebra::Vector2;

use crate::{BoundingBox, RotatedBox};

/// What the tracker makes of one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Estimate {
    /// Where the target is. The box is always finite and is not clipped to the frame. While
    /// [`Status::Lost`], it is a best guess near where the target was last seen.
    pub bbox: BoundingBox,
    /// The chance that the box is on the target, with an IoU above 0.5. Without the
    /// [network](crate::Config::with_box_head) it is only a score from 0 to 1. See [`Status`].
    pub confidence: f32,
    /// The verdict on [`confidence`](Self::confidence).
    pub status: Status,
    /// The first box, moved, resized and turned as the target has been. [`bbox`](Self::bbox) is its
    /// [upright box](RotatedBox::bbox), unless the size is fixed.
    #[cfg_attr(feature = "serde", serde(default))]
    pub rotated_box: RotatedBox,
    /// How far the centre has moved since the last frame, in pixels. It is zero while the target is
    /// lost, and after a jump that a search, a hint or a correction made.
    #[cfg_attr(feature = "serde", serde(default))]
    pub velocity: Vector2<f32>,
    /// Whether the last call was a correction that the tracker took. It may turn down a
    /// [late one](crate::Tracker::correct_with).
    #[cfg_attr(feature = "serde", serde(default))]
    pub is_corrected: bool,
}

impl Estimate {
    /// How far the target has turned since the first frame: clockwise, in radians from −π to π.
    pub fn angle(&self) -> f32 {
        self.rotated_box.angle
    }
}

/// Whether to trust an [`Estimate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Status {
    /// The box is on the target: confidence is at least 0.5.
    Tracking,
    /// The target is partly hidden, blurred or changing fast, or the box may have slipped:
    /// confidence is between 0.25 and 0.5. The filter goes on learning, but more slowly.
    Uncertain,
    /// The target is not in sight: confidence is under 0.25. Nothing is learned from the frame.
    Lost,
}

impl Status {
    /// The least confidence of a box that is `Tracking`, and of one that is `Uncertain`.
    pub(crate) const MIN_TRACKING: f32 = 0.5;
    pub(crate) const MIN_UNCERTAIN: f32 = 0.25;

    pub(crate) fn of(confidence: f32) -> Self {
        match confidence {
            Self::MIN_TRACKING.. => Self::Tracking,
            Self::MIN_UNCERTAIN.. => Self::Uncertain,
            _ => Self::Lost,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Tracking => "tracking",
            Self::Uncertain => "uncertain",
            Self::Lost => "lost",
        })
    }
}
