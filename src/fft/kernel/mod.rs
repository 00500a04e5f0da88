//! Our own transform, for square grids of a power of two. It works on sixteen columns at once, folds
//! the window function into its first pass, and skips the reordering of its output.

mod butterflies;

use nalgebra::Vector2;

use super::{WindowFunction, column_frequency, row_frequency};
use crate::simd::*;

/// The least side of a grid: half of it fills a vector.
const MIN_SIDE: usize = 2 * LANES;

#[derive(Clone)]
pub(super) struct Kernel {
    side: usize,
    roots: Vec<Complex<f32>>,
    half_bin_turns: Vec<Complex<f32>>,
    /// Sixteen columns, their top halves as real parts and their bottom halves as imaginary ones.
    strip: Vec<ComplexLanes>,
    column_frequencies: Buffer,
    row_frequencies: Buffer,
}

impl Kernel {
    pub fn new(width: usize, height: usize) -> Option<Self> {
        let side = Some(width)
            .filter(|&side| side == height && side >= MIN_SIDE && side.is_power_of_two())?;
        let turn = |index: usize, parts: usize| Complex::unit(-(index as f64) / parts as f64);
        Some(Self {
            side,
            roots: (0..side).map(|index| turn(index, side)).collect(),
            half_bin_turns: (0..side / 2).map(|index| turn(index, 2 * side)).collect(),
            strip: vec![ComplexLanes::default(); side / 2],
            column_frequencies: Buffer::from_fn(side, |at| {
                column_frequency(butterflies::frequency_at(at, side), side)
            }),
            row_frequencies: Buffer::from_fn(side / 2, |at| {
                row_frequency(butterflies::frequency_at(at, side / 2), side)
            }),
        })
    }

    pub fn frequency(&self, bin: usize) -> Vector2<f32> {
        let (column, band) = (bin / LANES % self.side, bin / (LANES * self.side));
        Vector2::new(
            self.column_frequencies[column],
            self.row_frequencies[band * LANES + bin % LANES],
        )
    }

    pub fn forward(
        &mut self,
        grid: &[f32],
        (offset, gain): (f32, f32),
        window: &WindowFunction,
        spectrum: &mut [ComplexLanes],
    ) {
        let side = self.side;
        let (gain, weights) = (gain / side as f32, window.weights());
        vectorized!(simd => {
            self.clear_outside(window, spectrum);
            for left in window.strips() {
                let rows = row_pairs(grid, side).zip(row_pairs(weights, side));
                let slots = self.strip.iter_mut().zip(&self.half_bin_turns);
                for (((top, bottom), weights), (slot, turn)) in rows.zip(slots) {
                    let re = (load(simd, top, left) - offset) * load(simd, weights.0, left);
                    let im = (offset - load(simd, bottom, left)) * load(simd, weights.1, left);
                    let turn = Complex { re: turn.re * gain, im: turn.im * gain };
                    slot.store(Complex { re, im }.times(turn));
                }
                self.strip_into_rows(simd, left, spectrum);
            }
            self.transform_rows::<_, false>(simd, spectrum);
        })
    }

    pub fn inverse(&mut self, spectrum: &mut [ComplexLanes], grid: &mut [f32]) {
        let (side, half) = (self.side, self.side / 2);
        let gain = 1.0 / half as f32;
        vectorized!(simd => {
            self.transform_rows::<_, true>(simd, spectrum);
            for left in (0..side).step_by(LANES) {
                self.rows_into_strip(simd, left, spectrum);
                for (row, (slot, turn)) in self.strip.iter().zip(&self.half_bin_turns).enumerate() {
                    let back = Complex { re: turn.re * gain, im: -turn.im * gain };
                    let value = slot.load(simd).times(back);
                    store(value.re, grid, row * side + left);
                    store(-value.im, grid, (row + half) * side + left);
                }
            }
        })
    }

