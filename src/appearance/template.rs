use super::alignment::{Alignment, Freedom, NormalEquations, slope};
use super::{CELLS, CloseUp, SIDE};
use crate::sampling::Region;
use crate::simd::*;

/// Slow, since whatever error the template learns, the size keeps.
const RATE: f32 = 0.012;
/// Fast, so that a passing occluder is soon ignored and soon forgiven.
const UNREST_RATE: f32 = 0.2;
/// A cell's weight halves when its unrest is this share of the mean.
const TOLERATED_UNREST: f32 = 0.2;
/// Unrest that is as good as none.
const REST: f32 = 1e-3;

/// The running mean of the aligned close-ups.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Template {
    pub values: Buffer,
    /// The running power of each cell's misfit. It is high where the background shows or parts
    /// move.
    pub unrest: Buffer,
}

impl Template {
    /// With `grey_only`, the other channels play no part in an alignment.
    pub fn new(first: &CloseUp, grey_only: bool) -> Self {
        let values = if grey_only { &first.values[..CELLS] } else { &first.values };
        Self { values: Buffer::copy_of(values), unrest: Buffer::zeros(CELLS) }
    }

    pub fn reset(&mut self, close_up: &CloseUp) {
        let len = self.values.len();
        self.values.copy_from_slice(&close_up.values[..len]);
    }

    /// How the target in a close-up of `target` has moved. The less `confidence` there is in the
    /// close-up, the less it may change the size and the angle.
    pub fn align(
        &self,
        close_up: &CloseUp,
        target: &Region,
        freedom: Freedom,
        confidence: f32,
    ) -> Alignment {
        let (aspect, focus) = (target.size.x / target.size.y, close_up.focus.weights());
        let tolerated = TOLERATED_UNREST * dot(&self.unrest, focus) / sum(focus) + REST;
        let equations = vectorized!(simd => {
            let mut weights = [0.0; CELLS];
            for ((weight, focus), unrest) in weights.iter_mut().zip(focus).zip(self.unrest.iter()) {
                *weight = focus * tolerated / (tolerated + unrest);
            }
            NormalEquations::gather(simd, &self.values, &close_up.values, &weights, aspect)
        });
        equations.solve(freedom, confidence)
    }

    /// Blends in a close-up, moved back by its alignment so that the template itself stays put.
    pub fn learn(&mut self, close_up: &CloseUp, alignment: &Alignment) {
        let (templates, close_ups) =
            (self.values.as_chunks_mut::<CELLS>().0, close_up.values.as_chunks().0);
        vectorized!(simd => {
            for row in 1..SIDE - 1 {
                let (at, flow) = (row * SIDE, alignment.flow(simd, row));
                let mut misfit = splat(simd, DENORMAL_GUARD);
                for (template, close_up) in templates.iter_mut().zip(close_ups) {
                    let old = load(simd, template, at);
                    let gap = load(simd, close_up, at) + slope(simd, close_up, row).dot(flow) - old;
                    store(gap.mul_add(RATE, old + DENORMAL_GUARD), template, at);
                    misfit = gap.mul_add(gap, misfit);
                }
                let unrest = load(simd, &self.unrest, at);
                store((misfit - unrest).mul_add(UNREST_RATE, unrest), &mut self.unrest, at);
            }
        })
    }
}
