//! Vectors of sixteen lanes, run on the widest instructions that the CPU has.
//!
//! A kernel is an `#[inline(always)]` function, generic over [`Simd`] and entered through
//! [`vectorized!`]. It holds no closures, because one that is not inlined loses the instruction
//! set.

mod buffer;
pub(crate) mod bytes;
mod complex;
mod math;
pub(crate) mod shorts;

pub(crate) use buffer::Buffer;
pub(crate) use complex::{Complex, ComplexLanes};
pub(crate) use fearless_simd::prelude::*;
pub(crate) use math::{exp2, log2, ramp, sigmoid, vertex};

use fearless_simd::{Level, f32x16};

/// Data is laid out for this many lanes on every CPU, so that it means the same everywhere.
pub(crate) const LANES: usize = 16;

/// [`LANES`] values in registers: one with AVX-512, two with AVX2, four with NEON.
pub(crate) type Wide<S> = f32x16<S>;

/// One register, for a kernel that holds so many values that [`Wide`] ones would spill.
pub(crate) type Native<S> = <S as Simd>::f32s;

/// Added to every running mean, since values that decay into denormals are very slow.
pub(crate) const DENORMAL_GUARD: f32 = 1e-14;

/// Runs an expression with `simd` bound to the best instruction set.
#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}

/// The same, but a CPU with SSE4.2 runs the kernels for SSE2. Its own would add a third to their build.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        match $crate::simd::level() {
            fearless_simd::Level::Avx512(token) => $crate::simd::vectorized!(token, $simd => $body),
            fearless_simd::Level::Avx2(token) => $crate::simd::vectorized!(token, $simd => $body),
            level => {
                let token = level.as_sse2().expect("every x86-64 has SSE2");
                $crate::simd::vectorized!(token, $simd => $body)
            }
        }
    };
    ($token:ident, $simd:ident => $body:expr) => {{
        let $simd = $crate::simd::opaque($token);
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
    }};
}
pub(crate) use vectorized;

/// Hides a token's type, so that a kernel compiles for one instruction set only if it does for all.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn opaque(token: impl Simd) -> impl Simd {
    token
}

/// The best that the CPU has. To test or time a lesser one, build with `RCACF_INSTRUCTIONS` set to its name.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(forced) = testing::FORCED.get() {
        return forced;
    }
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let best = match option_env!("RCACF_INSTRUCTIONS") {
        Some("sse2") => best.as_sse2().map_or(best, Level::Sse2),
        Some("avx2") => best.as_avx2().map_or(best, Level::Avx2),
        _ => best,
    };
    best
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Wide<S> {
    Wide::splat(simd, value)
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], start: usize) -> Wide<S> {
    Wide::from_slice(simd, &values[start..start + LANES])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(vector: Wide<S>, values: &mut [f32], start: usize) {
    vector.store_slice(&mut values[start..start + LANES]);
}

#[inline(always)]
pub(crate) fn store_native<S: Simd>(simd: S, vector: Native<S>, values: &mut [f32], start: usize) {
    vector.store_slice(&mut values[start..start + native_lanes(simd)]);
}

/// The lanes of a [`Native`] vector.
#[inline(always)]
pub(crate) fn native_lanes<S: Simd>(_: S) -> usize {
    Native::<S>::LEN
}

/// Adds `a · b` to the sums from `start` on.
#[inline(always)]
pub(crate) fn add_product<S: Simd>(a: Wide<S>, b: Wide<S>, sums: &mut [f32], start: usize) {
    store(a.mul_add(b, load(a.simd, sums, start)), sums, start);
}

const LANE_INDICES: [f32; LANES] =
    [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

#[inline(always)]
pub(crate) fn lane_indices<S: Simd>(simd: S) -> Wide<S> {
    Wide::load_array(simd, LANE_INDICES)
}

/// The sum of `values`, whose length is a multiple of [`LANES`].
pub(crate) fn sum(values: &[f32]) -> f32 {
    vectorized!(simd => {
        let mut total = splat(simd, 0.0);
        for lanes in values.as_chunks::<LANES>().0 {
            total += load(simd, lanes, 0);
        }
        total.reduce_sum()
    })
}

/// The dot product of two slices whose length is a multiple of four times [`LANES`].
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let [a, b] = [a, b].map(|values| values.as_chunks::<{ 4 * LANES }>().0);
    vectorized!(simd => {
        // Four sums, so that no addition waits for the one before.
        let mut sums = [splat(simd, 0.0); 4];
        for (a, b) in a.iter().zip(b) {
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum = load(simd, a, part * LANES).mul_add(load(simd, b, part * LANES), *sum);
            }
        }
        ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum()
    })
}

/// Sums are taken about the first value, so that a large mean does not swamp a small variance.
pub(crate) fn mean_and_variance(grid: &[f32]) -> (f32, f32) {
    let pivot = grid[0];
    let (sum, squares) = vectorized!(simd => {
        let [mut sums, mut squares] = [[splat(simd, 0.0); 4]; 2];
        for run in grid.as_chunks::<{ 4 * LANES }>().0 {
            for part in 0..4 {
                let value = load(simd, run, part * LANES) - pivot;
                sums[part] += value;
                squares[part] = value.mul_add(value, squares[part]);
            }
        }
        (
            ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum(),
            ((squares[0] + squares[1]) + (squares[2] + squares[3])).reduce_sum(),
        )
    });
    let mean = sum / grid.len() as f32;
    (pivot + mean, (squares / grid.len() as f32 - mean * mean).abs())
}

/// The sum of each vector's lanes.
#[inline(always)]
pub(crate) fn totals<S: Simd, const N: usize>(vectors: [Wide<S>; N]) -> [f32; N] {
    let mut totals = [0.0; N];
    for (total, vector) in totals.iter_mut().zip(vectors) {
        *total = vector.reduce_sum();
    }
    totals
}

/// The index and value of the greatest of `values`, whose length is a multiple of [`LANES`].
pub(crate) fn highest(values: &[f32]) -> (usize, f32) {
    let runs = values.as_chunks::<LANES>().0;
    vectorized!(simd => {
        let (mut tops, mut indices) = (splat(simd, f32::MIN), lane_indices(simd));
        let mut top_indices = indices;
        for run in runs {
            let run = load(simd, run, 0);
            top_indices = run.simd_gt(tops).select(indices, top_indices);
            tops = tops.max(run);
            indices += LANES as f32;
        }
        let top = tops.reduce_max();
        (tops.simd_eq(top).select(top_indices, splat(simd, 0.0)).reduce_max() as usize, top)
    })
}

/// The first of `values` that is not from 0 to `most`.
pub(crate) fn find_outside(values: &[f32], most: f32) -> Option<f32> {
    // Unlike a search that stops early, this runs on vectors. Only −0 raises a false alarm.
    let mut highest_bits = 0;
    vectorized!(_simd => {
        for value in values {
            highest_bits = value.to_bits().max(highest_bits);
        }
    });
    let suspects = if highest_bits > most.to_bits() { values } else { &[] };
    suspects.iter().copied().find(|value| !(0.0..=most).contains(value))
}

/// Forgets the share `rate` of a running mean, to make room for a sample.
pub(crate) fn fade(mean: &mut [f32], rate: f32) {
    vectorized!(_simd => {
        for mean in mean {
            *mean = *mean * (1.0 - rate) + DENORMAL_GUARD;
        }
    })
}

#[cfg(test)]
pub(crate) mod testing;
