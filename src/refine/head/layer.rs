//! Convolutions in 16-bit fixed point, on cells that keep their channels together.

use std::array::from_fn;

use fearless_simd::i32x16;

use crate::simd::pairs::{self, DotSums, Pairs};
use crate::simd::*;

/// The bits after the point: of an activation, which is cut off at ±64, and of a stored number.
const ACTIVATION_BITS: u32 = 9;
const WEIGHT_BITS: u32 = 12;
/// An activation of 1.
pub(super) const UNIT: f32 = (1 << ACTIVATION_BITS) as f32;
/// The words that hold [`LANES`] channels.
const BLOCK: usize = LANES / 2;

/// A square of cells, inside a border of zeros. Each has `PAIRS` words of two channels.
#[derive(Clone)]
pub(super) struct Cells<const SIDE: usize, const PAIRS: usize>(Buffer<i32>);

impl<const SIDE: usize, const PAIRS: usize> Cells<SIDE, PAIRS> {
    pub fn zeros() -> Self {
        Self(Buffer::zeros((SIDE + 2) * (SIDE + 2) * PAIRS))
    }

    pub fn read(numbers: &mut impl Iterator<Item = i16>) -> Self {
        let (mut cells, mut next) = (Self::zeros(), || numbers.next().unwrap_or(0));
        let mut next = || (f32::from(next()) * UNIT / (1 << WEIGHT_BITS) as f32).round() as i16;
        for row in 0..SIDE {
            cells.row_mut(row).as_flattened_mut().fill_with(|| pairs::word(next(), next()));
        }
        cells
    }

    /// Without the border.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[[i32; PAIRS]] {
        &self.0.as_chunks().0[(row + 1) * (SIDE + 2) + 1..][..SIDE]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [[i32; PAIRS]] {
        &mut self.0.as_chunks_mut().0[(row + 1) * (SIDE + 2) + 1..][..SIDE]
    }
}

/// A kernel of `K` × `K` cells, from `IN` pairs of channels to `OUT`, which are a multiple of [`BLOCK`].
pub(super) struct Layer<const K: usize, const IN: usize, const OUT: usize> {
    /// By block of outputs, row, column, pair of inputs, and output.
    weights: Buffer<i32>,
    /// On the scale of the sums, with the half that rounds them.
    biases: Buffer<i32>,
}

/// What becomes of a layer's sums.
#[derive(Clone, Copy)]
pub(super) enum Finish<'a, const SIDE: usize, const OUT: usize> {
    Linear,
    Rectified,
    RectifiedWith(&'a Cells<SIDE, OUT>),
}

impl<const K: usize, const IN: usize, const OUT: usize> Layer<K, IN, OUT> {
    const TAPS: usize = K * K * IN;

    /// The weights come by row, column, input and output, and then the biases.
    pub fn read(numbers: &mut impl Iterator<Item = i16>) -> Self {
        let stored = Vec::from_iter(numbers.take((2 * Self::TAPS + 1) * 2 * OUT));
        let (weights, biases) = stored.split_at(2 * Self::TAPS * 2 * OUT);
        Self {
            weights: Buffer::from_fn(Self::TAPS * 2 * OUT, |at| {
                let (block, tap) = (at / LANES / Self::TAPS, at / LANES % Self::TAPS);
                let first = 2 * tap * 2 * OUT + block * LANES + at % LANES;
                pairs::word(weights[first], weights[first + 2 * OUT])
            }),
            biases: Buffer::from_fn(2 * OUT, |at| {
                (i32::from(biases[at]) << ACTIVATION_BITS) + (1 << (WEIGHT_BITS - 1))
            }),
        }
    }

    /// Fills the first `OUT` pairs of `output`. The stride is the ratio of the two sides.
    #[inline(never)]
    pub fn apply<const FROM: usize, const TO: usize, const ALL: usize>(
        &self,
        input: &Cells<FROM, IN>,
        finish: Finish<TO, OUT>,
        output: &mut Cells<TO, ALL>,
    ) {
        vectorized!(simd => self.apply_with(simd, input, finish, output))
    }

