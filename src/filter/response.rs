use std::f32::consts::TAU;

use nalgebra::{Matrix2, Vector2};

use crate::fourier::{Fourier, Spectrum};
use crate::simd::*;

/// How well the filter matches a patch at every offset from the patch's middle.
#[derive(Clone)]
pub(crate) struct Response {
    spectrum: Spectrum,
    shifted: Spectrum,
    /// The response at whole offsets, with offset zero at index `side / 2` of each axis.
    values: Buffer,
    between: Buffer,
}

/// The top of a response.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peak {
    /// In cells, from the middle of the patch.
    pub offset: Vector2<f32>,
    pub height: f32,
}

impl Response {
    pub fn new(fourier: &Fourier) -> Self {
        let (spectrum, values) =
            (Spectrum::zeros(fourier, 1), Buffer::zeros(fourier.side().pow(2)));
        Self { shifted: spectrum.clone(), spectrum, between: values.clone(), values }
    }

    /// What the last [`peak`](Self::peak) searched.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn correlate(&mut self, filter: &Spectrum, patch: &Spectrum) {
        self.spectrum.clear();
        vectorized!(simd => {
            for (filter, patch) in filter.channels().zip(patch.channels()) {
                for (sum, (filter, patch)) in self.spectrum.blocks_mut().iter_mut().zip(filter.iter().zip(patch)) {
                    sum.store(filter.load(simd).conj_times_plus(patch.load(simd), sum.load(simd)));
                }
            }
        })
    }

    /// Adds another cue's response, given as a spectrum.
    pub fn add(&mut self, cue: &Spectrum, weight: f32) {
        vectorized!(simd => {
            for (sum, cue) in self.spectrum.blocks_mut().iter_mut().zip(cue.blocks()) {
                sum.store(cue.load(simd).scaled_plus(splat(simd, weight), sum.load(simd)));
            }
        })
    }

    /// A peak is about a cell wide, so the search also looks between the cells.
    pub fn peak(&mut self, fourier: &mut Fourier) -> Peak {
        let whole = self.best_on_lattice(fourier, 0.0);
        std::mem::swap(&mut self.values, &mut self.between);
        let halves = self.best_on_lattice(fourier, 0.5);
        let mut peak = if halves.height > whole.height { halves } else { whole };
        for _ in 0..3 {
            let (height, slope, curvature) = self.derivatives(fourier, peak.offset);
            peak.height = height;
            match (-curvature).cholesky() {
                Some(bowl) => peak.offset += bowl.solve(&slope).cap_magnitude(0.35),
                None => break,
            }
        }
        peak
    }

    pub fn height_at(&self, fourier: &Fourier, offset: Vector2<f32>) -> f32 {
        self.derivatives(fourier, offset).0
    }

    /// The highest value within a box of `size` cells at `offset`.
    pub fn highest_within(&self, side: usize, offset: Vector2<f32>, size: Vector2<f32>) -> f32 {
        let index = |at: f32| ((at + side as f32 / 2.0).round() as usize).min(side - 1);
        let (first, last) = ((offset - size / 2.0).map(index), (offset + size / 2.0).map(index));
        let rows = (first.y..=last.y).map(|row| &self.values[row * side..][first.x..=last.x]);
        rows.flatten().fold(f32::MIN, |best, &value| if value > best { value } else { best })
    }

    fn best_on_lattice(&mut self, fourier: &mut Fourier, phase: f32) -> Peak {
        let side = fourier.side();
        let origin = Vector2::repeat(side as f32 / 2.0 - phase);
        self.shifted.blocks_mut().copy_from_slice(self.spectrum.blocks());
        self.shifted.shift(fourier, origin);
        fourier.inverse(self.shifted.blocks_mut(), &mut self.between);
        let (index, height) = highest(&self.between);
        // A flat response has no better place than the middle.
        let is_flat = height <= self.between[(side + 1) * side / 2] + 1e-9;
        let cell = if is_flat { [side / 2; 2] } else { [index % side, index / side] };
        Peak { offset: Vector2::from(cell).cast::<f32>() - origin, height }
    }

    /// The value, gradient and Hessian of the Fourier series at `offset`.
    fn derivatives(
        &self,
        fourier: &Fourier,
        offset: Vector2<f32>,
    ) -> (f32, Vector2<f32>, Matrix2<f32>) {
        let [value, x, y, xx, xy, yy] = vectorized!(simd => {
            let mut sums = [splat(simd, 0.0); 6];
            for (block, bins) in self.spectrum.blocks().iter().enumerate() {
                let wave = bins.load(simd) * fourier.shift_factors(simd, block, -offset);
                let fx = load(simd, &fourier.frequency_x, block * LANES);
                let fy = load(simd, &fourier.frequency_y, block * LANES);
                let terms = [wave.re, wave.im * fx, wave.im * fy, wave.re * fx * fx, wave.re * fx * fy, wave.re * fy * fy];
                for (sum, term) in sums.iter_mut().zip(terms) {
                    *sum += term;
                }
            }
            totals(sums)
        });
        let gain = 2.0 / fourier.side() as f32;
        (
            gain * value,
            -gain * TAU * Vector2::new(x, y),
            -gain * TAU * TAU * Matrix2::new(xx, xy, xy, yy),
        )
    }
}
