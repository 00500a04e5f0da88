//! How a crop is compared with a template: each of its cells attends to the template's cells, and reads
//! back how well it matched, whether inside the target's box, and where.

use std::f32::consts::{LN_2, LOG2_E};

use bytemuck::{cast, cast_slice_mut};
use fearless_simd::i8x32;
use nalgebra::{SVector, Vector2};

use super::Activations;
use super::layer::{Cells, WORD, ZERO, rounded_product};
use crate::simd::bytes::{MOST_UNSIGNED, Words, add_dots};
use crate::simd::*;

const HEADS: usize = 2;
/// The channels of a head's key, and of a cell's identity.
const DEPTH: usize = 2 * LANES;
/// A cell's keys, and then its identity.
pub(super) type Embedding = [[f32; DEPTH]; HEADS + 1];

/// The cells along a side of a template, which is the middle of a crop.
const SIDE: usize = 8;
const VECTORS: usize = SIDE * SIDE / LANES;
/// The cells of a row that are compared together.
const GROUP: usize = 4;
/// What a head reads back beside the strength of the match.
const VALUES: usize = 3;
/// The channels that one template adds to a cell.
pub(super) const CHANNELS: usize = HEADS * (1 + VALUES) + DEPTH;

/// The bytes that stand for 1: in a query, in a key and in an activation.
const QUERY_UNIT: f32 = 80.0;
const KEY_UNIT: f32 = 127.0;
const UNIT: f32 = 20.0;
/// What a cosine is multiplied by before the softmax. This and the other numbers here are those of
/// `training/network.py`.
const SHARPNESS: f32 = 12.0;
const IDENTITY_GAIN: f32 = 16.0;

/// What the network keeps of a view of the target.
#[derive(Clone)]
pub(crate) struct Memory {
    /// By head, word of channels, and cell.
    keys: [[[[i32; LANES]; VECTORS]; DEPTH / WORD]; HEADS],
    /// What takes the queries' [`ZERO`] out of the sums.
    offsets: [[[i32; LANES]; VECTORS]; HEADS],
    values: [[f32; SIDE * SIDE]; VALUES],
    identity: SVector<f32, DEPTH>,
}

/// Gives each key and each identity a length of 1.
pub(super) fn normalize(embeddings: &mut [f32]) {
    vectorized!(simd => {
        for values in embeddings.as_chunks_mut::<DEPTH>().0 {
            let (low, high) = (load(simd, values, 0), load(simd, values, LANES));
            let gain = 1.0 / (low.mul_add(low, high * high).reduce_sum() + 1e-6).sqrt();
            store(low * gain, values, 0);
            store(high * gain, values, LANES);
        }
    })
}

impl Memory {
    pub fn blank() -> Self {
        let (keys, offsets) = Default::default();
        Self { keys, offsets, values: [[0.0; _]; _], identity: SVector::zeros() }
    }

    /// Remembers the crop that was last described. The target has this centre and size in it, in sides of the crop's own box.
    pub fn learn(&mut self, crop: &Activations, center: Vector2<f32>, size: Vector2<f32>) {
        const IDENTITY_WIDTH: f32 = 0.3;
        self.identity.fill(0.0);
        let (side, embeddings) = (crop.extent.cells(), crop.embeddings());
        let margin = (side - SIDE) / 2;
        for cell in 0..SIDE * SIDE {
            let index = (margin + cell / SIDE) * side + margin + cell % SIDE;
            let embedding = &embeddings[index];
            let (vector, lane) = (cell / LANES, cell % LANES);
            for (head, key) in embedding[..HEADS].iter().enumerate() {
                let key = key.map(|value| ((value * KEY_UNIT + 128.5) as i32 - 128) as i8);
                let words: [i32; DEPTH / WORD] = cast(key);
                self.keys[head]
                    .iter_mut()
                    .zip(words)
                    .for_each(|(keys, word)| keys[vector][lane] = word);
                self.offsets[head][vector][lane] =
                    -i32::from(ZERO) * key.map(i32::from).iter().sum::<i32>();
            }
            let place = (crop.extent.cell_center(index) - center).component_div(&size);
            self.values[0][cell] = (8.0 * (0.5 - place.amax())).clamp(-1.0, 1.0);
            self.values[1][cell] = (2.0 * place.x).clamp(-3.0, 3.0);
            self.values[2][cell] = (2.0 * place.y).clamp(-3.0, 3.0);
            let weight = (-(place / IDENTITY_WIDTH).norm_squared() / 2.0).exp();
            self.identity += SVector::from(embedding[HEADS]) * weight;
        }
        self.identity /= self.identity.norm().max(f32::EPSILON);
    }

