//! The network that `training/network.py` defines, for one crop at a time.

use std::f32::consts::LOG2_E;
use std::sync::LazyLock;

use super::attention::{EMBEDDING, MATCHES, Memory};
use super::layer::{Cells, Finish, Layer};
use super::{CROP, Edges, cell_center};
use crate::simd::*;

const OWN: usize = 16;
const WIDTH: usize = 48;
/// The cells along a side that vote.
const VOTERS: usize = 8;
/// Keeps the noise of a flat crop from being amplified.
const CONTRAST_FLOOR: f32 = 0.02;

/// Where each part of a cell's vote begins.
const EDGE_OFFSETS: usize = 0;
const EDGE_WEIGHTS: usize = 4;
const PRESENCE: usize = 12;
const OVERLAP: usize = 13;
const SCORE_WEIGHT: usize = 14;

pub(crate) static WEIGHTS: &[u8] = include_bytes!("weights.bin");
pub(super) static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::read(WEIGHTS));

pub(super) struct Network {
    body: (Layer<3, 2, 3, 16>, Layer<3, 2, 16, 32>, Layer<3, 1, 32, 32>),
    embed: Layer<1, 1, 32, EMBEDDING>,
    own: Layer<1, 1, 32, OWN>,
    gather: Layer<3, 2, { OWN + 2 * MATCHES }, WIDTH>,
    mix: [Layer<3, 1, WIDTH, WIDTH>; 2],
    summary: Layer<1, 1, WIDTH, WIDTH>,
    vote: Layer<1, 1, WIDTH, LANES>,
    place: Cells<WIDTH>,
}

#[derive(Clone)]
pub(super) struct Activations {
    pixels: Cells<3>,
    fine: Cells<16>,
    /// Two layers' outputs, and then the embedding in place of the first.
    coarse: [Cells<32>; 2],
    matched: Cells<{ OWN + 2 * MATCHES }>,
    mixed: [Cells<WIDTH>; 2],
    votes: Cells<LANES>,
}

/// What the network makes of a crop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Output {
    pub edges: Edges,
    /// The logit of the target being in the crop.
    pub presence: f32,
    /// The logit of the IoU to expect of `edges`, if it is.
    pub overlap: f32,
}

impl Activations {
    pub fn new() -> Self {
        Self {
            pixels: Cells::zeros(CROP),
            fine: Cells::zeros(CROP / 2),
            coarse: [(); 2].map(|()| Cells::zeros(CROP / 4)),
            matched: Cells::zeros(CROP / 4),
            mixed: [(); 2].map(|()| Cells::zeros(VOTERS)),
            votes: Cells::zeros(VOTERS),
        }
    }

    /// Of the crop that was last [described](Network::describe).
    pub fn embedding(&self) -> &Cells<EMBEDDING> {
        &self.coarse[0]
    }
}

impl Network {
    fn read(bytes: &[u8]) -> Self {
        let numbers = &mut bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
        let mut network = Self {
            body: (Layer::read(numbers), Layer::read(numbers), Layer::read(numbers)),
            embed: Layer::read(numbers),
            own: Layer::read(numbers),
            gather: Layer::read(numbers),
            mix: [Layer::read(numbers), Layer::read(numbers)],
            summary: Layer::read(numbers),
            vote: Layer::read(numbers),
            place: Cells::zeros(VOTERS),
        };
        for row in 0..VOTERS {
            network
                .place
                .row_mut(row)
                .as_flattened_mut()
                .fill_with(|| numbers.next().unwrap_or(0.0));
        }
        network
    }

    /// `planes` are a crop's red, green and blue.
    pub fn describe(&self, planes: [&[f32]; 3], activations: &mut Activations) {
        let Activations { pixels, fine, coarse: [first, second], matched, .. } = activations;
        normalize_into(planes, pixels);
        self.body.0.apply(pixels, self.body.0.rectified(), fine);
        self.body.1.apply(fine, self.body.1.rectified(), first);
        self.body.2.apply(first, self.body.2.rectified(), second);
        self.embed.apply(second, self.embed.linear(), first);
        self.own.apply(second, self.own.linear(), matched);
    }

