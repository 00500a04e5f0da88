//! Pairs of 16-bit integers, each in one 32-bit word. x86 multiplies and adds twice as many of them at
//! once as it does floats, and they take half the cache.

use fearless_simd::{i16x16, i16x32, i32x8, i32x16};

use super::*;

/// [`LANES`] words. The first of each pair is the low half.
pub(crate) type Pairs<S> = i32x16<S>;

/// NEON can add each product to a sum of its own at no cost, and adds neighbours slowly.
const KEEPS_PRODUCTS_APART: bool = cfg!(target_arch = "aarch64");

/// For each lane, a running sum of the dot products of two pairs. It wraps around.
#[derive(Clone, Copy)]
pub(crate) struct DotSums<S: Simd>([i32x16<S>; 2]);

impl<S: Simd> DotSums<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([i32x16::splat(simd, 0); 2])
    }

    #[inline(always)]
    pub fn add(&mut self, a: Pairs<S>, b: Pairs<S>) {
        let (a, b): (i16x32<S>, i16x32<S>) = (a.bitcast(), b.bitcast());
        if KEEPS_PRODUCTS_APART {
            let (low, high) = a.widening_mul(b);
            self.0 = [self.0[0] + low, self.0[1] + high];
        } else {
            self.0[0] += a.pairwise_dot_product(b);
        }
    }

    #[inline(always)]
    pub fn total(self) -> i32x16<S> {
        let (even, odd) = self.0[0].deinterleave(self.0[1]);
        if KEEPS_PRODUCTS_APART { even + odd } else { self.0[0] }
    }
}

pub(crate) fn word(first: i16, second: i16) -> i32 {
    i32::from(second) << 16 | i32::from(first as u16)
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, words: &[i32], start: usize) -> Pairs<S> {
    Pairs::from_slice(simd, &words[start..start + LANES])
}

/// The [`LANES`] integers in half as many words.
#[inline(always)]
pub(crate) fn channels<S: Simd>(simd: S, words: &[i32; LANES / 2]) -> i16x16<S> {
    i32x8::load_array(simd, *words).bitcast()
}

/// Both times `unit`, rounded. They must fit.
#[inline(always)]
pub(crate) fn pack<S: Simd>(first: Wide<S>, second: Wide<S>, unit: f32) -> Pairs<S> {
    // Added to this, a small number is rounded into the last bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let first: Pairs<S> = first.mul_add(unit, ROUNDER).bitcast();
    let second: Pairs<S> = second.mul_add(unit, ROUNDER).bitcast();
    first & 0xffff | second << 16
}

#[inline(always)]
pub(crate) fn unpack<S: Simd>(pairs: Pairs<S>) -> [Wide<S>; 2] {
    [(pairs << 16 >> 16).to_float(), (pairs >> 16).to_float()]
}
