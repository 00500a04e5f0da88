//! Staple's colour cue: where the search region has the target's colours and not those of its
//! surroundings. It knows nothing of shape, so it holds on when the target deforms.

mod sample;

use std::f32::consts::PI;

use fearless_simd::i32x16;
use nalgebra::Vector2;

use crate::Result;
use crate::features::{CellMeans, Patch};
use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::parameters::{check, parameters};
use crate::sampling::WHITE;
use crate::simd::*;
use sample::{BINS, ColorSample};

/// The share of the grid's side that the likelihood's window function leaves flat.
const PLATEAU: f32 = 0.8;

parameters! {
    struct Params {
        /// Against the filter's usual peak. At 0 there is no colour cue.
        weight: f32 = 1.7,
        /// Colours say nothing of position within the box, so they may be learned faster than the
        /// filter.
        learning_rate: f32 = 0.035,
        /// The share of the box's side that counts as target. Its rim often holds background.
        core: f32 = 0.8,
        /// What the ring adds to each side of the box, in mean sides.
        ring: f32 = 1.5,
        /// A share of the pixels that is too small to go by. A colour never seen is a third likely.
        prior: f32 = 5e-5,
        /// The side of a larger box, and the weight of its mean, which is subtracted: a patch of the
        /// target's size then beats a wide area of its colour.
        surround: (f32, f32) = (1.6, 0.6),
    }
}

impl Params {
    pub fn check(&self) -> Result<()> {
        check("color_weight", self.weight, 0.0..=10.0)
    }
}

#[derive(Clone)]
pub(crate) struct ColorCue {
    pub params: Params,
    target_cells: Vector2<f32>,
    /// Takes the mean over a box of the target's size, less some of the mean over a larger one.
    pub contrast: Spectrum,
    /// The share of the pixels that has each colour, on the target and in a ring around it.
    pub target: Buffer,
    pub ring: Buffer,
}

/// The colours of one search region, and how much the target's stand out at each offset.
#[derive(Clone)]
pub(crate) struct Likelihood {
    sample: ColorSample,
    /// How surely each colour, each point and each cell is the target's. The first two are levels.
    by_color: Buffer<i16>,
    by_point: Buffer<i16>,
    by_cell: Buffer,
    window: WindowFunction,
    pub response: Spectrum,
}

impl Likelihood {
    pub fn new(fft: &Fft, cell_size: usize) -> Self {
        let (sample, half) = (ColorSample::new(fft.side(), cell_size), fft.side() as f32 / 2.0);
        Self {
            by_color: Buffer::zeros(BINS),
            by_point: Buffer::zeros(sample.bins.len()),
            by_cell: Buffer::zeros(fft.side().pow(2)),
            window: WindowFunction::plateau(fft.side(), PLATEAU * half, half),
            response: Spectrum::zeros(fft, 1),
            sample,
        }
    }
}

impl ColorCue {
    /// A cue that knows no colours yet.
    pub fn new(params: Params, target_cells: Vector2<f32>, fft: &mut Fft) -> Self {
        let sinc = |x: f32| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        let mean = |f: Vector2<f32>, scale: f32| {
            (f * scale).component_mul(&target_cells).map(sinc).product()
        };
        let (surround, surround_weight) = params.surround;
        let mut contrast =
            Spectrum::real(&fft.tabulate(|f| mean(f, 1.0) - surround_weight * mean(f, surround)));
        contrast.shift(fft, Vector2::repeat(0.5 - fft.side() as f32 / 2.0));
        Self {
            params,
            target_cells,
            contrast,
            target: Buffer::zeros(BINS),
            ring: Buffer::zeros(BINS),
        }
    }

    /// The likelihood over the pixels of a search region.
    pub fn observe<'s>(
        &self,
        pixels: &Patch,
        fft: &mut Fft,
        likelihood: &'s mut Likelihood,
    ) -> &'s Likelihood {
        let Likelihood { sample, by_color, by_point, by_cell, window, response } = likelihood;
        sample.read(pixels);
        let (by_color, prior) = (&mut by_color[..BINS], self.params.prior);
        let (target, ring) = (&self.target[..], &self.ring[..]);
        vectorized!(simd => {
            for at in (0..BINS).step_by(LANES) {
                let target = load(simd, target, at) + prior;
                let share = target / (target + load(simd, ring, at) + 2.0 * prior);
                let (low, high) = (share * WHITE).to_int::<i32x16<_>>().split();
                low.saturating_narrow(high).store_slice(&mut by_color[at..at + LANES]);
            }
        });
        for (likelihood, bin) in by_point.iter_mut().zip(&sample.bins) {
            *likelihood = by_color[*bin as usize % BINS];
        }
        let cell_size = sample.points_per_cell;
        CellMeans { planes: [&by_point[..]], plane_side: fft.side() * cell_size, cell_size }
            .map(&mut by_cell[..]);
        let mean = sum(by_cell) / by_cell.len() as f32;
        fft.forward(by_cell, (mean, 1.0), window, response.blocks_mut());
        response.multiply(self.contrast.blocks());
        likelihood
    }

    /// Blends in the colours around a target that lies `offset` cells from the region's middle.
    pub fn learn(
        &mut self,
        Likelihood { sample, .. }: &Likelihood,
        offset: Vector2<f32>,
        rate: f32,
    ) {
        let (Params { core, ring, .. }, size) = (self.params, self.target_cells);
        let whole = sample.span(offset, size);
        let surroundings = sample.span(offset, size.add_scalar(ring * size.mean()));
        sample.count(sample.span(offset, size * core), (0..0, 0..0), rate, &mut self.target);
        sample.count(surroundings, whole, rate, &mut self.ring);
    }
}
