//! The network's input: a box and its surroundings, stretched to a square.

use nalgebra::Vector2;

use super::inference::{Activations, Extent, LAYERS};
use crate::sampling::{Effort, Patch, WHITE};
use crate::simd::vectorized;
use crate::{Frame, RotatedBox};

/// Room for one crop, and for all that the network makes of it.
#[derive(Clone)]
pub(crate) struct Crop {
    pub(super) extent: Extent,
    /// The box that it was cut around.
    pub(super) around: RotatedBox,
    patch: Patch,
    /// The red, green and blue planes.
    pub(super) pixels: Vec<u8>,
    pub(super) activations: Activations,
}

impl Crop {
    pub fn new(extent: Extent) -> Self {
        Self {
            extent,
            around: RotatedBox::default(),
            patch: Patch::zeros(extent.pixels()),
            pixels: vec![0; 3 * extent.pixels().pow(2)],
            activations: Activations::new(extent),
        }
    }

    /// Samples the surroundings of `target`, and runs the network's backbone on them.
    pub fn sample(&mut self, frame: &Frame, target: &RotatedBox) -> &mut Self {
        const BITS: u32 = (WHITE as u32).ilog2();
        self.around = target.roughly();
        let region = self.around.scaled(Vector2::repeat(self.extent.context()));
        self.patch.sample(frame, &region, Effort::QUICK);
        let planes = self.pixels.chunks_exact_mut(self.patch.side().pow(2));
        for (bytes, levels) in planes.zip(self.patch.levels()) {
            vectorized!(_simd => {
                for (byte, &level) in bytes.iter_mut().zip(levels) {
                    *byte = ((i32::from(level) * 255 + (1 << (BITS - 1))) >> BITS).clamp(0, 255) as u8;
                }
            })
        }
        LAYERS.describe(&self.pixels, &mut self.activations);
        self
    }
}
