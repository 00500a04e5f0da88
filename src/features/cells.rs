//! Means over square cells.

use fearless_simd::{i16x16, i16x32, i32x16};

use super::Patch;
use crate::sampling::WHITE;
use crate::simd::*;

/// Square planes of levels, seen as a grid whose side is a multiple of [`LANES`].
#[derive(Clone, Copy)]
pub(crate) struct CellMeans<'a, const N: usize> {
    pub planes: [&'a [i16]; N],
    pub plane_side: usize,
    pub cell_size: usize,
}

impl<'a> CellMeans<'a, 3> {
    pub fn of_colors(patch: &'a Patch, cell_size: usize) -> Self {
        Self { planes: patch.levels(), plane_side: patch.side(), cell_size }
    }
}

/// What is made of the means of [`LANES`] cells, on a scale of 0 to 1.
pub(crate) trait Mapping<const N: usize> {
    /// `at` is the first cell's index in the grid.
    fn put<S: Simd>(&mut self, means: [Wide<S>; N], at: usize);
}

impl<const N: usize> CellMeans<'_, N> {
    pub fn map(self, mut mapping: impl Mapping<N>) {
        vectorized!(simd => match self.cell_size {
            // Each usual size has a loop of its own, in which it is a constant.
            1 => Self { cell_size: 1, ..self }.map_rows(simd, &mut mapping),
            2 => Self { cell_size: 2, ..self }.map_rows(simd, &mut mapping),
            4 => Self { cell_size: 4, ..self }.map_rows(simd, &mut mapping),
            _ => self.map_rows(simd, &mut mapping),
        })
    }

    #[inline(always)]
    fn map_rows<S: Simd>(self, simd: S, mapping: &mut impl Mapping<N>) {
        let Self { planes, plane_side, cell_size } = self;
        let (side, gain) = (plane_side / cell_size, 1.0 / (WHITE * (cell_size * cell_size) as f32));
        for row in 0..side {
            for column in (0..side / LANES).map(|run| run * LANES) {
                let (mut means, start) =
                    ([splat(simd, 0.0); N], (row * plane_side + column) * cell_size);
                for (mean, plane) in means.iter_mut().zip(planes) {
                    *mean = self.sums(simd, &plane[start..]).to_float::<Wide<S>>() * gain;
                }
                mapping.put(means, row * side + column);
            }
        }
    }

    /// Over the [`LANES`] cells at the start of `band`.
    #[inline(always)]
    fn sums<S: Simd>(self, simd: S, band: &[i16]) -> i32x16<S> {
        match self.cell_size {
            1 => {
                let (low, high) = i16x16::from_slice(simd, &band[..LANES]).widen();
                low.combine(high)
            }
            2 => self.column_pair_sums(simd, band),
            4 => {
                let right = self.column_pair_sums(simd, &band[2 * LANES..]);
                let (even, odd) = self.column_pair_sums(simd, band).deinterleave(right);
                even + odd
            }
            size => {
                let mut sums = [0; LANES];
                for row in band.chunks(self.plane_side).take(size) {
                    for (sum, cell) in sums.iter_mut().zip(row.chunks_exact(size)) {
                        *sum += cell.iter().copied().map(i32::from).sum::<i32>();
                    }
                }
                i32x16::load_array(simd, sums)
            }
        }
    }

    #[inline(always)]
    fn column_pair_sums<S: Simd>(self, simd: S, band: &[i16]) -> i32x16<S> {
        let mut sums = i32x16::splat(simd, 0);
        for row in 0..self.cell_size {
            let levels = &band[row * self.plane_side..][..2 * LANES];
            sums += i16x32::from_slice(simd, levels).pairwise_widening_add();
        }
        sums
    }
}

/// One plane's means are stored as they are.
impl Mapping<1> for &mut [f32] {
    #[inline(always)]
    fn put<S: Simd>(&mut self, [means]: [Wide<S>; 1], at: usize) {
        store(means, self, at);
    }
}
