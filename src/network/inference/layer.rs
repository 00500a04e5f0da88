//! Convolutions of 8-bit activations with 8-bit weights.

use fearless_simd::{i16x32, u8x32};

use crate::simd::bytes::{MOST_UNSIGNED, Words, add_dots};
use crate::simd::*;

/// The byte that stands for 0 where an activation has a sign.
pub(super) const ZERO: u8 = 64;
/// The output channels that are worked out together: the even ones in a vector, and the odd ones.
pub(super) const BLOCK: usize = 2 * LANES;
/// The bytes in a word.
pub(super) const WORD: usize = 4;

/// A square of cells, inside a border of one cell. Each cell keeps its channels together.
#[derive(Clone)]
pub(super) struct Cells {
    side: usize,
    words_per_cell: usize,
    words: Buffer<i32>,
    /// Whether [`pad`](Self::pad) copies the edge into the border, which is otherwise constant.
    repeats_edge: bool,
}

impl Cells {
    pub fn new(side: usize, channels: usize, border: u8) -> Self {
        let words_per_cell = channels / WORD;
        let len = (side + 2).pow(2) * words_per_cell;
        let words = Buffer::from_fn(len, |_| i32::from_le_bytes([border; WORD]));
        Self { side, words_per_cell, words, repeats_edge: false }
    }

    pub fn with_repeated_edge(self, repeats_edge: bool) -> Self {
        Self { repeats_edge, ..self }
    }

    /// Brings the border up to date, after the cells have changed.
    pub fn pad(&mut self) {
        if !self.repeats_edge {
            return;
        }
        let (cell, row) = (self.words_per_cell, self.words_per_cell * (self.side + 2));
        for words in self.words[row..].chunks_exact_mut(row).take(self.side) {
            words.copy_within(cell..2 * cell, 0);
            words.copy_within(row - 2 * cell..row - cell, row - cell);
        }
        let last = self.side * row;
        self.words.copy_within(row..2 * row, 0);
        self.words.copy_within(last..last + row, last + row);
    }

    pub fn side(&self) -> usize {
        self.side
    }

