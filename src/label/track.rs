//! A target's rows, and the spans of them that a person should look at.

use std::ops::{Range, RangeInclusive};

use nalgebra::Vector2;

use super::passes::Sample;
use crate::{BoundingBox, Status};

/// Doubtful frames that are at most this far apart are reviewed as one span.
const MAX_REVIEW_STEP: usize = 8;

/// The result of labelling one target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The target's rows, in the order of their frames.
    pub rows: Vec<Row>,
    /// The spans to review, the worst first.
    pub reviews: Vec<Review>,
}

/// A target in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The frame's number.
    pub frame: usize,
    /// x, y, width and height: to a thousandth of a pixel, or as a keyframe gave them.
    pub bbox: [f64; 4],
    /// From 0 to 1. It is under 0.5 where the passes disagree or are unsure.
    pub confidence: f32,
    /// The status that follows from the confidence.
    pub status: Status,
    /// How far the target has turned since the keyframe that it was tracked from: clockwise, in radians.
    pub angle: f32,
    /// How far the centre has moved since the row of the frame before. It is zero if there is none.
    pub velocity: Vector2<f32>,
    /// Where the box comes from.
    pub origin: Origin,
}

/// Where a [`Row`]'s box comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Origin {
    /// The user gave it.
    Keyframe,
    /// One pass found it, or both did.
    Tracked,
    /// It lies between better boxes, since neither pass is believed here.
    Interpolated,
    /// It is interpolated because the user said that the target is hidden. It needs no review.
    Hidden,
}

/// A span of frames whose boxes are in doubt.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Review {
    /// The first doubtful frame to the last.
    pub frames: RangeInclusive<usize>,
    /// Where a keyframe would help most: the frame that has half of the span's doubt on either side.
    pub best_frame: usize,
    /// About how many of its boxes are wrong: the sum of `1 - confidence` over its doubtful frames.
    pub doubt: f32,
}

impl Track {
    /// Makes a track from rows in any order. Rows outside the `shown` frames are used for velocities, and then
    /// dropped.
    pub(super) fn new(rows: impl Iterator<Item = Row>, shown: &Range<usize>) -> Self {
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_key(|row| row.frame);
        for index in 1..rows.len() {
            if rows[index - 1].frame + 1 == rows[index].frame {
                rows[index].velocity = (rows[index].center() - rows[index - 1].center()).cast();
            }
        }
        rows.retain(|row| shown.contains(&row.frame));

        let mut reviews = Vec::new();
        for gap in rows.split(|row| matches!(row.origin, Origin::Keyframe | Origin::Hidden)) {
            let doubtful = Vec::from_iter(gap.iter().filter(|row| row.status != Status::Tracking));
            let spans = doubtful.chunk_by(|a, b| b.frame - a.frame <= MAX_REVIEW_STEP);
            reviews.extend(spans.map(Review::of));
        }
        reviews.sort_by(|a, b| b.doubt.total_cmp(&a.doubt));
        Self { rows, reviews }
    }

    /// The row of a frame, if it has one.
    pub fn row(&self, frame: usize) -> Option<&Row> {
        self.rows.binary_search_by_key(&frame, |row| row.frame).ok().map(|index| &self.rows[index])
    }
}

impl Row {
    pub(super) fn new(frame: usize, sample: Sample, origin: Origin) -> Self {
        let Sample { bbox, confidence, angle } = sample;
        let bbox = [bbox.x, bbox.y, bbox.width, bbox.height].map(rounded);
        Self {
            confidence,
            status: Status::of(confidence),
            angle,
            origin,
            ..Self::given(frame, bbox)
        }
    }

    pub(super) fn given(frame: usize, bbox: [f64; 4]) -> Self {
        let (status, origin) = (Status::Tracking, Origin::Keyframe);
        Self {
            frame,
            bbox,
            confidence: 1.0,
            status,
            angle: 0.0,
            velocity: Vector2::zeros(),
            origin,
        }
    }

    /// The box as a [`BoundingBox`].
    pub fn bounding_box(&self) -> BoundingBox {
        super::target::bounding_box(self.bbox)
    }

    fn center(&self) -> Vector2<f64> {
        let [x, y, width, height] = self.bbox;
        Vector2::new(x + width / 2.0, y + height / 2.0)
    }
}

impl Review {
    /// `rows` is not empty.
    fn of(rows: &[&Row]) -> Self {
        let (first, last) = (rows[0].frame, rows[rows.len() - 1].frame);
        let doubt: f32 = rows.iter().map(|row| 1.0 - row.confidence).sum();
        let mut so_far = 0.0;
        let median = rows.iter().find(|row| {
            so_far += 1.0 - row.confidence;
            so_far >= doubt / 2.0
        });
        Self { frames: first..=last, best_frame: median.map_or(last, |row| row.frame), doubt }
    }
}

/// Rounds to three decimals.
pub(crate) fn rounded(value: f32) -> f64 {
    // Adding 0 takes the sign off a zero.
    (f64::from(value) * 1000.0).round() / 1000.0 + 0.0
}
