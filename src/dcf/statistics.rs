use nalgebra::Vector2;

use crate::fft::{Fft, Spectrum};
use crate::simd::*;

/// What has been learned about the search region, at each frequency of each channel.
#[derive(Clone)]
pub(crate) struct Statistics {
    /// a, the weight of the anchor.
    pub anchor_weight: f32,
    /// x₀, the first frame's patch.
    pub anchor: Spectrum,
    /// x̃ = (x̄ + a·x₀)/(1 + a), where x̄ is the running mean of the centred patch.
    pub target: Spectrum,
    /// N, the running power of the patch's deviation from x̄.
    pub noise: Buffer,
    /// The mean of ‖x̃‖² over the frequencies.
    pub mean_signal: f32,
    /// The patches that N rests on.
    pub samples: u32,
}

impl Statistics {
    pub fn zeros(fft: &Fft, channels: usize, anchor_weight: f32) -> Self {
        let (anchor, noise) =
            (Spectrum::zeros(fft, channels), Buffer::zeros(fft.bins() * channels));
        Self { anchor_weight, target: anchor.clone(), anchor, noise, mean_signal: 0.0, samples: 0 }
    }

    /// Learns the first patch, of whose power the share `first_noise` is taken for noise.
    pub fn start(&mut self, first: &Spectrum, first_noise: f32) {
        first.add_power(1.0, &mut self.noise);
        self.mean_signal = sum(&self.noise) / (self.noise.len() / first.channel_count()) as f32;
        fade(&mut self.noise, 1.0 - first_noise);
        (self.anchor, self.target, self.samples) = (first.clone(), first.clone(), 1);
    }

    /// Blends in a patch whose target lies `offset` cells from its middle, and returns the greatest share
    /// of any statistic that it replaced.
    pub fn learn(
        &mut self,
        fft: &mut Fft,
        patch: &Spectrum,
        offset: Vector2<f32>,
        rate: f32,
    ) -> f32 {
        self.samples = self.samples.saturating_add(1);
        // Until it has seen enough patches to forget any, N is their plain mean.
        let noise_rate = rate.max(1.0 / self.samples as f32);
        let (a, bins) = (self.anchor_weight, fft.bins());
        let centering = fft.shift_factors(-offset);
        let channels = patch.channels().zip(self.anchor.channels()).zip(self.target.channels_mut());
        let channels = channels.zip(self.noise.chunks_exact_mut(bins));
        let signal = vectorized!(simd => {
            let guard = splat(simd, DENORMAL_GUARD);
            let (a, step) = (splat(simd, a), splat(simd, rate / (1.0 + a)));
            let mut signal = splat(simd, 0.0);
            for (((patch, anchor), target), noise) in channels {
                for (block, noise) in noise.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let (old, old_noise) = (target[block].load(simd), load(simd, noise, 0));
                    let mean = (old - anchor[block].load(simd)).scaled_plus(a, old);
                    let deviation = patch[block].load(simd) * centering[block].load(simd) - mean;
                    let new = deviation.scaled_plus(step, old + Complex { re: guard, im: guard });
                    target[block].store(new);
                    let excess = deviation.power_plus(guard - old_noise);
                    store(excess.mul_add(noise_rate, old_noise), noise, 0);
                    signal += new.power_plus(guard);
                }
            }
            signal.reduce_sum()
        });
        self.mean_signal = signal / bins as f32;
        noise_rate
    }

    /// Moves all that was learned by `cells`.
    pub fn shift(&mut self, fft: &mut Fft, cells: Vector2<f32>) {
        self.anchor.shift(fft, cells);
        self.target.shift(fft, cells);
    }
}
