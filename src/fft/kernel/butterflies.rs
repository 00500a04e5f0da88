//! One-dimensional transforms down a run of [`ComplexLanes`], each lane a signal of its own.
//!
//! These use the CPU's own vector width, so that a whole butterfly stays in registers.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::simd::*;

/// The length of the transform that is done in registers.
pub(super) const LEAF: usize = 16;

/// The transform of a power-of-two length from [`LEAF`] up. It leaves frequencies in the order of
/// [`frequency_at`], which spares a reordering pass. `roots[i]` is e^(−2πi·i/`roots.len()`).
#[inline(always)]
pub(super) fn forward<S: Simd>(simd: S, signal: &mut [ComplexLanes], roots: &[Complex<f32>]) {
    let mut span = signal.len();
    while span > LEAF {
        radix2::<S, false>(simd, signal, span, roots);
        span /= 2;
    }
    for leaf in signal.as_chunks_mut().0 {
        transform_leaf::<S, false>(simd, leaf);
    }
}

/// Undoes [`forward`], but for a factor of the length.
#[inline(always)]
pub(super) fn inverse<S: Simd>(simd: S, signal: &mut [ComplexLanes], roots: &[Complex<f32>]) {
    for leaf in signal.as_chunks_mut().0 {
        transform_leaf::<S, true>(simd, leaf);
    }
    let mut span = 2 * LEAF;
    while span <= signal.len() {
        radix2::<S, true>(simd, signal, span, roots);
        span *= 2;
    }
}

/// The frequency index that a transform of length `len` leaves at `position`.
pub(super) fn frequency_at(position: usize, len: usize) -> usize {
    if len == LEAF {
        return position;
    }
    2 * frequency_at(position % (len / 2), len / 2) + position / (len / 2)
}

#[inline(always)]
fn radix2<S: Simd, const INVERSE: bool>(
    simd: S,
    signal: &mut [ComplexLanes],
    span: usize,
    roots: &[Complex<f32>],
) {
    let step = roots.len() >> span.ilog2();
    let mut rest = signal;
    while let Some(run) = rest.split_off_mut(..span) {
        let (low, high) = run.split_at_mut(span / 2);
        for (index, (low, high)) in low.iter_mut().zip(high).enumerate() {
            let root = roots[index * step];
            let (a, b) = (low.load(simd), high.load(simd));
            if INVERSE {
                let b = b.swapped().times(root).swapped();
                low.store(a + b);
                high.store(a - b);
            } else {
                low.store(a + b);
                high.store((a - b).times(root));
            }
        }
    }
}

#[inline(always)]
fn transform_leaf<S: Simd, const INVERSE: bool>(simd: S, leaf: &mut [ComplexLanes; LEAF]) {
    const COS: f32 = 0.923_879_5;
    const SIN: f32 = 0.382_683_43;
    const ROOT_1: Complex<f32> = Complex { re: COS, im: -SIN };
    const ROOT_2: Complex<f32> = Complex { re: FRAC_1_SQRT_2, im: -FRAC_1_SQRT_2 };
    const ROOT_3: Complex<f32> = Complex { re: SIN, im: -COS };
    const ROOT_6: Complex<f32> = Complex { re: -FRAC_1_SQRT_2, im: -FRAC_1_SQRT_2 };
    const ROOT_9: Complex<f32> = Complex { re: -COS, im: SIN };

    for part in 0..LANES / S::f32s::LEN {
        let lane = part * S::f32s::LEN;
        let a = dft4(read_quarter::<S, INVERSE>(simd, leaf, 0, lane));
        let b = dft4(read_quarter::<S, INVERSE>(simd, leaf, 1, lane));
        let c = dft4(read_quarter::<S, INVERSE>(simd, leaf, 2, lane));
        let d = dft4(read_quarter::<S, INVERSE>(simd, leaf, 3, lane));
        let c2 = Complex { re: c[2].im, im: -c[2].re };
        let quarter = dft4([a[0], b[0], c[0], d[0]]);
        write_quarter::<S, INVERSE>(quarter, leaf, 0, lane);
        let quarter = dft4([a[1], b[1].times(ROOT_1), c[1].times(ROOT_2), d[1].times(ROOT_3)]);
        write_quarter::<S, INVERSE>(quarter, leaf, 1, lane);
        let quarter = dft4([a[2], b[2].times(ROOT_2), c2, d[2].times(ROOT_6)]);
        write_quarter::<S, INVERSE>(quarter, leaf, 2, lane);
        let quarter = dft4([a[3], b[3].times(ROOT_3), c[3].times(ROOT_6), d[3].times(ROOT_9)]);
        write_quarter::<S, INVERSE>(quarter, leaf, 3, lane);
    }
}

