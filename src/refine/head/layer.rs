//! Convolutions, on cells that keep their channels together.

use crate::simd::*;

/// A square of cells with `C` channels each, inside a border of zeros.
#[derive(Clone)]
pub(super) struct Cells<const C: usize> {
    side: usize,
    values: Buffer,
}

impl<const C: usize> Cells<C> {
    pub fn zeros(side: usize) -> Self {
        Self { side, values: Buffer::zeros((side + 2) * (side + 2) * C) }
    }

    /// Without the border.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[[f32; C]] {
        &self.values.as_chunks().0[(row + 1) * (self.side + 2) + 1..][..self.side]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [[f32; C]] {
        &mut self.values.as_chunks_mut().0[(row + 1) * (self.side + 2) + 1..][..self.side]
    }

    pub fn cells(&self) -> impl Iterator<Item = &[f32; C]> {
        (0..self.side).flat_map(|row| self.row(row))
    }
}

/// A kernel of `K` × `K` cells, from `IN` channels to `OUT`, which is a multiple of [`LANES`].
#[derive(Clone)]
pub(super) struct Layer<const K: usize, const STRIDE: usize, const IN: usize, const OUT: usize> {
    /// By row, column, input and output.
    pub weights: Buffer,
    pub biases: [f32; OUT],
}

/// What becomes of a layer's sums.
#[derive(Clone, Copy)]
pub(super) struct Finish<'a, const OUT: usize> {
    pub biases: &'a [f32; OUT],
    pub added: Option<&'a Cells<OUT>>,
    /// 0 for a rectifier.
    pub floor: f32,
}

impl<const K: usize, const STRIDE: usize, const IN: usize, const OUT: usize>
    Layer<K, STRIDE, IN, OUT>
{
    pub fn read(numbers: &mut impl Iterator<Item = f32>) -> Self {
        let mut next = |_| numbers.next().unwrap_or(0.0);
        Self {
            weights: Buffer::from_fn(K * K * IN * OUT, &mut next),
            biases: std::array::from_fn(next),
        }
    }

    pub fn linear(&self) -> Finish<'_, OUT> {
        Finish { biases: &self.biases, added: None, floor: f32::MIN }
    }

    pub fn rectified(&self) -> Finish<'_, OUT> {
        Finish { floor: 0.0, ..self.linear() }
    }

    /// Fills the first `OUT` channels of `output`.
    pub fn apply<const ALL: usize>(
        &self,
        input: &Cells<IN>,
        finish: Finish<OUT>,
        output: &mut Cells<ALL>,
    ) {
        vectorized!(simd => {
            for row in 0..output.side {
                self.apply_to_row(simd, input, row, finish, output.row_mut(row));
            }
        })
    }

    /// A tile is as many sums as stay in the CPU's registers.
    #[inline(always)]
    pub fn apply_to_row<S: Simd, const ALL: usize>(
        &self,
        simd: S,
        input: &Cells<IN>,
        row: usize,
        finish: Finish<OUT>,
        output: &mut [[f32; ALL]],
    ) {
        if const { Native::<S>::LEN < LANES && OUT.is_multiple_of(3 * LANES) } {
            self.tiles::<S, 4, 3, ALL>(simd, input, row, finish, output);
        } else if const { Native::<S>::LEN < LANES } {
            self.tiles::<S, 4, 2, ALL>(simd, input, row, finish, output);
        } else if const { OUT.is_multiple_of(3 * LANES) } {
            self.tiles::<S, 8, 3, ALL>(simd, input, row, finish, output);
        } else if const { OUT.is_multiple_of(2 * LANES) } {
            self.tiles::<S, 8, 2, ALL>(simd, input, row, finish, output);
        } else {
            self.tiles::<S, 8, 1, ALL>(simd, input, row, finish, output);
        }
    }

    #[inline(always)]
    fn tiles<S: Simd, const CELLS: usize, const VECTORS: usize, const ALL: usize>(
        &self,
        simd: S,
        input: &Cells<IN>,
        row: usize,
        finish: Finish<OUT>,
        output: &mut [[f32; ALL]],
    ) {
        let (lanes, inset) = (native_lanes(simd), 1 - K / 2);
        let weights = self.weights.as_chunks::<OUT>().0;
        for first in (0..OUT / (VECTORS * lanes)).map(|part| part * VECTORS * lanes) {
            for (tile, outputs) in output.as_chunks_mut::<CELLS>().0.iter_mut().enumerate() {
                let mut sums = [[splat_native(simd, 0.0); VECTORS]; CELLS];
                for kernel_row in 0..K {
                    // A kernel's row is one run of the input, and each cell's run starts a step later.
                    let start = (row * STRIDE + kernel_row + inset) * (input.side + 2)
                        + tile * CELLS * STRIDE
                        + inset;
                    let run = &input.values[start * IN..][..((CELLS - 1) * STRIDE + K) * IN];
                    for (tap, weights) in
                        weights[kernel_row * K * IN..][..K * IN].iter().enumerate()
                    {
                        let mut taps = sums[0];
                        for (vector, slot) in taps.iter_mut().enumerate() {
                            *slot = load_native(simd, weights, first + vector * lanes);
                        }
                        for (cell, sums) in sums.iter_mut().enumerate() {
                            let value = splat_native(simd, run[cell * STRIDE * IN + tap]);
                            for (sum, weight) in sums.iter_mut().zip(taps) {
                                *sum = weight.mul_add(value, *sum);
                            }
                        }
                    }
                }
                for (cell, (sums, output)) in sums.into_iter().zip(outputs).enumerate() {
                    for (vector, mut sum) in sums.into_iter().enumerate() {
                        let at = first + vector * lanes;
                        sum += load_native(simd, finish.biases, at);
                        if let Some(added) = finish.added {
                            sum += load_native(simd, &added.row(row)[tile * CELLS + cell], at);
                        }
                        store_native(simd, sum.max(finish.floor), output, at);
                    }
                }
            }
        }
    }
}
