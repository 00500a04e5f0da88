//! The gradient of the strongest colour at each pixel.

use crate::simd::*;

/// The gradients of a vector's columns in each row of a band. They are zero in the patch's first
/// and last rows, and within half a cell of its sides.
#[inline(always)]
pub(super) fn band_gradients<S: Simd, const CELL: usize>(
    simd: S,
    planes: [&[f32]; 3],
    side: usize,
    band: usize,
    left: usize,
) -> [Complex<Native<S>>; CELL] {
    let columns = load_native(simd, &LANE_INDICES, 0) + left as f32;
    let from_side = columns.min(-columns + (side - 1) as f32);
    let inside = (from_side - (CELL / 2 - 1) as f32).max(0.0).min(1.0);
    let zero = splat_native(simd, 0.0);
    let mut gradients = [Complex { re: zero, im: zero }; CELL];
    for (row, slot) in gradients.iter_mut().enumerate() {
        let y = (band * CELL + row).wrapping_sub(CELL / 2);
        if (1..side - 1).contains(&y) {
            let Complex { re, im } = strongest_gradient(simd, planes, y * side + left, side);
            *slot = Complex { re: re * inside, im: im * inside };
        }
    }
    gradients
}

/// Ties go to the earlier of red, green and blue.
#[inline(always)]
fn strongest_gradient<S: Simd>(
    simd: S,
    planes: [&[f32]; 3],
    at: usize,
    side: usize,
) -> Complex<Native<S>> {
    let mut best_power = splat_native(simd, 0.0);
    let mut best = Complex { re: best_power, im: best_power };
    for (index, plane) in planes.into_iter().enumerate() {
        let around = &plane[at - side..][..2 * side + native_lanes(simd)];
        let re = load_native(simd, around, side + 1) - load_native(simd, around, side - 1);
        let im = load_native(simd, around, 2 * side) - load_native(simd, around, 0);
        let power = re.mul_add(re, im * im);
        if index == 0 {
            (best, best_power) = (Complex { re, im }, power);
        } else {
            let stronger = power.simd_gt(best_power);
            best = Complex { re: stronger.select(re, best.re), im: stronger.select(im, best.im) };
            best_power = power.max(best_power);
        }
    }
    best
}
