//! How far the whole picture has moved since the last frame, by phase correlation of thumbnails.

use nalgebra::Vector2;

use crate::Frame;
use crate::features::{FeatureExtractor, Intensity, Patch};
use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::sampling::Effort;
use crate::simd::*;

/// The cells along a side of a thumbnail.
const SIDE: usize = 32;
/// The share of that side that the window function leaves flat.
const PLATEAU: f32 = 0.6;
/// The σ of the correlation's peak, in cells. A thumbnail's finest detail is mostly aliasing.
const PEAK_WIDTH: f32 = 0.6;
/// A peak under this share of a perfect match is chance, as after a cut.
const LEAST_PEAK: f32 = 0.25;
/// The share of the last motion that is then assumed, since a pan may have grown too fast to measure.
const PERSISTENCE: f32 = 0.9;
/// The power under which a frequency has no phase to speak of.
const FAINTEST: f32 = 1e-6;

/// Room for a frame as the camera's motion is measured on it. One serves all the frame's targets.
#[derive(Clone)]
pub(crate) struct Thumbnail {
    pub fft: Fft,
    pixels: Patch,
    window: WindowFunction,
    /// What a perfect match is to look like.
    peak: Spectrum,
    /// The spectrum with every magnitude brought to 1.
    phases: Spectrum,
    cross: Spectrum,
    /// The grey, and then the correlation.
    grid: Buffer,
}

#[derive(Clone)]
pub(crate) struct Camera {
    /// Of the last frame's thumbnail.
    pub phases: Spectrum,
    /// The last motion, in shares of the frame's sides.
    pub shift: Vector2<f32>,
}

impl Thumbnail {
    pub fn new() -> Self {
        let (fft, half) = (Fft::new(SIDE, SIDE), SIDE as f32 / 2.0);
        let (blank, mut peak) = (Spectrum::zeros(&fft, 1), Spectrum::zeros(&fft, 1));
        peak.set_gaussian(&fft, PEAK_WIDTH);
        let mut thumbnail = Self {
            pixels: Patch::zeros(SIDE),
            window: WindowFunction::plateau(SIDE, PLATEAU * half, half),
            peak,
            phases: blank.clone(),
            cross: blank,
            grid: Buffer::zeros(SIDE * SIDE),
            fft,
        };
        thumbnail.peak.shift(&mut thumbnail.fft, Vector2::repeat(half));
        thumbnail
    }

    pub fn sample(&mut self, frame: &Frame) -> &mut Self {
        self.pixels.sample(frame, &frame.bounds().into(), Effort::ROUGH);
        Intensity::default().extract(&self.pixels, &mut self.grid, &mut []);
        let level = (sum(&self.grid) / self.grid.len() as f32, 1.0);
        self.fft.forward(&self.grid, level, &self.window, self.phases.blocks_mut());
        vectorized!(simd => {
            for block in self.phases.blocks_mut() {
                let bins = block.load(simd);
                block.store(bins.scaled(1.0 / (bins.power() + FAINTEST).sqrt()));
            }
        });
        self
    }
}

impl Camera {
    /// One that has seen no frame, and so will see no motion in the next.
    pub fn new(thumbnail: &Thumbnail) -> Self {
        Self { phases: Spectrum::zeros(&thumbnail.fft, 1), shift: Vector2::zeros() }
    }

    /// How far the scene has moved in the picture, in shares of its sides.
    pub fn observe(&self, thumbnail: &mut Thumbnail) -> Vector2<f32> {
        self.measure(thumbnail).unwrap_or(self.shift * PERSISTENCE)
    }

    fn measure(&self, thumbnail: &mut Thumbnail) -> Option<Vector2<f32>> {
        let Thumbnail { fft, peak, phases, cross, grid: correlation, .. } = thumbnail;
        vectorized!(simd => {
            let pairs = self.phases.blocks().iter().zip(phases.blocks());
            for (slot, (last, this)) in cross.blocks_mut().iter_mut().zip(pairs) {
                slot.store(last.load(simd).conj_times_plus(this.load(simd), Complex::zero(simd)));
            }
        });
        cross.multiply(peak.blocks());
        fft.inverse(cross.blocks_mut(), correlation);
        let (index, height) = Some(highest(correlation)).filter(|top| top.1 >= LEAST_PEAK)?;
        let between = |step: usize| {
            let (before, after) =
                (correlation.get(index.checked_sub(step)?)?, correlation.get(index + step)?);
            Some(vertex([*before, height, *after]))
        };
        let cells = Vector2::new(
            (index % SIDE) as f32 + between(1)?,
            (index / SIDE) as f32 + between(SIDE)?,
        );
        Some((cells / SIDE as f32).add_scalar(-0.5))
    }

    pub fn forget(&mut self) {
        self.phases.clear();
        self.shift = Vector2::zeros();
    }

    pub fn learn(&mut self, thumbnail: &Thumbnail, shift: Vector2<f32>) {
        self.shift = shift.map(|share| if share.abs() < f32::EPSILON { 0.0 } else { share });
        self.phases.blocks_mut().copy_from_slice(thumbnail.phases.blocks());
    }
}
