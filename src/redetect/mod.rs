//! Where to look for a lost target, at a bounded cost for each frame, and what not to take for it.

mod distractors;
mod sweep;
mod tiles;

use nalgebra::{Point2, Vector2};

pub(crate) use sweep::Sweep;

use crate::features::{Sketch, TargetPatch};
use crate::geometry::Affine;
use crate::parameters::parameters;
use crate::{BoundingBox, Frame, RotatedBox};
use distractors::Distractors;

/// The other sizes that are searched in turn, over the last one. The filter bridges the gaps. Small ones
/// take more tiles, and come more often.
const SCALES: [f32; 12] = [0.5, 2.0, 0.8, 1.26, 0.5, 1.6, 0.63, 0.4, 0.5, 2.5, 0.63, 0.4];

/// A search begins with this many frames of this many sweeps at the last size, for a target that darts.
const FIRST_TURNS: u32 = 2;
const MOST_SWEEPS: u32 = 4;

parameters! {
    struct Params {
        is_on: bool = true,
        distractors: distractors::Params = distractors::Params::default(),
        /// The confidence under which the frame is searched.
        doubtful: f32 = 0.27,
        /// The distance between the filter's tiles, in search regions. The overlap keeps a target whole
        /// in one.
        tile_step: f32 = 0.65,
        /// For this many frames, the filter looks both at a tile and at the box's own place. Then they take
        /// turns.
        eager_turns: u32 = 10,
        /// The wide tiles that are swept in a frame at the last size. One more is at another size.
        sweeps: u32 = 2,
        /// A target is not sought at a side of fewer pixels than this.
        least_side: f32 = 8.0,
        /// The correlation with a sketch from which a place is looked at more closely.
        promising_sweep: f32 = 0.45,
        /// The share of its usual peak from which the filter has a place verified.
        promising_peak: f32 = 0.25,
        /// The log-odds that a find at another size loses, for each unit of the logarithm.
        resize_toll: f32 = 1.0,
        /// A find also loses the log-odds that the tracked box has over these. A target that is only hard
        /// to recognise is then not left for a clearer look-alike.
        hopeless: f32 = -2.5,
        /// The share of its proof that a find must have for another frame to be spent on it.
        hopeful: f32 = 0.2,
        /// The frames in which a find must be proved, since the search waits for it.
        patience: u32 = 6,
        /// The frames after a jump for which nothing is learned and the old place is still searched.
        probation: u32 = 8,
        /// The filter's sure looks from one survey for distractors to the next.
        survey_period: u32 = 8,
        /// The share of the target's peak from which a rival is looked at in place of a sweep.
        strong_rival: f32 = 0.5,
        /// A rival of this share, within this many sides, is looked at in every frame.
        close_rival: (f32, f32) = (0.33, 2.0),
        /// With this similarity it is a twin, which only its course tells from the target.
        twin_similarity: f32 = 0.7,
    }
}

#[derive(Clone)]
pub(crate) struct Redetector {
    pub params: Params,
    pub is_searching: bool,
    /// The frames that the search has swept in.
    pub turn: u32,
    /// The sure frames so far, by which distractors are looked for.
    pub survey_turn: u32,
    /// The box that a jump left, and the frames for which the jump may still be undone.
    pub probation: Option<(RotatedBox, u32)>,
    pub distractors: Distractors,
    /// The box of the first view.
    pub first: RotatedBox,
}

impl Redetector {
    pub fn new(params: Params, first: RotatedBox, patch: &TargetPatch) -> Self {
        Self {
            params,
            is_searching: false,
            turn: 0,
            survey_turn: 0,
            probation: None,
            distractors: Distractors::none(patch),
            first,
        }
    }

    /// This frame's tile for the filter, whose search regions are `size` pixels. `home` is where the
    /// target should be.
    pub fn tile(
        &self,
        home: &RotatedBox,
        size: Vector2<f32>,
        frame: BoundingBox,
    ) -> Option<RotatedBox> {
        let late = self.late_turns();
        let (turn, step) = (self.turn - late / 2, size * self.params.tile_step);
        late.is_multiple_of(2)
            .then(|| home.moved_to(tiles::mostly_near(turn, home.center, step, frame)))
    }

    pub fn has_late_tile(&self) -> bool {
        self.late_turns() > 0 && self.late_turns().is_multiple_of(2)
    }

    fn late_turns(&self) -> u32 {
        self.turn.saturating_sub(self.params.eager_turns)
    }

