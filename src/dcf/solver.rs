use std::f32::consts::{PI, TAU};

use nalgebra::Vector2;

use super::Statistics;
use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::limits::MAX_PENALTY;
use crate::restoration::{Frequencies, Restoration, Spectra};
use crate::simd::*;
use crate::{Error, Result};

/// Keeps the division defined at frequencies that a flat patch lacks.
const LEAST_PENALTY: f32 = 1e-9;
/// Keeps the label's tails from becoming denormal.
const LEAST_EXPONENT: f32 = -20.0;

/// Minimises |x̃ᴴw − y|² + wᴴDw over filters w, which a mask may confine to the target.
///
/// The mask is enforced by ADMM, whose whole state is one right-hand side v: ρ times the confined
/// filter inside the mask, and minus the multiplier outside it. At every frequency, each step solves
/// (x̃x̃ᴴ + D + ρ)·w = x̃·y + v. With the inverse diagonal C = 1/(D + ρ), Sherman and Morrison's
/// formula gives w = C·(v + x̃·e), where the residual e is (y − x̃ᴴCv)/(1 + x̃ᴴCx̃).
#[derive(Clone)]
pub(super) struct Solver {
    /// y, the spectrum of a Gaussian of height 1 at the origin.
    pub label: Buffer,
    /// Its σ, in cells.
    label_width: f32,
    mask: Option<WindowFunction>,
    /// ρ for each step.
    rhos: Vec<f32>,
}

/// What D is made of, beside the anchor.
pub(super) struct Penalties<'a> {
    pub restoration: &'a dyn Restoration,
    /// For the restoration, in cells.
    pub motion: Vector2<f32>,
    /// B and λ.
    pub background: &'a [f32],
    pub background_weight: f32,
}

/// A solved filter, and the room in which it was solved.
#[derive(Clone)]
pub(crate) struct Solution {
    /// w. Between ADMM's steps it holds v.
    pub filter: Spectrum,
    frequencies: Frequencies,
    inverse_diagonal: Buffer,
    residual: Spectrum,
    sums: Sums,
    signal: Buffer,
    masked: Spectrum,
}

/// The two sums over the channels from which the residual comes.
#[derive(Clone)]
struct Sums {
    /// x̃ᴴCx̃.
    with_target: Buffer,
    /// x̃ᴴCv.
    with_rhs: Spectrum,
}

impl Solution {
    pub fn new(fft: &Fft, channels: usize) -> Self {
        let (real, complex) = (Buffer::zeros(fft.bins()), Spectrum::zeros(fft, 1));
        Self {
            filter: Spectrum::zeros(fft, channels),
            frequencies: Frequencies::new(&Vec::from_iter(
                (0..fft.bins()).map(|bin| fft.frequency(bin)),
            )),
            inverse_diagonal: Buffer::zeros(fft.bins() * channels),
            residual: complex.clone(),
            sums: Sums { with_target: real.clone(), with_rhs: complex.clone() },
            signal: real,
            masked: complex,
        }
    }
}

impl Solver {
    pub fn new(fft: &Fft, label_width: f32) -> Self {
        let height = TAU * label_width.powi(2) / fft.side() as f32;
        let exponent =
            |frequency: f32| (-2.0 * (PI * label_width * frequency).powi(2)).max(LEAST_EXPONENT);
        let label = fft.tabulate(|f| height * exponent(f.norm()).exp());
        Self { label, label_width, mask: None, rhos: vec![0.0] }
    }

    /// Takes one ADMM step for each of the `rhos`.
    pub fn confined_to(self, mask: WindowFunction, rhos: &[f32]) -> Self {
        Self { mask: Some(mask), rhos: rhos.to_vec(), ..self }
    }

    /// Whether the response's peak is narrow enough to hide between the cells.
    pub fn is_sharp(&self) -> bool {
        self.label_width < 1.0
    }

    pub fn solve(
        &self,
        statistics: &Statistics,
        penalties: &Penalties,
        fft: &mut Fft,
        solution: &mut Solution,
    ) -> Result<()> {
        self.penalize(statistics, penalties, solution)?;
        solution.filter.clear();
        for step in 1..self.rhos.len() {
            self.confine(&statistics.target, step, fft, solution);
        }
        let diagonals = solution.inverse_diagonal.chunks_exact(fft.bins());
        let channels = solution.filter.channels_mut().zip(statistics.target.channels());
        let residual = solution.residual.blocks();
        vectorized!(simd => {
            for ((rhs, target), diagonal) in channels.zip(diagonals) {
                for (block, rhs) in rhs.iter_mut().enumerate() {
                    rhs.store(best_filter(simd, block, rhs, target, residual, diagonal));
                }
            }
        });
        Ok(())
    }

