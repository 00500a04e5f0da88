//! Exponentials and logarithms, to about one part in 10,000, and the curves that gates are made of.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::i32x16;

use super::*;

const MANTISSA_BITS: u32 = 23;
const EXPONENT_BIAS: i32 = 127;

/// Powers under −100 count as −100, so that no result is denormal.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(power: Wide<S>) -> Wide<S> {
    let power = power.max(-100.0);
    let whole = power.round_ties_even();
    let rest = (power - whole) * LN_2;
    let mut series = rest.mul_add(1.0 / 24.0, 1.0 / 6.0);
    for coefficient in [0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    (series.bitcast::<i32x16<S>>() + (whole.to_int::<i32x16<S>>() << MANTISSA_BITS)).bitcast()
}

/// For positive values.
#[inline(always)]
pub(crate) fn log2<S: Simd>(value: Wide<S>) -> Wide<S> {
    let bits = value.bitcast::<i32x16<S>>();
    let exponent = (bits >> MANTISSA_BITS) - EXPONENT_BIAS;
    let mantissa: Wide<S> = (bits - (exponent << MANTISSA_BITS)).bitcast();
    // ln m = 2·artanh((m − 1)/(m + 1)).
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let mut series = splat(value.simd, 1.0 / 7.0);
    for coefficient in [1.0 / 5.0, 1.0 / 3.0, 1.0] {
        series = series.mul_add(ratio * ratio, coefficient);
    }
    (series * ratio).mul_add(2.0 * LOG2_E, exponent.to_float::<Wide<S>>())
}

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// 0 at `from`, 1 at `to`, and flat beyond them.
pub(crate) fn ramp(value: f32, (from, to): (f32, f32)) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// How far the top of a parabola through three values is from the middle one, which is the highest.
pub(crate) fn vertex([before, top, after]: [f32; 3]) -> f32 {
    (after - before) / (2.0 * (2.0 * top - before - after) + f32::EPSILON)
}
