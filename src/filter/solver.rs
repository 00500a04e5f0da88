use std::f32::consts::{PI, TAU};

use super::Statistics;
use crate::fourier::{Fourier, Spectrum, Taper};
use crate::limits::MAX_PENALTY;
use crate::restoration::{Restoration, Spectra};
use crate::simd::*;
use crate::{Error, Result};

/// Keeps the division defined at frequencies that a flat patch lacks.
const LEAST_PENALTY: f32 = 1e-9;

/// Minimises |x̃ᴴw − y|² + wᴴDw over filters w, which a mask may confine to the target.
///
/// The mask is enforced by ADMM, whose whole state is one pull v: ρ times the confined filter
/// inside the mask, and minus the multiplier outside it. At every frequency, each step solves
/// (x̃x̃ᴴ + D + ρ)·w = x̃·y + v. With the compliance C = 1/(D + ρ), Sherman and Morrison's formula
/// gives w = C·(v + x̃·e), where the shortfall e is (y − x̃ᴴCv)/(1 + x̃ᴴCx̃).
#[derive(Clone)]
pub(crate) struct Solver {
    /// y, the spectrum of a Gaussian of height 1 at the origin.
    pub(super) label: Buffer,
    laplacian: Buffer,
    mask: Option<Taper>,
    /// ρ for each step.
    couplings: Vec<f32>,
    compliance: Buffer,
    shortfall: Spectrum,
    sums: Sums,
    signal: Buffer,
    masked: Spectrum,
}

/// The two sums over the channels from which the shortfall comes.
#[derive(Clone)]
struct Sums {
    /// x̃ᴴCx̃.
    with_target: Buffer,
    /// x̃ᴴCv.
    with_pull: Spectrum,
}

impl Solver {
    /// `label_width` is the label's σ in cells.
    pub fn new(fourier: &Fourier, channels: usize, label_width: f32) -> Self {
        let height = TAU * label_width.powi(2) / fourier.side() as f32;
        let exponent = |frequency: f32| (-2.0 * (PI * label_width * frequency).powi(2)).max(-20.0);
        let (real, complex) = (Buffer::zeros(fourier.bins()), Spectrum::zeros(fourier, 1));
        Self {
            label: fourier.tabulate(|f| height * exponent(f.norm()).exp()),
            laplacian: fourier.tabulate(|f| f.map(|f| 2.0 - 2.0 * (TAU * f).cos()).sum().powi(2)),
            mask: None,
            couplings: vec![0.0],
            compliance: Buffer::zeros(fourier.bins() * channels),
            shortfall: complex.clone(),
            sums: Sums { with_target: real.clone(), with_pull: complex.clone() },
            signal: real,
            masked: complex,
        }
    }

    /// Takes one ADMM step for each of the `couplings`.
    pub fn confined_to(self, mask: Taper, couplings: &[f32]) -> Self {
        Self { mask: Some(mask), couplings: couplings.to_vec(), ..self }
    }

    /// Fills `filter`. `background` is λ and the power B.
    pub fn solve(
        &mut self,
        fourier: &mut Fourier,
        statistics: &Statistics,
        restoration: &dyn Restoration,
        background: (f32, &[f32]),
        filter: &mut Spectrum,
    ) -> Result<()> {
        self.penalize(fourier, statistics, restoration, background)?;
        filter.clear();
        for step in 1..self.couplings.len() {
            self.confine(fourier, &statistics.target, step, filter);
        }
        let compliances = self.compliance.chunks_exact(fourier.bins());
        let (channels, shortfall) =
            (filter.channels_mut().zip(statistics.target.channels()), self.shortfall.blocks());
        vectorized!(simd => {
            for ((pull, target), compliance) in channels.zip(compliances) {
                for (block, pull) in pull.iter_mut().enumerate() {
                    pull.store(best_filter(simd, block, pull, target, shortfall, compliance));
                }
            }
        });
        Ok(())
    }

