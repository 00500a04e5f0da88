use std::f64::consts::TAU;

use super::*;
use crate::simd::testing::{noise, on_each_level, relative_error};

impl Fourier {
    /// The spectra of whole grids, with no taper.
    pub(crate) fn transform(&mut self, grids: &[f32]) -> Spectrum {
        let (cells, whole) = (self.side * self.side, Taper::new(self.side, |_| 1.0));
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
        let (x, y) = ((cell % self.side) as f64, (cell / self.side) as f64);
        let turns = f64::from(self.frequency_x[bin]) * x + f64::from(self.frequency_y[bin]) * y;
        [(TAU * turns).cos(), -(TAU * turns).sin()].map(|part| part / self.side as f64)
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

/// An off-centre taper that blanks some columns, and a grid with that taper applied.
fn tapered(side: usize, grid: &[f32]) -> (Taper, Vec<f64>) {
    let taper = Taper::new(side, |cell| Taper::bell(cell.x - 3.0, 6.0) * (1.5 + cell.y.sin()));
    let product =
        grid.iter().zip(taper.weights()).map(|(value, weight)| f64::from(value * weight)).collect();
    (taper, product)
}

#[test]
fn the_transform_equals_its_definition() {
    for side in [32, 64] {
        let (mut fourier, grid) = (Fourier::new(side), noise(1, side * side));
        let leveled: Vec<f32> = grid.iter().map(|value| (value - 0.1) * 3.0).collect();
        let (taper, product) = tapered(side, &leveled);
        let part = |bin, part: usize| {
            product
                .iter()
                .enumerate()
                .map(|(cell, value)| value * fourier.wave(bin, cell)[part])
                .sum()
        };
        let expected: Vec<f64> =
            (0..2 * fourier.bins()).map(|index| part(index / 2, index % 2)).collect();
        let mut spectrum = fourier.transform(&grid);
        let transform = || {
            fourier.forward(&grid, (0.1, 3.0), &taper, spectrum.blocks_mut());
            spectrum.parts().concat()
        };
        for (level, actual) in on_each_level(transform) {
            assert!(relative_error(&actual, &expected) < 1e-5, "{level:?}, side {side}");
        }
    }
}

#[test]
fn masking_a_spectrum_masks_its_grid() {
    for side in [32, 64, 128, 256] {
        let (mut fourier, grid) = (Fourier::new(side), noise(2, side * side));
        let (mask, expected) = tapered(side, &grid);
        let round_trip = || {
            let mut spectrum = fourier.transform(&grid);
            fourier.mask(spectrum.blocks_mut(), &mask);
            fourier.restore(&spectrum)
        };
        for (level, actual) in on_each_level(round_trip) {
            assert!(relative_error(&actual, &expected) < 1e-5, "{level:?}, side {side}");
        }
    }
}

#[test]
fn shifting_a_spectrum_moves_its_grid_by_fractions_of_a_cell() {
    let blob = |middle: Vector2<f32>| {
        Taper::new(64, move |cell| (-(cell - middle).norm_squared() / 18.0).exp())
    };
    let (mut fourier, shift) = (Fourier::new(64), Vector2::new(5.3, -7.75));
    let expected: Vec<f64> = blob(shift).weights().iter().map(|&value| value.into()).collect();
    let moved = || {
        let mut spectrum = fourier.transform(blob(Vector2::zeros()).weights());
        spectrum.shift(&mut fourier, shift);
        fourier.restore(&spectrum)
    };
    for (level, actual) in on_each_level(moved) {
        assert!(relative_error(&actual, &expected) < 1e-4, "{level:?}");
    }
}
