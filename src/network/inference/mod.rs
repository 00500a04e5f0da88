//! The layers that `training/network.py` defines, and the room that they work in.

mod layer;
mod matching;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use nalgebra::Vector2;

pub(crate) use matching::Memory;

use crate::simd::bytes::MOST_UNSIGNED;
use crate::simd::*;
use layer::{BLOCK, Cells, Layer, Output, ZERO};
use matching::Embedding;

/// The pixels along a side of a crop.
pub(crate) const CROP: usize = 96;
/// The side of a crop over that of the box that it is cut around.
pub(crate) const CONTEXT: f32 = 3.0;
/// The cells along a side of the output.
pub(crate) const CELLS: usize = 12;
/// The channels that describe a cell of the crop alone.
const FEATURES: usize = 96;

/// Unpacked once, for all the trackers of a process.
pub(crate) static LAYERS: LazyLock<Layers> = LazyLock::new(Layers::read);

pub(crate) struct Layers {
    stem: Layer,
    fine: Layer,
    to_middle: Layer,
    middle: Layer,
    to_coarse: Layer,
    coarse: Layer,
    top_down: Layer,
    lateral: Layer,
    embedding: Layer,
    fusion: Layer,
    local: Layer,
    to_wide: Layer,
    wide: Layer,
    from_wide: Layer,
    last: Layer,
    output: Layer,
}

/// What the network says of one cell: a score, the logarithms of twice the distances to the target's left,
/// top, right and bottom, and the logit of the IoU to expect. The rest is padding.
pub(crate) type CellOutput = [f32; BLOCK];

#[derive(Clone)]
pub(crate) struct Activations {
    input: Cells,
    fine: [Cells; 2],
    middle: [Cells; 2],
    coarse: [Cells; 2],
    wide: [Cells; 2],
    from_wide: Cells,
    /// A cell's features, and then its matches with the two templates.
    joined: Cells,
    embeddings: Buffer,
    outputs: Buffer,
}

impl Activations {
    pub fn new() -> Self {
        let cells = |side, channels| Cells::new(side, channels, 0);
        let pair = |side, channels| [cells(side, channels), cells(side, channels)];
        let floats =
            |bytes_per_cell| Buffer::zeros(CELLS * CELLS * bytes_per_cell / size_of::<f32>());
        Self {
            input: Cells::new(CROP, 4, ZERO),
            fine: pair(2 * CELLS, 32),
            middle: pair(CELLS, 64),
            coarse: pair(CELLS / 2, 128),
            wide: pair(CELLS / 2, FEATURES),
            from_wide: cells(CELLS / 2, 64),
            joined: cells(CELLS, FEATURES + 2 * matching::CHANNELS),
            embeddings: floats(size_of::<Embedding>()),
            outputs: floats(size_of::<CellOutput>()),
        }
    }

    /// Of the crop that was last described.
    pub fn embeddings(&self) -> &[Embedding] {
        bytemuck::cast_slice(&self.embeddings)
    }
}

impl Layers {
    fn read() -> Self {
        let stored = &mut include_bytes!("weights.bin").as_chunks().0;
        let mut next = || Layer::read(stored);
        Self {
            stem: next(),
            fine: next(),
            to_middle: next(),
            middle: next(),
            to_coarse: next(),
            coarse: next(),
            top_down: next(),
            lateral: next(),
            embedding: next(),
            fusion: next(),
            local: next(),
            to_wide: next(),
            wide: next(),
            from_wide: next(),
            last: next(),
            output: next(),
        }
    }

    /// The backbone, for a crop's red, green and blue planes. It needs no template.
    pub fn describe(&self, pixels: &[u8], activations: &mut Activations) {
        let Activations { input, fine, middle, coarse, wide: [top, _], joined, embeddings, .. } =
            activations;
        encode(pixels, input);
        residual_stage([&self.stem, &self.fine], input, fine);
        residual_stage([&self.to_middle, &self.middle], &fine[1], middle);
        residual_stage([&self.to_coarse, &self.coarse], &middle[1], coarse);
        self.top_down.apply(&coarse[1], Output::Cells(top));
        self.lateral.apply(&middle[1], Output::Sum(joined, top));
        self.embedding.apply(joined, Output::Floats(embeddings));
        matching::normalize(embeddings);
    }

