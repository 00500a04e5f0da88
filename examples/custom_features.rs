//! A feature extractor written outside the crate, used alone and stacked on a built-in one.

mod support;

use rcacf::Config;
use rcacf::features::{ChannelGroup, FeatureExtractor, Hog, Patch, Stack};

/// Red, green and blue, summed over each cell. The tracker sees to their mean and scale.
struct RawColor;

const CELL: usize = 4;

impl FeatureExtractor for RawColor {
    fn name(&self) -> &str {
        "raw-color"
    }

    fn cell_size(&self) -> usize {
        CELL
    }

    fn channel_groups(&self) -> Vec<ChannelGroup> {
        vec![ChannelGroup::new(3)]
    }

    fn extract(&self, patch: &Patch, channels: &mut [f32], _scratch: &mut [f32]) {
        let (side, cells) = (patch.side(), patch.side() / CELL);
        channels.fill(0.0);
        for (plane, grid) in patch.planes().into_iter().zip(channels.chunks_mut(cells * cells)) {
            for (index, value) in plane.iter().enumerate() {
                let (x, y) = (index % side, index / side);
                grid[y / CELL * cells + x / CELL] += value;
            }
        }
    }
}

fn main() -> rcacf::Result<()> {
    support::try_out("raw colour", &Config::default().with_features(RawColor))?;
    let stack = Stack::new(Hog::default(), RawColor);
    support::try_out("HOG and raw colour", &Config::default().with_features(stack))
}
