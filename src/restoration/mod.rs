//! The restoration step: how the filter is kept from amplifying noise.
//!
//! Finding the filter w from `label = patch ⊛ w + noise` is a deconvolution. Each classic restorer
//! adds a penalty R(f)·‖w(f)‖² at every frequency f, and a [`Restoration`] supplies that R.
//!
//! ```
//! use rcacf::Config;
//! use rcacf::restoration::ConstrainedLeastSquares;
//!
//! let config = Config::default().with_restoration(ConstrainedLeastSquares::default());
//! ```

use crate::simd::vectorized;

/// Turns the model's spectra into a penalty for each frequency. See
/// `examples/custom_restoration.rs`.
pub trait Restoration: Send + Sync {
    /// Identifies the restoration in errors and snapshots.
    fn name(&self) -> &str;

    /// Fills `penalty`, which is as long as each of the spectra, with values from 0 to
    /// [`MAX_PENALTY`](crate::limits::MAX_PENALTY). It is called for each feature channel.
    ///
    /// The unit is that of [`Spectra::signal`]. A strength that is relative to
    /// [`Spectra::mean_signal`] suits every preset and extractor.
    fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]);
}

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
}

/// The constant that each built-in penalty starts from, as a share of the mean signal.
const FLOOR: f32 = 1e-5;

/// Wiener restoration, R = K + α·N(f): frequencies at which the target has been unsteady count
/// less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wiener {
    noise_weight: f32,
}

impl Wiener {
    /// Sets α, the weight of the measured noise spectrum. Useful values are 0.1 to 10, and the
    /// default is 5.
    pub const fn new(noise_weight: f32) -> Self {
        Self { noise_weight }
    }
}

impl Default for Wiener {
    fn default() -> Self {
        Self::new(5.0)
    }
}

impl Restoration for Wiener {
    fn name(&self) -> &str {
        "wiener"
    }

    fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]) {
        floor_plus(spectra, self.noise_weight, spectra.noise, penalty);
    }
}

/// Constrained least squares, R = K + γ·S·|L(f)|², where S is the mean signal: the filter is kept
/// smooth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConstrainedLeastSquares {
    smoothness: f32,
}

impl ConstrainedLeastSquares {
    /// Sets γ. Useful values are 0.001 to 0.1, and the default is 0.005.
    pub const fn new(smoothness: f32) -> Self {
        Self { smoothness }
    }
}

impl Default for ConstrainedLeastSquares {
    fn default() -> Self {
        Self::new(0.005)
    }
}

impl Restoration for ConstrainedLeastSquares {
    fn name(&self) -> &str {
        "constrained-least-squares"
    }

    fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]) {
        floor_plus(spectra, self.smoothness * spectra.mean_signal, spectra.laplacian, penalty);
    }
}

/// No restoration: only the tiny constant of ridge regression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ridge;

impl Restoration for Ridge {
    fn name(&self) -> &str {
        "ridge"
    }

    fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]) {
        penalty.fill(FLOOR * spectra.mean_signal);
    }
}

fn floor_plus(spectra: &Spectra<'_>, weight: f32, shape: &[f32], penalty: &mut [f32]) {
    let floor = FLOOR * spectra.mean_signal;
    vectorized!(_simd => {
        for (penalty, shape) in penalty.iter_mut().zip(shape) {
            *penalty = floor + weight * shape;
        }
    })
}
