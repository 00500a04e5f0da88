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

pub(crate) use background::{Background, Selection};
pub(crate) use grid::Grid;
#[cfg(feature = "serde")]
pub(crate) use params::check_cell_size;
pub(crate) use params::{BackgroundSource, Params, RegionShape, Strategies};
pub(crate) use region::SearchRegion;
pub(crate) use response::Response;
pub(crate) use solver::Solution;

use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::restoration::Restoration;
use crate::simd::{Buffer, ramp};
use crate::{BoundingBox, Frame, Result, RotatedBox};
use response::{Bump, Peak};
use solver::{Penalties, Solver};
use statistics::Statistics;

#[derive(Clone)]
pub(crate) struct Dcf {
    pub params: Params,
    pub strategies: Strategies,
    pub grid: Grid,
    /// A Hann window, which also makes a far match count less than a near one.
    window: WindowFunction,
    solver: Solver,
    pub statistics: Statistics,
    /// B, the running power of the selected background patch.
    pub background: Buffer,
    /// w, as last solved.
    pub filter: Spectrum,
    /// The patches that it was solved with.
    pub suppressed: Selection,
    /// The share of the model that has been replaced since.
    pub staleness: f32,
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
    /// Where the second peak is, and its share of the first, had the window function not lowered it.
    pub rival: (Point2<f32>, f32),
}

/// What the other stages know of the target's place.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cues<'a> {
    /// A response over the search region, and its weight.
    pub color: Option<(&'a Spectrum, f32)>,
    pub prior: Option<Prior>,
}

/// A Gaussian that is added to the response, whose `width` is its σ in target sides.
#[derive(Clone, Copy)]
pub(crate) struct Prior {
    pub center: Point2<f32>,
    pub height: f32,
    pub width: f32,
}

/// Where a filter and the cues together put the target, and how strongly.
#[derive(Clone, Copy)]
pub(crate) struct Detection {
    pub target: RotatedBox,
    /// The filter's part of the response there.
    pub peak: f32,
}

/// What the filter learns from a frame.
pub(crate) struct TrainingSample<'s> {
    pub region: &'s SearchRegion,
    pub solved: Option<Solved<'s>>,
}

/// A new filter, and the background that it was solved with.
pub(crate) struct Solved<'s> {
    background: &'s mut Background,
    solution: &'s mut Solution,
}

