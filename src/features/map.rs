use std::sync::Arc;

use super::{ChannelGroup, FeatureExtractor, Patch};
use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::limits::{MAX_CHANNELS, MAX_SCRATCH_LEN};
use crate::sampling::Effort;
use crate::simd::*;
use crate::{Error, Frame, Result, RotatedBox};

/// An extractor with its buffers, holding the description of the last region that it was shown.
#[derive(Clone)]
pub(crate) struct FeatureMap {
    extractor: Arc<dyn FeatureExtractor>,
    groups: Vec<ChannelGroup>,
    patch: Patch,
    cells: usize,
    channels: Buffer,
    scratch: Buffer,
    /// The offset and gain that bring each channel to its share of a total power of 1.
    levels: Vec<(f32, f32)>,
}

impl FeatureMap {
    /// Buffers for a grid of `side` cells, a multiple of [`LANES`].
    pub fn new(extractor: Arc<dyn FeatureExtractor>, side: usize) -> Result<Self> {
        let refuse = |problem| Err(Error::strategy(extractor.name(), problem));
        let mut groups = extractor.channel_groups();
        let count = groups.iter().fold(0, |sum, group| group.channels.saturating_add(sum));
        if !(1..=MAX_CHANNELS).contains(&count) {
            return refuse(format!("declares {count} channels, but must have 1 to {MAX_CHANNELS}"));
        }
        let usable = |value: f32| (1e-9..=1e9).contains(&value);
        if let Some(group) = groups.iter().find(|g| !usable(g.weight) || !usable(g.noise_floor)) {
            return refuse(format!("declares {group:?}: weight and floor must be 1e-9 to 1e9"));
        }
        let patch_side = side * extractor.cell_size();
        let scratch_len = extractor.scratch_len(patch_side);
        if scratch_len > MAX_SCRATCH_LEN {
            return refuse(format!(
                "asks for {scratch_len} scratch values, over {MAX_SCRATCH_LEN}"
            ));
        }
        let patch = Patch::zeros(patch_side);
        let total_weight: f32 = groups.iter().map(|group| group.weight).sum();
        groups.iter_mut().for_each(|group| group.weight /= total_weight);
        Ok(Self {
            groups,
            patch: if extractor.recipe().is_some() { patch } else { patch.with_planes() },
            cells: side * side,
            channels: Buffer::zeros(count * side * side),
            scratch: Buffer::zeros(scratch_len),
            levels: vec![(0.0, 1.0); count],
            extractor,
        })
    }

    pub fn channel_count(&self) -> usize {
        self.levels.len()
    }

    pub fn patch(&self) -> &Patch {
        &self.patch
    }

    /// Each channel's grid, with the offset and gain to apply to it.
    #[inline]
    pub fn channels(&self) -> impl Iterator<Item = (&[f32], (f32, f32))> {
        self.channels.chunks_exact(self.cells).zip(self.levels.iter().copied())
    }

    pub fn describe(&mut self, frame: &Frame, region: &RotatedBox, effort: Effort) -> Result<()> {
        self.patch.sample(frame, region, effort);
        self.extractor.extract(&self.patch, &mut self.channels, &mut self.scratch);
        self.balance()
    }

    pub fn transform(&self, fft: &mut Fft, window: &WindowFunction, spectrum: &mut Spectrum) {
        for ((grid, level), channel) in self.channels().zip(spectrum.channels_mut()) {
            fft.forward(grid, level, window, channel);
        }
    }

    fn balance(&mut self) -> Result<()> {
        let mut grids = self.channels.chunks_exact(self.cells);
        let mut rest = &mut self.levels[..];
        for group in &self.groups {
            let levels;
            (levels, rest) = rest.split_at_mut(group.channels);
            let mut power = 0.0;
            for ((offset, _), grid) in levels.iter_mut().zip(&mut grids) {
                let (mean, variance) = mean_and_variance(grid);
                *offset = if group.centered { mean } else { 0.0 };
                power += variance + (mean - *offset).powi(2);
            }
            if !power.is_finite() {
                let problem = format!("gave channels whose power is {power}, but must be finite");
                return Err(Error::strategy(self.extractor.name(), problem));
            }
            let gain = (group.weight / (power + group.noise_floor)).sqrt();
            levels.iter_mut().for_each(|level| level.1 = gain);
        }
        Ok(())
    }
}
