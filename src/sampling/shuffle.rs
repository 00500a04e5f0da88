//! Reads a vector of nearby pixels with byte shuffles, in place of one load for each. Only AVX-512 can
//! shuffle enough bytes at once for that to pay.

use fearless_simd::{i32x16, u8x64, u32x16};

use crate::simd::*;

/// The bytes that one shuffle picks from.
const WINDOW: usize = 128;
/// With more windows for a vector, separate loads are faster.
const MOST_WINDOWS: usize = 4;
/// The bytes that are read for each pixel.
const WORD: u32 = 4;

/// How to pick the same columns from any row of a plane.
#[derive(Clone)]
pub(super) struct Shuffles {
    /// The neighbouring columns that share a window.
    columns: usize,
    /// Where each column's window starts in a row, and where each of its four bytes is in that window.
    starts: Vec<u32>,
    indices: Vec<u32>,
    pixel_bytes: u8,
}

impl Shuffles {
    pub fn new(side: usize) -> Self {
        Self { columns: LANES, starts: vec![0; side], indices: vec![0; side], pixel_bytes: 0 }
    }

    /// Prepares for the pixels at these rising `offsets`, which count values of `value_bytes` each. Returns
    /// how many bytes a row must then have, or `None` if shuffles do not pay.
    #[inline(always)]
    pub fn plan<S: Simd>(
        &mut self,
        simd: S,
        offsets: &[u32],
        value_bytes: u32,
        pixel_bytes: u32,
    ) -> Option<usize> {
        if native_lanes(simd) < LANES {
            return None;
        }
        let fits = |group: &[u32]| {
            (group[group.len() - 1] - group[0]) * value_bytes + pixel_bytes + WORD <= WINDOW as u32
        };
        let mut choices = (0..=MOST_WINDOWS.ilog2()).map(|halvings| LANES >> halvings);
        self.columns = choices.find(|&columns| offsets.chunks_exact(columns).all(fits))?;
        self.pixel_bytes = pixel_bytes as u8;
        for (column, (start, indices)) in self.starts.iter_mut().zip(&mut self.indices).enumerate()
        {
            *start = offsets[column & !(self.columns - 1)] * value_bytes;
            *indices = (offsets[column] * value_bytes - *start) * 0x0101_0101 + 0x0302_0100;
        }
        Some(*self.starts.last()? as usize + WINDOW)
    }

    /// The pixels of one vector of columns, and their right neighbours.
    #[inline(always)]
    pub fn pick<S: Simd>(&self, simd: S, row: &[u8], run: usize) -> (u32x16<S>, u32x16<S>) {
        let at = run * LANES;
        let indices: u8x64<S> = u32x16::from_slice(simd, &self.indices[at..at + LANES]).bitcast();
        let lanes: i32x16<S> = lane_indices(simd).to_int();
        let [mut left, mut right] = [u32x16::splat(simd, 0); 2];
        let mut first = 0;
        while first < LANES {
            let (low, high) =
                row[self.starts[at + first] as usize..][..WINDOW].split_at(WINDOW / 2);
            let (low, high) = (u8x64::from_slice(simd, low), u8x64::from_slice(simd, high));
            let is_own = lanes.simd_ge(first as i32);
            left = is_own.select(low.concat_swizzle_dyn(high, indices).bitcast(), left);
            let next = indices + self.pixel_bytes;
            right = is_own.select(low.concat_swizzle_dyn(high, next).bitcast(), right);
            first += self.columns;
        }
        (left, right)
    }
}
