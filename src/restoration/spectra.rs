use std::f32::consts::TAU;

use nalgebra::Vector2;

use crate::simd::Buffer;
use crate::{Error, Result};

/// What the model knows of one channel. The slices have a value for each frequency, in one
/// unspecified order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spectra<'a> {
    /// The power of the learned target.
    pub signal: &'a [f32],
    /// The running power of the target's deviation from what was learned.
    pub noise: &'a [f32],
    /// The mean of [`signal`](Self::signal) over the frequencies, summed over all channels.
    pub mean_signal: f32,
    /// The horizontal frequency in cycles per cell, from −0.5 to 0.5.
    pub frequency_x: &'a [f32],
    /// The vertical frequency in cycles per cell, from −0.5 to 0.5.
    pub frequency_y: &'a [f32],
    /// |L(f)|², the power gain of the five-point Laplacian, from 0 to 64.
    pub laplacian: &'a [f32],
    /// The channel's index among the extractor's.
    pub channel: usize,
    /// How far the target seems to have moved since the last frame, in cells along the grid's axes.
    /// Motion blur lies along it.
    pub motion: Vector2<f32>,
}

impl<'a> Spectra<'a> {
    /// The only channel of a still target, for trying a restoration by itself. Any field can be set
    /// afterwards.
    ///
    /// ```
    /// use rcacf::restoration::{Frequencies, Restoration, Spectra, Wiener};
    ///
    /// let frequencies = Frequencies::new(&[[0.0, 0.0], [0.5, 0.0]].map(Into::into));
    /// let spectra = Spectra::new(&frequencies, &[4.0, 4.0], &[0.0, 1.0])?;
    /// let mut penalty = [0.0; 2];
    /// Wiener::default().penalty(&spectra, &mut penalty);
    /// assert!(penalty[0] < penalty[1]);
    /// # Ok::<(), rcacf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `signal` or `noise` does not have a value for each frequency.
    pub fn new(frequencies: &'a Frequencies, signal: &'a [f32], noise: &'a [f32]) -> Result<Self> {
        let expected = frequencies.x.len();
        if let Some(actual) = [signal.len(), noise.len()].into_iter().find(|&len| len != expected) {
            return Err(Error::SpectrumLength { expected, actual });
        }
        let mean_signal = signal.iter().sum::<f32>() / expected.max(1) as f32;
        Ok(Self { mean_signal, ..Self::on(frequencies, signal, noise) })
    }

    pub(crate) fn on(frequencies: &'a Frequencies, signal: &'a [f32], noise: &'a [f32]) -> Self {
        let Frequencies { x: frequency_x, y: frequency_y, laplacian } = frequencies;
        let (mean_signal, channel, motion) = Default::default();
        Self { signal, noise, mean_signal, frequency_x, frequency_y, laplacian, channel, motion }
    }
}

/// The frequencies that [`Spectra`] have values for.
#[derive(Clone, Debug)]
pub struct Frequencies {
    x: Buffer,
    y: Buffer,
    laplacian: Buffer,
}

impl Frequencies {
    /// Each is horizontal and vertical, in cycles per cell.
    pub fn new(frequencies: &[Vector2<f32>]) -> Self {
        let tabulate = |value: fn(Vector2<f32>) -> f32| {
            Buffer::from_fn(frequencies.len(), |bin| value(frequencies[bin]))
        };
        let laplacian = tabulate(|f| f.map(|f| 2.0 - 2.0 * (TAU * f).cos()).sum().powi(2));
        Self { x: tabulate(|f| f.x), y: tabulate(|f| f.y), laplacian }
    }
}