    /// Without the border.
    #[inline(always)]
    fn row(&self, row: usize) -> &[u8] {
        let start = ((row + 1) * (self.side + 2) + 1) * self.words_per_cell;
        bytemuck::cast_slice(&self.words[start..start + self.side * self.words_per_cell])
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [i32] {
        let start = ((row + 1) * (self.side + 2) + 1) * self.words_per_cell;
        &mut self.words[start..start + self.side * self.words_per_cell]
    }
}

/// A convolution, with its batch normalisation folded in.
pub(super) struct Layer {
    kernel: usize,
    stride: usize,
    /// The words of a cell that it reads, which are the first ones.
    inputs: usize,
    /// By block, row, column, word of inputs, and then output.
    weights: Buffer<i32>,
    /// What each output's sum starts from, and what it is multiplied by.
    biases: Vec<[[i32; LANES]; 2]>,
    scales: Vec<[[f32; LANES]; 2]>,
}

/// Where a layer's results go.
pub(super) enum Output<'a> {
    /// Rectified, into the first channels of each cell.
    Cells(&'a mut Cells),
    /// The same after other cells were added, which have the same side or half of it.
    Sum(&'a mut Cells, &'a Cells),
    /// As they are, cell after cell.
    Floats(&'a mut [f32]),
}

impl Layer {
    /// Takes the next layer off `stored`. `training/export.py` has the format.
    pub fn read(stored: &mut &[[u8; WORD]]) -> Self {
        let mut take = |words: usize| stored.split_off(..words).expect("the weights are whole");
        let [kernel, stride, inputs, outputs] = take(1)[0].map(usize::from);
        let (inputs, taps) = (inputs / WORD, kernel * kernel * inputs / WORD);
        let (weights, biases, scales) = (take(outputs * taps), take(outputs), take(outputs));
        let channel = |block: usize, lane: usize| block * BLOCK + lane % LANES * 2 + lane / LANES;
        let by_block = |words: &[[u8; WORD]]| {
            let lanes = |block| std::array::from_fn(|lane| words[channel(block, lane)]);
            Vec::<[_; BLOCK]>::from_iter((0..outputs / BLOCK).map(lanes))
        };
        let weight = |at: usize| {
            let (block, tap) = (at / BLOCK / taps, at / BLOCK % taps);
            i32::from_le_bytes(weights[channel(block, at % BLOCK) * taps + tap])
        };
        let biases = by_block(biases).into_iter().map(|words| words.map(i32::from_le_bytes));
        let scales = by_block(scales).into_iter().map(|words| words.map(f32::from_le_bytes));
        Self {
            kernel,
            stride,
            inputs,
            weights: Buffer::from_fn(outputs * taps, weight),
            biases: biases.map(bytemuck::cast).collect(),
            scales: scales.map(bytemuck::cast).collect(),
        }
    }

    pub fn apply(&self, input: &Cells, output: Output) {
        // A tile is as many cells as have their sums in the CPU's registers. It must divide a row.
        vectorized!(simd => match native_lanes(simd) {
            LANES if input.side.is_multiple_of(6) => self.apply_in_tiles::<_, 6>(simd, input, output),
            LANES => self.apply_in_tiles::<_, 4>(simd, input, output),
            _ => self.apply_in_tiles::<_, 2>(simd, input, output),
        })
    }

    #[inline(always)]
    fn apply_in_tiles<S: Simd, const TILE: usize>(
        &self,
        simd: S,
        input: &Cells,
        mut output: Output,
    ) {
        let (side, blocks) = (input.side / self.stride, self.biases.len());
        for (block, &[even, odd]) in self.scales.iter().enumerate() {
            let scales = [even.simd_into(simd), odd.simd_into(simd)];
            for row in 0..side {
                for left in (0..side / TILE).map(|tile| tile * TILE) {
                    let sums = self.sum::<S, TILE>(simd, input, block, (row, left));
                    match &mut output {
                        Output::Cells(cells) => {
                            rectify(sums, scales, None, cells, block, (row, left))
                        }
                        Output::Sum(cells, skip) => {
                            rectify(sums, scales, Some(skip), cells, block, (row, left))
                        }
                        Output::Floats(floats) => {
                            for (cell, [even, odd]) in sums.into_iter().enumerate() {
                                let (even, odd): (Wide<S>, Wide<S>) =
                                    (even.to_float(), odd.to_float());
                                let (low, high) = (even * scales[0]).interleave(odd * scales[1]);
                                let at = ((row * side + left + cell) * blocks + block) * BLOCK;
                                store(low, floats, at);
                                store(high, floats, at + LANES);
                            }
                        }
                    }
                }
            }
        }
    }

    /// One block of outputs, for a tile of cells from column `left` on.
    #[inline(always)]
    fn sum<S: Simd, const TILE: usize>(
        &self,
        simd: S,
        input: &Cells,
        block: usize,
        (row, left): (usize, usize),
    ) -> [[Words<S>; 2]; TILE] {
        let Self { kernel, stride, .. } = *self;
        let [even, odd] = self.biases[block];
        let mut sums = [[even.simd_into(simd), odd.simd_into(simd)]; TILE];
        // A row of the kernel meets one run of the input's words, which are taken in pairs.
        let (run, inset) = (kernel * self.inputs / 2, usize::from(kernel == 1));
        let (words, weights) =
            (&input.words[..], self.weights.as_chunks::<LANES>().0.as_chunks::<4>().0);
        for kernel_row in 0..kernel {
            let weights = &weights[(block * kernel + kernel_row) * run..][..run];
            let first =
                (row * stride + kernel_row + inset) * (input.side + 2) + left * stride + inset;
            let mut runs = [&[][..]; TILE];
            for (cell, slot) in runs.iter_mut().enumerate() {
                *slot =
                    &words[(first + cell * stride) * input.words_per_cell..].as_chunks().0[..run];
            }
            for pair in 0..run {
                let [first_even, first_odd, second_even, second_odd] = weights[pair];
                let even = [first_even.simd_into(simd), second_even.simd_into(simd)];
                let odd = [first_odd.simd_into(simd), second_odd.simd_into(simd)];
                for (sums, words) in sums.iter_mut().zip(runs) {
                    *sums =
                        [add_dots(sums[0], words[pair], even), add_dots(sums[1], words[pair], odd)];
                }
            }
        }
        sums
    }
}

#[inline(always)]
fn rectify<S: Simd, const TILE: usize>(
    sums: [[Words<S>; 2]; TILE],
    scales: [Wide<S>; 2],
    skip: Option<&Cells>,
    output: &mut Cells,
    block: usize,
    (row, left): (usize, usize),
) {
    let simd = scales[0].simd;
    let mut values = [i16x32::splat(simd, 0); TILE];
    for (values, [even, odd]) in values.iter_mut().zip(sums) {
        let even = rounded_product(even.to_float(), scales[0]);
        let odd = rounded_product(odd.to_float(), scales[1]);
        *values = (even & 0xffff | odd << 16).bitcast();
    }
    if let Some(skip) = skip {
        let halving = usize::from(skip.side < output.side);
        let (blocks, per_cell) =
            (skip.row(row >> halving).as_chunks().0, skip.words_per_cell * WORD / BLOCK);
        for (cell, values) in values.iter_mut().enumerate() {
            let added = blocks[((left + cell) >> halving) * per_cell + block];
            let (low, high) = u8x32::load_array(simd, added).widen();
            *values += low.combine(high).bitcast::<i16x32<S>>();
        }
    }
    let per_cell = output.words_per_cell;
    let words = output.row_mut(row);
    for (pair, [first, second]) in values.as_chunks().0.iter().enumerate() {
        let bytes = first.saturating_narrow(*second).max(0);
        const { assert!(MOST_UNSIGNED == i8::MAX as u8) };
        let (first, second) = bytes.bitcast::<Words<S>>().split();
        let at = (left + 2 * pair) * per_cell + block * BLOCK / WORD;
        first.store_slice(&mut words[at..][..BLOCK / WORD]);
        second.store_slice(&mut words[at + per_cell..][..BLOCK / WORD]);
    }
}

/// Words whose low halves are `a · b`, rounded.
#[inline(always)]
pub(super) fn rounded_product<S: Simd>(a: Wide<S>, b: Wide<S>) -> Words<S> {
    // Added to this, a small number is rounded into the last bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    a.mul_add(b, ROUNDER).bitcast()
}
