//! What a detector reports.

use crate::limits::{MAX_BOX_SIDE, MAX_DETECTIONS};
use crate::{BoundingBox, Error, Result};

/// One box from a detector. It need not say which object it is, and it may be false.
///
/// ```
/// use rcacf::{BoundingBox, Detection};
///
/// let person = Detection::new(BoundingBox::from_corners([10.0, 20.0], [40.0, 100.0]), 0.9).with_class(0);
/// assert_eq!(person.class, Some(0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Detection {
    /// Where the detector saw something.
    pub bbox: BoundingBox,
    /// How sure the detector is, usually from 0 to 1. See
    /// [`Config::with_birth_score`](crate::Config::with_birth_score).
    pub score: f32,
    /// The kind of object. A track is only matched with detections of the class that started it.
    pub class: Option<u32>,
}

impl Detection {
    /// A detection of no particular class.
    pub const fn new(bbox: BoundingBox, score: f32) -> Self {
        Self { bbox, score, class: None }
    }

    /// The same detection, of this class.
    pub const fn with_class(self, class: u32) -> Self {
        Self { class: Some(class), ..self }
    }

    /// Refuses what no detector can have meant.
    pub(crate) fn check_all(detections: &[Self]) -> Result<()> {
        if detections.len() > MAX_DETECTIONS {
            return Err(Error::TooManyDetections(detections.len()));
        }
        let is_sound = |&Self { bbox, score, .. }: &Self| {
            let is_size = |side| (0.0..=MAX_BOX_SIDE).contains(&side);
            [bbox.x, bbox.y, score].iter().all(|value| value.is_finite())
                && is_size(bbox.width)
                && is_size(bbox.height)
        };
        detections.iter().position(|detection| !is_sound(detection)).map_or(Ok(()), |index| {
            let Self { bbox, score, .. } = detections[index];
            Err(Error::InvalidDetection { index, bbox, score })
        })
    }
}
