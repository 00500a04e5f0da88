//! The gradient of the strongest colour at each pixel.

use crate::simd::shorts::{self, Shorts};
use crate::simd::*;

/// The greatest gradient. With more, pooling would overflow.
pub(super) const STEEPEST: i16 = 640;

/// The bits that differences of levels must lose to be at most [`STEEPEST`]. A faint patch loses none.
/// Green stands for all colours, and a steeper edge of another is cut off.
pub(super) fn excess_bits([_, green, _]: [&[i16]; 3]) -> u32 {
    let range = vectorized!(simd => {
        let [mut low, mut high] = [shorts::splat(simd, green[0]); 2];
        for run in green.chunks_exact(shorts::lanes(simd)) {
            let levels = shorts::load(simd, run, 0);
            (low, high) = (low.min(levels), high.max(levels));
        }
        high.reduce_max().abs_diff(low.reduce_min())
    });
    u16::BITS - (range / STEEPEST as u16).leading_zeros()
}

#[derive(Clone, Copy)]
pub(super) struct Gradient<S: Simd> {
    pub x: Shorts<S>,
    pub y: Shorts<S>,
}

/// The gradients of a vector's columns in each row of a band. They are zero in the patch's first
/// and last rows, and in the columns for which `limits` are.
#[inline(always)]
pub(super) fn band_gradients<S: Simd, const CELL: usize>(
    simd: S,
    planes: [&[i16]; 3],
    (limits, excess): (&[i16], u32),
    (band, left): (usize, usize),
) -> [Gradient<S>; CELL] {
    let (side, limit, zero) =
        (limits.len(), shorts::load(simd, limits, left), shorts::splat(simd, 0));
    let mut gradients = [Gradient { x: zero, y: zero }; CELL];
    for (row, slot) in gradients.iter_mut().enumerate() {
        let row = (band * CELL + row).wrapping_sub(CELL / 2);
        if (1..side - 1).contains(&row) {
            let Gradient { x, y } = strongest_gradient(simd, planes, row * side + left, side);
            *slot = Gradient {
                x: coarsened::<S>(x, limit, excess),
                y: coarsened::<S>(y, limit, excess),
            };
        }
    }
    gradients
}

#[inline(always)]
fn coarsened<S: Simd>(difference: Shorts<S>, limit: Shorts<S>, excess: u32) -> Shorts<S> {
    (difference.saturating_add(1 << excess >> 1) >> excess).max(-limit).min(limit)
}

/// By the sum of its two parts' sizes. Ties go to the earlier of red, green and blue.
#[inline(always)]
fn strongest_gradient<S: Simd>(
    simd: S,
    planes: [&[i16]; 3],
    at: usize,
    side: usize,
) -> Gradient<S> {
    let mut best_size = shorts::splat(simd, 0);
    let mut best = Gradient { x: best_size, y: best_size };
    for (index, plane) in planes.into_iter().enumerate() {
        let around = &plane[at - side..at + side + shorts::lanes(simd)];
        let x = shorts::load(simd, around, side + 1).saturating_sub(shorts::load(
            simd,
            around,
            side - 1,
        ));
        let y = shorts::load(simd, around, 2 * side).saturating_sub(shorts::load(simd, around, 0));
        let size = x.abs().saturating_add(y.abs());
        if index == 0 {
            (best, best_size) = (Gradient { x, y }, size);
        } else {
            let stronger = size.simd_gt(best_size);
            best = Gradient { x: stronger.select(x, best.x), y: stronger.select(y, best.y) };
            best_size = size.max(best_size);
        }
    }
    best
}
