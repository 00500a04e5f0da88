//! The two-dimensional Fourier transform of real, square grids.
//!
//! Vertical frequencies lie half a bin off the usual ones. No row is then its own mirror image, so
//! a real grid has exactly half as many complex bins as cells, and every vector is full. The price
//! is that what wraps around from the bottom edge to the top changes sign, and tapered grids are
//! zero there.

mod butterflies;
mod spectrum;
mod taper;
#[cfg(test)]
mod tests;

pub(crate) use spectrum::Spectrum;
pub(crate) use taper::Taper;

use nalgebra::Vector2;

use crate::simd::*;

/// The least side of a grid: half of it fills a vector.
pub(crate) const MIN_SIDE: usize = 2 * LANES;

/// The plan and the workspace for one size of grid. The transform is unitary.
#[derive(Clone)]
pub(crate) struct Fourier {
    side: usize,
    roots: Vec<Complex<f32>>,
    half_bin_turns: Vec<Complex<f32>>,
    /// Sixteen columns, their top halves as real parts and their bottom halves as imaginary ones.
    strip: Vec<ComplexLanes>,
    /// What [`shift_factors`](Self::shift_factors) last returned.
    pub factors: Vec<ComplexLanes>,
    column_frequencies: Buffer,
    /// Each bin's horizontal frequency, in cycles per cell.
    pub frequency_x: Buffer,
    /// Each bin's vertical frequency, in cycles per cell.
    pub frequency_y: Buffer,
}

impl Fourier {
    /// `side` is a power of two from [`MIN_SIDE`] up.
    pub fn new(side: usize) -> Self {
        let wrapped = |index: f32| index / side as f32 - (index / side as f32).round();
        let column = |bin: usize| butterflies::frequency_at(bin / LANES % side, side);
        let row = |bin: usize| {
            butterflies::frequency_at(bin / (LANES * side) * LANES + bin % LANES, side / 2)
        };
        let turn = |index: usize, parts: usize| Complex::unit(-(index as f64) / parts as f64);
        Self {
            side,
            roots: (0..side).map(|index| turn(index, side)).collect(),
            half_bin_turns: (0..side / 2).map(|index| turn(index, 2 * side)).collect(),
            strip: vec![ComplexLanes::default(); side / 2],
            factors: vec![ComplexLanes::default(); side * side / 2 / LANES],
            column_frequencies: Buffer::from_fn(
                side,
                |index| wrapped(column(index * LANES) as f32),
            ),
            frequency_x: Buffer::from_fn(side * side / 2, |bin| wrapped(column(bin) as f32)),
            frequency_y: Buffer::from_fn(side * side / 2, |bin| {
                wrapped(2.0 * row(bin) as f32 + 0.5)
            }),
        }
    }

    pub fn side(&self) -> usize {
        self.side
    }

    /// The complex bins of one channel.
    pub fn bins(&self) -> usize {
        self.side * self.side / 2
    }

    /// A real value for each bin, from its frequency.
    pub fn tabulate(&self, value: impl Fn(Vector2<f32>) -> f32) -> Buffer {
        Buffer::from_fn(self.bins(), |bin| {
            value(Vector2::new(self.frequency_x[bin], self.frequency_y[bin]))
        })
    }

    /// The spectrum of `(grid − offset) · gain · taper`.
    pub fn forward(
        &mut self,
        grid: &[f32],
        (offset, gain): (f32, f32),
        taper: &Taper,
        spectrum: &mut [ComplexLanes],
    ) {
        let side = self.side;
        let (gain, weights) = (gain / side as f32, taper.weights());
        vectorized!(simd => {
            self.clear_outside(taper, spectrum);
            for left in taper.strips() {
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

    /// The grid that has this spectrum, which is used up.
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

    /// Multiplies the grid behind a spectrum by `mask`. Columns that it blanks are never
    /// transformed.
    pub fn mask(&mut self, spectrum: &mut [ComplexLanes], mask: &Taper) {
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

    /// The factors that move a grid by `cells`. Each is its column's factor times its row's.
    pub fn shift_factors(&mut self, cells: Vector2<f32>) -> &[ComplexLanes] {
        vectorized!(simd => {
            for left in (0..self.side).step_by(LANES) {
                let frequencies = load(simd, &self.column_frequencies, left);
                let mut columns = ComplexLanes::default();
                columns.store(Complex::on_unit_circle(frequencies * -cells.x));
                for band in 0..self.side / MIN_SIDE {
                    let first = band * self.side + left;
                    let frequencies = load(simd, &self.frequency_y, first * LANES);
                    let rows = Complex::on_unit_circle(frequencies * -cells.y);
                    for (lane, slot) in self.factors[first..first + LANES].iter_mut().enumerate() {
                        let column = Complex { re: columns.re[lane], im: columns.im[lane] };
                        slot.store(rows.times(column));
                    }
                }
            }
        });
        &self.factors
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
    fn clear_outside(&self, taper: &Taper, spectrum: &mut [ComplexLanes]) {
        let columns = taper.columns();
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
