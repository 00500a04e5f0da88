//! Where to look for a lost target, at a bounded cost for each frame. Wide tiles are swept with a coarse
//! sketch of the target, from where it should be outwards, and the best place goes on to be verified.

mod sweep;
mod tiles;

use nalgebra::Vector2;

pub(crate) use sweep::{Lead, Sweep};

use crate::features::Sketch;
use crate::geometry::Affine;
use crate::parameters::parameters;
use crate::simd::DENORMAL_GUARD;
use crate::{BoundingBox, Frame, RotatedBox};

/// The other sizes that are swept in turn, over the last one. The network copes with sizes in between. Small ones
/// take more tiles, and so come more often.
const SCALES: [f32; 6] = [0.5, 2.0, 0.7, 0.5, 1.4, 0.4];

parameters! {
    struct Params {
        is_on: bool = true,
        /// The tiles that are swept in a frame at the last size. One more is at another size, and one is
        /// for the initial sketch.
        sweeps: u32 = 2,
        /// The same in the first frame of a search, when a target that darts is still near.
        first_sweeps: u32 = 9,
        /// A target is not sought at a side of fewer pixels than this.
        min_side: f32 = 8.0,
        /// The correlation with a sketch from which a place is worth verifying.
        min_correlation: f32 = 0.35,
        /// After this many frames of a search, weak places are verified in only one frame of `weak_period`.
        /// That period shares no factor with the cycles of the sweeps, so that every kind of tile gets a turn.
        patience: u32 = 10,
        weak_period: u32 = 5,
        /// A place with less correlation than this is weak.
        strong_correlation: f32 = 0.55,
        /// While the target is tracked, distractors are sought once in this many runs of the filter. With a
        /// longer period, a lost box jumps to look-alikes that were never seen beside the target.
        mining_period: u32 = 8,
        /// The correlation from which a possible distractor is worth verifying.
        min_mining_correlation: f32 = 0.55,
        /// How fast the running sketch follows.
        sketch_rate: f32 = 0.1,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Redetector {
    pub params: Params,
    /// The running mean of the target's sketches.
    pub sketch: Sketch,
    /// The initial template's sketch and box. They find a target that the tracker has drifted away from.
    pub initial_sketch: Sketch,
    pub initial_box: RotatedBox,
    /// The leads that were last verified in vain, the latest first, so that weaker ones get their turn.
    pub tried: [Option<Lead>; 12],
}

impl Redetector {
    pub fn new(params: Params, initial_box: RotatedBox, sketch: Sketch) -> Self {
        Self { params, sketch, initial_sketch: sketch, initial_box, tried: [None; _] }
    }

    /// The best place of this frame's sweeps. `turn` counts the frames of the search from 0, and `home` is
    /// where the target should be.
    pub fn propose(
        &self,
        frame: &Frame,
        home: &RotatedBox,
        turn: u32,
        is_taken: impl Fn(&RotatedBox) -> bool,
        sweep: &mut Sweep,
    ) -> Option<Lead> {
        let Params { sweeps, first_sweeps, min_side, patience, weak_period, .. } = self.params;
        let takes_weak = turn < patience || turn.is_multiple_of(weak_period);
        let min_correlation =
            if takes_weak { self.params.min_correlation } else { self.params.strong_correlation };
        // Each is a box to start from, the rank of a tile around it, and a sketch.
        let ranks = match turn.checked_sub(1) {
            None => 0..first_sweeps,
            Some(later) => {
                let first = later.saturating_mul(sweeps).saturating_add(first_sweeps);
                first..first.saturating_add(sweeps)
            }
        };
        // A target most often comes back near where it went.
        let near = (turn % 2 == 1).then_some(0);
        let at_last_size = ranks.chain(near).map(|rank| (*home, rank, &self.sketch));
        let (scale, rank) = other_size(turn);
        let resized = (home.scaled(Vector2::repeat(scale)), rank, &self.sketch);
        let initial = (self.initial_box.moved_to(home.center), turn, &self.initial_sketch);
        let is_spent = |lead: &Lead| {
            is_taken(&lead.place) || self.tried.iter().flatten().any(|tried| tried.covers(lead))
        };
        (at_last_size.chain([resized, initial]))
            .filter(|(origin, ..)| origin.side() >= min_side.min(home.side()))
            .filter_map(|(origin, rank, sketch)| {
                sweep.best(frame, &tile(&origin, rank, frame), sketch, is_spent)
            })
            .filter(|lead| lead.correlation > min_correlation)
            .max_by(|a, b| a.correlation.total_cmp(&b.correlation))
    }

    /// Distractor mining: every few frames, the place near a tracked target that is most like it. `samples`
    /// counts the frames that were learned from.
    pub fn mine_distractor(
        &self,
        frame: &Frame,
        target: &RotatedBox,
        samples: u32,
        is_taken: impl Fn(&RotatedBox) -> bool,
        sweep: &mut Sweep,
    ) -> Option<Lead> {
        let period = self.params.mining_period;
        let round = samples.is_multiple_of(period).then_some(samples / period)?;
        let is_known = |Lead { place, .. }: &Lead| {
            target.offset_of(place.center).amax() < 1.0 || is_taken(place)
        };
        // The target's own tile, and each of the eight around it in turn.
        let leads = [0, 1 + round % 8]
            .map(|rank| sweep.best(frame, &tile(target, rank, frame), &self.sketch, is_known));
        let leads = leads
            .into_iter()
            .flatten()
            .filter(|lead| lead.correlation > self.params.min_mining_correlation);
        leads.max_by(|a, b| a.correlation.total_cmp(&b.correlation))
    }

    /// Goes on from a frame of the search, in which this `lead` was verified.
    pub fn advance(&mut self, lead: Option<Lead>) {
        self.tried.rotate_right(1);
        self.tried[0] = lead;
    }

    pub fn end_search(&mut self) {
        self.tried.fill(None);
    }

    pub fn learn(&mut self, sketch: &Sketch) {
        self.sketch.0 =
            self.sketch.0.lerp(&sketch.0, self.params.sketch_rate).add_scalar(DENORMAL_GUARD);
    }

    /// In the pixels of a changed camera, whose frames have these bounds.
    pub fn map(&mut self, map: &Affine, frame: BoundingBox) {
        for place in self
            .tried
            .iter_mut()
            .flatten()
            .map(|lead| &mut lead.place)
            .chain([&mut self.initial_box])
        {
            *place = place.mapped(map).within_limits().touching(frame);
        }
    }
}

impl Lead {
    /// Whether `other` would have been seen when this one was verified, and looks no better now.
    fn covers(&self, other: &Self) -> bool {
        const REACH: f32 = 0.7;
        const LOG_SCALE: f32 = 0.3;
        const IMPROVEMENT: f32 = 0.08;
        self.place.offset_of(other.place.center).amax() < REACH
            && (other.place.side() / self.place.side()).ln().abs() < LOG_SCALE
            && other.correlation < self.correlation + IMPROVEMENT
    }
}

/// The middle of the tile of this `rank` from `target` outwards.
fn tile(target: &RotatedBox, rank: u32, frame: &Frame) -> RotatedBox {
    // A turned tile covers less of an upright lattice.
    let (sin, cos) = target.angle.sin_cos();
    let step = target.bbox().size() * (sweep::REACH / (sin.abs() + cos.abs()));
    target.moved_to(tiles::outwards(rank, target.center, step, frame.bounds()))
}

/// The scale of a sweep at another size, and how many sweeps at that scale came before it.
fn other_size(sweep: u32) -> (f32, u32) {
    let (round, index) = (sweep / SCALES.len() as u32, sweep as usize % SCALES.len());
    let count =
        |scales: &[f32]| scales.iter().filter(|&&scale| scale == SCALES[index]).count() as u32;
    (SCALES[index], round * count(&SCALES) + count(&SCALES[..index]))
}
