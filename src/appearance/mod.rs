//! A close-up of the target, apart from the filter. It gives the size and the angle, and checks the
//! filter's answer against views that the filter cannot drag along when it slips.

mod alignment;
mod gallery;
mod template;

use std::sync::Arc;

use nalgebra::Vector2;

pub(crate) use alignment::{Alignment, Freedom};
pub(crate) use gallery::{Gallery, Likeness};
pub(crate) use template::Template;

use crate::features::{Color, FeatureExtractor, FeatureMap, Hog, Stack};
use crate::fourier::Taper;
use crate::sampling::{Effort, Region};
use crate::simd::*;
use crate::{Frame, Result};

/// The cells along a side of a close-up: a row is one vector.
const SIDE: usize = LANES;
const CELLS: usize = SIDE * SIDE;

/// A close-up's side over the target's.
const PADDING: f32 = 1.6;
/// Where a signature's weights begin to fall and where they end, in halves of the target's side.
const CORE: (f32, f32) = (0.6, 1.2);
/// Likewise for an alignment, which reaches farther because the outline shows the size best.
const FOCUS: (f32, f32) = (0.8, 1.3);

/// The features of the target and a margin, one grid after another.
#[derive(Clone)]
pub(crate) struct CloseUp {
    features: FeatureMap,
    /// Each channel without its mean over the target. Grey is the first.
    values: Buffer,
    /// The values on the target alone, of length 1, so that a dot product is a correlation.
    signature: Buffer,
    /// The weight of each cell in the signature.
    core: Taper,
    /// The weight of each cell in an alignment.
    focus: Taper,
}

impl CloseUp {
    pub fn new(gradients: Hog) -> Result<Self> {
        let extractor = Stack::new(Color::with_cell_size(gradients.cell_size()), gradients);
        let features = FeatureMap::new(Arc::new(extractor), SIDE)?;
        let values = Buffer::zeros(features.channel_count() * CELLS);
        let half = SIDE as f32 / PADDING / 2.0;
        let [core, focus] =
            [CORE, FOCUS].map(|(flat, reach)| Taper::plateau(SIDE, flat * half, reach * half));
        Ok(Self { features, signature: values.clone(), values, core, focus })
    }

    pub fn take(&mut self, frame: &Frame, target: &Region) -> Result<()> {
        self.features.describe(frame, &target.scaled(Vector2::repeat(PADDING)), Effort::Full)?;
        let core = self.core.weights();
        let per_area = 1.0 / sum(core);
        let outputs =
            self.values.chunks_exact_mut(CELLS).zip(self.signature.chunks_exact_mut(CELLS));
        for ((grid, (_, gain)), (values, signature)) in self.features.channels().zip(outputs) {
            let mean = dot(grid, core) * per_area;
            vectorized!(simd => {
                for at in (0..CELLS).step_by(LANES) {
                    let value = (load(simd, grid, at) - mean) * gain;
                    store(value, values, at);
                    store(value * load(simd, core, at), signature, at);
                }
            })
        }
        normalize(&mut self.signature);
        Ok(())
    }
}

/// Scales to length 1. What is nearly flat stays short, and so is like nothing.
fn normalize(values: &mut [f32]) {
    const FLAT: f32 = 1e-3;
    let gain = 1.0 / (dot(values, values) + FLAT).sqrt();
    vectorized!(_simd => {
        for value in values {
            *value *= gain;
        }
    })
}
