//! The paper's discriminative correlation filter: what it is learned from, how it is solved, and what
//! it detects.

mod background;
mod grid;
mod params;
mod region;
mod response;
mod solver;
mod statistics;
#[cfg(test)]
mod tests;

use std::mem::swap;

use nalgebra::{Point2, Vector2};

pub(crate) use background::Background;
pub(crate) use grid::Grid;
#[cfg(feature = "serde")]
pub(crate) use params::check_cell_size;
pub(crate) use params::{BackgroundSource, Params, RegionShape, Strategies};
pub(crate) use region::SearchRegion;
pub(crate) use response::Response;
pub(crate) use solver::Solution;

use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::sampling::Effort;
use crate::simd::Buffer;
use crate::{Frame, Result, RotatedBox};
use solver::{Penalties, Solver};
use statistics::Statistics;

#[derive(Clone)]
pub(crate) struct Dcf {
    pub params: Params,
    pub strategies: Strategies,
    pub grid: Grid,
    /// A Hann window, which also makes a far match count less than a near one.
    window: WindowFunction,
    /// Flat but for its rim, since a search has no favoured place.
    tile_window: WindowFunction,
    cuts: Option<[WindowFunction; 4]>,
    solver: Solver,
    pub statistics: Statistics,
    /// B, the running power of the selected background patch.
    pub background: Buffer,
    /// w, as last solved.
    pub filter: Spectrum,
    /// False only while the first frame is being learned.
    pub is_solved: bool,
}

/// Where the filter in hand puts the target.
pub(crate) struct Provisional<'s, 'r> {
    pub region: &'s SearchRegion,
    response: &'r Response,
    target: RotatedBox,
    /// From the last position, in cells.
    motion: Vector2<f32>,
}

/// Another stage's response over the search region, to be added to the filter's.
#[derive(Clone, Copy)]
pub(crate) struct Cue<'a> {
    pub spectrum: &'a Spectrum,
    pub weight: f32,
}

/// Where a filter and a cue together put the target, and how strongly.
#[derive(Clone, Copy)]
pub(crate) struct Detection {
    pub target: RotatedBox,
    /// The height of the joint response.
    pub score: f32,
    /// The filter's part of it.
    pub peak: f32,
    /// The cue's own response there.
    pub cue: Option<f32>,
}

/// What the filter learns from a frame.
pub(crate) struct TrainingSample<'s> {
    pub region: &'s SearchRegion,
    pub background: &'s mut Background,
    pub solution: &'s mut Solution,
}

impl Dcf {
    /// A filter that has learned nothing yet.
    pub fn new(
        params: Params,
        strategies: Strategies,
        grid: Grid,
        channels: usize,
        fft: &Fft,
    ) -> Self {
        let mut solver = Solver::new(fft, params.label_width * grid.target_side());
        if params.support_constraint {
            let mask = WindowFunction::new(grid.side, |cell| {
                WindowFunction::coverage(cell, grid.target_cells)
            });
            solver = solver.confined_to(mask, &params.admm_penalties);
        }
        let half = grid.side as f32 / 2.0;
        Self {
            window: WindowFunction::plateau(grid.side, 0.0, half),
            tile_window: WindowFunction::plateau(grid.side, params.tile_plateau * half, half),
            cuts: background::cuts(&params, &grid),
            solver,
            statistics: Statistics::zeros(fft, channels, params.anchor_weight),
            background: Buffer::zeros(fft.bins() * channels),
            filter: Spectrum::zeros(fft, channels),
            is_solved: false,
            params,
            strategies,
            grid,
        }
    }

