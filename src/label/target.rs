//! A target to label, and the keyframes that the user gives for it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::LabelError;
use crate::limits::{MAX_BOX_SIDE, MIN_BOX_SIDE};
use crate::{BoundingBox, Error};

/// What the user says of a target in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyframe {
    /// The target is in this box: x, y, width and height. The numbers reach the output without rounding.
    Box([f64; 4]),
    /// The target is occluded from here to its next box, and is interpolated. Without a box both before and after,
    /// these frames have no rows.
    Hidden,
    /// The target has no row here, and is not tracked across this frame in either direction.
    End,
}

/// An object to label.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Its name in files and in error messages.
    pub name: String,
    /// Its class, in the formats that have classes.
    pub label: Option<String>,
    /// Its keyframes, by frame number.
    pub keyframes: BTreeMap<usize, Keyframe>,
}

/// A keyframe with a box.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub frame: usize,
    pub bbox: [f64; 4],
}

impl Target {
    /// Makes a target with no label.
    pub fn new(
        name: impl Into<String>,
        keyframes: impl IntoIterator<Item = (usize, Keyframe)>,
    ) -> Self {
        Self { name: name.into(), label: None, keyframes: keyframes.into_iter().collect() }
    }

    /// The number of the last keyframe that has a box.
    pub fn last_box(&self) -> Option<usize> {
        self.boxes().next_back().map(|anchor| anchor.frame)
    }

    pub(super) fn boxes(&self) -> impl DoubleEndedIterator<Item = Anchor> {
        self.keyframes.iter().filter_map(|(&frame, keyframe)| match *keyframe {
            Keyframe::Box(bbox) => Some(Anchor { frame, bbox }),
            Keyframe::Hidden | Keyframe::End => None,
        })
    }

    pub(super) fn check(&self, clip: &Range<usize>) -> Result<(), LabelError> {
        for Anchor { frame, bbox } in self.boxes() {
            let (target, bbox) = (|| self.name.clone(), bounding_box(bbox));
            if !clip.contains(&frame) {
                return Err(LabelError::OutsideClip {
                    target: target(),
                    frame,
                    frames: clip.len(),
                });
            }
            let sides = MIN_BOX_SIDE..=MAX_BOX_SIDE;
            let is_placed = bbox.top_left().iter().all(|edge| edge.abs() <= MAX_BOX_SIDE);
            if !(is_placed && bbox.size().iter().all(|side| sides.contains(side))) {
                let cause = Error::InvalidBox(bbox);
                return Err(LabelError::Keyframe { target: target(), frame, cause });
            }
        }
        Ok(())
    }
}

pub(crate) fn bounding_box(numbers: [f64; 4]) -> BoundingBox {
    let [x, y, width, height] = numbers.map(|number| number as f32);
    BoundingBox::new(x, y, width, height)
}
