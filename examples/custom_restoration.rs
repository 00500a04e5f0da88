//! A restoration written outside the crate.

mod support;

use rcacf::restoration::{Restoration, Spectra};

/// Penalises the filter's gradient: a gentler smoothing than the Laplacian's.
struct SmoothGradient {
    /// A share of the mean signal, so that one value suits every preset.
    strength: f32,
}

impl Restoration for SmoothGradient {
    fn name(&self) -> &str {
        "smooth-gradient"
    }

    fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]) {
        let frequencies = spectra.frequency_x.iter().zip(spectra.frequency_y);
        for (penalty, (x, y)) in penalty.iter_mut().zip(frequencies) {
            // The constant keeps the lowest frequencies from going unrestrained.
            *penalty = spectra.mean_signal * (1e-4 + self.strength * (x * x + y * y));
        }
    }
}

fn main() -> rcacf::Result<()> {
    for (preset, config) in support::scene::presets() {
        support::try_out(preset, &config.with_restoration(SmoothGradient { strength: 0.2 }))?;
    }
    Ok(())
}
