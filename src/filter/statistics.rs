use nalgebra::Vector2;

use crate::fourier::{Fourier, Spectrum};
use crate::simd::*;

/// What the filter is solved from. Powers have one value for each frequency.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Statistics {
    /// a, the weight of the anchor.
    pub(super) anchor_weight: f32,
    /// x₀, the first frame's patch.
    pub(super) anchor: Spectrum,
    /// x̃ = (x̄ + a·x₀)/(1 + a), where x̄ is the running mean of the centred patch.
    pub(super) target: Spectrum,
    /// ‖x̃‖².
    pub(super) signal: Buffer,
    /// |x̄ − x₀|², as a mean over the channels.
    pub(super) drift: Buffer,
    /// N, the running power of the patch's deviation from x̄, as a mean over the channels.
    pub(super) noise: Buffer,
}

impl Statistics {
    pub fn new(fourier: &Fourier, first: &Spectrum, anchor_weight: f32) -> Self {
        let mut statistics = Self {
            anchor_weight,
            anchor: first.clone(),
            target: first.clone(),
            signal: Buffer::zeros(fourier.bins()),
            drift: Buffer::zeros(fourier.bins()),
            noise: Buffer::zeros(fourier.bins()),
        };
        statistics.learn(fourier, first, Vector2::zeros(), 0.0);
        statistics
    }

    /// Blends in a patch whose target lies `offset` cells from its middle.
    pub fn learn(&mut self, fourier: &Fourier, patch: &Spectrum, offset: Vector2<f32>, rate: f32) {
        let (a, per_channel) = (self.anchor_weight, 1.0 / patch.channel_count() as f32);
        let (step, blocks_per_channel) = (rate / (1.0 + a), fourier.bins() / LANES);
        let (patch, anchor, target) =
            (patch.blocks(), self.anchor.blocks(), self.target.blocks_mut());
        vectorized!(simd => {
            let guard = Complex { re: splat(simd, DENORMAL_GUARD), im: splat(simd, DENORMAL_GUARD) };
            for block in 0..blocks_per_channel {
                let centering = fourier.shift_factors(simd, block, -offset);
                let [mut signal, mut drift, mut noise] = [splat(simd, 0.0); 3];
                for at in (block..patch.len()).step_by(blocks_per_channel) {
                    let (old, anchor) = (target[at].load(simd), anchor[at].load(simd));
                    let mean = (old - anchor).scaled_plus(splat(simd, a), old);
                    let deviation = patch[at].load(simd) * centering - mean;
                    let new = deviation.scaled_plus(splat(simd, step), old + guard);
                    target[at].store(new);
                    signal = new.power_plus(signal);
                    drift = (new - anchor).power_plus(drift);
                    noise = deviation.power_plus(noise);
                }
                let (at, old_noise) = (block * LANES, load(simd, &self.noise, block * LANES));
                store(signal, &mut self.signal, at);
                store(drift * ((1.0 + a) * (1.0 + a) * per_channel), &mut self.drift, at);
                let noise = noise.mul_sub(per_channel, old_noise).mul_add(rate, old_noise);
                store(noise + DENORMAL_GUARD, &mut self.noise, at);
            }
        })
    }

    /// Moves all that was learned by `cells`.
    pub fn shift(&mut self, fourier: &Fourier, cells: Vector2<f32>) {
        self.anchor.shift(fourier, cells);
        self.target.shift(fourier, cells);
    }
}
