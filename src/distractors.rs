//! Look-alikes that were seen beside the target. Each is followed as a track of its own, as in KeepTrack,
//! so that it is not taken for the target when that is hidden.

use nalgebra::{Point2, Vector2};

use crate::geometry::Affine;
use crate::parameters::parameters;
use crate::{BoundingBox, RotatedBox};

parameters! {
    struct Params {
        /// The log-odds from which another thing is a distractor.
        min_log_odds: f32 = 0.5,
        /// One that is within this much of the target's log-odds is a look-alike that may cross it.
        look_alike_margin: f32 = 5.0,
        /// A place within this many sides of a track may be that track.
        reach: f32 = 0.8,
        /// The log-odds that it then loses.
        penalty: f32 = 3.0,
        /// The share of its error by which a track's velocity is corrected.
        velocity_gain: f32 = 0.3,
        /// The frames for which a track outlives its last sighting.
        lifetime: u32 = 30,
        /// The share of the ambiguity that lasts from one frame to the next.
        persistence: f32 = 0.99,
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Distractors {
    pub params: Params,
    pub tracks: [Option<Track>; 4],
    /// The highest log-odds that a distractor has had lately, or 0. It says how easily the target is mistaken.
    pub ambiguity: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    pub center: Point2<f32>,
    /// Against the scene, in pixels a frame.
    pub velocity: Vector2<f32>,
    pub unseen_for: u32,
}

impl Distractors {
    pub fn none(params: Params) -> Self {
        Self { params, tracks: [None; _], ambiguity: 0.0 }
    }

    /// In the next frame, after the scene has moved by `camera`.
    pub fn predicted(mut self, camera: Vector2<f32>, frame: BoundingBox) -> Self {
        for slot in &mut self.tracks {
            *slot =
                slot.filter(|track| track.unseen_for < self.params.lifetime).map(|track| Track {
                    center: track.center + track.velocity,
                    unseen_for: track.unseen_for + 1,
                    ..track
                });
        }
        self.ambiguity = (self.ambiguity * self.params.persistence - f32::EPSILON).max(0.0);
        self.map(&Affine::shift(camera), frame);
        self
    }

    pub fn centers(&self) -> impl Iterator<Item = Point2<f32>> {
        self.tracks.iter().flatten().map(|track| track.center)
    }

    /// Whether the network can hardly tell a rival from the target, by their log-odds.
    pub fn is_look_alike(&self, rival: f32, target: f32) -> bool {
        rival > self.params.min_log_odds.max(target - self.params.look_alike_margin)
    }

    /// Whether `place` is nearer to a track than to where the target is `expected`.
    pub fn explains(&self, place: &RotatedBox, expected: Point2<f32>) -> bool {
        self.nearest(place).is_some_and(|(_, distance)| distance < place.offset_of(expected).norm())
    }

    /// Takes note of something that is known not to be the target.
    pub fn add(&mut self, place: &RotatedBox, log_odds: f32) {
        self.ambiguity = self.ambiguity.max(log_odds);
        self.follow(place, log_odds);
    }

    /// Tracks what is at `place`, if it is like the target.
    pub fn follow(&mut self, place: &RotatedBox, log_odds: f32) {
        if log_odds >= self.params.min_log_odds {
            self.track(place);
        }
    }

    /// Goes on with the track at `place`, or starts one in place of the stalest.
    pub fn track(&mut self, place: &RotatedBox) {
        let mut seen = Track { center: place.center, velocity: Vector2::zeros(), unseen_for: 0 };
        let staleness =
            |&index: &usize| self.tracks[index].map_or(u32::MAX, |track| track.unseen_for);
        let mut index = (0..self.tracks.len()).max_by_key(staleness).unwrap_or(0);
        if let Some((nearest, _)) = self.nearest(place)
            && let Some(old) = self.tracks[nearest]
        {
            let error = (place.center - old.center) / old.unseen_for.max(1) as f32;
            (index, seen.velocity) = (nearest, old.velocity + error * self.params.velocity_gain);
        }
        self.tracks[index] = Some(seen);
    }

    /// In the pixels of a changed camera. A track that has left the `frame` is forgotten.
    pub fn map(&mut self, map: &Affine, frame: BoundingBox) {
        for slot in &mut self.tracks {
            let mapped = slot.map(|track| Track {
                center: map.apply(track.center),
                velocity: (map.linear * track.velocity).cap_magnitude(frame.size().norm()),
                ..track
            });
            *slot = mapped.filter(|track| {
                frame.top_left() <= track.center && track.center <= frame.bottom_right()
            });
        }
    }

    /// The index of the nearest track within reach, and its distance in sides.
    fn nearest(&self, place: &RotatedBox) -> Option<(usize, f32)> {
        let tracks = self.tracks.iter().enumerate();
        let distances = tracks.filter_map(|(index, track)| {
            Some((index, place.offset_of(track.as_ref()?.center).norm()))
        });
        distances
            .filter(|&(_, distance)| distance < self.params.reach)
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