    /// The two most promising places of this frame's sweeps, which are at the size of `home` and at one other.
    pub fn sweep(
        &self,
        frame: &Frame,
        (home, sketch): (&RotatedBox, &Sketch),
        is_taken: impl Fn(&RotatedBox) -> bool,
        sweep: &mut Sweep,
    ) -> [Option<RotatedBox>; 2] {
        let Params { sweeps, least_side, promising_sweep, .. } = self.params;
        // The scale and the rank of a tile.
        let plan = |index: u32| match self.turn.checked_sub(FIRST_TURNS) {
            None => Some((1.0, self.turn * MOST_SWEEPS + index)),
            Some(turn) if index < sweeps => Some((
                1.0,
                turn.wrapping_mul(sweeps).wrapping_add(FIRST_TURNS * MOST_SWEEPS + index),
            )),
            Some(turn) => (index == sweeps).then(|| other_size(turn)),
        };
        let mut places: [_; MOST_SWEEPS as usize] = std::array::from_fn(|index| {
            let (scale, rank) = plan(index as u32)?;
            let target = Some(home.scaled(Vector2::repeat(scale)))
                .filter(|target| target.side() >= least_side.min(home.side()))?;
            let best = sweep.best(frame, &wide_tile(&target, rank, frame), sketch, &is_taken);
            best.filter(|&(_, score)| score > promising_sweep)
        });
        let score = |place: &Option<(RotatedBox, f32)>| place.map_or(0.0, |place| place.1);
        places.sort_unstable_by(|a, b| score(b).total_cmp(&score(a)));
        [places[0], places[1]].map(|place| Some(place?.0))
    }

    /// A place that is like the first `sketch`, at the first size. Every second `turn` is for the tile
    /// in which the target began, where a camera that follows it keeps it.
    pub fn sweep_for_first(
        &self,
        frame: &Frame,
        (sketch, turn): (&Sketch, u64),
        is_taken: impl Fn(&RotatedBox) -> bool,
        sweep: &mut Sweep,
    ) -> Option<RotatedBox> {
        let rank = if turn.is_multiple_of(2) { 0 } else { (turn / 2) as u32 };
        let tile = wide_tile(&self.first.touching(frame.bounds()), rank, frame);
        let (place, score) = sweep.best(frame, &tile, sketch, is_taken)?;
        (score > self.params.promising_sweep).then_some(place)
    }

    /// Whether a rival peak is so strong and near that it may be a twin about to cross. A target
    /// that has little `similarity` with itself has none.
    pub fn is_close(
        &self,
        target: &RotatedBox,
        (rival, strength): (Point2<f32>, f32),
        similarity: f32,
    ) -> bool {
        let (least, reach) = self.params.close_rival;
        similarity > self.params.twin_similarity
            && strength > least
            && target.offset_of(rival).norm() < reach
    }

    /// Where to look for a distractor in a sure frame, if it is time to.
    pub fn survey(
        &self,
        frame: &Frame,
        (target, sketch): (&RotatedBox, &Sketch),
        (rival, strength): (Point2<f32>, f32),
        sweep: &mut Sweep,
    ) -> Option<RotatedBox> {
        let period = self.params.survey_period;
        let round = self.survey_turn.is_multiple_of(period).then_some(self.survey_turn / period)?;
        if strength > self.params.strong_rival && round % 2 == 1 {
            return Some(target.moved_to(rival));
        }
        let tile = wide_tile(target, if round % 2 == 0 { 0 } else { round / 2 }, frame);
        sweep
            .best(frame, &tile, sketch, |place| target.offset_of(place.center).amax() < 1.0)
            .map(|place| place.0)
    }

    /// In the pixels of a changed camera, whose frames have these bounds.
    pub fn map(&mut self, map: &Affine, frame: BoundingBox) {
        self.probation = None;
        self.first = self.first.mapped(map).within_limits().touching(frame);
        self.distractors.map(map, frame);
    }

    pub fn stop(&mut self) {
        (self.is_searching, self.turn, self.probation) = (false, 0, None);
    }

    /// Goes on to the next frame. `left` is the box that the tracker has just jumped from.
    pub fn advance(&mut self, (confidence, has_swept): (f32, bool), left: Option<RotatedBox>) {
        let turn = self.turn.wrapping_add(u32::from(has_swept && self.is_searching));
        self.is_searching = confidence < self.params.doubtful;
        self.turn = if self.is_searching { turn } else { 0 };
        let rest = self.probation.and_then(|(old, frames)| Some((old, frames.checked_sub(1)?)));
        self.probation = left.map(|left| (left, self.params.probation)).or(rest);
    }
}

/// The middle of the wide tile of this `rank` from `target` outwards.
fn wide_tile(target: &RotatedBox, rank: u32, frame: &Frame) -> RotatedBox {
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