    /// A tile is as many cells as have their sums in the CPU's registers.
    #[inline(always)]
    fn apply_with<S: Simd, const FROM: usize, const TO: usize, const ALL: usize>(
        &self,
        simd: S,
        input: &Cells<FROM, IN>,
        finish: Finish<TO, OUT>,
        output: &mut Cells<TO, ALL>,
    ) {
        if const { Native::<S>::LEN == LANES && TO >= 8 } {
            self.tiles::<S, 8, FROM, TO, ALL>(simd, input, finish, output);
        } else if const { Native::<S>::LEN >= LANES / 2 } {
            self.tiles::<S, 4, FROM, TO, ALL>(simd, input, finish, output);
        } else {
            self.tiles::<S, 2, FROM, TO, ALL>(simd, input, finish, output);
        }
    }

    #[inline(always)]
    fn tiles<S: Simd, const TILE: usize, const FROM: usize, const TO: usize, const ALL: usize>(
        &self,
        simd: S,
        input: &Cells<FROM, IN>,
        finish: Finish<TO, OUT>,
        output: &mut Cells<TO, ALL>,
    ) {
        let (stride, inset, input) = (FROM / TO, 1 - K / 2, &input.0[..]);
        let floor = if matches!(finish, Finish::Linear) { i16::MIN } else { 0 };
        for (block, weights) in self.weights.as_chunks().0.chunks_exact(Self::TAPS).enumerate() {
            let (biases, own) = (pairs::load(simd, &self.biases, block * LANES), block * BLOCK);
            for row in 0..TO {
                let outputs = output.row_mut(row);
                for left in (0..TO / TILE).map(|tile| tile * TILE) {
                    let mut sums = [DotSums::zero(simd); TILE];
                    for (kernel_row, weights) in weights.chunks_exact(K * IN).enumerate() {
                        // A kernel's row is one run of the input, and each cell's starts a step later.
                        let start = (row * stride + kernel_row + inset) * (FROM + 2);
                        let run = &input[(start + left * stride + inset) * IN..];
                        add_products(simd, weights, (run, stride * IN), &mut sums);
                    }
                    for (index, [a, b]) in sums.as_chunks().0.iter().enumerate() {
                        let cells: [_; 2] = from_fn(|second| left + 2 * index + second);
                        let (a, b) = (a.total() + biases, b.total() + biases);
                        let mut values = (a >> WEIGHT_BITS).saturating_narrow(b >> WEIGHT_BITS);
                        if let Finish::RectifiedWith(added) = finish {
                            let [a, b] =
                                cells.map(|cell| &added.row(row)[cell].as_chunks().0[block]);
                            values = values.saturating_add(
                                pairs::channels(simd, a).combine(pairs::channels(simd, b)),
                            );
                        }
                        let (a, b) = values.max(floor).bitcast::<i32x16<S>>().split();
                        a.store_slice(&mut outputs[cells[0]][own..own + BLOCK]);
                        b.store_slice(&mut outputs[cells[1]][own..own + BLOCK]);
                    }
                }
            }
        }
    }
}

/// Adds to each of the `sums` the products of `vectors` with its own run of words. A run starts `step`
/// words after the last one's start.
#[inline(always)]
pub(super) fn add_products<S: Simd, const TILE: usize>(
    simd: S,
    vectors: &[[i32; LANES]],
    (words, step): (&[i32], usize),
    sums: &mut [DotSums<S>; TILE],
) {
    let words = &words[..(TILE - 1) * step + vectors.len()];
    for (tap, vector) in vectors.iter().enumerate() {
        let vector = pairs::load(simd, vector, 0);
        for (run, sum) in sums.iter_mut().enumerate() {
            sum.add(vector, Pairs::splat(simd, words[run * step + tap]));
        }
    }
}