    /// For the crop that was last described, given the first view and a recent one.
    pub fn decide(&self, memories: [&Memory; 2], activations: &mut Activations) -> Output {
        let Activations { coarse: [embedding, _], matched, mixed: [first, second], votes, .. } =
            activations;
        for (index, memory) in memories.into_iter().enumerate() {
            memory.read(embedding, matched, OWN + index * MATCHES);
        }
        self.gather.apply(
            matched,
            Finish { added: Some(&self.place), ..self.gather.rectified() },
            first,
        );
        let biases = &self.summarize(first);
        self.mix[0].apply(first, Finish { biases, added: Some(first), floor: 0.0 }, second);
        self.mix[1].apply(second, Finish { added: Some(second), ..self.mix[1].rectified() }, first);
        self.vote.apply(first, self.vote.linear(), votes);
        count(votes)
    }

    /// The next layer's biases, with what the mean of all cells adds to them.
    fn summarize(&self, cells: &Cells<WIDTH>) -> [f32; WIDTH] {
        vectorized!(_simd => {
            let mut totals = [0.0; WIDTH];
            for cell in cells.cells() {
                totals.iter_mut().zip(cell).for_each(|(total, value)| *total += value);
            }
            let mut biases: [_; WIDTH] = std::array::from_fn(|at| self.mix[0].biases[at] + self.summary.biases[at]);
            for (total, weights) in totals.into_iter().zip(self.summary.weights.as_chunks::<WIDTH>().0) {
                let mean = total / (VOTERS * VOTERS) as f32;
                biases.iter_mut().zip(weights).for_each(|(bias, weight)| *bias += mean * weight);
            }
            biases
        })
    }
}

/// By one mean and one deviation for all colours, which keeps their balance.
fn normalize_into(planes: [&[f32]; 3], pixels: &mut Cells<3>) {
    let moments = planes.map(mean_and_variance);
    let mean = moments.iter().map(|(mean, _)| mean).sum::<f32>() / 3.0;
    let variance =
        moments.iter().map(|(own, variance)| variance + (own - mean).powi(2)).sum::<f32>() / 3.0;
    let gain = 1.0 / (variance.sqrt() + CONTRAST_FLOOR);
    let [red, green, blue] = planes.map(|plane| plane.as_chunks::<CROP>().0);
    vectorized!(_simd => {
        for (row, ((red, green), blue)) in red.iter().zip(green).zip(blue).enumerate() {
            for (column, pixel) in pixels.row_mut(row)[..CROP].iter_mut().enumerate() {
                *pixel = [(red[column] - mean) * gain, (green[column] - mean) * gain, (blue[column] - mean) * gain];
            }
        }
    })
}

/// The means of the cells' votes, under a softmax of the weights that they give themselves.
fn count(votes: &Cells<LANES>) -> Output {
    vectorized!(simd => {
        let mut top = splat(simd, f32::MIN);
        for vote in votes.cells() {
            top = top.max(load(simd, vote, 0));
        }
        let (mut edges, mut presence, mut overlap, mut totals) = ([0.0; 4], 0.0, 0.0, splat(simd, 0.0));
        for (cell, vote) in votes.cells().enumerate() {
            let weights = exp2((load(simd, vote, 0) - top) * LOG2_E);
            let center = [cell_center(cell % VOTERS, VOTERS), cell_center(cell / VOTERS, VOTERS)];
            for (side, edge) in edges.iter_mut().enumerate() {
                *edge += weights[EDGE_WEIGHTS + side] * (center[side % 2] + vote[EDGE_OFFSETS + side] / 2.0);
            }
            presence += weights[SCORE_WEIGHT] * vote[PRESENCE];
            overlap += weights[SCORE_WEIGHT] * vote[OVERLAP];
            totals += weights;
        }
        Output {
            edges: std::array::from_fn(|side| edges[side] / totals[EDGE_WEIGHTS + side]),
            presence: presence / totals[SCORE_WEIGHT],
            overlap: overlap / totals[SCORE_WEIGHT],
        }
    })
}
