//! The input of the exporters and the renderer: a frame's description, and each target's box in that frame.

use nalgebra::Vector2;

use crate::label::{Origin, Row, Track, rounded};
use crate::{BoundingBox, Estimate, Status};

/// One target's box and status in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// An index into the [`Cast`](super::Cast).
    pub target: usize,
    /// Whether to trust the box.
    pub status: Status,
    /// x, y, width and height, with all the digits that a keyframe was given in.
    pub(super) bbox: [f64; 4],
    pub(super) confidence: f32,
    /// In radians.
    pub(super) angle: f32,
    pub(super) velocity: Vector2<f32>,
    /// Whether the user says that the target is behind something.
    pub(super) is_hidden: bool,
}

/// The number, time and size of one frame of the clip.
#[derive(Clone, Debug)]
pub struct Stamp {
    /// The frame's number, from 1.
    pub number: usize,
    /// The time at which a player shows the frame.
    pub seconds: f64,
    /// Its width and height as a player shows it. The boxes of [`Mark`]s are in these pixels.
    pub size: (u32, u32),
    /// The frame as CVAT decodes it.
    pub stored: Stored,
    /// Its file's name, if it has a file to itself.
    pub file_name: Option<String>,
}

/// A frame as a labelling tool decodes it: turned upright, but neither stretched nor mirrored.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub struct Stored {
    /// Its width and height.
    pub size: (u32, u32),
    /// Whether the x axis and the y axis are reversed, relative to the shown frame.
    pub flips: [bool; 2],
}

impl Stored {
    /// A frame of this size whose axes run as in the shown frame.
    pub fn unmirrored(size: (u32, u32)) -> Self {
        Self { size, flips: [false; 2] }
    }
}

impl Stamp {
    /// The left, top, right and bottom in the stored frame, from those in the shown one.
    pub(super) fn stored_edges(&self, [left, top, right, bottom]: [f64; 4]) -> [f64; 4] {
        let Stored { size, flips } = self.stored;
        let along = |edges: [f64; 2], shown: u32, stored: u32, is_flipped| {
            let [near, far] = edges.map(|edge| edge * f64::from(stored) / f64::from(shown));
            if is_flipped { [far, near].map(|edge| f64::from(stored) - edge) } else { [near, far] }
        };
        let [left, right] = along([left, right], self.size.0, size.0, flips[0]);
        let [top, bottom] = along([top, bottom], self.size.1, size.1, flips[1]);
        [left, top, right, bottom]
    }
}

impl Mark {
    /// Makes a mark from a tracker's estimate.
    pub fn new(target: usize, estimate: Estimate) -> Self {
        let Estimate { bbox, confidence, status, velocity, .. } = estimate;
        let bbox = [bbox.x, bbox.y, bbox.width, bbox.height].map(rounded);
        Self {
            target,
            bbox,
            confidence,
            status,
            angle: estimate.angle(),
            velocity,
            is_hidden: false,
        }
    }

    /// A mark for each of the `tracks` that has a row in this frame.
    pub fn all_in(tracks: &[Track], frame: usize) -> Vec<Self> {
        let mark = |(target, track): (usize, &Track)| {
            let Row { bbox, confidence, status, angle, velocity, origin, .. } =
                *track.row(frame)?;
            let is_hidden = origin == Origin::Hidden;
            Some(Self { target, status, bbox, confidence, angle, velocity, is_hidden })
        };
        tracks.iter().enumerate().filter_map(mark).collect()
    }

    /// Where the target is.
    pub fn bounding_box(&self) -> BoundingBox {
        crate::label::bounding_box(self.bbox)
    }

    /// The left, top, right and bottom of the box, clipped to the frame. `None` if the target is lost or outside.
    pub(super) fn visible_edges(
        &self,
        (frame_width, frame_height): (u32, u32),
    ) -> Option<[f64; 4]> {
        let [x, y, width, height] = self.bbox;
        let [left, right] = [x, x + width].map(|edge| edge.clamp(0.0, frame_width.into()));
        let [top, bottom] = [y, y + height].map(|edge| edge.clamp(0.0, frame_height.into()));
        (self.status != Status::Lost && right > left && bottom > top)
            .then_some([left, top, right, bottom])
    }
}
