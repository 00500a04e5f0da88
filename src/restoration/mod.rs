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

mod recipe;
mod spectra;

use std::sync::Arc;

use crate::simd::vectorized;
pub(crate) use recipe::Recipe;
pub use spectra::{Frequencies, Spectra};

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

    /// The data from which a built-in strategy is made again.
    #[doc(hidden)]
    fn recipe(&self) -> Option<Recipe> {
        None
    }
}

/// Lets a boxed or shared strategy be passed as any other.
macro_rules! forward_through {
    ($($pointer:ident),*) => {$(
        impl<T: Restoration + ?Sized> Restoration for $pointer<T> {
            fn name(&self) -> &str {
                (**self).name()
            }

            fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]) {
                (**self).penalty(spectra, penalty)
            }

            fn recipe(&self) -> Option<Recipe> {
                (**self).recipe()
            }
        }
    )*};
}
forward_through!(Box, Arc);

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

    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::Wiener { noise_weight: Some(self.noise_weight) })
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

    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::ConstrainedLeastSquares { smoothness: Some(self.smoothness) })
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

    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::Ridge {})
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