    /// Columns that the mask blanks are never transformed.
    pub fn mask(&mut self, spectrum: &mut [ComplexLanes], mask: &WindowFunction) {
        let (side, half) = (self.side, self.side / 2);
        let (gain, weights) = (1.0 / (half * side) as f32, mask.weights());
        vectorized!(simd => {
            self.transform_rows::<_, true>(simd, spectrum);
            self.clear_outside(mask, spectrum);
            for left in mask.strips() {
                self.rows_into_strip(simd, left, spectrum);
                let rows = self.strip.iter_mut().zip(&self.half_bin_turns);
                for (row, (slot, turn)) in rows.enumerate() {
                    let back = Complex { re: turn.re * gain, im: -turn.im * gain };
                    let value = slot.load(simd).times(back);
                    let re = value.re * load(simd, weights, row * side + left);
                    let im = value.im * load(simd, weights, (row + half) * side + left);
                    slot.store(Complex { re, im }.times(*turn));
                }
                self.strip_into_rows(simd, left, spectrum);
            }
            self.transform_rows::<_, false>(simd, spectrum);
        })
    }

    /// Each factor is its column's factor times its row's.
    pub fn shift_factors(&self, cells: Vector2<f32>, factors: &mut [ComplexLanes]) {
        vectorized!(simd => {
            for left in (0..self.side).step_by(LANES) {
                let frequencies = load(simd, &self.column_frequencies, left);
                let mut columns = ComplexLanes::default();
                columns.store(Complex::on_unit_circle(frequencies * -cells.x));
                for band in 0..self.side / MIN_SIDE {
                    let first = band * self.side + left;
                    let frequencies = load(simd, &self.row_frequencies, band * LANES);
                    let rows = Complex::on_unit_circle(frequencies * -cells.y);
                    for (lane, slot) in factors[first..first + LANES].iter_mut().enumerate() {
                        let column = Complex { re: columns.re[lane], im: columns.im[lane] };
                        slot.store(rows.times(column));
                    }
                }
            }
        })
    }

    #[inline(always)]
    fn transform_rows<S: Simd, const INVERSE: bool>(&self, simd: S, spectrum: &mut [ComplexLanes]) {
        for band in 0..self.side / MIN_SIDE {
            let rows = &mut spectrum[band * self.side..][..self.side];
            if INVERSE {
                butterflies::inverse(simd, rows, &self.roots);
            } else {
                butterflies::forward(simd, rows, &self.roots);
            }
        }
    }

    #[inline(always)]
    fn strip_into_rows<S: Simd>(&mut self, simd: S, left: usize, spectrum: &mut [ComplexLanes]) {
        butterflies::forward(simd, &mut self.strip, &self.roots);
        for (band, square) in self.strip.chunks_exact(LANES).enumerate() {
            butterflies::transpose(simd, square, &mut spectrum[band * self.side + left..]);
        }
    }

    #[inline(always)]
    fn rows_into_strip<S: Simd>(&mut self, simd: S, left: usize, spectrum: &[ComplexLanes]) {
        for (band, square) in self.strip.chunks_exact_mut(LANES).enumerate() {
            butterflies::transpose(simd, &spectrum[band * self.side + left..], square);
        }
        butterflies::inverse(simd, &mut self.strip, &self.roots);
    }

    #[inline(always)]
    fn clear_outside(&self, window: &WindowFunction, spectrum: &mut [ComplexLanes]) {
        let columns = window.columns();
        for band in 0..self.side / MIN_SIDE {
            let rows = &mut spectrum[band * self.side..][..self.side];
            rows[..columns.start].fill(ComplexLanes::default());
            rows[columns.end..].fill(ComplexLanes::default());
        }
    }
}

/// Each row of a grid's top half, with the row half a grid below it.
#[inline(always)]
fn row_pairs(grid: &[f32], side: usize) -> impl Iterator<Item = (&[f32], &[f32])> {
    let (top, bottom) = grid.split_at(side * side / 2);
    top.chunks_exact(side).zip(bottom.chunks_exact(side))
}
