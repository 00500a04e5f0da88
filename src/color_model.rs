//! The colour cue: where the window has the target's colours and not those of its surroundings.

use std::f32::consts::PI;

use fearless_simd::u32x16;
use nalgebra::Vector2;

use crate::features::{Patch, average_cells};
use crate::fourier::{Fourier, Spectrum, Taper};
use crate::simd::*;

/// The levels of red, of green and of blue.
const LEVELS: usize = 16;
const BINS: usize = LEVELS * LEVELS * LEVELS;

/// The share of the pixels that has each colour, on the target and in a ring around it.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ColorModel {
    target: Buffer,
    ring: Buffer,
}

impl ColorModel {
    pub fn empty() -> Self {
        Self { target: Buffer::zeros(BINS), ring: Buffer::zeros(BINS) }
    }
}

/// Reads the colours of a window, at every second pixel.
#[derive(Clone)]
pub(crate) struct ColorCue {
    side: usize,
    pixels_per_cell: usize,
    target_cells: Vector2<f32>,
    bins: Vec<u32>,
    table: Buffer,
    likelihood: Buffer,
    cells: Buffer,
    flat: Taper,
    /// The spectrum of the mean over a box of the target's size.
    box_mean: Buffer,
    spectrum: Spectrum,
}

impl ColorCue {
    pub fn new(fourier: &Fourier, cell_size: usize, target_cells: Vector2<f32>) -> Self {
        let pixels_per_cell = if cell_size % 2 == 0 { cell_size / 2 } else { cell_size };
        let side = fourier.side() * pixels_per_cell;
        let sinc = |x: f32| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        let mean =
            |f: Vector2<f32>, k: f32| f.component_mul(&(target_cells * k)).map(sinc).product();
        Self {
            side,
            pixels_per_cell,
            target_cells,
            bins: vec![0; side * side],
            table: Buffer::zeros(BINS),
            likelihood: Buffer::zeros(side * side),
            cells: Buffer::zeros(fourier.side().pow(2)),
            flat: Taper::new(fourier.side(), |_| 1.0),
            box_mean: fourier.tabulate(|f| {
                mean(f, knob!("cbox", 1.0)) - knob!("csur", 0.0) * mean(f, knob!("csurk", 1.6))
            }),
            spectrum: Spectrum::zeros(fourier, 1),
        }
    }

    pub fn read(&mut self, patch: &Patch) {
        let step = patch.side() / self.side;
        vectorized!(simd => {
            for (row, bins) in self.bins.chunks_exact_mut(self.side).enumerate() {
                for (run, bins) in bins.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let at = (row * patch.side() + run * LANES) * step;
                    let mut bin = splat(simd, 0.0);
                    for plane in patch.planes() {
                        let value = if step == 1 { load(simd, plane, at) } else {
                            let below = at + patch.side();
                            pair_sums(load(simd, plane, at) + load(simd, plane, below), load(simd, plane, at + LANES) + load(simd, plane, below + LANES)) * 0.25
                        };
                        let level = (value * LEVELS as f32).floor().max(0.0).min(LEVELS as f32 - 1.0);
                        bin = bin.mul_add(LEVELS as f32, level);
                    }
                    bin.to_int::<fearless_simd::i32x16<_>>().bitcast::<u32x16<_>>().store_slice(bins);
                }
            }
        })
    }

    /// The spectrum of the mean likelihood in a box of the target's size, at each offset.
    pub fn respond(&mut self, model: &ColorModel, fourier: &mut Fourier) -> &Spectrum {
        let prior = knob!("cprior", 1e-5);
        vectorized!(_simd => {
            for (likelihood, (target, ring)) in self.table.iter_mut().zip(model.target.iter().zip(model.ring.iter())) {
                *likelihood = (target + prior) / (target + ring + 3.0 * prior);
            }
        });
        let table = &self.table[..BINS];
        for (likelihood, bin) in self.likelihood.iter_mut().zip(&self.bins) {
            *likelihood = table[*bin as usize % BINS];
        }
        average_cells(&self.likelihood, self.pixels_per_cell, &mut self.cells);
        let mean = sum(&self.cells) / self.cells.len() as f32;
        fourier.forward(&self.cells, (mean, 1.0), &self.flat, self.spectrum.blocks_mut());
        self.spectrum.amplify(&self.box_mean);
        self.spectrum.shift(fourier, Vector2::repeat(0.5 - fourier.side() as f32 / 2.0));
        &self.spectrum
    }

    pub fn mean_around(&self, offset: Vector2<f32>, k: f32) -> f32 {
        let (columns, rows) = self.span(offset, self.target_cells * k);
        let n = (columns.len() * rows.len()).max(1) as f32;
        rows.map(|row| self.likelihood[row * self.side..][columns.clone()].iter().sum::<f32>())
            .sum::<f32>()
            / n
    }

    /// Blends in the colours around a target that lies `offset` cells from the window's middle.
    pub fn teach(&self, model: &mut ColorModel, offset: Vector2<f32>, rate: f32) {
        let size = self.target_cells;
        let outer = size.add_scalar(knob!("cring", 1.0) * size.mean());
        self.count(&mut model.target, offset, (size * knob!("cin", 0.8), Vector2::zeros()), rate);
        self.count(&mut model.ring, offset, (outer, size), rate);
    }

    fn count(
        &self,
        histogram: &mut [f32],
        offset: Vector2<f32>,
        (outer, hole): (Vector2<f32>, Vector2<f32>),
        rate: f32,
    ) {
        let ((columns, rows), (hole_columns, hole_rows)) =
            (self.span(offset, outer), self.span(offset, hole));
        let pixels = columns.len() * rows.len() - hole_columns.len() * hole_rows.len();
        let vote = rate / pixels.max(1) as f32;
        let histogram = &mut histogram[..BINS];
        fade(histogram, rate);
        for row in rows {
            let gap = if hole_rows.contains(&row) {
                hole_columns.clone()
            } else {
                columns.end..columns.end
            };
            let bins = &self.bins[row * self.side..];
            for bin in bins[columns.start..gap.start].iter().chain(&bins[gap.end..columns.end]) {
                histogram[*bin as usize % BINS] += vote;
            }
        }
    }

    /// The columns and rows under a box of `size` cells.
    fn span(
        &self,
        offset: Vector2<f32>,
        size: Vector2<f32>,
    ) -> (std::ops::Range<usize>, std::ops::Range<usize>) {
        let index = |cells: f32| {
            ((cells * self.pixels_per_cell as f32 + self.side as f32 / 2.0).round() as usize)
                .min(self.side)
        };
        let (start, end) = ((offset - size / 2.0).map(index), (offset + size / 2.0).map(index));
        (start.x..end.x, start.y..end.y)
    }
}