    /// Sets up the first step, with D = (R + λ·B + a/(1 + a)·|x̄ − x₀|²)/(1 + a) and v = 0.
    pub fn penalize(
        &self,
        statistics: &Statistics,
        penalties: &Penalties,
        solution: &mut Solution,
    ) -> Result<()> {
        let Penalties { restoration, motion, background, background_weight } = *penalties;
        let Solution { frequencies, inverse_diagonal, residual, sums, signal, .. } = solution;
        let (a, bins, least) =
            (statistics.anchor_weight, signal.len(), self.rhos[0] + LEAST_PENALTY);
        sums.clear();
        for (channel, penalty) in inverse_diagonal.chunks_exact_mut(bins).enumerate() {
            let (target, anchor) =
                (statistics.target.channel(channel), statistics.anchor.channel(channel));
            let (signal, background) = (&mut signal[..], &background[channel * bins..][..bins]);
            power(target, signal);
            let spectra =
                Spectra::on(frequencies, signal, &statistics.noise[channel * bins..][..bins]);
            let mean_signal = statistics.mean_signal;
            restore(restoration, &Spectra { mean_signal, channel, motion, ..spectra }, penalty)?;
            let with_target = &mut sums.with_target[..];
            vectorized!(simd => {
                for (block, slot) in penalty.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let at = block * LANES;
                    // x̄ − x₀ is (1 + a)·(x̃ − x₀).
                    let gap = target[block].load(simd) - anchor[block].load(simd);
                    let drift = gap.power_plus(splat(simd, DENORMAL_GUARD));
                    let restored = load(simd, slot, 0);
                    let own = load(simd, background, at).mul_add(background_weight, restored);
                    let inverse = 1.0 / own.mul_add(1.0 / (1.0 + a), drift.mul_add(a, least));
                    store(inverse, slot, 0);
                    add_product(load(simd, signal, at), inverse, with_target, at);
                }
            });
        }
        sums.find_residual(&self.label, residual);
        Ok(())
    }

    /// Moves on to `step`: v ← t + mask·(ρ′·w − t), with t = v − ρ·w.
    fn confine(&self, target: &Spectrum, step: usize, fft: &mut Fft, solution: &mut Solution) {
        let Some(mask) = &self.mask else { return };
        let (rho, next_rho) = (self.rhos[step - 1], self.rhos[step]);
        let (residual, masked) = (solution.residual.blocks(), solution.masked.blocks_mut());
        solution.sums.clear();
        let (with_target, with_rhs) =
            (&mut solution.sums.with_target[..], solution.sums.with_rhs.blocks_mut());
        let diagonals = solution.inverse_diagonal.chunks_exact_mut(fft.bins());
        for ((rhs, target), diagonal) in
            solution.filter.channels_mut().zip(target.channels()).zip(diagonals)
        {
            vectorized!(simd => {
                for (block, rhs) in rhs.iter_mut().enumerate() {
                    let filter = best_filter(simd, block, rhs, target, residual, diagonal);
                    let outside = filter.scaled_plus(splat(simd, -rho), rhs.load(simd));
                    rhs.store(outside);
                    masked[block].store(filter.scaled(splat(simd, next_rho)) - outside);
                }
            });
            fft.mask(masked, mask);
            vectorized!(simd => {
                for (block, rhs) in rhs.iter_mut().enumerate() {
                    let (at, target) = (block * LANES, target[block].load(simd));
                    let next = rhs.load(simd) + masked[block].load(simd);
                    let old = load(simd, diagonal, at);
                    let new = old / old.mul_add(next_rho - rho, 1.0);
                    rhs.store(next);
                    store(new, diagonal, at);
                    add_product(target.power(), new, with_target, at);
                    let sum = target.scaled(new).conj_times_plus(next, with_rhs[block].load(simd));
                    with_rhs[block].store(sum);
                }
            });
        }
        solution.sums.find_residual(&self.label, &mut solution.residual);
    }
}

impl Sums {
    fn clear(&mut self) {
        self.with_target.fill(0.0);
        self.with_rhs.clear();
    }

    fn find_residual(&self, label: &[f32], residual: &mut Spectrum) {
        vectorized!(simd => {
            for (block, slot) in residual.blocks_mut().iter_mut().enumerate() {
                let label = Complex { re: load(simd, label, block * LANES), im: splat(simd, 0.0) };
                let scale = 1.0 / (load(simd, &self.with_target, block * LANES) + 1.0);
                slot.store((label - self.with_rhs.blocks()[block].load(simd)).scaled(scale));
            }
        })
    }
}

/// w = C·(v + x̃·e), for one block of one channel.
#[inline(always)]
fn best_filter<S: Simd>(
    simd: S,
    block: usize,
    rhs: &ComplexLanes,
    target: &[ComplexLanes],
    residual: &[ComplexLanes],
    inverse_diagonal: &[f32],
) -> Complex<Wide<S>> {
    let pushed = rhs.load(simd) + target[block].load(simd) * residual[block].load(simd);
    pushed.scaled(load(simd, inverse_diagonal, block * LANES))
}

/// Asks for R, and holds the restoration to its contract.
fn restore(restoration: &dyn Restoration, spectra: &Spectra, penalty: &mut [f32]) -> Result<()> {
    penalty.fill(0.0);
    restoration.penalty(spectra, penalty);
    match find_outside(penalty, MAX_PENALTY) {
        None => Ok(()),
        Some(value) => {
            let problem =
                format!("gave a penalty of {value}, not 0 to {MAX_PENALTY:e}: check its strength");
            Err(Error::strategy(restoration.name(), problem))
        }
    }
}

fn power(bins: &[ComplexLanes], powers: &mut [f32]) {
    vectorized!(simd => {
        for (bins, powers) in bins.iter().zip(powers.as_chunks_mut::<LANES>().0) {
            store(bins.load(simd).power(), powers, 0);
        }
    })
}
