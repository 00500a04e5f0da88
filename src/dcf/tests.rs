//! The solver against the same problems written out in full and solved with nalgebra.

use nalgebra::{Complex as Number, DMatrix, DVector, Vector2};

use super::*;
use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::restoration::{ConstrainedLeastSquares, Restoration, Ridge, Wiener};
use crate::simd::testing::{noise, on_each_level, relative_error};

const SIDE: usize = 32;
const CELLS: usize = SIDE * SIDE;
const LABEL_WIDTH: f32 = 2.0;
const ANCHOR_WEIGHT: f64 = 0.25;
const BACKGROUND_WEIGHT: f64 = 2.0;
const NOISE_WEIGHT: f64 = 0.7;
const FIRST_NOISE: f32 = 0.1;
const RATE: f32 = 0.4;

/// The grids of a first patch, of a second that was then learned, and of a background patch.
struct Problem {
    anchor: Vec<f32>,
    second: Vec<f32>,
    background: Vec<f32>,
}

impl Problem {
    fn new(channels: usize) -> Self {
        let [anchor, second, background] = [1, 2, 3].map(|seed| noise(seed, channels * CELLS));
        Self { anchor, second, background }
    }

    /// `a`·anchor + `b`·second.
    fn mix(&self, a: f32, b: f32) -> Vec<f32> {
        self.anchor
            .iter()
            .zip(&self.second)
            .map(|(anchor, second)| a * anchor + b * second)
            .collect()
    }

    fn mean(&self) -> Vec<f32> {
        self.mix(1.0 - RATE, RATE)
    }

    /// Two grids whose powers add up to N, the mean of the first guess and the first deviation.
    fn noise(&self) -> [Vec<f32>; 2] {
        let half = 0.5f32.sqrt();
        [self.mix(half * FIRST_NOISE.sqrt(), 0.0), self.mix(-half, half)]
    }

    /// x̃.
    fn target(&self) -> Vec<f32> {
        let share = RATE / (1.0 + ANCHOR_WEIGHT as f32);
        self.mix(1.0 - share, share)
    }

    /// By Parseval's theorem.
    fn mean_signal(&self) -> f64 {
        self.target().iter().map(|&value| f64::from(value).powi(2)).sum::<f64>() / CELLS as f64
    }

    /// The diagonal D under Wiener restoration, for each bin of each channel.
    fn penalty(&self, fft: &mut Fft) -> Vec<f64> {
        let mut power = |grids: &[f32]| -> Vec<f64> {
            fft.transform(grids)
                .parts()
                .iter()
                .map(|&[re, im]| f64::from(re * re + im * im))
                .collect()
        };
        let [guessed, measured] = self.noise().map(|grids| power(&grids));
        let (background, drift) = (power(&self.background), power(&self.mix(-RATE, RATE)));
        let (a, floor) = (ANCHOR_WEIGHT, 1e-5 * self.mean_signal());
        let sum = |bin: usize| {
            floor
                + NOISE_WEIGHT * (guessed[bin] + measured[bin])
                + BACKGROUND_WEIGHT * background[bin]
                + a / (1.0 + a) * drift[bin]
        };
        (0..drift.len()).map(|bin| sum(bin) / (1.0 + a)).collect()
    }

    fn solve(&self, solver: &Solver, restoration: &dyn Restoration) -> Spectrum {
        let (mut fft, channels) = (Fft::new(SIDE, SIDE), self.anchor.len() / CELLS);
        let (first, second) = (fft.transform(&self.anchor), fft.transform(&self.second));
        let mut statistics = Statistics::zeros(&fft, channels, ANCHOR_WEIGHT as f32);
        statistics.start(&first, FIRST_NOISE);
        statistics.learn(&mut fft, &second, Vector2::zeros(), RATE);
        let mut power = vec![0.0; self.anchor.len() / 2];
        fft.transform(&self.background).add_power(1.0, &mut power);
        let (motion, background_weight) = (Vector2::zeros(), BACKGROUND_WEIGHT as f32);
        let penalties = Penalties { restoration, motion, background: &power, background_weight };
        let mut solution = Solution::new(&fft, channels);
        solver.solve(&statistics, &penalties, &mut fft, &mut solution).unwrap();
        solution.filter
    }
}

