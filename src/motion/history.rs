//! The last few estimates, by which a late correction is carried forward.

use nalgebra::Vector2;

use crate::geometry::Affine;
use crate::limits::MAX_CORRECTION_AGE;
use crate::{BoundingBox, RotatedBox};

const LEN: usize = MAX_CORRECTION_AGE as usize + 1;

#[derive(Clone)]
pub(crate) struct History {
    /// The updates so far.
    pub frame_number: u64,
    /// Frame n is at n modulo the length.
    pub moments: Box<[Moment; LEN]>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment {
    pub reported: RotatedBox,
    /// How far the scene moved in the picture since the frame before.
    pub camera: Vector2<f32>,
    /// Whether the box was followed here from the frame before, and did not jump or guess.
    pub is_followed: bool,
}

impl History {
    pub fn new(first: RotatedBox) -> Self {
        Self {
            frame_number: 0,
            moments: Box::new([Moment { reported: first, ..Moment::default() }; LEN]),
        }
    }

    pub fn push(&mut self, moment: Moment) {
        self.frame_number = self.frame_number.saturating_add(1);
        *self.at_mut(self.frame_number) = moment;
    }

    pub fn at(&self, frame_number: u64) -> &Moment {
        &self.moments[(frame_number % LEN as u64) as usize]
    }

    pub fn at_mut(&mut self, frame_number: u64) -> &mut Moment {
        &mut self.moments[(frame_number % LEN as u64) as usize]
    }

    /// The frames after this one.
    pub fn since(&self, frame_number: u64) -> impl Iterator<Item = &Moment> + Clone {
        (frame_number..self.frame_number).map(|before| self.at(before + 1))
    }

    /// In the pixels of a changed camera, whose frames have these bounds.
    pub fn map(&mut self, map: &Affine, frame: BoundingBox) {
        for Moment { reported, camera, .. } in self.moments.iter_mut() {
            *reported = reported.mapped(map).within_limits().touching(frame);
            *camera = (map.linear * *camera).cap_magnitude(frame.size().norm());
        }
    }
}
