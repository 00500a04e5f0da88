use std::f64::consts::TAU;

use super::*;
use crate::simd::testing::{noise, on_each_level, relative_error};

impl Fft {
    /// The spectra of whole grids, with no window.
    pub(crate) fn transform(&mut self, grids: &[f32]) -> Spectrum {
        let (cells, whole) =
            (2 * self.bins(), WindowFunction::rectangular(self.width, self.height, |_| 1.0));
        let mut spectrum = Spectrum::zeros(self, grids.len() / cells);
        for (grid, channel) in grids.chunks(cells).zip(spectrum.channels_mut()) {
            self.forward(grid, (0.0, 1.0), &whole, channel);
        }
        spectrum
    }

    /// The grids that have these spectra.
    pub(crate) fn restore(&mut self, spectrum: &Spectrum) -> Vec<f32> {
        let mut grids = vec![0.0; 2 * self.bins() * spectrum.channel_count()];
        for (grid, channel) in
            grids.chunks_mut(2 * self.bins()).zip(spectrum.clone().channels_mut())
        {
            self.inverse(channel, grid);
        }
        grids
    }

    /// The real and imaginary weight of a cell in a bin, from the transform's definition.
    pub(crate) fn wave(&self, bin: usize, cell: usize) -> [f64; 2] {
        let (x, y) = ((cell % self.width) as f64, (cell / self.width) as f64);
        let turns = f64::from(self.frequency(bin).x) * x + f64::from(self.frequency(bin).y) * y;
        [(TAU * turns).cos(), -(TAU * turns).sin()]
            .map(|part| part / (2.0 * self.bins() as f64).sqrt())
    }
}

impl Spectrum {
    /// The real and imaginary part of each bin of each channel.
    pub(crate) fn parts(&self) -> Vec<[f32; 2]> {
        self.blocks()
            .iter()
            .flat_map(|block| block.re.into_iter().zip(block.im).map(<[_; 2]>::from))
            .collect()
    }
}

/// An off-centre window that blanks some columns, and a grid with that window applied.
fn windowed((width, height): (usize, usize), grid: &[f32]) -> (WindowFunction, Vec<f64>) {
    let window = WindowFunction::rectangular(width, height, |cell| {
        WindowFunction::bell(cell.x - 3.0, 6.0) * (1.5 + cell.y.sin())
    });
    let product = grid
        .iter()
        .zip(window.weights())
        .map(|(value, weight)| f64::from(value * weight))
        .collect();
    (window, product)
}

#[test]
fn the_transform_equals_its_definition() {
    for size @ (width, height) in [(32, 32), (64, 64), (16, 16), (48, 48), (80, 18)] {
        let (mut fft, grid) = (Fft::new(width, height), noise(1, width * height));
        let leveled: Vec<f32> = grid.iter().map(|value| (value - 0.1) * 3.0).collect();
        let (window, product) = windowed(size, &leveled);
        let part = |bin, part: usize| {
            product.iter().enumerate().map(|(cell, value)| value * fft.wave(bin, cell)[part]).sum()
        };
        let expected: Vec<f64> =
            (0..2 * fft.bins()).map(|index| part(index / 2, index % 2)).collect();
        let mut spectrum = fft.transform(&grid);
        let transform = || {
            fft.forward(&grid, (0.1, 3.0), &window, spectrum.blocks_mut());
            spectrum.parts().concat()
        };
        for (level, actual) in on_each_level(transform) {
            assert!(relative_error(&actual, &expected) < 1e-5, "{level:?}, {size:?}");
        }
    }
}

#[test]
fn masking_a_spectrum_masks_its_grid() {
    for size @ (width, height) in [(32, 32), (64, 64), (128, 128), (256, 256), (48, 48), (32, 70)] {
        let (mut fft, grid) = (Fft::new(width, height), noise(2, width * height));
        let (mask, expected) = windowed(size, &grid);
        let round_trip = || {
            let mut spectrum = fft.transform(&grid);
            fft.mask(spectrum.blocks_mut(), &mask);
            fft.restore(&spectrum)
        };
        for (level, actual) in on_each_level(round_trip) {
            assert!(relative_error(&actual, &expected) < 1e-5, "{level:?}, {size:?}");
        }
    }
}

#[test]
fn shifting_a_spectrum_moves_its_grid_by_fractions_of_a_cell() {
    let blob = |middle: Vector2<f32>| {
        WindowFunction::new(64, move |cell| (-(cell - middle).norm_squared() / 18.0).exp())
    };
    let shift = Vector2::new(5.3, -7.75);
    let expected: Vec<f64> = blob(shift).weights().iter().map(|&value| value.into()).collect();
    for mut fft in [Fft::new(64, 64), Fft::general(64, 64)] {
        let moved = || {
            let mut spectrum = fft.transform(blob(Vector2::zeros()).weights());
            spectrum.shift(&mut fft, shift);
            fft.restore(&spectrum)
        };
        for (level, actual) in on_each_level(moved) {
            assert!(relative_error(&actual, &expected) < 1e-4, "{level:?}");
        }
    }
}

#[test]
fn the_kernel_gives_rustffts_bins() {
    let by_frequency = |mut fft: Fft, grid: &[f32]| {
        let mut bins = Vec::from_iter(fft.transform(grid).parts().into_iter().enumerate());
        bins.sort_by_key(|&(bin, _)| {
            <[i32; 2]>::from(fft.frequency(bin).map(|f| (f * 1e4) as i32))
        });
        Vec::from_iter(bins.into_iter().flat_map(|(_, parts)| parts))
    };
    for side in [32, 64, 128, 256] {
        let grid = noise(3, side * side);
        let expected = by_frequency(Fft::general(side, side), &grid);
        let expected = Vec::from_iter(expected.into_iter().map(f64::from));
        for (level, actual) in on_each_level(|| by_frequency(Fft::new(side, side), &grid)) {
            assert!(relative_error(&actual, &expected) < 1e-5, "{level:?}, side {side}");
        }
    }
}
