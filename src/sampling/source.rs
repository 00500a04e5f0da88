//! How a plane's pixels are read, and how they become levels.

use fearless_simd::{i16x16, i32x16, u32x16};

use super::WHITE;
use crate::Plane;
use crate::simd::*;

/// Planes of levels to fill, each with the mask that picks its bits of a pixel.
pub(super) type Outputs<'a, const N: usize> = [(u32, &'a mut [i16]); N];

/// The pixels to sample from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a, T> {
    pub plane: Plane<'a, T>,
    /// The values from one pixel to the next.
    pub step: usize,
    /// The values that become 0 and 1.
    pub range: (f32, f32),
}

impl<T> Source<'_, T> {
    pub fn pixel_bits(&self) -> u32 {
        (8 * self.step * size_of::<T>()) as u32
    }

    /// For one `pass` of several, whose mean is the level.
    pub fn scale(&self, pass: usize, passes: usize) -> Scale {
        let (black, white) = self.range;
        let gain = WHITE / ((white - black) * passes as f32);
        Scale { gain, offset: -black * gain, adds: pass > 0 }
    }
}

/// A plane's values. One word of them holds a pixel and its right neighbour.
pub(super) trait Value: bytemuck::Pod + Default + Into<u64> {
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

/// The word that starts `at` an index, as its low half and its high one.
#[inline(always)]
pub(super) fn first_word<T: Value>(values: &[T], at: usize) -> [u32; 2] {
    let word = match values.get(at..at + T::PER_WORD) {
        Some(values) => T::word(values),
        None => padded_word(&values[at..]),
    };
    [word as u32, (word >> 32) as u32]
}

/// For the last pixels of a plane, which ends before a whole word does.
#[cold]
fn padded_word<T: Value>(values: &[T]) -> u64 {
    T::word(&std::array::from_fn::<T, 8, _>(|index| values.get(index).copied().unwrap_or_default()))
}

/// The first pixel of each of a vector's words, and the second.
#[inline(always)]
pub(super) fn pixel_pairs<S: Simd>(
    simd: S,
    halves: &[u32; 2 * LANES],
    pixel_bits: u32,
) -> (u32x16<S>, u32x16<S>) {
    let (first, second) = halves.split_at(LANES);
    let (low, high) =
        u32x16::from_slice(simd, first).deinterleave(u32x16::from_slice(simd, second));
    match pixel_bits.checked_sub(32) {
        Some(excess) => (low, high >> excess),
        None => (low, low >> pixel_bits | high << (32 - pixel_bits)),
    }
}

#[inline(always)]
pub(super) fn masked<S: Simd>(pixels: u32x16<S>, mask: u32) -> Wide<S> {
    (pixels & mask).bitcast::<i32x16<S>>().to_float()
}

/// The share `across` of the way from the first pixels of a pair to the second, in a mask's bits.
#[inline(always)]
pub(super) fn between<S: Simd>(
    (left, right): (u32x16<S>, u32x16<S>),
    mask: u32,
    across: Wide<S>,
) -> Wide<S> {
    let left = masked(left, mask);
    (masked(right, mask) - left).mul_add(across, left)
}

/// How interpolated values become levels.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    gain: f32,
    offset: f32,
    /// Whether they are added to the levels so far.
    adds: bool,
}

impl Scale {
    /// Stores the levels of values that were [`masked`], from `at` on.
    #[inline(always)]
    pub fn put<S: Simd>(self, values: Wide<S>, mask: u32, levels: &mut [i16], at: usize) {
        // Folded into the gain, in place of a shift for each pixel.
        let gain = self.gain / (1 << mask.trailing_zeros()) as f32;
        let levels = &mut levels[at..at + LANES];
        let mut own = shorts::rounded(values.mul_add(gain, self.offset));
        if self.adds {
            own = own.saturating_add(i16x16::from_slice(values.simd, levels));
        }
        own.store_slice(levels);
    }
}
