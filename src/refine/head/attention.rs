//! Each cell of a crop is matched with a remembered view, and reads back what it matched.

use std::f32::consts::LOG2_E;

use super::cell_center;
use super::layer::{Cells, UNIT, add_products};
use crate::simd::pairs::{self, DotSums};
use crate::simd::*;

/// The pairs of channels that describe a cell.
pub(super) const EMBEDDING: usize = 16;
/// How well a cell matched, whether with the inside of the box, where, and how well in its own place.
pub(super) const MATCHES: usize = 5;
/// The cells along a side of the queries, whose row is one vector, and of the keys.
pub(super) const QUERIES: usize = LANES;
const KEYS: usize = QUERIES / 2;
/// Cosines are multiplied by this before the softmax.
const SHARPNESS: f32 = 12.0;
const LEAST_POWER: f32 = 1e-4;
/// The length of a query or a key.
const LENGTH: f32 = 16384.0;
const QUERY_WORDS: usize = QUERIES * QUERIES * EMBEDDING;
/// The keys that are matched together.
const TILE: usize = 4;

/// A crop's cells, scaled to one length: as queries by row, pair of channels and column, and then as
/// keys of 2 × 2 cells each. Its target was believed to fill the middle.
#[derive(Clone)]
pub(crate) struct View(pub Buffer<i32>);

impl View {
    pub fn blank() -> Self {
        Self(Buffer::zeros(QUERY_WORDS + KEYS * KEYS * EMBEDDING))
    }

    pub(super) fn set(&mut self, embedding: &Cells<QUERIES, EMBEDDING>) {
        let (queries, keys) = self.0.split_at_mut(QUERY_WORDS);
        let (queries, keys) = (queries.as_chunks_mut().0.as_chunks_mut().0, keys.as_chunks_mut().0);
        vectorized!(simd => {
            for (row, queries) in queries.iter_mut().enumerate() {
                transpose(embedding.row(row), queries);
            }
            for (rows, keys) in queries.as_chunks::<4>().0.iter().zip(keys.chunks_exact_mut(LANES)) {
                let mut pooled = pool(simd, rows);
                scale_to_length(simd, &mut pooled);
                transpose(&pooled, keys);
            }
            for queries in queries {
                scale_to_length(simd, queries);
            }
        })
    }

    /// What one row of `crop` reads from this view.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&self, simd: S, crop: &Self, row: usize) -> [Wide<S>; MATCHES] {
        let [queries, own] =
            [crop, self].map(|view| &view.0.as_chunks().0[row * EMBEDDING..][..EMBEDDING]);
        let [mut total, mut inside, mut across, mut down] = [splat(simd, 0.0); 4];
        for (tile, keys) in self.0[QUERY_WORDS..].chunks_exact(TILE * EMBEDDING).enumerate() {
            let mut products = [DotSums::zero(simd); TILE];
            add_products(simd, queries, (keys, EMBEDDING), &mut products);
            for (key, product) in (tile * TILE..).zip(products) {
                let [is_inside, x, y] = VALUES[key];
                let product: Wide<S> = product.total().to_float();
                let weight = exp2(product * (SHARPNESS * LOG2_E / (LENGTH * LENGTH)));
                (total, inside) = (total + weight, weight.mul_add(is_inside, inside));
                (across, down) = (weight.mul_add(x, across), weight.mul_add(y, down));
            }
        }
        let mut in_place = DotSums::zero(simd);
        for (query, own) in queries.iter().zip(own) {
            in_place.add(pairs::load(simd, query, 0), pairs::load(simd, own, 0));
        }
        // Both measures of a match are brought to about the range of the other channels.
        let in_place = in_place.total().to_float::<Wide<S>>() * (3.0 / (LENGTH * LENGTH)) - 2.0;
        [log2(total) / (3.0 * LOG2_E) - 4.0, inside / total, across / total, down / total, in_place]
    }
}

/// For each key: whether it is in the box, and where along each axis.
const VALUES: [[f32; 3]; KEYS * KEYS] = {
    let (mut values, mut key) = ([[0.0; 3]; KEYS * KEYS], 0);
    while key < KEYS * KEYS {
        let (x, y) = (2.0 * cell_center(key % KEYS, KEYS), 2.0 * cell_center(key / KEYS, KEYS));
        values[key] = [if x.abs().max(y.abs()) < 1.0 { 1.0 } else { -1.0 }, x, y];
        key += 1;
    }
    values
};

/// [`LANES`] cells, by pair of channels.
type Row = [[i32; LANES]; EMBEDDING];

#[inline(always)]
fn transpose(from: &[[i32; LANES]], to: &mut [[i32; LANES]]) {
    for (column, words) in to[..LANES].iter_mut().enumerate() {
        for (word, from) in words.iter_mut().zip(&from[..LANES]) {
            *word = from[column];
        }
    }
}

/// The means of 2 × 2 cells: those of the first two rows, then those of the last two.
#[inline(always)]
fn pool<S: Simd>(simd: S, rows: &[Row; 4]) -> Row {
    let mut pooled = [[0; LANES]; EMBEDDING];
    for (pair, words) in pooled.iter_mut().enumerate() {
        let mut sums = [[splat(simd, 0.0); 2]; 2];
        for (index, row) in rows.iter().enumerate() {
            let [first, second] = pairs::unpack(pairs::load(simd, &row[pair], 0));
            sums[0][index / 2] += first;
            sums[1][index / 2] += second;
        }
        let [[a, b], [c, d]] = sums;
        pairs::pack(pair_sums(a, b), pair_sums(c, d), 0.25).store_slice(words);
    }
    pooled
}

#[inline(always)]
fn scale_to_length<S: Simd>(simd: S, row: &mut Row) {
    let mut power = splat(simd, LEAST_POWER * UNIT * UNIT);
    for words in &*row {
        let [first, second] = pairs::unpack(pairs::load(simd, words, 0));
        power += first.mul_add(first, second * second);
    }
    let gain = 1.0 / power.sqrt();
    for words in row {
        let [first, second] = pairs::unpack(pairs::load(simd, words, 0));
        pairs::pack(first * gain, second * gain, LENGTH).store_slice(words);
    }
}
