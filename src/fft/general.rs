//! The transform at any size, through RustFFT.

use std::f32::consts::PI;
use std::sync::Arc;

use nalgebra::Vector2;
use num_complex::Complex32;
use rustfft::{FftDirection, FftPlanner};

use super::{WindowFunction, column_frequency, row_frequency};
use crate::simd::{ComplexLanes, LANES};

/// A grid's top half and its bottom half are folded into one complex grid, which is transformed.
#[derive(Clone)]
pub(super) struct General {
    width: usize,
    /// Forward, then inverse.
    planes: [ComplexFft; 2],
    half_bin_turns: Vec<Complex32>,
    folded: Vec<Complex32>,
}

impl General {
    pub fn new(width: usize, height: usize) -> Self {
        let directions = [FftDirection::Forward, FftDirection::Inverse];
        Self {
            width,
            planes: directions.map(|direction| ComplexFft::new(width, height / 2, direction)),
            half_bin_turns: (0..height / 2)
                .map(|row| Complex32::cis(-PI * row as f32 / height as f32))
                .collect(),
            folded: vec![Complex32::ZERO; width * height / 2],
        }
    }

    pub fn frequency(&self, bin: usize) -> Vector2<f32> {
        let height = 2 * self.half_bin_turns.len();
        Vector2::new(
            column_frequency(bin % self.width, self.width),
            row_frequency(bin / self.width, height),
        )
    }

    pub fn forward(
        &mut self,
        grid: &[f32],
        (offset, gain): (f32, f32),
        window: &WindowFunction,
        spectrum: &mut [ComplexLanes],
    ) {
        let (half, gain) = (self.folded.len(), gain / (grid.len() as f32).sqrt());
        let weights = window.weights();
        for (row, turn) in self.half_bin_turns.iter().enumerate() {
            let [top, bottom] = [0, half].map(|start| {
                let cells = start + row * self.width..start + (row + 1) * self.width;
                grid[cells.clone()]
                    .iter()
                    .zip(&weights[cells])
                    .map(|(value, weight)| (value - offset) * weight)
            });
            let turn = turn * gain;
            for (slot, (top, bottom)) in
                self.folded[row * self.width..].iter_mut().zip(top.zip(bottom))
            {
                *slot = Complex32::new(top, -bottom) * turn;
            }
        }
        self.transform_into(spectrum);
    }

    pub fn inverse(&mut self, spectrum: &[ComplexLanes], grid: &mut [f32]) {
        self.restore_from(spectrum);
        let gain = 2.0 / (grid.len() as f32).sqrt();
        let (top, bottom) = grid.split_at_mut(self.folded.len());
        let halves = top.chunks_exact_mut(self.width).zip(bottom.chunks_exact_mut(self.width));
        let rows = self.folded.chunks_exact(self.width).zip(&self.half_bin_turns);
        for ((folded, turn), (top, bottom)) in rows.zip(halves) {
            let back = turn.conj() * gain;
            for (folded, (top, bottom)) in folded.iter().zip(top.iter_mut().zip(bottom)) {
                let value = folded * back;
                (*top, *bottom) = (value.re, -value.im);
            }
        }
    }

    pub fn mask(&mut self, spectrum: &mut [ComplexLanes], mask: &WindowFunction) {
        self.restore_from(spectrum);
        let gain = 1.0 / self.folded.len() as f32;
        let (top, bottom) = mask.weights().split_at(self.folded.len());
        let halves = top.chunks_exact(self.width).zip(bottom.chunks_exact(self.width));
        let rows = self.folded.chunks_exact_mut(self.width).zip(&self.half_bin_turns);
        for ((folded, turn), (top, bottom)) in rows.zip(halves) {
            let back = turn.conj() * gain;
            for (slot, (top, bottom)) in folded.iter_mut().zip(top.iter().zip(bottom)) {
                let value = *slot * back;
                *slot = Complex32::new(value.re * top, value.im * bottom) * turn;
            }
        }
        self.transform_into(spectrum);
    }

    fn transform_into(&mut self, spectrum: &mut [ComplexLanes]) {
        self.planes[0].process(&mut self.folded);
        for (block, bins) in spectrum.iter_mut().zip(self.folded.as_chunks::<LANES>().0) {
            *block = ComplexLanes { re: bins.map(|bin| bin.re), im: bins.map(|bin| bin.im) };
        }
    }

    fn restore_from(&mut self, spectrum: &[ComplexLanes]) {
        for (block, bins) in spectrum.iter().zip(self.folded.as_chunks_mut::<LANES>().0) {
            *bins = std::array::from_fn(|lane| Complex32::new(block.re[lane], block.im[lane]));
        }
        self.planes[1].process(&mut self.folded);
    }
}

/// The ordinary, unscaled transform of a complex grid, row-major and in natural order.
#[derive(Clone)]
pub(crate) struct ComplexFft {
    along_rows: Arc<dyn rustfft::Fft<f32>>,
    down_columns: Arc<dyn rustfft::Fft<f32>>,
    transposed: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl ComplexFft {
    pub fn new(width: usize, height: usize, direction: FftDirection) -> Self {
        let mut planner = FftPlanner::new();
        let [along_rows, down_columns] =
            [width, height].map(|len| planner.plan_fft(len, direction));
        let scratch_len =
            along_rows.get_inplace_scratch_len().max(down_columns.get_inplace_scratch_len());
        let [transposed, scratch] =
            [width * height, scratch_len].map(|len| vec![Complex32::ZERO; len]);
        Self { along_rows, down_columns, transposed, scratch }
    }

    pub fn process(&mut self, grid: &mut [Complex32]) {
        let (width, height) = (self.along_rows.len(), self.down_columns.len());
        self.along_rows.process_with_scratch(grid, &mut self.scratch);
        transpose::transpose(grid, &mut self.transposed, width, height);
        self.down_columns.process_with_scratch(&mut self.transposed, &mut self.scratch);
        transpose::transpose(&self.transposed, grid, height, width);
    }
}