    /// The head, for the crop that was last described, and the initial and the online template.
    pub fn predict<'a>(
        &self,
        memories: [&Memory; 2],
        activations: &'a mut Activations,
    ) -> &'a [CellOutput] {
        let Activations { middle, wide, from_wide, joined, embeddings, outputs, .. } = activations;
        for (index, memory) in memories.into_iter().enumerate() {
            let first = FEATURES + index * matching::CHANNELS;
            memory.compare(bytemuck::cast_slice(embeddings), joined, first);
        }
        residual_stage([&self.fusion, &self.local], joined, middle);
        let [last, local] = middle;
        residual_stage([&self.to_wide, &self.wide], local, wide);
        self.from_wide.apply(&wide[1], Output::Cells(from_wide));
        self.last.apply(local, Output::Sum(last, from_wide));
        self.output.apply(last, Output::Floats(outputs));
        outputs.as_chunks().0
    }
}

/// From the middle of a crop, in sides of the box that the crop was cut around.
pub(crate) fn cell_center(index: usize) -> Vector2<f32> {
    let cell = Vector2::new(index % CELLS, index / CELLS).cast::<f32>();
    cell.add_scalar((1.0 - CELLS as f32) / 2.0) * (CONTEXT / CELLS as f32)
}

/// Two layers, the second of which is added to its input. The result is in the second cells.
fn residual_stage([entry, block]: [&Layer; 2], input: &Cells, [first, second]: &mut [Cells; 2]) {
    entry.apply(input, Output::Cells(first));
    block.apply(first, Output::Sum(second, first));
}

/// Red, green and blue at half their values, and grey against the crop's own contrast.
fn encode(pixels: &[u8], input: &mut Cells) {
    const CONTRAST: f32 = 18.0;
    const LEAST_DEVIATION: f32 = 5.0;
    const BITS: u32 = 16;
    let [red, green, blue] =
        [0, 1, 2].map(|plane| pixels[plane * CROP * CROP..].as_chunks::<CROP>().0);
    vectorized!(_simd => {
        let (mut sum, mut squares) = (0.0, 0.0);
        for row in 0..CROP {
            let (mut row_sum, mut row_squares) = (0u32, 0u32);
            for column in 0..CROP {
                let grey = u32::from(red[row][column]) + u32::from(green[row][column]) + u32::from(blue[row][column]);
                (row_sum, row_squares) = (row_sum.wrapping_add(grey), row_squares.wrapping_add(grey * grey));
            }
            (sum, squares) = (sum + f64::from(row_sum), squares + f64::from(row_squares));
        }
        let mean = sum / (CROP * CROP) as f64;
        let deviation = (squares / (CROP * CROP) as f64 - mean * mean).abs().sqrt() as f32 / 3.0;
        let gain = CONTRAST / (deviation + LEAST_DEVIATION) / 3.0 * (1 << BITS) as f32;
        let offset = (f32::from(ZERO) + 0.5) * (1 << BITS) as f32 - gain * mean as f32;
        let (gain, offset) = (gain as i32, offset as i32);
        for row in 0..CROP {
            for (column, word) in input.row_mut(row)[..CROP].iter_mut().enumerate() {
                let (red, green, blue) = (i32::from(red[row][column]), i32::from(green[row][column]), i32::from(blue[row][column]));
                let grey = (red + green + blue).wrapping_mul(gain).wrapping_add(offset) >> BITS;
                *word = red >> 1 | green >> 1 << 8 | blue >> 1 << 16 | grey.clamp(0, MOST_UNSIGNED.into()) << 24;
            }
        }
    })
}
