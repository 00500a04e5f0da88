use super::Params;
use super::alignment::{Alignment, NormalEquations, slope};
use crate::RotatedBox;
use crate::features::TargetPatch;
use crate::fft::WindowFunction;
use crate::simd::*;

const SIDE: usize = TargetPatch::SIDE;
const CELLS: usize = TargetPatch::CELLS;

/// The running mean of the aligned target patches.
#[derive(Clone)]
pub(crate) struct Template {
    /// The first channels of a target patch, or all of them.
    pub values: Buffer,
    /// All the channels of the initial template, or zeros while there is none.
    pub initial: Buffer,
    /// The running power of each cell's residual. It is high where the background shows or parts
    /// move.
    pub residual_variance: Buffer,
    /// The weight of each cell in an alignment.
    focus: WindowFunction,
}

impl Template {
    pub fn new(params: &Params, patch: &TargetPatch) -> Self {
        let values = if params.is_grey { &patch.values[..CELLS] } else { &patch.values };
        let focus = TargetPatch::window(params.focus);
        let (initial, values) = (Buffer::zeros(patch.values.len()), Buffer::copy_of(values));
        Self { initial, values, residual_variance: Buffer::zeros(CELLS), focus }
    }

    /// Goes the share `rate` of the way to a patch as it is.
    pub fn blend(&mut self, patch: &TargetPatch, rate: f32) {
        for (value, seen) in self.values.iter_mut().zip(patch.values.iter()) {
            *value += rate * (seen - *value);
        }
    }

    pub fn take_initial(&mut self, patch: &TargetPatch) {
        self.initial.copy_from_slice(&patch.values);
    }

    /// How the target in a patch of `target` has moved.
    pub fn align(&self, params: &Params, patch: &TargetPatch, target: &RotatedBox) -> Alignment {
        let (focus, variances) = (self.focus.weights(), &self.residual_variance[..]);
        let tolerated =
            params.tolerated_variance * dot(variances, focus) / sum(focus) + params.least_variance;
        let mut weights = [0.0; CELLS];
        vectorized!(_simd => {
            for ((weight, focus), variance) in weights.iter_mut().zip(focus).zip(variances) {
                *weight = focus * tolerated / (tolerated + variance);
            }
        });
        let gather = |template, weights| gather(template, patch, weights, target);
        gather(&self.values, &weights).solve(&gather(&self.initial, focus), params)
    }

    /// Blends in a target patch, moved back by its alignment so that the template itself stays put.
    pub fn learn(
        &mut self,
        params: &Params,
        patch: &TargetPatch,
        alignment: &Alignment,
        rate: f32,
    ) {
        let variance_rate = params.variance_rate;
        let (templates, patches) =
            (self.values.as_chunks_mut::<CELLS>().0, patch.values.as_chunks().0);
        vectorized!(simd => {
            for row in 1..SIDE - 1 {
                let (at, flow) = (row * SIDE, alignment.flow(simd, row));
                let mut misfit = splat(simd, DENORMAL_GUARD);
                for (template, patch) in templates.iter_mut().zip(patches) {
                    let old = load(simd, template, at);
                    let gap = load(simd, patch, at) + slope(simd, patch, row).dot(flow) - old;
                    store(gap.mul_add(rate, old + DENORMAL_GUARD), template, at);
                    misfit = gap.mul_add(gap, misfit);
                }
                let variance = load(simd, &self.residual_variance, at);
                store((misfit - variance).mul_add(variance_rate, variance), &mut self.residual_variance, at);
            }
        })
    }
}

fn gather(
    template: &[f32],
    patch: &TargetPatch,
    weights: &[f32],
    target: &RotatedBox,
) -> NormalEquations {
    let aspect = target.size.x / target.size.y;
    vectorized!(simd => NormalEquations::gather(simd, template, &patch.values, weights, aspect))
}
