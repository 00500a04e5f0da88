//! The colour cue: where the window has the target's colours and not those of its surroundings.
//!
//! It knows nothing of shape, so it holds on when the target deforms and the filter weakens.

use std::f32::consts::PI;
use std::ops::Range;

use fearless_simd::i32x16;
use nalgebra::Vector2;

use crate::features::{Patch, average_cells, cell_sums};
use crate::fourier::{Fourier, Spectrum, Taper};
use crate::simd::*;

/// The levels of red, of green and of blue.
const LEVELS: usize = 16;
const BINS: usize = LEVELS * LEVELS * LEVELS;

/// The share of the box's side that counts as target. Its rim often holds background.
const CORE: f32 = 0.8;
/// What the ring adds to each side of the box, in mean sides.
const RING: f32 = 1.5;
/// A share of the pixels that is too small to go by. A colour never seen is a third likely.
const PRIOR: f32 = 5e-5;
/// The side of a larger box, and the weight of its mean, which is subtracted: a patch of the
/// target's size then beats a wide area of its colour.
const SURROUND: (f32, f32) = (1.6, 0.6);

/// The share of the pixels that has each colour, on the target and in a ring around it.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ColorModel {
    pub target: Buffer,
    pub ring: Buffer,
}

/// Reads the colours of a window, at two points or more along each cell.
#[derive(Clone)]
pub(crate) struct ColorCue {
    /// The points along a side of the window.
    side: usize,
    points_per_cell: usize,
    target_cells: Vector2<f32>,
    bins: Vec<i32>,
    /// How surely each colour, each point and each cell is the target's.
    by_color: Buffer,
    by_point: Buffer,
    by_cell: Buffer,
    untapered: Taper,
    /// Takes the mean over a box of the target's size, less some of the mean over a larger one.
    contrast: Spectrum,
    spectrum: Spectrum,
}

impl ColorCue {
    pub fn new(fourier: &mut Fourier, cell_size: usize, target_cells: Vector2<f32>) -> Self {
        let points_per_cell = if cell_size.is_multiple_of(2) { cell_size / 2 } else { cell_size };
        let side = fourier.side() * points_per_cell;
        let sinc = |x: f32| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        let mean = |f: Vector2<f32>, scale: f32| {
            (f * scale).component_mul(&target_cells).map(sinc).product()
        };
        let gains = fourier.tabulate(|f| mean(f, 1.0) - SURROUND.1 * mean(f, SURROUND.0));
        let mut contrast = Spectrum::real(&gains);
        let to_origin = Vector2::repeat(0.5 - fourier.side() as f32 / 2.0);
        contrast.shift(fourier, to_origin);
        Self {
            side,
            points_per_cell,
            target_cells,
            bins: vec![0; side * side],
            by_color: Buffer::zeros(BINS),
            by_point: Buffer::zeros(side * side),
            by_cell: Buffer::zeros(fourier.side().pow(2)),
            untapered: Taper::new(fourier.side(), |_| 1.0),
            spectrum: contrast.clone(),
            contrast,
        }
    }

    /// Notes the colour at each point of the window.
    pub fn read(&mut self, patch: &Patch) {
        let (planes, patch_side, step) = (patch.planes(), patch.side(), patch.side() / self.side);
        vectorized!(simd => {
            for (row, bins) in self.bins.chunks_exact_mut(self.side).enumerate() {
                for (run, bins) in bins.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let at = (row * patch_side + run * LANES) * step;
                    let mut bin = splat(simd, 0.0);
                    for plane in planes {
                        let sums = cell_sums(simd, &plane[at..], patch_side, step);
                        let level = (sums * (LEVELS as f32 / (step * step) as f32)).floor();
                        bin = bin.mul_add(LEVELS as f32, level.max(0.0).min(LEVELS as f32 - 1.0));
                    }
                    bin.to_int::<i32x16<_>>().store_slice(bins);
                }
            }
        })
    }

    /// The spectrum of how much the target's colours stand out in a box at each offset.
    pub fn respond(&mut self, model: &ColorModel, fourier: &mut Fourier) -> &Spectrum {
        let (by_color, target, ring) =
            (&mut self.by_color[..BINS], &model.target[..], &model.ring[..]);
        vectorized!(_simd => {
            for ((likelihood, target), ring) in by_color.iter_mut().zip(target).zip(ring) {
                *likelihood = (target + PRIOR) / (target + ring + 3.0 * PRIOR);
            }
        });
        for (likelihood, bin) in self.by_point.iter_mut().zip(&self.bins) {
            *likelihood = by_color[*bin as usize % BINS];
        }
        average_cells(&self.by_point, self.points_per_cell, &mut self.by_cell);
        let mean = sum(&self.by_cell) / self.by_cell.len() as f32;
        fourier.forward(&self.by_cell, (mean, 1.0), &self.untapered, self.spectrum.blocks_mut());
        self.spectrum.multiply(self.contrast.blocks());
        &self.spectrum
    }

    /// A model of the colours that were read, with the target in the middle.
    pub fn first_model(&self) -> ColorModel {
        let mut model = ColorModel { target: Buffer::zeros(BINS), ring: Buffer::zeros(BINS) };
        self.teach(&mut model, Vector2::zeros(), 1.0);
        model
    }

    /// Blends in the colours around a target that lies `offset` cells from the window's middle.
    pub fn teach(&self, model: &mut ColorModel, offset: Vector2<f32>, rate: f32) {
        let size = self.target_cells;
        let (core, whole) = (self.span(offset, size * CORE), self.span(offset, size));
        let surroundings = self.span(offset, size.add_scalar(RING * size.mean()));
        self.count(core, (0..0, 0..0), rate, &mut model.target);
        self.count(surroundings, whole, rate, &mut model.ring);
    }

    fn count(
        &self,
        (columns, rows): Span,
        (hole_columns, hole_rows): Span,
        rate: f32,
        histogram: &mut [f32],
    ) {
        let points = columns.len() * rows.len() - hole_columns.len() * hole_rows.len();
        let (vote, histogram) = (rate / points.max(1) as f32, &mut histogram[..BINS]);
        fade(histogram, rate);
        for row in rows {
            let gap = if hole_rows.contains(&row) {
                hole_columns.clone()
            } else {
                columns.end..columns.end
            };
            for part in [columns.start..gap.start, gap.end..columns.end] {
                for bin in &self.bins[row * self.side..][part] {
                    histogram[*bin as usize % BINS] += vote;
                }
            }
        }
    }

    /// The points under a box of `size` cells.
    fn span(&self, offset: Vector2<f32>, size: Vector2<f32>) -> Span {
        let index = |cells: f32| cells.mul_add(self.points_per_cell as f32, self.side as f32 / 2.0);
        let index = |cells: f32| (index(cells).round() as usize).min(self.side);
        let (start, end) = ((offset - size / 2.0).map(index), (offset + size / 2.0).map(index));
        (start.x..end.x, start.y..end.y)
    }
}

/// Columns, then rows.
type Span = (Range<usize>, Range<usize>);