    /// Sets up the first step, with D = (R + λ·B + a/(1 + a)·|x̄ − x₀|²)/(1 + a) and no pull.
    fn penalize(
        &mut self,
        fourier: &Fourier,
        statistics: &Statistics,
        restoration: &dyn Restoration,
        (background_weight, background): (f32, &[f32]),
    ) -> Result<()> {
        let (a, bins, least) =
            (statistics.anchor_weight, fourier.bins(), self.couplings[0] + LEAST_PENALTY);
        self.sums.clear();
        for (channel, penalty) in self.compliance.chunks_exact_mut(bins).enumerate() {
            let (target, anchor) =
                (statistics.target.channel(channel), statistics.anchor.channel(channel));
            let (signal, background) =
                (&mut self.signal[..], &background[channel * bins..][..bins]);
            power(target, signal);
            let spectra = Spectra {
                signal,
                noise: &statistics.noise[channel * bins..][..bins],
                mean_signal: statistics.mean_signal,
                frequency_x: &fourier.frequency_x,
                frequency_y: &fourier.frequency_y,
                laplacian: &self.laplacian,
            };
            restore(restoration, &spectra, penalty)?;
            let with_target = &mut self.sums.with_target[..];
            vectorized!(simd => {
                for (block, slot) in penalty.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let at = block * LANES;
                    // x̄ − x₀ is (1 + a)·(x̃ − x₀).
                    let gap = target[block].load(simd) - anchor[block].load(simd);
                    let drift = gap.power_plus(splat(simd, DENORMAL_GUARD));
                    let restored = load(simd, slot, 0);
                    let own = load(simd, background, at).mul_add(background_weight, restored);
                    let compliance = 1.0 / own.mul_add(1.0 / (1.0 + a), drift.mul_add(a, least));
                    store(compliance, slot, 0);
                    add_product(load(simd, signal, at), compliance, with_target, at);
                }
            });
        }
        self.sums.find_shortfall(&self.label, &mut self.shortfall);
        Ok(())
    }

    /// Moves on to `step`: v ← t + mask·(ρ′·w − t), with t = v − ρ·w.
    fn confine(
        &mut self,
        fourier: &mut Fourier,
        target: &Spectrum,
        step: usize,
        pull: &mut Spectrum,
    ) {
        let Some(mask) = &self.mask else { return };
        let (coupling, next_coupling) = (self.couplings[step - 1], self.couplings[step]);
        let (shortfall, masked) = (self.shortfall.blocks(), self.masked.blocks_mut());
        self.sums.clear();
        let (with_target, with_pull) =
            (&mut self.sums.with_target[..], self.sums.with_pull.blocks_mut());
        let compliances = self.compliance.chunks_exact_mut(fourier.bins());
        for ((pull, target), compliance) in
            pull.channels_mut().zip(target.channels()).zip(compliances)
        {
            vectorized!(simd => {
                for (block, pull) in pull.iter_mut().enumerate() {
                    let filter = best_filter(simd, block, pull, target, shortfall, compliance);
                    let outside = filter.scaled_plus(splat(simd, -coupling), pull.load(simd));
                    pull.store(outside);
                    masked[block].store(filter.scaled(splat(simd, next_coupling)) - outside);
                }
            });
            fourier.mask(masked, mask);
            vectorized!(simd => {
                for (block, pull) in pull.iter_mut().enumerate() {
                    let (at, target) = (block * LANES, target[block].load(simd));
                    let next = pull.load(simd) + masked[block].load(simd);
                    let old = load(simd, compliance, at);
                    let new = old / old.mul_add(next_coupling - coupling, 1.0);
                    pull.store(next);
                    store(new, compliance, at);
                    add_product(target.power(), new, with_target, at);
                    let sum = target.scaled(new).conj_times_plus(next, with_pull[block].load(simd));
                    with_pull[block].store(sum);
                }
            });
        }
        self.sums.find_shortfall(&self.label, &mut self.shortfall);
    }
}

impl Sums {
    fn clear(&mut self) {
        self.with_target.fill(0.0);
        self.with_pull.clear();
    }

    fn find_shortfall(&self, label: &[f32], shortfall: &mut Spectrum) {
        vectorized!(simd => {
            for (block, slot) in shortfall.blocks_mut().iter_mut().enumerate() {
                let label = Complex { re: load(simd, label, block * LANES), im: splat(simd, 0.0) };
                let scale = 1.0 / (load(simd, &self.with_target, block * LANES) + 1.0);
                slot.store((label - self.with_pull.blocks()[block].load(simd)).scaled(scale));
            }
        })
    }
}

/// w = C·(v + x̃·e), for one block of one channel.
#[inline(always)]
fn best_filter<S: Simd>(
    simd: S,
    block: usize,
    pull: &ComplexLanes,
    target: &[ComplexLanes],
    shortfall: &[ComplexLanes],
    compliance: &[f32],
) -> Complex<Wide<S>> {
    let pushed = pull.load(simd) + target[block].load(simd) * shortfall[block].load(simd);
    pushed.scaled(load(simd, compliance, block * LANES))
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
