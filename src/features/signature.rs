use super::TargetPatch;
use crate::simd::*;

/// The cells along a side that the target covers, and those beside them, which a signature leaves out.
const SIDE: usize = 12;
const MARGIN: usize = (TargetPatch::SIDE - SIDE) / 2;
/// The length of a signature. Its dot products fit in 32 bits.
const LENGTH: f32 = 16384.0;
/// What has much less power than this stays short, and so is like nothing.
const FLAT: f32 = 1e-3;

/// A target patch's values on the target alone, of length 1, so that a dot product is a correlation.
/// A target keeps a dozen, so they are small integers.
#[derive(Clone)]
pub(crate) struct Signature(Buffer<i16>);

impl Signature {
    /// One of zeros, with room for a vector to be stored past the last row.
    pub fn blank(channels: usize) -> Self {
        Self(Buffer::zeros((channels * SIDE * SIDE + LANES).next_multiple_of(4 * LANES)))
    }

    /// Takes a target patch's `grids`, whose margins are zero.
    pub(super) fn set(&mut self, grids: &[f32]) {
        self.fill(grids, LENGTH / (dot(grids, grids) + FLAT).sqrt());
    }

    fn fill(&mut self, grids: &[f32], gain: f32) {
        let (values, grids) = (&mut self.0[..], grids.as_chunks::<{ TargetPatch::CELLS }>().0);
        vectorized!(simd => {
            for (channel, grid) in grids.iter().enumerate() {
                for row in 0..SIDE {
                    let cells = load(simd, grid, (MARGIN + row) * TargetPatch::SIDE + MARGIN);
                    // The lanes past the row are margin, and the next row replaces them.
                    let at = (channel * SIDE + row) * SIDE;
                    shorts::rounded(cells * gain).store_slice(&mut values[at..at + LANES]);
                }
            }
        })
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0.copy_from_slice(&other.0);
    }

    pub fn similarity(&self, other: &Self) -> f32 {
        let sum = vectorized!(simd => {
            let lanes = shorts::lanes(simd);
            let mut sums = shorts::splat(simd, 0).pairwise_widening_add();
            for (a, b) in self.0.chunks_exact(lanes).zip(other.0.chunks_exact(lanes)) {
                sums += shorts::load(simd, a, 0).pairwise_dot_product(shorts::load(simd, b, 0));
            }
            sums.reduce_sum()
        });
        sum as f32 / (LENGTH * LENGTH)
    }

    /// Goes the share `rate` of the way to `other`, and keeps its length.
    pub fn blend(&mut self, other: &Self, rate: f32) {
        let kept = 1.0 - rate;
        let power = kept * (kept * self.similarity(self) + 2.0 * rate * self.similarity(other))
            + rate * rate * other.similarity(other);
        let gain = 1.0 / power.max(FLAT).sqrt();
        let runs = self.0.as_chunks_mut::<LANES>().0.iter_mut().zip(other.0.as_chunks().0);
        vectorized!(simd => {
            for (own, other) in runs {
                let share = shorts::as_floats(simd, other) * (rate * gain);
                let mixed = shorts::as_floats(simd, own).mul_add(kept * gain, share);
                shorts::rounded(mixed).store_slice(own);
            }
        })
    }
}

/// As whole grids of a target patch, for snapshots.
#[cfg(feature = "serde")]
impl Signature {
    pub fn of_grids(grids: &[f32]) -> Self {
        let channels = grids.len() / TargetPatch::CELLS;
        let mut signature = Self::blank(channels);
        signature.fill(grids, LENGTH);
        signature.0[channels * SIDE * SIDE..].fill(0);
        signature
    }

    pub fn grids(&self) -> Vec<f32> {
        let channels = self.0.chunks_exact(SIDE * SIDE);
        let cell = |values: &[i16], at: usize| {
            let [row, column] =
                [at / TargetPatch::SIDE, at % TargetPatch::SIDE].map(|at| at.wrapping_sub(MARGIN));
            if row < SIDE && column < SIDE { f32::from(values[row * SIDE + column]) } else { 0.0 }
        };
        channels
            .flat_map(|values| (0..TargetPatch::CELLS).map(move |at| cell(values, at) / LENGTH))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::testing::on_each_level;

    /// Three grids of length 1, with margins of zero.
    fn grids(seed: u64) -> Vec<f32> {
        let (mut rng, inside) = (fastrand::Rng::with_seed(seed), MARGIN..MARGIN + SIDE);
        let values = (0..3 * TargetPatch::CELLS).map(|at| {
            let is_inside =
                inside.contains(&(at % LANES)) && inside.contains(&(at / LANES % LANES));
            if is_inside { rng.f32() - 0.2 } else { 0.0 }
        });
        nalgebra::DVector::from_vec(values.collect()).normalize().data.into()
    }

    #[test]
    fn similarities_and_blends_are_those_of_the_floats() {
        let (a, b) = (grids(1), grids(2));
        let mixed = Vec::from_iter(a.iter().zip(&b).map(|(a, b)| 0.7 * a + 0.3 * b));
        let expected = [dot(&a, &b), dot(&mixed, &b) / dot(&mixed, &mixed).sqrt(), 1.0];
        let found = on_each_level(|| {
            let [mut first, mut second] = [(); 2].map(|()| Signature::blank(3));
            first.set(&a);
            second.set(&b);
            let before = first.similarity(&second);
            first.blend(&second, 0.3);
            [before, first.similarity(&second), first.similarity(&first)]
        });
        for (_, found) in found {
            approx::assert_abs_diff_eq!(found[..], expected[..], epsilon = 2e-3);
        }
    }
}
