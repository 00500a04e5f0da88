//! The two-dimensional Fourier transform of real grids.
//!
//! Vertical frequencies lie half a bin off the usual ones. No row is then its own mirror image, so
//! a real grid has exactly half as many complex bins as cells, and every vector is full. The price
//! is that what wraps around from the bottom edge to the top changes sign, and windowed grids are
//! zero there.
//!
//! RustFFT does any size. Our own kernel takes over where `benches/fft.rs` shows it to be at least
//! 1.3 times as fast.

mod general;
mod kernel;
mod spectrum;
#[cfg(test)]
mod tests;
mod window;

pub(crate) use general::ComplexFft;
pub(crate) use spectrum::Spectrum;
pub(crate) use window::WindowFunction;

use nalgebra::Vector2;

use crate::simd::*;
use general::General;
use kernel::Kernel;

/// The plan and the scratch memory for one size of grid. The transform is unitary, and the order of
/// its bins is its own: see [`frequency`](Self::frequency).
#[derive(Clone)]
pub(crate) struct Fft {
    width: usize,
    height: usize,
    engine: Engine,
    /// Each bin's horizontal and vertical frequency, in cycles per cell.
    frequencies: [Buffer; 2],
    factors: Vec<ComplexLanes>,
}

#[derive(Clone)]
enum Engine {
    General(General),
    Kernel(Kernel),
}

impl Fft {
    /// `width` is a multiple of [`LANES`], and `height` is even.
    pub fn new(width: usize, height: usize) -> Self {
        match Kernel::new(width, height) {
            Some(kernel) => Self::with_engine(width, height, Engine::Kernel(kernel)),
            None => Self::general(width, height),
        }
    }

    /// Through RustFFT, whatever the size.
    pub fn general(width: usize, height: usize) -> Self {
        Self::with_engine(width, height, Engine::General(General::new(width, height)))
    }

    fn with_engine(width: usize, height: usize, engine: Engine) -> Self {
        let bins = width * height / 2;
        let frequency = |bin| match &engine {
            Engine::General(general) => general.frequency(bin),
            Engine::Kernel(kernel) => kernel.frequency(bin),
        };
        let frequencies = [0, 1].map(|axis| Buffer::from_fn(bins, |bin| frequency(bin)[axis]));
        Self {
            width,
            height,
            engine,
            frequencies,
            factors: vec![ComplexLanes::default(); bins / LANES],
        }
    }

    /// The cells along a row.
    pub fn side(&self) -> usize {
        self.width
    }

    /// The complex bins of one channel.
    pub fn bins(&self) -> usize {
        self.width * self.height / 2
    }

    /// In cycles per cell, from −0.5 to 0.5.
    pub fn frequency(&self, bin: usize) -> Vector2<f32> {
        Vector2::new(self.frequencies[0][bin], self.frequencies[1][bin])
    }

    /// A real value for each bin, from its frequency.
    pub fn tabulate(&self, value: impl Fn(Vector2<f32>) -> f32) -> Buffer {
        Buffer::from_fn(self.bins(), |bin| value(self.frequency(bin)))
    }

    /// The spectrum of `(grid − offset) · gain · window`, where `level` is the offset and the gain.
    pub fn forward(
        &mut self,
        grid: &[f32],
        level: (f32, f32),
        window: &WindowFunction,
        spectrum: &mut [ComplexLanes],
    ) {
        match &mut self.engine {
            Engine::General(general) => general.forward(grid, level, window, spectrum),
            Engine::Kernel(kernel) => kernel.forward(grid, level, window, spectrum),
        }
    }

    /// The grid that has this spectrum, which is used up.
    pub fn inverse(&mut self, spectrum: &mut [ComplexLanes], grid: &mut [f32]) {
        match &mut self.engine {
            Engine::General(general) => general.inverse(spectrum, grid),
            Engine::Kernel(kernel) => kernel.inverse(spectrum, grid),
        }
    }

    /// Multiplies the grid behind a spectrum by `mask`.
    pub fn mask(&mut self, spectrum: &mut [ComplexLanes], mask: &WindowFunction) {
        match &mut self.engine {
            Engine::General(general) => general.mask(spectrum, mask),
            Engine::Kernel(kernel) => kernel.mask(spectrum, mask),
        }
    }

    /// The factors that move a grid by `cells`.
    pub fn shift_factors(&mut self, cells: Vector2<f32>) -> &[ComplexLanes] {
        let Self { engine, frequencies: [across, down], factors, .. } = self;
        match engine {
            Engine::Kernel(kernel) => kernel.shift_factors(cells, factors),
            Engine::General(_) => vectorized!(simd => {
                for (block, slot) in factors.iter_mut().enumerate() {
                    let (across, down) = (load(simd, across, block * LANES), load(simd, down, block * LANES));
                    slot.store(Complex::on_unit_circle(across * -cells.x - down * cells.y));
                }
            }),
        }
        factors
    }
}

fn column_frequency(column: usize, width: usize) -> f32 {
    wrapped(column as f32 / width as f32)
}

/// The bins hold every second half-bin frequency. The others are their mirror images.
fn row_frequency(row: usize, height: usize) -> f32 {
    wrapped((2.0 * row as f32 + 0.5) / height as f32)
}

fn wrapped(cycles: f32) -> f32 {
    cycles - cycles.round()
}
