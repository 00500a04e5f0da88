use std::slice::{ChunksExact, ChunksExactMut};

use nalgebra::Vector2;

use super::Fourier;
use crate::simd::*;

/// The spectra of some channels, one after the other.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Spectrum {
    blocks: Vec<ComplexLanes>,
    blocks_per_channel: usize,
}

impl Spectrum {
    pub fn zeros(fourier: &Fourier, channels: usize) -> Self {
        let blocks_per_channel = fourier.bins() / LANES;
        let blocks = vec![ComplexLanes::default(); blocks_per_channel * channels];
        Self { blocks, blocks_per_channel }
    }

    pub fn channel_count(&self) -> usize {
        self.blocks.len() / self.blocks_per_channel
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
    pub fn shift(&mut self, fourier: &Fourier, cells: Vector2<f32>) {
        vectorized!(simd => {
            for channel in self.channels_mut() {
                for (block, bins) in channel.iter_mut().enumerate() {
                    bins.store(bins.load(simd) * fourier.shift_factors(simd, block, cells));
                }
            }
        })
    }

    /// Multiplies every channel by a real value for each bin.
    pub fn amplify(&mut self, gains: &[f32]) {
        vectorized!(simd => {
            for channel in self.channels_mut() {
                for (block, bins) in channel.iter_mut().enumerate() {
                    bins.store(bins.load(simd).scaled(load(simd, gains, block * LANES)));
                }
            }
        })
    }

    /// Adds `weight` times each channel's power to `sums`.
    pub fn add_power(&self, weight: f32, sums: &mut [f32]) {
        vectorized!(simd => {
            for channel in self.channels() {
                for (bins, sums) in channel.iter().zip(sums.as_chunks_mut::<LANES>().0) {
                    let power = bins.load(simd).power_plus(splat(simd, 0.0));
                    store(power.mul_add(weight, load(simd, sums, 0)), sums, 0);
                }
            }
        })
    }
}
