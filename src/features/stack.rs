use super::{ChannelGroup, FeatureExtractor, Patch, Recipe};
use crate::limits::MAX_CELL_SIZE;

/// The channels of two extractors, one after the other. Stacks nest.
///
/// If the cell sizes differ, both are averaged over the least cell that each divides.
#[derive(Clone, Debug)]
pub struct Stack<A, B> {
    first: Layer<A>,
    second: Layer<B>,
    name: String,
}

#[derive(Clone, Debug)]
struct Layer<E> {
    extractor: E,
    channels: usize,
}

impl<A: FeatureExtractor, B: FeatureExtractor> Stack<A, B> {
    /// The channels of `first`, then those of `second`.
    pub fn new(first: A, second: B) -> Self {
        let name = format!("{}+{}", first.name(), second.name());
        Self { first: Layer::new(first), second: Layer::new(second), name }
    }
}

impl<A: FeatureExtractor, B: FeatureExtractor> FeatureExtractor for Stack<A, B> {
    fn name(&self) -> &str {
        &self.name
    }

    fn recipe(&self) -> Option<Vec<Recipe>> {
        Some([self.first.extractor.recipe()?, self.second.extractor.recipe()?].concat())
    }

    fn cell_size(&self) -> usize {
        let (first, second) = (self.first.extractor.cell_size(), self.second.extractor.cell_size());
        let common = (1..=MAX_CELL_SIZE)
            .find(|size| size.is_multiple_of(first) && size.is_multiple_of(second));
        common.unwrap_or(first.saturating_mul(second))
    }

    fn channel_groups(&self) -> Vec<ChannelGroup> {
        [self.first.extractor.channel_groups(), self.second.extractor.channel_groups()].concat()
    }

    fn scratch_len(&self, patch_side: usize) -> usize {
        let cell_size = self.cell_size();
        self.first
            .scratch_len(patch_side, cell_size)
            .max(self.second.scratch_len(patch_side, cell_size))
    }

    fn extract(&self, patch: &Patch, channels: &mut [f32], scratch: &mut [f32]) {
        let cell_size = self.cell_size();
        let cells = (patch.side() / cell_size).pow(2);
        let (first, second) = channels.split_at_mut(self.first.channels * cells);
        self.first.extract(patch, cell_size, first, scratch);
        self.second.extract(patch, cell_size, second, scratch);
    }
}

impl<E: FeatureExtractor> Layer<E> {
    fn new(extractor: E) -> Self {
        let groups = extractor.channel_groups();
        let channels = groups.iter().fold(0, |sum, group| group.channels.saturating_add(sum));
        Self { extractor, channels }
    }

    /// Room for the channels on the extractor's own grid, if that is finer than the stack's.
    fn fine_len(&self, patch_side: usize, cell_size: usize) -> usize {
        let own = self.extractor.cell_size();
        if own == cell_size { 0 } else { self.channels * (patch_side / own).pow(2) }
    }

    fn scratch_len(&self, patch_side: usize, cell_size: usize) -> usize {
        self.extractor.scratch_len(patch_side).saturating_add(self.fine_len(patch_side, cell_size))
    }

    fn extract(&self, patch: &Patch, cell_size: usize, channels: &mut [f32], scratch: &mut [f32]) {
        let (fine, scratch) = scratch.split_at_mut(self.fine_len(patch.side(), cell_size));
        let scratch = &mut scratch[..self.extractor.scratch_len(patch.side())];
        if fine.is_empty() {
            return self.extractor.extract(patch, channels, scratch);
        }
        self.extractor.extract(patch, fine, scratch);
        let grids = channels.chunks_exact_mut(channels.len() / self.channels);
        for (plane, grid) in fine.chunks_exact(fine.len() / self.channels).zip(grids) {
            coarsen(plane, cell_size / self.extractor.cell_size(), grid);
        }
    }
}

/// Averages a `fine` grid over squares of `factor` cells.
fn coarsen(fine: &[f32], factor: usize, grid: &mut [f32]) {
    let side = grid.len().isqrt();
    grid.fill(0.0);
    for (row, values) in fine.chunks_exact(side * factor).enumerate() {
        for (mean, run) in grid[row / factor * side..].iter_mut().zip(values.chunks_exact(factor)) {
            *mean += run.iter().sum::<f32>() / (factor * factor) as f32;
        }
    }
}
