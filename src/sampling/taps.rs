//! Bilinear interpolation at any scale and angle, at a cost that does not grow with the target.

use std::hint::black_box;

use fearless_simd::i32x16;

use super::{Lattice, WHITE};
use crate::Plane;
use crate::simd::*;

/// The points that go through each stage together. Their taps stay in the first-level cache.
pub(super) const BATCH: usize = 512;
const CACHE_LINE: usize = 64;

/// The pixels to sample from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a, T> {
    pub plane: Plane<'a, T>,
    /// The values from one pixel to the next.
    pub step: usize,
    /// The values that become 0 and 1.
    pub range: (f32, f32),
}

/// A plane's values. One word of them holds a pixel and its right neighbour.
pub(super) trait Value: Copy + Default + Into<u64> {
    const PER_WORD: usize = size_of::<u64>() / size_of::<Self>();

    fn word(values: &[Self]) -> u64;
}

impl Value for u8 {
    #[inline(always)]
    fn word(values: &[u8]) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|index| values[index]))
    }
}

impl Value for u16 {
    #[inline(always)]
    fn word(values: &[u16]) -> u64 {
        (0..4).fold(0, |word, index| word | u64::from(values[index]) << (16 * index))
    }
}

/// How interpolated values become levels.
#[derive(Clone, Copy)]
struct Scale {
    gain: f32,
    offset: f32,
    /// Whether they are added to the levels so far.
    adds: bool,
}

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

    /// Fills each of `outputs` with the bits of the pixels that its mask picks.
    pub fn sample<T: Value, const N: usize>(
        &mut self,
        source: Source<T>,
        lattice: Lattice,
        mut outputs: [(u32, &mut [i16]); N],
    ) {
        let Source { plane: Plane { values, stride }, step, range: (black, white) } = source;
        let below = if lattice.last.y > 0.0 { stride } else { 0 };
        let pixel_bytes = step * size_of::<T>();
        let points_per_line = (CACHE_LINE / pixel_bytes) as f32 / lattice.column_step.x.abs();
        let gain = WHITE / ((white - black) * lattice.points.len() as f32);
        for batch in 0..(lattice.side * lattice.side).div_ceil(BATCH) {
            for (pass, &point) in lattice.points.iter().enumerate() {
                let scale = Scale { gain, offset: -black * gain, adds: pass > 0 };
                let outputs = outputs
                    .each_mut()
                    .map(|(mask, output)| (*mask, &mut output.as_chunks_mut().0[batch]));
                self.place(lattice.shifted(point), batch * BATCH, step, stride);
                if lattice.is_interpolated {
                    self.prefetch(values, below, points_per_line.clamp(1.0, 64.0) as usize);
                    self.gather(values, below);
                    self.blend::<N, true>(8 * pixel_bytes as u32, scale, outputs);
                } else {
                    self.gather_nearest(values);
                    self.blend::<N, false>(0, scale, outputs);
                }
            }
        }
    }

    fn place(&mut self, lattice: Lattice, start: usize, step: usize, stride: usize) {
        let Self { offsets, across, down, .. } = self;
        vectorized!(simd => {
            let Lattice { side, origin, column_step, row_step, last, .. } = lattice;
            let (origin, last_top) = match lattice.is_interpolated {
                true => (origin, (last.y - 1.0).max(0.0)),
                false => (origin.map(|at| at + 0.5), last.y),
            };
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
        // With two slices of one length, one bounds check serves a point.
        let lower = &values[below..];
        let upper = &values[..lower.len()];
        let [tops, bottoms] = &mut self.words;
        for ((&offset, top), bottom) in self.offsets.iter().zip(tops).zip(bottoms) {
            let (at, end) = (offset as usize, offset as usize + T::PER_WORD);
            if end <= lower.len() {
                (*top, *bottom) = (word(&upper[at..end]), word(&lower[at..end]));
            } else {
                (*top, *bottom) = (padded_word(&values[at..]), padded_word(&lower[at..]));
            }
        }
    }

    #[inline(never)]
    fn gather_nearest<T: Value>(&mut self, values: &[T]) {
        for (&offset, pixel) in self.offsets.iter().zip(self.words[0].as_flattened_mut()) {
            let (at, end) = (offset as usize, offset as usize + T::PER_WORD);
            [*pixel, _] = values.get(at..end).map_or_else(|| padded_word(&values[at..]), word);
        }
    }

    fn blend<const N: usize, const INTERPOLATES: bool>(
        &self,
        pixel_bits: u32,
        scale: Scale,
        outputs: [(u32, &mut [i16; BATCH]); N],
    ) {
        vectorized!(simd => {
            // Moved in, so that they stay in registers.
            let (mut outputs, pixel_bits, scale, lanes) = (outputs, pixel_bits, scale, native_lanes(simd));
            let masks = outputs.each_ref().map(|output| output.0);
            for at in (0..BATCH / (2 * lanes)).map(|run| 2 * run * lanes) {
                let low = self.levels::<_, N, INTERPOLATES>(simd, at, (masks, pixel_bits), scale);
                let high = self.levels::<_, N, INTERPOLATES>(simd, at + lanes, (masks, pixel_bits), scale);
                for (((_, output), low), high) in outputs.iter_mut().zip(low).zip(high) {
                    let mut levels = low.saturating_narrow(high);
                    if scale.adds {
                        levels = levels.saturating_add(shorts::load(simd, *output, at));
                    }
                    shorts::store(simd, levels, *output, at);
                }
            }
        })
    }

    /// For each mask, the levels of one vector of points.
    #[inline(always)]
    fn levels<S: Simd, const N: usize, const INTERPOLATES: bool>(
        &self,
        simd: S,
        at: usize,
        (masks, pixel_bits): ([u32; N], u32),
        Scale { gain, offset, .. }: Scale,
    ) -> [S::i32s; N] {
        let (tops, bottoms) = (self.words[0].as_flattened(), self.words[1].as_flattened());
        let (right, down) =
            (load_native(simd, &self.across, at), load_native(simd, &self.down, at));
        let both = right * down;
        let (top_left, top_right) = pixel_pairs(simd, &tops[2 * at..], pixel_bits);
        let (bottom_left, bottom_right) = pixel_pairs(simd, &bottoms[2 * at..], pixel_bits);
        let others = [
            (top_right, right - both),
            (bottom_left, down - both),
            (top_left, both - right - down + 1.0),
        ];
        let mut levels = [S::i32s::splat(simd, 0); N];
        for (level, mask) in levels.iter_mut().zip(masks) {
            let mut value =
                masked(simd, S::u32s::from_slice(simd, &tops[at..at + S::u32s::LEN]), mask);
            if INTERPOLATES {
                value = masked(simd, bottom_right, mask) * both;
                for (corner, weight) in others {
                    value = weight.mul_add(masked(simd, corner, mask), value);
                }
            }
            // Folded into the gain, in place of a shift for each corner.
            *level = value
                .mul_add(gain / (1 << mask.trailing_zeros()) as f32, offset)
                .round_ties_even()
                .to_int();
        }
        levels
    }
}

/// The first pixel of each of a vector's words, and the second.
#[inline(always)]
fn pixel_pairs<S: Simd>(simd: S, halves: &[u32], pixel_bits: u32) -> (S::u32s, S::u32s) {
    let (first, second) = halves[..2 * S::u32s::LEN].split_at(S::u32s::LEN);
    let (low, high) =
        S::u32s::from_slice(simd, first).deinterleave(S::u32s::from_slice(simd, second));
    match pixel_bits.checked_sub(32) {
        Some(excess) => (low, high >> excess),
        None => (low, low >> pixel_bits | high << (32 - pixel_bits)),
    }
}

#[inline(always)]
fn masked<S: Simd>(_: S, pixels: S::u32s, mask: u32) -> Native<S> {
    (pixels & mask).bitcast::<S::i32s>().to_float()
}

/// The first word of `values`, as its low half and its high one.
#[inline(always)]
fn word<T: Value>(values: &[T]) -> [u32; 2] {
    let word = T::word(values);
    [word as u32, (word >> 32) as u32]
}

/// For the last pixels of a plane, which ends before a whole word does.
#[cold]
fn padded_word<T: Value>(values: &[T]) -> [u32; 2] {
    word(&std::array::from_fn::<T, 8, _>(|index| values.get(index).copied().unwrap_or_default()))
}
