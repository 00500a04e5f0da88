//! The target and a margin, described apart from the filter. It gives the size and the angle.

use std::sync::Arc;

use nalgebra::Vector2;

use super::{Color, FeatureExtractor, FeatureMap, Hog, Sketch, Stack};
use crate::fft::WindowFunction;
use crate::sampling::Effort;
use crate::simd::*;
use crate::{Frame, Result, RotatedBox};

/// One grid after another, grey first.
#[derive(Clone)]
pub(crate) struct TargetPatch {
    features: FeatureMap,
    /// Each channel without its mean over the target.
    pub values: Buffer,
    pub sketch: Sketch,
    /// The weight of each cell in that mean.
    core: WindowFunction,
}

impl TargetPatch {
    /// The cells along a side: a row is one vector.
    pub const SIDE: usize = LANES;
    pub const CELLS: usize = Self::SIDE * Self::SIDE;
    /// The patch's side over the target's.
    pub const PADDING: f32 = 1.6;
    /// Where the weights of the target's mean begin to fall and where they end, in halves of the target's side.
    const CORE: (f32, f32) = (0.6, 1.2);

    pub fn new(gradients: Hog) -> Result<Self> {
        let extractor = Stack::new(Color::with_cell_size(gradients.cell_size()), gradients);
        let features = FeatureMap::new(Arc::new(extractor), Self::SIDE)?;
        let values = Buffer::zeros(features.channel_count() * Self::CELLS);
        Ok(Self { features, values, sketch: Sketch::BLANK, core: Self::window(Self::CORE) })
    }

    /// Weights that begin to fall and that end at these halves of the target's side.
    pub fn window((flat, reach): (f32, f32)) -> WindowFunction {
        let half = Self::SIDE as f32 / Self::PADDING / 2.0;
        WindowFunction::plateau(Self::SIDE, flat * half, reach * half)
    }

    pub fn sample(&mut self, frame: &Frame, target: &RotatedBox) -> Result<&Self> {
        self.features.describe(
            frame,
            &target.scaled(Vector2::repeat(Self::PADDING)),
            Effort::FULL,
        )?;
        let core = self.core.weights();
        let per_area = 1.0 / sum(core);
        let outputs = self.values.chunks_exact_mut(Self::CELLS);
        for ((grid, (_, gain)), values) in self.features.channels().zip(outputs) {
            let mean = dot(grid, core) * per_area;
            vectorized!(simd => {
                for at in (0..Self::CELLS).step_by(LANES) {
                    store((load(simd, grid, at) - mean) * gain, values, at);
                }
            })
        }
        self.sketch = Sketch::of(self.features.channels().map(|(grid, _)| grid));
        Ok(self)
    }
}