/// Every fourth value of a leaf, from `first` on.
#[inline(always)]
fn read_quarter<S: Simd, const SWAP: bool>(
    simd: S,
    leaf: &[ComplexLanes; LEAF],
    first: usize,
    lane: usize,
) -> [Complex<S::f32s>; 4] {
    let mut quarter = [leaf[first].load_at(simd, lane); 4];
    for (index, slot) in quarter.iter_mut().enumerate() {
        let value = leaf[first + 4 * index].load_at(simd, lane);
        *slot = if SWAP { value.swapped() } else { value };
    }
    quarter
}

#[inline(always)]
fn write_quarter<S: Simd, const SWAP: bool>(
    quarter: [Complex<S::f32s>; 4],
    leaf: &mut [ComplexLanes; LEAF],
    first: usize,
    lane: usize,
) {
    for (index, &value) in quarter.iter().enumerate() {
        leaf[first + 4 * index].store_at(if SWAP { value.swapped() } else { value }, lane);
    }
}

#[inline(always)]
fn dft4<S: Simd, V: SimdFloat<S>>([a, b, c, d]: [Complex<V>; 4]) -> [Complex<V>; 4] {
    let (even_sum, even_gap, odd_sum, odd_gap) = (a + c, a - c, b + d, b - d);
    [
        even_sum + odd_sum,
        Complex { re: even_gap.re + odd_gap.im, im: even_gap.im - odd_gap.re },
        even_sum - odd_sum,
        Complex { re: even_gap.re - odd_gap.im, im: even_gap.im + odd_gap.re },
    ]
}

/// Transposes a square of [`LANES`] by [`LANES`] complex numbers.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, from: &[ComplexLanes], to: &mut [ComplexLanes]) {
    let (from, to) = (&from[..LANES], &mut to[..LANES]);
    let width = S::f32s::LEN;
    for row in (0..LANES).step_by(width) {
        for column in (0..LANES).step_by(width) {
            let mut re = [S::f32s::splat(simd, 0.0); LANES];
            let mut im = re;
            for index in 0..width {
                Complex { re: re[index], im: im[index] } = from[row + index].load_at(simd, column);
            }
            let (re, im) = (transpose_tile::<S>(re), transpose_tile::<S>(im));
            for index in 0..width {
                to[column + index].store_at(Complex { re: re[index], im: im[index] }, row);
            }
        }
    }
}

/// Transposes as many rows as a vector has lanes, by log₂(lanes) perfect shuffles.
#[inline(always)]
fn transpose_tile<S: Simd>(rows: [S::f32s; LANES]) -> [S::f32s; LANES] {
    let mut rows = perfect_shuffle::<S>(perfect_shuffle::<S>(rows));
    if S::f32s::LEN >= 8 {
        rows = perfect_shuffle::<S>(rows);
    }
    if S::f32s::LEN >= 16 {
        rows = perfect_shuffle::<S>(rows);
    }
    rows
}

#[inline(always)]
fn perfect_shuffle<S: Simd>(rows: [S::f32s; LANES]) -> [S::f32s; LANES] {
    let half = S::f32s::LEN / 2;
    let mut shuffled = rows;
    for index in 0..half {
        (shuffled[2 * index], shuffled[2 * index + 1]) = rows[index].interleave(rows[index + half]);
    }
    shuffled
}
