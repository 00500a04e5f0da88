//! 16-bit integers, of which a register holds twice as many as it does floats.

use fearless_simd::{i16x16, i32x16};

use super::*;

/// One register.
pub(crate) type Shorts<S> = <S as Simd>::i16s;

#[inline(always)]
pub(crate) fn lanes<S: Simd>(_: S) -> usize {
    Shorts::<S>::LEN
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: i16) -> Shorts<S> {
    Shorts::<S>::splat(simd, value)
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[i16], start: usize) -> Shorts<S> {
    Shorts::<S>::from_slice(simd, &values[start..start + lanes(simd)])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(simd: S, vector: Shorts<S>, values: &mut [i16], start: usize) {
    vector.store_slice(&mut values[start..start + lanes(simd)]);
}

/// The sums of neighbouring pairs, with these weights for the first and the second of each.
#[inline(always)]
pub(crate) fn weighted_pairs<S: Simd>(
    simd: S,
    values: Shorts<S>,
    [first, second]: [i16; 2],
) -> S::i32s {
    values.pairwise_dot_product(
        S::i32s::splat(simd, i32::from(second) << 16 | i32::from(first as u16))
            .bitcast::<Shorts<S>>(),
    )
}

/// The nearest integers that fit.
#[inline(always)]
pub(crate) fn rounded<S: Simd>(values: Wide<S>) -> i16x16<S> {
    let (low, high) = values.round_ties_even().to_int::<i32x16<S>>().split();
    low.saturating_narrow(high)
}
