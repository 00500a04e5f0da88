//! Bilinear interpolation of a region that is turned.

use std::hint::black_box;

use fearless_simd::i32x16;

use super::Lattice;
use super::source::{Outputs, Scale, Source, Value, between, first_word, pixel_pairs};
use crate::Plane;
use crate::simd::*;

/// The points that go through each stage together. Their taps stay in the first-level cache.
pub(super) const BATCH: usize = 512;
const CACHE_LINE: usize = 64;

/// The four pixels around each point of a batch, and the point's place among them.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Taps {
    offsets: [u32; BATCH],
    across: [f32; BATCH],
    down: [f32; BATCH],
    /// The upper pairs of pixels, and the lower ones.
    words: [[[u32; 2]; BATCH]; 2],
}

impl Taps {
    pub fn new() -> Box<Self> {
        let (weights, words) = ([0.0; BATCH], [[[0; 2]; BATCH]; 2]);
        Box::new(Self { offsets: [0; BATCH], across: weights, down: weights, words })
    }

    pub fn sample<T: Value, const N: usize>(
        &mut self,
        source: Source<T>,
        (lattice, scale): (Lattice, Scale),
        mut outputs: Outputs<N>,
    ) {
        let Source { plane: Plane { values, stride }, step, .. } = source;
        let below = if lattice.last.y > 0.0 { stride } else { 0 };
        let points_per_line =
            (CACHE_LINE / (step * size_of::<T>())) as f32 / lattice.column_step.x.abs();
        for batch in 0..(lattice.side * lattice.side).div_ceil(BATCH) {
            let outputs = outputs
                .each_mut()
                .map(|(mask, output)| (*mask, &mut output.as_chunks_mut().0[batch]));
            self.place(lattice, batch * BATCH, step, stride);
            self.prefetch(values, below, points_per_line.clamp(1.0, 64.0) as usize);
            self.gather(values, below);
            self.blend(source.pixel_bits(), scale, outputs);
        }
    }

    fn place(&mut self, lattice: Lattice, start: usize, step: usize, stride: usize) {
        let Self { offsets, across, down, .. } = self;
        vectorized!(simd => {
            let Lattice { side, origin, column_step, row_step, last, .. } = lattice;
            let last_top = (last.y - 1.0).max(0.0);
            let (step, stride) = (step as i32, stride as i32);
            let (mut column, mut rows) = (start % side, splat(simd, (start / side) as f32));
            let mut columns = lane_indices(simd) + column as f32;
            for at in (0..BATCH).step_by(LANES) {
                let x = columns.mul_add(column_step.x, rows.mul_add(row_step.x, origin.x));
                let y = columns.mul_add(column_step.y, rows.mul_add(row_step.y, origin.y));
                let (x, y) = (x.max(0.0).min(last.x), y.max(0.0).min(last.y));
                let (left, top): (i32x16<_>, i32x16<_>) = (x.to_int(), y.min(last_top).to_int());
                let corners = (left * step + top * stride).cast_unsigned();
                corners.store_slice(&mut offsets[at..at + LANES]);
                store(x - left.to_float::<Wide<_>>(), across, at);
                store(y - top.to_float::<Wide<_>>(), down, at);
                (column, columns) = (column + LANES, columns + LANES as f32);
                if column == side {
                    (column, columns, rows) = (0, lane_indices(simd), rows + 1.0);
                }
            }
        })
    }

    /// Reads once from each cache line, so that the misses overlap instead of queueing.
    fn prefetch<T: Value>(&self, values: &[T], below: usize, points_per_line: usize) {
        let offsets = self.offsets.iter().step_by(points_per_line).map(|&offset| offset as usize);
        black_box(offsets.fold(0, |bits, at| bits | values[at].into() | values[at + below].into()));
    }

    #[inline(never)]
    fn gather<T: Value>(&mut self, values: &[T], below: usize) {
        let (lower, [tops, bottoms]) = (&values[below..], &mut self.words);
        for ((&offset, top), bottom) in self.offsets.iter().zip(tops).zip(bottoms) {
            (*bottom, *top) =
                (first_word(lower, offset as usize), first_word(values, offset as usize));
        }
    }

    fn blend<const N: usize>(
        &self,
        pixel_bits: u32,
        scale: Scale,
        outputs: [(u32, &mut [i16; BATCH]); N],
    ) {
        let [tops, bottoms] = self.words.each_ref().map(|words| words.as_flattened().as_chunks().0);
        vectorized!(simd => {
            // Moved in, so that they stay in registers.
            let (mut outputs, pixel_bits, scale) = (outputs, pixel_bits, scale);
            for (run, (tops, bottoms)) in tops.iter().zip(bottoms).enumerate() {
                let at = run * LANES;
                let (across, down) = (load(simd, &self.across, at), load(simd, &self.down, at));
                let top = pixel_pairs(simd, tops, pixel_bits);
                let bottom = pixel_pairs(simd, bottoms, pixel_bits);
                for (mask, output) in &mut outputs {
                    let upper = between(top, *mask, across);
                    let lower = between(bottom, *mask, across);
                    scale.put((lower - upper).mul_add(down, upper), *mask, *output, at);
                }
            }
        })
    }
}
