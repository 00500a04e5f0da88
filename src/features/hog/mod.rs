mod gradients;
mod normalization;
mod pooling;
mod voting;

use super::{ChannelGroup, FeatureExtractor, Patch, Recipe};

/// Histograms of oriented gradients, after Felzenszwalb's, from the strongest colour at each pixel.
///
/// Each orientation gives two channels: the strength of its edges, and which side of them is
/// brighter. One more channel holds the strength of all edges together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hog {
    cell: Cell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cell {
    Small = 2,
    Large = 4,
}

impl Hog {
    /// Cells of 2 pixels and 4 orientations: a quarter of the default's pixels for the same grid,
    /// and half its channels.
    pub const fn light() -> Self {
        Self { cell: Cell::Small }
    }

    /// The values in the grids that voting fills.
    fn grids_len(&self, patch_side: usize) -> usize {
        voting::sum_count(self.cell_size()) * (patch_side / self.cell_size()).pow(2)
    }
}

/// Cells of 4 pixels and 8 orientations, 18° or 27° apart.
impl Default for Hog {
    fn default() -> Self {
        Self { cell: Cell::Large }
    }
}

impl FeatureExtractor for Hog {
    fn name(&self) -> &str {
        "hog"
    }

    fn recipe(&self) -> Option<Vec<Recipe>> {
        Some(vec![if *self == Self::light() { Recipe::LightHog {} } else { Recipe::Hog {} }])
    }

    fn cell_size(&self) -> usize {
        self.cell as usize
    }

    fn channel_groups(&self) -> Vec<ChannelGroup> {
        vec![ChannelGroup::new(voting::sum_count(self.cell_size())).with_centered(false)]
    }

    fn scratch_len(&self, patch_side: usize) -> usize {
        let voting = voting::scratch_len(patch_side, self.cell_size());
        let normalization = normalization::scratch_len(patch_side / self.cell_size());
        self.grids_len(patch_side) + voting.max(normalization)
    }

    fn extract(&self, patch: &Patch, channels: &mut [f32], scratch: &mut [f32]) {
        let (grids, scratch) = scratch.split_at_mut(self.grids_len(patch.side()));
        match self.cell {
            Cell::Small => voting::vote::<2>(patch, grids, scratch),
            Cell::Large => voting::vote::<4>(patch, grids, scratch),
        }
        let side = patch.side() / self.cell_size();
        let histograms = &grids[side * side..];
        normalization::normalize(side, histograms, channels, scratch);
    }
}