/// The offset that a row of a circulant matrix stands for.
fn offset(row: usize) -> Vector2<isize> {
    Vector2::new(row % SIDE, row / SIDE).map(|index| index as isize - SIDE as isize / 2)
}

/// Correlation with `grid` at every offset. What wraps past the top or bottom edge changes sign.
fn circulant(grid: &[f32]) -> DMatrix<f64> {
    DMatrix::from_fn(CELLS, CELLS, |row, cell| {
        let at = offset(row) + Vector2::new(cell % SIDE, cell / SIDE).map(|index| index as isize);
        let wrapped = at.map(|at| at.rem_euclid(SIDE as isize));
        let sign = if wrapped.y == at.y { 1.0 } else { -1.0 };
        sign * f64::from(grid[wrapped.y as usize * SIDE + wrapped.x as usize]) / SIDE as f64
    })
}

fn gram(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    matrix.transpose() * matrix
}

fn complex(spectrum: &Spectrum) -> Vec<Number<f64>> {
    spectrum.parts().iter().map(|&[re, im]| Number::new(re.into(), im.into())).collect()
}

#[test]
fn one_channel_solves_the_full_circulant_problem() {
    let (problem, mut fft) = (Problem::new(1), Fft::new(SIDE, SIDE));
    let (mean, anchor) = (circulant(&problem.mean()), circulant(&problem.anchor));
    let gaussian = |row: usize| {
        (-offset(row).cast::<f64>().norm_squared() / f64::from(2.0 * LABEL_WIDTH * LABEL_WIDTH))
            .exp()
    };
    let goal = (&mean + ANCHOR_WEIGHT * &anchor).transpose()
        * DVector::from_fn(CELLS, |row, _| gaussian(row));
    let unrestored = gram(&mean)
        + ANCHOR_WEIGHT * gram(&anchor)
        + BACKGROUND_WEIGHT * gram(&circulant(&problem.background))
        + DMatrix::from_diagonal_element(CELLS, CELLS, 1e-5 * problem.mean_signal());
    let mut stencil = vec![0.0; CELLS];
    for (cell, weight) in
        [(1, 1.0), (SIDE, 1.0), (SIDE + 1, -4.0), (SIDE + 2, 1.0), (2 * SIDE + 1, 1.0)]
    {
        stencil[cell] = weight * SIDE as f32;
    }
    let [guessed, measured] = problem.noise().map(|grid| gram(&circulant(&grid)));
    let restorations: [(&dyn Restoration, _); 3] = [
        (&Ridge, DMatrix::zeros(CELLS, CELLS)),
        (&Wiener::new(NOISE_WEIGHT as f32), NOISE_WEIGHT * (guessed + measured)),
        (
            &ConstrainedLeastSquares::new(3.0),
            3.0 * problem.mean_signal() * gram(&circulant(&stencil)),
        ),
    ];
    for (restoration, penalty) in restorations {
        let expected = (&unrestored + penalty).cholesky().unwrap().solve(&goal);
        for (level, filter) in
            on_each_level(|| problem.solve(&Solver::new(&fft, LABEL_WIDTH), restoration))
        {
            let error = relative_error(&fft.restore(&filter), expected.as_slice());
            assert!(error < 1e-4, "{} on {level:?} is off by {error}", restoration.name());
        }
    }
}