impl Solved<'_> {
    pub fn filter(&self) -> &Spectrum {
        &self.solution.filter
    }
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
                let radius = 2.0 * cell.component_div(&grid.target_cells).norm();
                WindowFunction::coverage(cell, grid.target_cells * params.support)
                    * (1.0 - params.rounding * ramp(radius, params.rounded))
            });
            solver = solver.confined_to(mask, &params.admm_penalties);
        }
        let half = grid.side as f32 / 2.0;
        Self {
            window: WindowFunction::plateau(grid.side, 0.0, half),
            solver,
            statistics: Statistics::zeros(fft, channels, params.anchor_weight),
            background: Buffer::zeros(fft.bins() * channels),
            filter: Spectrum::zeros(fft, channels),
            suppressed: Selection::default(),
            staleness: 0.0,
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
        let effort = region.effort();
        region.sample(frame, (self.grid, target), (&self.window, effort), fft)
    }

    /// The paper's steps 1, 2 and 4, for a target that was at `last` and is now `expected`. After a
    /// long move it looks again from there, up to `looks` times in all.
    pub fn locate<'s, 'r>(
        &self,
        frame: &Frame,
        (last, expected): (&RotatedBox, RotatedBox),
        looks: usize,
        fft: &mut Fft,
        (region, response): (&'s mut SearchRegion, &'r mut Response),
    ) -> Result<Provisional<'s, 'r>> {
        let (mut target, mut peak) = (expected.touching(frame.bounds()), Peak::default());
        for _ in 0..looks {
            let region = self.sample(frame, target, fft, region)?;
            response.correlate(&self.filter, &region.spectrum);
            peak = match self.is_due(false) {
                true => response.peak(fft, self.solver.is_sharp()),
                false => response.rough_peak(fft, false),
            };
            target = region.target_at(peak.offset);
            if peak.offset.norm() < self.params.long_move * self.grid.target_side() {
                break;
            }
        }
        let rival = response.rival(BoundingBox::from_center(
            peak.offset,
            self.grid.target_cells * self.params.peak_extent,
        ));
        let strength = self.unwindowed(rival) / self.unwindowed(peak).max(f32::EPSILON);
        let (motion, rival) = (
            self.grid.offset(last, target.center),
            (region.target_at(rival.offset).center, strength),
        );
        Ok(Provisional { region, response, target, motion, rival })
    }

    /// How high a peak would be in the middle of the search region.
    fn unwindowed(&self, Peak { offset, height }: Peak) -> f32 {
        let weight = offset.map(|cells| WindowFunction::bell(cells, self.grid.side as f32 / 2.0));
        height / weight.product().max(self.params.least_window)
    }

    /// Whether the model has changed enough for another solve to change the filter. While the target
    /// `is_lost`, none would be kept.
    pub fn is_due(&self, is_lost: bool) -> bool {
        (if is_lost { 0.0 } else { self.staleness }) >= self.params.solve_after
    }

    /// Step 7: the restored filter, solved with the anchor and the selected background.
    pub fn solve<'s>(
        &self,
        provisional: &Provisional,
        background: &'s mut Background,
        fft: &mut Fft,
        solution: &'s mut Solution,
    ) -> Result<Solved<'s>> {
        let penalties = Penalties {
            restoration: &*self.strategies.restoration,
            motion: provisional.motion,
            background: &background.power,
            background_weight: self.params.background_weight,
        };
        self.solver.solve(&self.statistics, &penalties, fft, solution)?;
        Ok(Solved { background, solution })
    }

    /// Step 8: the peak of `filter`'s response and the cues. Without a `filter`, `response` is still that
    /// of the one in hand.
    pub fn detect(
        &self,
        (filter, region): (Option<&Spectrum>, &SearchRegion),
        cues: Cues,
        fft: &mut Fft,
        response: &mut Response,
    ) -> Detection {
        if let Some(filter) = filter {
            response.correlate(filter, &region.spectrum);
        }
        if let Some((spectrum, weight)) = cues.color {
            response.add(spectrum, weight);
        }
        let prior = cues.prior.map(|Prior { center, height, width }| Bump {
            offset: region.offset_of(center),
            height,
            width: width * self.grid.target_side(),
        });
        if let Some(prior) = prior {
            response.add_bump(fft, prior);
        }
        let Peak { offset, height } = response.peak(fft, self.solver.is_sharp());
        let by_color = cues
            .color
            .map_or(0.0, |(spectrum, weight)| weight * spectrum.derivatives(fft, offset).0);
        let peak = height - by_color - prior.map_or(0.0, |prior| prior.at(offset));
        Detection { target: region.target_at(offset), peak }
    }

    /// `detected`, at the `last` centre unless the filter can tell the two apart.
    pub fn beyond_bias(&self, last: Point2<f32>, detected: RotatedBox) -> RotatedBox {
        let is_short = self.grid.offset(&detected, last).norm() < self.params.short_move;
        if is_short { detected.moved_to(last) } else { detected }
    }

    /// Takes the first frame's region as the anchor. The filter is yet to be solved.
    pub fn anchor_on<'s, 'r>(
        &mut self,
        region: &'s SearchRegion,
        response: &'r Response,
    ) -> Provisional<'s, 'r> {
        self.statistics.start(&region.spectrum, self.params.first_noise);
        let (target, motion) = (region.middle, Vector2::zeros());
        Provisional { region, response, target, motion, rival: (target.center, 0.0) }
    }

    /// Keeps a filter and the background that it was solved with, in exchange for the old buffers.
    pub fn keep(&mut self, Solved { background, solution }: Solved) {
        swap(&mut self.filter, &mut solution.filter);
        swap(&mut self.background, &mut background.power);
        // The first frame has no motion to select a background by, so the second is solved too.
        self.staleness = if self.is_solved { 0.0 } else { 1.0 };
        (self.suppressed, self.is_solved) = (background.selection, true);
    }

    /// Blends in a sample whose target turned out to be at `center`, at `gain` times the usual rate, and
    /// faster as the target has more `deformability`. The box has slid by `slide` sides over it.
    pub fn learn(
        &mut self,
        sample: TrainingSample,
        center: Point2<f32>,
        (gain, deformability): (f32, f32),
        slide: Vector2<f32>,
        fft: &mut Fft,
    ) {
        if let Some(solved) = sample.solved {
            self.keep(solved);
        }
        if slide != Vector2::zeros() {
            self.shift(
                -slide.component_mul(&self.grid.target_cells) * self.params.slide_share,
                fft,
            );
        }
        let rate =
            (self.params.learning_rate * gain * (1.0 + self.params.reshaping * deformability))
                .min(1.0);
        self.blend_in(sample.region, sample.region.offset_of(center), rate, fft);
    }

    fn blend_in(&mut self, region: &SearchRegion, offset: Vector2<f32>, rate: f32, fft: &mut Fft) {
        let replaced = self.statistics.learn(fft, &region.spectrum, offset, rate);
        self.staleness = (self.staleness + replaced).min(1.0);
    }

    /// Takes other strategies, which the next look is solved with.
    pub fn swap(&mut self, strategies: Strategies) {
        (self.strategies, self.staleness) = (strategies, 1.0);
    }

    fn shift(&mut self, cells: Vector2<f32>, fft: &mut Fft) {
        self.statistics.shift(fft, cells);
        self.filter.shift(fft, cells);
    }

    /// Where the filter has the target in a region, in cells, if it knows what is in the middle.
    pub fn recognize(
        &self,
        region: &SearchRegion,
        usual_peak: f32,
        fft: &mut Fft,
        response: &mut Response,
    ) -> Option<Vector2<f32>> {
        response.correlate(&self.filter, &region.spectrum);
        let Peak { offset, height } = response.peak(fft, self.solver.is_sharp());
        let is_in_box = offset.norm() < self.grid.target_side() / 2.0;
        (is_in_box && height > self.params.known_peak * usual_peak).then_some(offset)
    }

    /// Blends in a region whose middle is said to be the target, and returns the rate that it took.
    /// `known_at` is what [`recognize`](Self::recognize) said of it.
    pub fn reinitialize(
        &mut self,
        region: &SearchRegion,
        known_at: Option<Vector2<f32>>,
        fft: &mut Fft,
    ) -> f32 {
        let (if_known, if_not) = self.params.correction_rates;
        if let Some(offset) = known_at {
            // Otherwise the next update would go back to where the model has the target's middle.
            self.shift(offset, fft);
        }
        let rate = if known_at.is_some() { if_known } else { if_not };
        self.blend_in(region, Vector2::zeros(), rate, fft);
        rate
    }

    /// Whether `restoration` gives sound penalties for what has been learned.
    pub fn try_restoration(
        &self,
        restoration: &dyn Restoration,
        solution: &mut Solution,
    ) -> Result<()> {
        let penalties = Penalties {
            restoration,
            motion: Vector2::zeros(),
            background: &self.background,
            background_weight: 0.0,
        };
        self.solver.penalize(&self.statistics, &penalties, solution)
    }
}
