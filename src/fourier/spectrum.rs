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

    /// One channel whose bins are real.
    pub fn real(values: &[f32]) -> Self {
        let blocks: Vec<_> =
            values.as_chunks().0.iter().map(|&re| ComplexLanes { re, im: [0.0; LANES] }).collect();
        Self { blocks_per_channel: blocks.len(), blocks }
    }

    #[cfg(feature = "serde")]
    pub fn has_shape_of(&self, other: &Self) -> bool {
        (self.blocks.len(), self.blocks_per_channel)
            == (other.blocks.len(), other.blocks_per_channel)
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
    pub fn shift(&mut self, fourier: &mut Fourier, cells: Vector2<f32>) {
        self.multiply(fourier.shift_factors(cells));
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

    /// Adds `weight` times the power of each bin to `sums`.
    pub fn add_power(&self, weight: f32, sums: &mut [f32]) {
        vectorized!(simd => {
            for (bins, sums) in self.blocks.iter().zip(sums.as_chunks_mut::<LANES>().0) {
                add_product(bins.load(simd).power(), splat(simd, weight), sums, 0);
            }
        })
    }
}
