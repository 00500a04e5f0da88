use std::f32::consts::{PI, TAU};

use super::Statistics;
use crate::fourier::{Fourier, Spectrum, Taper};
use crate::restoration::{Restoration, Spectra};
use crate::simd::*;
use crate::{Error, Result};

/// Keeps the division defined at frequencies that a flat patch lacks.
const LEAST_PENALTY: f32 = 1e-9;

/// Minimises |x̃ᴴw − y|² + D·‖w‖² over filters w, which a support may confine to the target.
#[derive(Clone)]
pub(crate) struct Solver {
    /// y, the spectrum of a Gaussian of height 1 at the origin.
    label: Buffer,
    laplacian: Buffer,
    support: Option<Support>,
    /// D.
    penalty: Buffer,
    gains: Gains,
    /// x̃ᴴv.
    overlap: Spectrum,
    masked: Spectrum,
}

/// A mask for the filter, enforced by ADMM with one step for each coupling ρ.
#[derive(Clone)]
struct Support {
    mask: Taper,
    couplings: Vec<f32>,
}

impl Solver {
    /// `label_width` is the label's σ in cells.
    pub fn new(fourier: &Fourier, label_width: f32) -> Self {
        let height = TAU * label_width.powi(2) / fourier.side() as f32;
        Self {
            label: fourier.tabulate(|f| {
                height * (-2.0 * (PI * label_width * f.norm()).powi(2)).max(-20.0).exp()
            }),
            laplacian: fourier.tabulate(|f| f.map(|f| 2.0 - 2.0 * (TAU * f).cos()).sum().powi(2)),
            support: None,
            penalty: Buffer::zeros(fourier.bins()),
            gains: Gains {
                pull: Buffer::zeros(fourier.bins()),
                target: Spectrum::zeros(fourier, 1),
            },
            overlap: Spectrum::zeros(fourier, 1),
            masked: Spectrum::zeros(fourier, 1),
        }
    }

    pub fn confined_to(self, mask: Taper, couplings: Vec<f32>) -> Self {
        Self { support: Some(Support { mask, couplings }), ..self }
    }

    /// Sets D = (R + λ·B + a/(1 + a)·|x̄ − x₀|²)/(1 + a) for the next [`solve`](Self::solve).
    pub fn penalize(
        &mut self,
        fourier: &Fourier,
        statistics: &Statistics,
        restoration: &dyn Restoration,
        (background_weight, background): (f32, &[f32]),
    ) -> Result<()> {
        let spectra = Spectra {
            signal: &statistics.signal,
            noise: &statistics.noise,
            mean_signal: sum(&statistics.signal) / fourier.bins() as f32,
            frequency_x: &fourier.frequency_x,
            frequency_y: &fourier.frequency_y,
            laplacian: &self.laplacian,
        };
        self.penalty.fill(0.0);
        restoration.penalty(&spectra, &mut self.penalty);
        if let Some(value) = find_outside(&self.penalty, 0.0..=f32::MAX) {
            let problem = format!("gave a penalty of {value}, which must be finite and at least 0");
            return Err(Error::strategy(restoration.name(), problem));
        }
        let share = 1.0 / (1.0 + statistics.anchor_weight);
        vectorized!(_simd => {
            let others = background.iter().zip(statistics.drift.iter());
            for (penalty, (background, drift)) in self.penalty.iter_mut().zip(others) {
                let sum = *penalty + background_weight * background + (1.0 - share) * drift;
                *penalty = sum * share + LEAST_PENALTY;
            }
        });
        Ok(())
    }

    /// Between steps, `filter` holds ADMM's whole state as one pull v: ρ times the confined filter
    /// inside the mask, and minus the multiplier outside it.
    pub fn solve(&mut self, fourier: &mut Fourier, statistics: &Statistics, filter: &mut Spectrum) {
        let steps = self.support.as_ref().map_or(1, |support| support.couplings.len());
        filter.clear();
        self.overlap.clear();
        for step in 0..steps {
            self.fit(statistics, step);
            if step + 1 < steps {
                self.confine(fourier, statistics, step, filter);
            }
        }
        vectorized!(simd => {
            for (filter, target) in filter.channels_mut().zip(statistics.target.channels()) {
                for (block, (slot, target)) in filter.iter_mut().zip(target).enumerate() {
                    slot.store(self.gains.best_filter(simd, block, slot.load(simd), target.load(simd)));
                }
            }
        })
    }

    /// The rank-one (Sherman–Morrison) solution of (x̃x̃ᴴ + D + ρ)·w = x̃·y + v.
    fn fit(&mut self, statistics: &Statistics, step: usize) {
        let coupling = self.support.as_ref().map_or(0.0, |support| support.couplings[step]);
        vectorized!(simd => {
            let blocks = self.gains.target.blocks_mut().iter_mut().zip(self.overlap.blocks());
            for (block, (target_gain, overlap)) in blocks.enumerate() {
                let at = block * LANES;
                let diagonal = load(simd, &self.penalty, at) + coupling;
                let pull_gain = 1.0 / diagonal;
                let label = Complex { re: load(simd, &self.label, at), im: splat(simd, 0.0) };
                let shortfall = overlap.load(simd).scaled_plus(-pull_gain, label);
                target_gain.store(shortfall.scaled(1.0 / (load(simd, &statistics.signal, at) + diagonal)));
                store(pull_gain, &mut self.gains.pull, at);
            }
        })
    }

    /// v ← t + mask·(ρ′·w − t), with t = v − ρ·w.
    fn confine(
        &mut self,
        fourier: &mut Fourier,
        statistics: &Statistics,
        step: usize,
        pull: &mut Spectrum,
    ) {
        let Some(Support { mask, couplings }) = &self.support else { return };
        let (coupling, next_coupling) = (couplings[step], couplings[step + 1]);
        self.overlap.clear();
        for (pull, target) in pull.channels_mut().zip(statistics.target.channels()) {
            vectorized!(simd => {
                for (block, (pull, target)) in pull.iter_mut().zip(target).enumerate() {
                    let filter = self.gains.best_filter(simd, block, pull.load(simd), target.load(simd));
                    let outside = filter.scaled_plus(splat(simd, -coupling), pull.load(simd));
                    pull.store(outside);
                    self.masked.blocks_mut()[block].store(filter.scaled(splat(simd, next_coupling)) - outside);
                }
            });
            fourier.mask(self.masked.blocks_mut(), mask);
            vectorized!(simd => {
                let sums = self.overlap.blocks_mut().iter_mut().zip(self.masked.blocks());
                for ((pull, target), (overlap, masked)) in pull.iter_mut().zip(target).zip(sums) {
                    let next = pull.load(simd) + masked.load(simd);
                    pull.store(next);
                    overlap.store(target.load(simd).conj_times_plus(next, overlap.load(simd)));
                }
            });
        }
    }
}

/// The filter that is best for a pull v is `pull`·v + `target`·x̃.
#[derive(Clone)]
struct Gains {
    pull: Buffer,
    target: Spectrum,
}

impl Gains {
    #[inline(always)]
    fn best_filter<S: Simd>(
        &self,
        simd: S,
        block: usize,
        pull: Complex<Wide<S>>,
        target: Complex<Wide<S>>,
    ) -> Complex<Wide<S>> {
        let fitted = target * self.target.blocks()[block].load(simd);
        pull.scaled_plus(load(simd, &self.pull, block * LANES), fitted)
    }
}
