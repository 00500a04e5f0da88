//! Bilinear interpolation at any scale and angle, at a cost that does not grow with the target.

use std::hint::black_box;

use fearless_simd::{i32x16, u32x16, u64x8};
use nalgebra::{Point2, Rotation2, Vector2};

use super::Region;
use crate::Plane;
use crate::simd::*;

/// The pixels that go through each stage together. Their taps stay in the first-level cache.
const BATCH: usize = 512;
const CACHE_LINE: usize = 64;

/// Where a patch's pixels fall in a plane, whose first pixel is centred on (0, 0).
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    side: usize,
    origin: Point2<f32>,
    column_step: Vector2<f32>,
    row_step: Vector2<f32>,
    last: Vector2<f32>,
}

impl Lattice {
    pub fn new(region: &Region, side: usize, width: u32, height: u32) -> Self {
        let (turn, step) = (Rotation2::new(region.angle), region.size / side as f32);
        let (column_step, row_step) = (turn * Vector2::x() * step.x, turn * Vector2::y() * step.y);
        let to_first = (column_step + row_step) * (0.5 - side as f32 / 2.0);
        let origin = region.center + to_first - Vector2::repeat(0.5);
        Self {
            side,
            origin,
            column_step,
            row_step,
            last: Vector2::new(width - 1, height - 1).cast(),
        }
    }
}

/// A plane's values, of which one word holds a pixel and its right neighbour.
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

/// The four pixels around each point of a batch, and the point's place among them.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Taps {
    offsets: [u32; BATCH],
    across: [f32; BATCH],
    down: [f32; BATCH],
    /// The upper pair of pixels, then the lower.
    words: [[u64; 2]; BATCH],
}

impl Taps {
    pub fn new() -> Box<Self> {
        let weights = [0.0; BATCH];
        Box::new(Self {
            offsets: [0; BATCH],
            across: weights,
            down: weights,
            words: [[0; 2]; BATCH],
        })
    }

    /// Fills `outputs` from pixels that are `step` values apart. Each output takes the bits of its
    /// mask, and maps `black` to 0 and `white` to 1.
    pub fn sample<T: Value, const N: usize>(
        &mut self,
        (plane, step): (Plane<T>, usize),
        lattice: &Lattice,
        (black, white): (f32, f32),
        mut outputs: [(u32, &mut [f32]); N],
    ) {
        let below = if lattice.last.y > 0.0 { plane.stride } else { 0 };
        let pixel_bytes = step * size_of::<T>();
        let points_per_line =
            CACHE_LINE as f32 / (lattice.column_step.x.abs() * pixel_bytes as f32);
        for start in (0..lattice.side * lattice.side).step_by(BATCH) {
            self.place(*lattice, start, step, plane.stride);
            if knob!("touch", 1.0) > 0.0 {
                self.prefetch(plane.values, below, points_per_line.clamp(1.0, 64.0) as usize);
            }
            self.gather(plane.values, below);
            self.blend(8 * pixel_bytes as u32, black, 1.0 / (white - black), start, &mut outputs);
        }
    }

    fn place(&mut self, lattice: Lattice, start: usize, step: usize, stride: usize) {
        let Lattice { side, origin, column_step, row_step, last } = lattice;
        vectorized!(simd => {
            let (row, mut column) = (start / side, start % side);
            let mut rows = splat(simd, row as f32);
            let mut columns = lane_indices(simd) + column as f32;
            let (x0, xc, xr, xl) = (splat(simd, origin.x), splat(simd, column_step.x), splat(simd, row_step.x), splat(simd, last.x));
            let (y0, yc, yr, yl) = (splat(simd, origin.y), splat(simd, column_step.y), splat(simd, row_step.y), splat(simd, last.y));
            let lowest = splat(simd, (last.y - 1.0).max(0.0));
            let (step, stride) = (i32x16::splat(simd, step as i32), i32x16::splat(simd, stride as i32));
            let Self { offsets, across, down, .. } = self;
            for at in (0..BATCH).step_by(LANES) {
                let x = columns.mul_add(xc, rows.mul_add(xr, x0)).max(0.0).min(xl);
                let y = columns.mul_add(yc, rows.mul_add(yr, y0)).max(0.0).min(yl);
                let (left, top): (i32x16<_>, i32x16<_>) = (x.to_int(), y.min(lowest).to_int());
                (left * step + top * stride).cast_unsigned().store_slice(&mut offsets[at..at + LANES]);
                store(x - left.to_float::<Wide<_>>(), across, at);
                store(y - top.to_float::<Wide<_>>(), down, at);
                column += LANES;
                columns += LANES as f32;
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
        for (offsets, words) in
            self.offsets.as_chunks::<4>().0.iter().zip(self.words.as_chunks_mut::<4>().0)
        {
            for (&offset, words) in offsets.iter().zip(words) {
                let (at, end) = (offset as usize, offset as usize + T::PER_WORD);
                if end <= lower.len() {
                    *words = [T::word(&upper[at..end]), T::word(&lower[at..end])];
                } else {
                    *words = [padded_word(&values[at..]), padded_word(&lower[at..])];
                };
            }
        }
    }

    fn blend<const N: usize>(
        &self,
        pixel_bits: u32,
        black: f32,
        gain: f32,
        start: usize,
        outputs: &mut [(u32, &mut [f32]); N],
    ) {
        vectorized!(simd => {
            for (run, words) in self.words.as_flattened().as_chunks::<{ 2 * LANES }>().0.iter().enumerate() {
                let (across, down) = (load(simd, &self.across, run * LANES), load(simd, &self.down, run * LANES));
                let (right, bottom) = (across * gain, down * gain);
                let both = right * down;
                let weights = [gain - right - bottom + both, right - both, bottom - both, both];
                let corners = corners(simd, words, pixel_bits);
                for (mask, output) in outputs.iter_mut() {
                    let mut sum = splat(simd, 0.0);
                    for (corner, weight) in corners.into_iter().zip(weights) {
                        sum = weight.mul_add((corner & *mask).cast_signed().to_float::<Wide<_>>(), sum);
                    }
                    let unit = 1.0 / (1 << mask.trailing_zeros()) as f32;
                    store(sum.mul_add(unit, -black * gain), output, start + run * LANES);
                }
            }
        })
    }
}

/// The top left, top right, bottom left and bottom right pixels of [`LANES`] points.
#[inline(always)]
fn corners<S: Simd>(simd: S, words: &[u64; 2 * LANES], pixel_bits: u32) -> [u32x16<S>; 4] {
    let mut parts = [u32x16::splat(simd, 0); 4];
    for (part, words) in parts.iter_mut().zip(words.as_chunks::<8>().0) {
        *part = u64x8::from_slice(simd, words).bitcast();
    }
    let ((low_a, high_a), (low_b, high_b)) =
        (parts[0].deinterleave(parts[1]), parts[2].deinterleave(parts[3]));
    let ((top_low, bottom_low), (top_high, bottom_high)) =
        (low_a.deinterleave(low_b), high_a.deinterleave(high_b));
    if pixel_bits == 32 {
        return [top_low, top_high, bottom_low, bottom_high];
    }
    let top_right = top_low >> pixel_bits | top_high << (32 - pixel_bits);
    let bottom_right = bottom_low >> pixel_bits | bottom_high << (32 - pixel_bits);
    [top_low, top_right, bottom_low, bottom_right]
}

/// For the last pixels of a plane, which ends before a whole word does.
#[cold]
fn padded_word<T: Value>(values: &[T]) -> u64 {
    T::word(&std::array::from_fn::<T, 8, _>(|index| values.get(index).copied().unwrap_or_default()))
}
