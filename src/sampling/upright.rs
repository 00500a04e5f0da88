//! Sampling of a region that is not turned. Every row has the same columns, so their places are worked
//! out once, and a row of pixels is interpolated once for all the rows of points that need it.

use std::mem::replace;

use fearless_simd::{i32x16, u32x16};

use super::Lattice;
use super::shuffle::Shuffles;
use super::source::{Outputs, Scale, Source, Value, between, first_word, masked, pixel_pairs};
use crate::Plane;
use crate::simd::*;

#[derive(Clone)]
pub(super) struct Rows {
    /// For each column of points: where the pixel to its left is in a row, and how far past it it is.
    offsets: Vec<u32>,
    across: Buffer,
    shuffles: Shuffles,
    /// One row's pixels, or pairs of them, if they are not shuffled.
    words: Vec<[u32; 2]>,
    /// Two rows that are interpolated across, the even one first. The outputs take turns, a vector each.
    lines: [Buffer; 2],
}

impl Rows {
    pub fn new(side: usize) -> Self {
        Self {
            offsets: vec![0; side],
            across: Buffer::zeros(side),
            shuffles: Shuffles::new(side),
            words: vec![[0; 2]; side],
            lines: [(); 2].map(|()| Buffer::zeros(3 * side)),
        }
    }

    pub fn sample<T: Value, const N: usize>(
        &mut self,
        source: Source<T>,
        (lattice, scale): (Lattice, Scale),
        outputs: Outputs<N>,
    ) {
        let Lattice { side, row_step, last, .. } = lattice;
        let (Plane { values, stride }, origin) = (source.plane, lattice.rounding_origin());
        let masks = outputs.each_ref().map(|output| output.0);
        vectorized!(simd => {
            // Moved in, so that they stay in registers.
            let (mut outputs, scale, masks) = (outputs, scale, masks);
            self.place_columns(simd, (origin.x, &lattice), source.step);
            let (value_bytes, pixel_bits) = (size_of::<T>() as u32, source.pixel_bits());
            let needed = self.shuffles.plan(simd, &self.offsets, value_bytes, pixel_bits / 8);
            let mut held = [usize::MAX; 2];
            for row in 0..side {
                let y = (row as f32).mul_add(row_step.y, origin.y).max(0.0).min(last.y);
                let (top, start) = (y as usize, row * side);
                if !lattice.is_interpolated {
                    self.put_nearest(simd, (&values[top * stride..], needed), scale, (&mut outputs, start));
                    continue;
                }
                let bottom = (top + 1).min(last.y as usize);
                for line in [top, bottom] {
                    if replace(&mut held[line % 2], line) != line {
                        let pixels = (&values[line * stride..], needed);
                        self.interpolate_across(simd, pixels, masks, pixel_bits, line % 2);
                    }
                }
                self.put_between(simd, ([top, bottom], y.fract()), scale, (&mut outputs, start));
            }
        })
    }

    #[inline(always)]
    fn place_columns<S: Simd>(&mut self, simd: S, (first, lattice): (f32, &Lattice), step: usize) {
        for at in (0..lattice.side).step_by(LANES) {
            let x = (lane_indices(simd) + at as f32).mul_add(lattice.column_step.x, first);
            let x = x.max(0.0).min(lattice.last.x);
            let left: i32x16<_> = x.to_int();
            (left * step as i32).cast_unsigned().store_slice(&mut self.offsets[at..at + LANES]);
            store(x - left.to_float::<Wide<_>>(), &mut self.across, at);
        }
    }

    /// One row of points from the pixels of `row` as they are.
    #[inline(always)]
    fn put_nearest<S: Simd, T: Value, const N: usize>(
        &mut self,
        simd: S,
        (row, needed): (&[T], Option<usize>),
        scale: Scale,
        (outputs, start): (&mut Outputs<N>, usize),
    ) {
        let pixels = &mut self.words.as_flattened_mut()[..self.offsets.len()];
        let is_shuffled = needed.is_some_and(|bytes| bytes <= size_of_val(row));
        if !is_shuffled {
            gather(row, &self.offsets, pixels, |[pixel, _]| pixel);
        }
        for (run, pixels) in pixels.as_chunks().0.iter().enumerate() {
            let pixels = match is_shuffled {
                true => self.shuffles.pick(simd, bytemuck::cast_slice(row), run).0,
                false => u32x16::load_array(simd, *pixels),
            };
            for (mask, output) in &mut *outputs {
                scale.put(masked(pixels, *mask), *mask, output, start + run * LANES);
            }
        }
    }

    /// From the pixels of `row` to one of the lines.
    #[inline(always)]
    fn interpolate_across<S: Simd, T: Value, const N: usize>(
        &mut self,
        simd: S,
        (row, needed): (&[T], Option<usize>),
        masks: [u32; N],
        pixel_bits: u32,
        line: usize,
    ) {
        let is_shuffled = needed.is_some_and(|bytes| bytes <= size_of_val(row));
        if !is_shuffled {
            gather(row, &self.offsets, &mut self.words, |word| word);
        }
        let (words, across) =
            (self.words.as_flattened().as_chunks().0, self.across.as_chunks::<LANES>().0);
        let runs = self.lines[line].as_chunks_mut::<LANES>().0.as_chunks_mut::<N>().0;
        for (index, ((words, across), runs)) in words.iter().zip(across).zip(runs).enumerate() {
            let pair = match is_shuffled {
                true => self.shuffles.pick(simd, bytemuck::cast_slice(row), index),
                false => pixel_pairs(simd, words, pixel_bits),
            };
            for (run, mask) in runs.iter_mut().zip(masks) {
                store(between(pair, mask, load(simd, across, 0)), run, 0);
            }
        }
    }

    /// One row of points, the share `down` of the way from the line of one row of pixels to the next.
    #[inline(always)]
    fn put_between<S: Simd, const N: usize>(
        &self,
        simd: S,
        ([top, bottom], down): ([usize; 2], f32),
        scale: Scale,
        (outputs, start): (&mut Outputs<N>, usize),
    ) {
        let len = N * self.offsets.len();
        let upper = self.lines[top % 2][..len].as_chunks::<LANES>().0.as_chunks::<N>().0;
        let lower = self.lines[bottom % 2][..len].as_chunks::<LANES>().0.as_chunks::<N>().0;
        for (run, (upper, lower)) in upper.iter().zip(lower).enumerate() {
            for (index, (mask, output)) in outputs.iter_mut().enumerate() {
                let (upper, lower) = (load(simd, &upper[index], 0), load(simd, &lower[index], 0));
                scale.put((lower - upper).mul_add(down, upper), *mask, output, start + run * LANES);
            }
        }
    }
}

/// The `part` of the word at each of the rising `offsets`.
#[inline(never)]
fn gather<T: Value, W>(row: &[T], offsets: &[u32], words: &mut [W], part: impl Fn([u32; 2]) -> W) {
    for (offsets, words) in offsets.as_chunks::<8>().0.iter().zip(words.as_chunks_mut::<8>().0) {
        for (&offset, word) in offsets.iter().zip(words) {
            *word = part(first_word(row, offset as usize));
        }
    }
}
