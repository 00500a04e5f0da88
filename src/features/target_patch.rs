//! The target and a margin, described apart from the filter. It gives the size and the angle, and
//! checks the filter's answer against views that the filter cannot drag along when it slips.

use std::sync::Arc;

use nalgebra::Vector2;

use super::{Color, FeatureExtractor, FeatureMap, Hog, Signature, Sketch, Stack};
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
    /// The same, weighed by the core.
    weighed: Buffer,
    pub signature: Signature,
    pub sketch: Sketch,
    /// The weight of each cell in the signature.
    core: WindowFunction,
}

impl TargetPatch {
    /// The cells along a side: a row is one vector.
    pub const SIDE: usize = LANES;
    pub const CELLS: usize = Self::SIDE * Self::SIDE;
    /// The patch's side over the target's.
    pub const PADDING: f32 = 1.6;
    /// Where a signature's weights begin to fall and where they end, in halves of the target's side.
    const CORE: (f32, f32) = (0.6, 1.2);

    pub fn new(gradients: Hog) -> Result<Self> {
        let extractor = Stack::new(Color::with_cell_size(gradients.cell_size()), gradients);
        let features = FeatureMap::new(Arc::new(extractor), Self::SIDE)?;
        let values = Buffer::zeros(features.channel_count() * Self::CELLS);
        Ok(Self {
            signature: Signature::blank(features.channel_count()),
            features,
            weighed: values.clone(),
            values,
            sketch: Sketch::BLANK,
            core: Self::window(Self::CORE),
        })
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
        let outputs = self
            .values
            .chunks_exact_mut(Self::CELLS)
            .zip(self.weighed.chunks_exact_mut(Self::CELLS));
        for ((grid, (_, gain)), (values, weighed)) in self.features.channels().zip(outputs) {
            let mean = dot(grid, core) * per_area;
            vectorized!(simd => {
                for at in (0..Self::CELLS).step_by(LANES) {
                    let value = (load(simd, grid, at) - mean) * gain;
                    store(value, values, at);
                    store(value * load(simd, core, at), weighed, at);
                }
            })
        }
        self.signature.set(&self.weighed);
        self.sketch = Sketch::of(self.features.channels().map(|(grid, _)| grid));
        Ok(self)
    }
}
