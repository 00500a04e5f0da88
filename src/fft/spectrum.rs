use std::f32::consts::{LOG2_E, PI, TAU};
use std::slice::{ChunksExact, ChunksExactMut};

use nalgebra::{Matrix2, Vector2};

use super::Fft;
use crate::simd::*;

/// The spectra of some channels, one after the other.
#[derive(Clone)]
pub(crate) struct Spectrum {
    blocks: Vec<ComplexLanes>,
    blocks_per_channel: usize,
}

impl Spectrum {
    pub fn zeros(fft: &Fft, channels: usize) -> Self {
        let blocks_per_channel = fft.bins() / LANES;
        let blocks = vec![ComplexLanes::default(); blocks_per_channel * channels];
        Self { blocks, blocks_per_channel }
    }

    /// One channel whose bins are real.
    pub fn real(values: &[f32]) -> Self {
        let blocks: Vec<_> =
            values.as_chunks().0.iter().map(|&re| ComplexLanes { re, im: [0.0; LANES] }).collect();
        Self { blocks_per_channel: blocks.len(), blocks }
    }

    pub fn channel_count(&self) -> usize {
        self.blocks.len() / self.blocks_per_channel
    }

    #[inline]
    pub fn channel(&self, index: usize) -> &[ComplexLanes] {
        &self.blocks[index * self.blocks_per_channel..][..self.blocks_per_channel]
    }

    #[inline]
    pub fn channels(&self) -> ChunksExact<'_, ComplexLanes> {
        self.blocks.chunks_exact(self.blocks_per_channel)
    }

    #[inline]
    pub fn channels_mut(&mut self) -> ChunksExactMut<'_, ComplexLanes> {
        self.blocks.chunks_exact_mut(self.blocks_per_channel)
    }

    #[inline]
    pub fn blocks(&self) -> &[ComplexLanes] {
        &self.blocks
    }

    #[inline]
    pub fn blocks_mut(&mut self) -> &mut [ComplexLanes] {
        &mut self.blocks
    }

    pub fn clear(&mut self) {
        self.blocks.fill(ComplexLanes::default());
    }

    /// Moves the grids behind the spectra by `cells`.
    pub fn shift(&mut self, fft: &mut Fft, cells: Vector2<f32>) {
        self.multiply(fft.shift_factors(cells));
    }

    /// Adds `weight` times `other`.
    pub fn add(&mut self, other: &Self, weight: f32) {
        vectorized!(simd => {
            for (sum, bins) in self.blocks.iter_mut().zip(&other.blocks) {
                sum.store(bins.load(simd).scaled_plus(splat(simd, weight), sum.load(simd)));
            }
        })
    }

    /// Multiplies every channel by one factor for each bin.
    pub fn multiply(&mut self, factors: &[ComplexLanes]) {
        vectorized!(simd => {
            for channel in self.channels_mut() {
                for (bins, factors) in channel.iter_mut().zip(factors) {
                    bins.store(bins.load(simd) * factors.load(simd));
                }
            }
        })
    }

    /// The value, gradient and Hessian of the first channel's Fourier series at `offset`.
    pub fn derivatives(
        &self,
        fft: &mut Fft,
        offset: Vector2<f32>,
    ) -> (f32, Vector2<f32>, Matrix2<f32>) {
        let gain = 2.0 / (2.0 * fft.bins() as f32).sqrt();
        fft.shift_factors(-offset);
        let [value, x, y, xx, xy, yy] = vectorized!(simd => {
            let [mut value, mut x, mut y, mut xx, mut xy, mut yy] = [splat(simd, 0.0); 6];
            for (block, (bins, factors)) in self.blocks.iter().zip(&fft.factors).enumerate() {
                let wave = bins.load(simd) * factors.load(simd);
                let fx = load(simd, &fft.frequencies[0], block * LANES);
                let fy = load(simd, &fft.frequencies[1], block * LANES);
                (value, x, y) = (value + wave.re, wave.im.mul_add(fx, x), wave.im.mul_add(fy, y));
                let (along_x, along_y) = (wave.re * fx, wave.re * fy);
                (xx, xy) = (along_x.mul_add(fx, xx), along_x.mul_add(fy, xy));
                yy = along_y.mul_add(fy, yy);
            }
            totals([value, x, y, xx, xy, yy])
        });
        (
            gain * value,
            -gain * TAU * Vector2::new(x, y),
            -gain * TAU * TAU * Matrix2::new(xx, xy, xy, yy),
        )
    }

    /// Makes the first channel that of a Gaussian of height 1 at the origin. `width` is its σ in cells.
    pub fn set_gaussian(&mut self, fft: &Fft, width: f32) {
        /// Keeps the tails from becoming denormal.
        const LEAST_POWER: f32 = -25.0;
        let gain = TAU * width * width / (2.0 * fft.bins() as f32).sqrt();
        let steepness = -2.0 * (PI * width).powi(2) * LOG2_E;
        vectorized!(simd => {
            for (block, slot) in self.blocks.iter_mut().enumerate() {
                let fx = load(simd, &fft.frequencies[0], block * LANES);
                let fy = load(simd, &fft.frequencies[1], block * LANES);
                let re = exp2((fx.mul_add(fx, fy * fy) * steepness).max(LEAST_POWER)) * gain;
                slot.store(Complex { re, im: splat(simd, 0.0) });
            }
        })
    }

    /// Adds `weight` times the power of each bin to `sums`.
    pub fn add_power(&self, weight: f32, sums: &mut [f32]) {
        vectorized!(simd => {
            for (bins, sums) in self.blocks.iter().zip(sums.as_chunks_mut::<LANES>().0) {
                add_product(bins.load(simd).power(), splat(simd, weight), sums, 0);
            }
        })
    }
}