    /// The search region around `target`.
    pub fn sample<'s>(
        &self,
        frame: &Frame,
        target: RotatedBox,
        fft: &mut Fft,
        region: &'s mut SearchRegion,
    ) -> Result<&'s SearchRegion> {
        region.sample(frame, (self.grid, target), (&self.window, Effort::Full), fft)
    }

    /// Like [`sample`](Self::sample), for one tile of a search.
    pub fn sample_tile<'s>(
        &self,
        frame: &Frame,
        tile: RotatedBox,
        fft: &mut Fft,
        region: &'s mut SearchRegion,
    ) -> Result<&'s SearchRegion> {
        region.sample(frame, (self.grid, tile), (&self.tile_window, Effort::Quick), fft)
    }

    /// The paper's steps 1, 2 and 4, for a target that was at `last` and is now `expected`. After a
    /// long move it looks again from there, up to `looks` times in all.
    pub fn locate<'s, 'r>(
        &self,
        frame: &Frame,
        (last, expected): (&RotatedBox, Point2<f32>),
        looks: usize,
        fft: &mut Fft,
        (region, response): (&'s mut SearchRegion, &'r mut Response),
    ) -> Result<Provisional<'s, 'r>> {
        let mut target = last.moved_to(expected).touching(frame.bounds());
        for _ in 0..looks {
            let region = self.sample(frame, target, fft, region)?;
            response.correlate(&self.filter, &region.spectrum);
            let offset = response.peak(fft, self.solver.is_sharp(), None).offset;
            target = region.target_at(offset);
            if offset.norm() < self.params.long_move * self.grid.target_side() {
                break;
            }
        }
        Ok(Provisional { region, response, target, motion: self.grid.offset(last, target.center) })
    }

    /// Step 7: the restored filter, solved with the anchor and the selected background.
    pub fn solve<'s>(
        &self,
        provisional: &Provisional,
        background: &Background,
        fft: &mut Fft,
        solution: &'s mut Solution,
    ) -> Result<&'s mut Solution> {
        let penalties = Penalties {
            restoration: &*self.strategies.restoration,
            motion: provisional.motion,
            background: &background.power,
            background_weight: self.params.background_weight,
        };
        self.solver.solve(&self.statistics, &penalties, fft, solution)?;
        Ok(solution)
    }

    /// Step 8: the peak of `filter`'s response and `cue`, other than on `avoided`.
    pub fn detect(
        &self,
        (filter, region): (&Spectrum, &SearchRegion),
        cue: Option<Cue>,
        avoided: Option<Point2<f32>>,
        fft: &mut Fft,
        response: &mut Response,
    ) -> Detection {
        response.correlate(filter, &region.spectrum);
        if let Some(cue) = cue {
            response.add(cue.spectrum, cue.weight);
        }
        let avoided = avoided.map(|center| self.grid.area(region.offset_of(center)));
        let joint = response.peak(fft, self.solver.is_sharp(), avoided);
        let value = cue.map(|cue| cue.spectrum.derivatives(fft, joint.offset).0);
        let peak = joint.height - cue.zip(value).map_or(0.0, |(cue, value)| cue.weight * value);
        Detection { target: region.target_at(joint.offset), score: joint.height, peak, cue: value }
    }

    /// `last`, unless the filter can tell `detected` from it.
    pub fn beyond_bias(&self, last: RotatedBox, detected: RotatedBox) -> RotatedBox {
        let is_short = self.grid.offset(&last, detected.center).norm() < self.params.short_move;
        if is_short { last } else { detected }
    }

    /// Takes the first frame's region as the anchor. The filter is yet to be solved.
    pub fn anchor_on<'s, 'r>(
        &mut self,
        region: &'s SearchRegion,
        response: &'r Response,
    ) -> Provisional<'s, 'r> {
        self.statistics.start(&region.spectrum, self.params.first_noise);
        Provisional { region, response, target: region.middle, motion: Vector2::zeros() }
    }

    /// Keeps a filter and the background that it was solved with, in exchange for the old buffers.
    pub fn keep(&mut self, solution: &mut Solution, background: &mut Background) {
        swap(&mut self.filter, &mut solution.filter);
        swap(&mut self.background, &mut background.power);
        self.is_solved = true;
    }

    /// Blends in a sample whose target turned out to be `offset` cells from the middle.
    pub fn learn(&mut self, sample: TrainingSample, offset: Vector2<f32>, fft: &mut Fft) {
        self.keep(sample.solution, sample.background);
        self.statistics.learn(fft, &sample.region.spectrum, offset, self.params.learning_rate);
    }

    /// Blends in a region whose middle is said to be the target, and returns the rate that it took.
    pub fn reinitialize(
        &mut self,
        region: &SearchRegion,
        baseline_peak: f32,
        fft: &mut Fft,
        response: &mut Response,
    ) -> f32 {
        response.correlate(&self.filter, &region.spectrum);
        let peak = response.peak(fft, self.solver.is_sharp(), None);
        let is_in_box = peak.offset.norm() < self.grid.target_side() / 2.0;
        let (known_rate, mut rate) = self.params.correction_rates;
        if is_in_box && peak.height > self.params.known_peak * baseline_peak {
            // Otherwise the next update would go back to where the model has the target's middle.
            self.statistics.shift(fft, peak.offset);
            self.filter.shift(fft, peak.offset);
            rate = known_rate;
        }
        self.statistics.learn(fft, &region.spectrum, Vector2::zeros(), rate);
        rate
    }
}
