//! Each cell of a crop is matched with a remembered view, and reads back what it matched.

use std::array::from_fn;
use std::f32::consts::LOG2_E;
use std::sync::LazyLock;

use super::cell_center;
use super::layer::{Cells, Layer};
use crate::simd::*;

pub(super) const EMBEDDING: usize = 32;
/// How well a cell matched, whether with the inside of the box, and where.
pub(super) const MATCHES: usize = 4;
/// The cells along a side of the queries, and of the keys.
const QUERIES: usize = 16;
const KEYS: usize = 8;
/// Cosines are multiplied by this before the softmax.
const SHARPNESS: f32 = 12.0;
const LEAST_POWER: f32 = 1e-4;

/// A view of the target, which was believed to fill the middle of its crop.
#[derive(Clone)]
pub(crate) struct Memory {
    /// As the weights of a layer, which then gives every cell's product with every key.
    keys: Layer<1, 1, EMBEDDING, { KEYS * KEYS }>,
}

impl Memory {
    pub fn blank() -> Self {
        Self { keys: Layer::read(&mut std::iter::empty()) }
    }

    /// By channel, then key.
    #[cfg(feature = "serde")]
    pub fn keys(&self) -> &[f32] {
        &self.keys.weights
    }

    #[cfg(feature = "serde")]
    pub fn keys_mut(&mut self) -> &mut [f32] {
        &mut self.keys.weights
    }

    pub(super) fn set(&mut self, embedding: &Cells<EMBEDDING>) {
        let keys = self.keys.weights.as_chunks_mut::<{ KEYS * KEYS }>().0;
        vectorized!(_simd => {
            for key in 0..KEYS * KEYS {
                let (top, left) = (key / KEYS * 2, key % KEYS * 2);
                let (above, below) = (&embedding.row(top)[left..], &embedding.row(top + 1)[left..]);
                let mut mean = [0.0; EMBEDDING];
                for (channel, mean) in mean.iter_mut().enumerate() {
                    *mean = (above[0][channel] + above[1][channel] + below[0][channel] + below[1][channel]) / 4.0;
                }
                let gain = SHARPNESS * inverse_length(_simd, &mean);
                for (keys, mean) in keys.iter_mut().zip(mean) {
                    keys[key] = mean * gain;
                }
            }
        })
    }

    /// Fills [`MATCHES`] channels of `output`, from `first` on.
    pub(super) fn read<const ALL: usize>(
        &self,
        embedding: &Cells<EMBEDDING>,
        output: &mut Cells<ALL>,
        first: usize,
    ) {
        let values = &*VALUES;
        vectorized!(simd => {
            let mut products = [[0.0; KEYS * KEYS]; QUERIES];
            for row in 0..QUERIES {
                self.keys.apply_to_row(simd, embedding, row, self.keys.linear(), &mut products);
                let mut sums = [[0.0; QUERIES]; MATCHES];
                for (column, (products, query)) in products.iter().zip(embedding.row(row)).enumerate() {
                    let gain = LOG2_E * inverse_length(simd, query);
                    let mut read = [splat(simd, 0.0); MATCHES];
                    for at in (0..KEYS * KEYS).step_by(LANES) {
                        let weight = exp2(load(simd, products, at) * gain);
                        read[0] += weight;
                        for (read, values) in read[1..].iter_mut().zip(values) {
                            *read = weight.mul_add(load(simd, values, at), *read);
                        }
                    }
                    for (sums, total) in sums.iter_mut().zip(totals(read)) {
                        sums[column] = total;
                    }
                }
                let total = load(simd, &sums[0], 0);
                store(log2(total) / (3.0 * LOG2_E) - 4.0, &mut sums[0], 0);
                for sums in &mut sums[1..] {
                    store(load(simd, sums, 0) / total, sums, 0);
                }
                for (column, cell) in output.row_mut(row)[..QUERIES].iter_mut().enumerate() {
                    for (slot, sums) in cell[first..first + MATCHES].iter_mut().zip(&sums) {
                        *slot = sums[column];
                    }
                }
            }
        })
    }
}

/// For each key: whether it is in the box, and where along each axis.
static VALUES: LazyLock<[[f32; KEYS * KEYS]; MATCHES - 1]> = LazyLock::new(|| {
    let place = |key: usize| [key % KEYS, key / KEYS].map(|index| 2.0 * cell_center(index, KEYS));
    let inside = |key| if place(key).iter().all(|at| at.abs() < 1.0) { 1.0 } else { -1.0 };
    [from_fn(inside), from_fn(|key| place(key)[0]), from_fn(|key| place(key)[1])]
});

#[inline(always)]
fn inverse_length<S: Simd>(simd: S, vector: &[f32; EMBEDDING]) -> f32 {
    let (low, high) = (load(simd, vector, 0), load(simd, vector, LANES));
    (low.mul_add(low, high * high).reduce_sum() + LEAST_POWER).sqrt().recip()
}
