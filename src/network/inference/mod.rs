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

/// The pixels along a side of an output cell, and the cells along a side of the box that a crop is cut around.
const CELL_SIZE: usize = 8;
const CELLS_PER_BOX: f32 = 4.0;
/// The channels that describe a cell of the crop alone.
const FEATURES: usize = 96;

/// How much of its surroundings a crop shows of a box. The layers are convolutions, so the same weights
/// serve both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extent {
    /// Three times the box on each axis, as in training.
    Wide,
    /// Twice the box. It takes under half the time, and recognises the target a little less well.
    Narrow,
}

impl Extent {
    /// Along a side of the output.
    pub const fn cells(self) -> usize {
        match self {
            Self::Narrow => 8,
            Self::Wide => 12,
        }
    }

    /// Along a side of the crop.
    pub const fn pixels(self) -> usize {
        self.cells() * CELL_SIZE
    }

    /// The crop's side over the box's.
    pub const fn context(self) -> f32 {
        self.cells() as f32 / CELLS_PER_BOX
    }

    /// What is added to the network's log-odds. It scores the same target lower with less context.
    pub const fn log_odds_offset(self) -> f32 {
        match self {
            Self::Narrow => 1.2,
            Self::Wide => 0.0,
        }
    }

    /// From the middle of the crop, in sides of the box.
    pub fn cell_center(self, index: usize) -> Vector2<f32> {
        let cell = Vector2::new(index % self.cells(), index / self.cells()).cast::<f32>();
        cell.add_scalar((1.0 - self.cells() as f32) / 2.0) / CELLS_PER_BOX
    }
}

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
    extent: Extent,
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
    pub fn new(extent: Extent) -> Self {
        let side = extent.cells();
        let cells = |side, channels| Cells::new(side, channels, 0);
        let pair = |side, channels| [cells(side, channels), cells(side, channels)];
        let floats =
            |bytes_per_cell| Buffer::zeros(side * side * bytes_per_cell / size_of::<f32>());
        // The network knows a constant border as the end of a wide crop, far from the target. In a narrow
        // crop the target is near the border, so the finer layers see their edge repeated instead.
        let padded = |cells: Cells| cells.with_repeated_edge(extent == Extent::Narrow);
        Self {
            extent,
            input: padded(Cells::new(extent.pixels(), 4, ZERO)),
            fine: pair(2 * side, 32).map(padded),
            middle: pair(side, 64).map(padded),
            coarse: pair(side / 2, 128),
            wide: pair(side / 2, FEATURES),
            from_wide: cells(side / 2, 64),
            joined: cells(side, FEATURES + 2 * matching::CHANNELS),
            embeddings: floats(size_of::<Embedding>()),
            outputs: floats(size_of::<CellOutput>()),
        }
    }

    /// Of the crop that was last described.
    fn embeddings(&self) -> &[Embedding] {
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
        input.pad();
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

/// Two layers, the second of which is added to its input. The result is in the second cells.
fn residual_stage([entry, block]: [&Layer; 2], input: &Cells, [first, second]: &mut [Cells; 2]) {
    entry.apply(input, Output::Cells(first));
    first.pad();
    block.apply(first, Output::Sum(second, first));
    second.pad();
}

/// Red, green and blue at half their values, and grey against the crop's own contrast.
fn encode(pixels: &[u8], input: &mut Cells) {
    const CONTRAST: f32 = 18.0;
    const LEAST_DEVIATION: f32 = 5.0;
    const BITS: u32 = 16;
    let side = input.side();
    let (red, rest) = pixels.split_at(side * side);
    let (green, blue) = rest.split_at(side * side);
    let rows = || red.chunks_exact(side).zip(green.chunks_exact(side)).zip(blue.chunks_exact(side));
    vectorized!(_simd => {
        let (mut sum, mut squares) = (0.0, 0.0);
        for ((red, green), blue) in rows() {
            let (mut row_sum, mut row_squares) = (0u32, 0u32);
            for ((&red, &green), &blue) in red.iter().zip(green).zip(blue) {
                let grey = u32::from(red) + u32::from(green) + u32::from(blue);
                (row_sum, row_squares) = (row_sum.wrapping_add(grey), row_squares.wrapping_add(grey * grey));
            }
            (sum, squares) = (sum + f64::from(row_sum), squares + f64::from(row_squares));
        }
        let mean = sum / (side * side) as f64;
        let deviation = (squares / (side * side) as f64 - mean * mean).abs().sqrt() as f32 / 3.0;
        let gain = CONTRAST / (deviation + LEAST_DEVIATION) / 3.0 * (1 << BITS) as f32;
        let offset = (f32::from(ZERO) + 0.5) * (1 << BITS) as f32 - gain * mean as f32;
        let (gain, offset) = (gain as i32, offset as i32);
        for (row, ((red, green), blue)) in rows().enumerate() {
            for (word, ((&red, &green), &blue)) in input.row_mut(row).iter_mut().zip(red.iter().zip(green).zip(blue)) {
                let (red, green, blue) = (i32::from(red), i32::from(green), i32::from(blue));
                let grey = (red + green + blue).wrapping_mul(gain).wrapping_add(offset) >> BITS;
                *word = red >> 1 | green >> 1 << 8 | blue >> 1 << 16 | grey.clamp(0, MOST_UNSIGNED.into()) << 24;
            }
        }
    })
}