    /// Writes what each cell of a crop has in common with this view, from its channel `first` on.
    pub(super) fn compare(&self, embeddings: &[Embedding], cells: &mut Cells, first: usize) {
        vectorized!(simd => {
            let side = cells.side();
            for (group, embeddings) in embeddings.as_chunks::<GROUP>().0.iter().enumerate() {
                let (row, left) = (group * GROUP / side, group * GROUP % side);
                // By cell and head: the sum of the attention's weights, and the weighted values.
                let mut sums = [[[0.0; 1 + VALUES]; HEADS]; GROUP];
                for (embedding, sums) in embeddings.iter().zip(&mut sums) {
                    for head in 0..HEADS {
                        sums[head] = self.attend(simd, head, &embedding[head]);
                    }
                }
                let readings = readings(simd, sums.as_flattened());
                let channels: &mut [u8] = cast_slice_mut(cells.row_mut(row));
                let per_cell = channels.len() / side;
                for (column, embedding) in embeddings.iter().enumerate() {
                    let own = &mut channels[(left + column) * per_cell + first..][..CHANNELS];
                    let (by_head, identity) = own.split_at_mut(CHANNELS - DEPTH);
                    by_head.copy_from_slice(&readings[column]);
                    let mut products = [splat(simd, 0.0); 2];
                    for (half, product) in products.iter_mut().enumerate() {
                        let own = load(simd, self.identity.as_slice(), half * LANES);
                        *product = own * load(simd, &embedding[HEADS], half * LANES);
                    }
                    identity.copy_from_slice(&quantize(products, IDENTITY_GAIN * UNIT));
                }
            }
        })
    }

    #[inline(always)]
    fn attend<S: Simd>(&self, simd: S, head: usize, query: &[f32; DEPTH]) -> [f32; 1 + VALUES] {
        let query = quantize([load(simd, query, 0), load(simd, query, LANES)], QUERY_UNIT);
        let query: [[i32; 2]; DEPTH / WORD / 2] = cast(query);
        let mut sums = [splat(simd, 0.0); 1 + VALUES];
        for vector in 0..VECTORS {
            let mut dots: Words<S> = self.offsets[head][vector].simd_into(simd);
            // A key has a length of 1, so no four of its bytes add up to too much.
            for (&words, [first, second]) in query.iter().zip(self.keys[head].as_chunks().0) {
                dots = add_dots(
                    dots,
                    words,
                    [first[vector].simd_into(simd), second[vector].simd_into(simd)],
                );
            }
            let weights =
                exp2(dots.to_float::<Wide<S>>() * (SHARPNESS * LOG2_E / QUERY_UNIT / KEY_UNIT));
            sums[0] += weights;
            for (sum, values) in sums[1..].iter_mut().zip(&self.values) {
                *sum = weights.mul_add(load(simd, values, vector * LANES), *sum);
            }
        }
        totals(sums)
    }
}

/// For a group of cells: the logarithm of each head's total weight, and the means of its values.
#[inline(always)]
fn readings<S: Simd>(simd: S, sums: &[[f32; 1 + VALUES]]) -> [[u8; CHANNELS - DEPTH]; GROUP] {
    const PER_VECTOR: usize = LANES / (1 + VALUES);
    let is_total = Words::load_array(simd, cast([[1, 0, 0, 0]; PER_VECTOR])).simd_eq(1);
    let mut bytes = [[0; DEPTH]; GROUP * HEADS / PER_VECTOR / 2];
    for (bytes, sums) in bytes.iter_mut().zip(sums.as_chunks::<PER_VECTOR>().0.as_chunks::<2>().0) {
        let mut readings = [splat(simd, 0.0); 2];
        for (reading, sums) in readings.iter_mut().zip(sums) {
            let [[a, ..], [b, ..], [c, ..], [d, ..]] = *sums;
            let totals = load(simd, [[a; 4], [b; 4], [c; 4], [d; 4]].as_flattened(), 0);
            let strength = log2(totals).mul_add(LN_2 / 3.0, -3.5);
            *reading = is_total.select(strength, load(simd, sums.as_flattened(), 0) / totals);
        }
        *bytes = quantize(readings, UNIT);
    }
    cast(bytes)
}

/// The values times `unit`, as bytes about [`ZERO`].
#[inline(always)]
fn quantize<S: Simd>([low, high]: [Wide<S>; 2], unit: f32) -> [u8; DEPTH] {
    let unit = splat(low.simd, unit);
    let shorts = rounded_product(low, unit).narrow(rounded_product(high, unit));
    let (low, high) = (shorts + i16::from(ZERO)).split();
    let bytes: i8x32<S> = low.saturating_narrow(high).max(0);
    const { assert!(MOST_UNSIGNED == i8::MAX as u8) };
    cast::<[i8; DEPTH], _>(bytes.into())
}