#[test]
fn several_channels_solve_the_system_of_each_frequency() {
    const CHANNELS: usize = 5;
    let (problem, mut fft) = (Problem::new(CHANNELS), Fft::new(SIDE, SIDE));
    let (target, penalty) = (complex(&fft.transform(&problem.target())), problem.penalty(&mut fft));
    let (solver, bins) = (Solver::new(&fft, LABEL_WIDTH), fft.bins());
    let mut expected = vec![[0.0; 2]; CHANNELS * bins];
    for bin in 0..bins {
        let row = DVector::from_fn(CHANNELS, |channel, _| target[channel * bins + bin]);
        let diagonal =
            DVector::from_fn(CHANNELS, |channel, _| Number::from(penalty[channel * bins + bin]));
        let system = &row * row.adjoint() + DMatrix::from_diagonal(&diagonal);
        let filter = system.lu().solve(&row.scale(solver.label[bin].into())).unwrap();
        for (channel, value) in filter.iter().enumerate() {
            expected[channel * bins + bin] = [value.re, value.im];
        }
    }
    for (level, filter) in
        on_each_level(|| problem.solve(&solver, &Wiener::new(NOISE_WEIGHT as f32)))
    {
        let error = relative_error(&filter.parts().concat(), &expected.concat());
        assert!(error < 1e-4, "{level:?} is off by {error}");
    }
}

#[test]
fn admm_converges_to_the_masked_problem() {
    const CHANNELS: usize = 2;
    let (problem, mut fft) = (Problem::new(CHANNELS), Fft::new(SIDE, SIDE));
    let (target, penalty) = (complex(&fft.transform(&problem.target())), problem.penalty(&mut fft));
    let (solver, bins) = (Solver::new(&fft, LABEL_WIDTH), fft.bins());
    let mask =
        WindowFunction::new(SIDE, |cell| WindowFunction::coverage(cell, Vector2::new(8.0, 6.0)));
    let free: Vec<usize> =
        (0..CHANNELS * CELLS).filter(|at| mask.weights()[at % CELLS] > 0.0).collect();

    // One block of rows for the fit to the label, then one for each channel's penalty.
    let rows = DMatrix::from_fn((1 + CHANNELS) * bins, free.len(), |row, unknown| {
        let (block, bin, channel) = (row / bins, row % bins, free[unknown] / CELLS);
        let [re, im] = fft.wave(bin, free[unknown] % CELLS);
        Number::new(re, im)
            * match block {
                0 => target[channel * bins + bin].conj(),
                _ if block - 1 == channel => penalty[channel * bins + bin].sqrt().into(),
                _ => 0.0.into(),
            }
    });
    let label =
        DVector::from_fn(rows.nrows(), |row, _| solver.label.get(row).map_or(0.0, |&y| y.into()));
    let (re, im) = (rows.map(|value| value.re), rows.map(|value| value.im));
    let values = (gram(&re) + gram(&im)).cholesky().unwrap().solve(&(re.transpose() * label));
    let mut expected = vec![0.0; CHANNELS * CELLS];
    free.iter().zip(&values).for_each(|(&at, &value)| expected[at] = value);

    let rhos = [vec![0.05], vec![0.4; 150]].concat();
    let solver = solver.confined_to(mask, &rhos);
    for (level, filter) in
        on_each_level(|| problem.solve(&solver, &Wiener::new(NOISE_WEIGHT as f32)))
    {
        let error = relative_error(&fft.restore(&filter), &expected);
        assert!(error < 1e-3, "{level:?} is off by {error}");
    }
}

#[test]
fn the_peak_is_at_the_patchs_shift_to_a_hundredth_of_a_cell() {
    let (problem, mut fft) = (Problem::new(3), Fft::new(SIDE, SIDE));
    let filter = problem.solve(&Solver::new(&fft, LABEL_WIDTH), &Ridge);
    for shift in [[0.0, 0.0], [0.25, -0.5], [-6.4, 3.1], [2.75, -11.9]].map(Vector2::from) {
        let find = || {
            let (mut patch, mut response) = (fft.transform(&problem.target()), Response::new(&fft));
            patch.shift(&mut fft, shift);
            response.correlate(&filter, &patch);
            response.peak(&mut fft, true)
        };
        for (level, peak) in on_each_level(find) {
            assert!((peak.offset - shift).norm() < 0.01, "{level:?} finds {peak:?} for {shift:?}");
        }
    }
}
