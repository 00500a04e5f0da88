//! The network that `training/network.py` defines, for one crop at a time. Widths are in pairs of
//! channels.

use std::f32::consts::LOG2_E;
use std::sync::LazyLock;

use fearless_simd::i32x8;

use super::attention::{EMBEDDING, MATCHES, QUERIES, View};
use super::layer::Finish::{Linear, Rectified, RectifiedWith};
use super::layer::{Cells, Layer, UNIT};
use super::{CROP, Edges, cell_center};
use crate::features::{Color, FeatureExtractor, Patch};
use crate::simd::*;

const OWN: usize = 8;
const WIDTH: usize = 24;
const COARSE_WIDTH: usize = 32;
/// The cells along a side that vote.
const VOTERS: usize = 8;
/// Keeps the noise of a flat crop from being amplified.
const CONTRAST_FLOOR: f32 = 0.02;
/// They bring a pixel's channels to about the same range.
const GREY_GAIN: f32 = 3.0;
const CHROMA_GAIN: f32 = 2.0;
/// A few bright pixels in a flat crop are cut off here.
const MOST_INPUT: f32 = 32.0;

/// Where each part of a cell's vote begins.
const EDGE_OFFSETS: usize = 0;
const EDGE_WEIGHTS: usize = 4;
const PRESENCE: usize = 12;
const OVERLAP: usize = 13;
const SCORE_WEIGHT: usize = 14;

pub(crate) static WEIGHTS: &[u8] = include_bytes!("weights.bin");
pub(super) static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::read(WEIGHTS));

pub(super) struct Network {
    body: (Layer<3, 2, 8>, Layer<3, 8, 16>, Layer<3, 16, 16>),
    embed: Layer<1, 16, EMBEDDING>,
    own: Layer<1, 16, OWN>,
    gather: Layer<3, { OWN + MATCHES }, WIDTH>,
    coarse: (Layer<3, WIDTH, COARSE_WIDTH>, Layer<3, COARSE_WIDTH, COARSE_WIDTH>),
    spread: Layer<1, COARSE_WIDTH, WIDTH>,
    mix: [Layer<3, WIDTH, WIDTH>; 2],
    vote: Layer<1, WIDTH, { LANES / 2 }>,
    place: Cells<VOTERS, WIDTH>,
}

#[derive(Clone)]
pub(super) struct Activations {
    colors: Buffer,
    pixels: Cells<CROP, 2>,
    fine: Cells<{ CROP / 2 }, 8>,
    body: [Cells<QUERIES, 16>; 2],
    /// Of the crop that was last [described](Network::describe).
    pub view: View,
    /// A cell's own channels, then what it read from each of two views.
    matched: Cells<QUERIES, { OWN + MATCHES }>,
    coarse: [Cells<{ VOTERS / 2 }, COARSE_WIDTH>; 2],
    spread: Cells<{ VOTERS / 2 }, WIDTH>,
    mixed: [Cells<VOTERS, WIDTH>; 2],
    votes: Cells<VOTERS, { LANES / 2 }>,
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
            colors: Buffer::zeros(3 * CROP * CROP),
            pixels: Cells::zeros(),
            fine: Cells::zeros(),
            body: [Cells::zeros(), Cells::zeros()],
            view: View::blank(),
            matched: Cells::zeros(),
            coarse: [Cells::zeros(), Cells::zeros()],
            spread: Cells::zeros(),
            mixed: [Cells::zeros(), Cells::zeros()],
            votes: Cells::zeros(),
        }
    }
}

impl Network {
    fn read(bytes: &[u8]) -> Self {
        let numbers = &mut bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes);
        Self {
            body: (Layer::read(numbers), Layer::read(numbers), Layer::read(numbers)),
            embed: Layer::read(numbers),
            own: Layer::read(numbers),
            gather: Layer::read(numbers),
            coarse: (Layer::read(numbers), Layer::read(numbers)),
            spread: Layer::read(numbers),
            mix: [Layer::read(numbers), Layer::read(numbers)],
            vote: Layer::read(numbers),
            place: Cells::read(numbers),
        }
    }

    pub fn describe(&self, crop: &Patch, activations: &mut Activations) {
        let Activations { colors, pixels, fine, body: [first, second], view, matched, .. } =
            activations;
        Color::with_cell_size(1).extract(crop, colors, &mut []);
        pixel_channels(colors, pixels);
        self.body.0.apply(pixels, Rectified, fine);
        self.body.1.apply(fine, Rectified, first);
        self.body.2.apply(first, Rectified, second);
        self.own.apply(second, Linear, matched);
        self.embed.apply(second, Linear, first);
        view.set(first);
    }

    /// For the crop that was last described, given the first view and a recent one.
    pub fn decide(&self, remembered: [&View; 2], activations: &mut Activations) -> Output {
        let Activations { view, matched, coarse, spread, mixed: [first, second], votes, .. } =
            activations;
        match_with(remembered, view, matched);
        self.gather.apply(matched, RectifiedWith(&self.place), second);
        self.mix[0].apply(second, RectifiedWith(second), first);
        // On a coarser grid, each cell sees the whole crop.
        let [near, far] = coarse;
        self.coarse.0.apply(first, Rectified, near);
        self.coarse.1.apply(near, RectifiedWith(near), far);
        self.spread.apply(far, Linear, spread);
        add_enlarged(spread, first);
        self.mix[1].apply(first, RectifiedWith(first), second);
        self.vote.apply(second, Linear, votes);
        count(votes)
    }
}

/// Grey against the crop's own contrast, then the three of `colors`, which no surroundings change.
fn pixel_channels(colors: &[f32], pixels: &mut Cells<CROP, 2>) {
    let (mean, variance) = mean_and_variance(&colors[..CROP * CROP]);
    let gain = 1.0 / (variance.sqrt() + CONTRAST_FLOOR);
    let levels =
        [(0, mean, gain), (0, 0.5, GREY_GAIN), (1, 0.0, CHROMA_GAIN), (2, 0.0, CHROMA_GAIN)];
    vectorized!(simd => {
        for row in 0..CROP {
            let runs = pixels.row_mut(row).as_flattened_mut().as_chunks_mut::<{ 2 * LANES }>().0;
            for (run, words) in runs.iter_mut().enumerate() {
                let mut channels = [splat(simd, 0.0); 4];
                for (channel, (grid, offset, gain)) in channels.iter_mut().zip(levels) {
                    let value = load(simd, colors, (grid * CROP + row) * CROP + run * LANES);
                    *channel = ((value - offset) * gain).max(-MOST_INPUT).min(MOST_INPUT);
                }
                let [a, b, c, d] = channels;
                let (left, right) = pairs::pack(a, b, UNIT).interleave(pairs::pack(c, d, UNIT));
                left.store_slice(&mut words[..LANES]);
                right.store_slice(&mut words[LANES..]);
            }
        }
    })
}

fn match_with(
    remembered: [&View; 2],
    crop: &View,
    matched: &mut Cells<QUERIES, { OWN + MATCHES }>,
) {
    vectorized!(simd => {
        for row in 0..QUERIES {
            let mut read = [[splat(simd, 0.0); MATCHES]; 2];
            for (read, view) in read.iter_mut().zip(remembered) {
                *read = view.read(simd, crop, row);
            }
            for (pair, &[first, second]) in read.as_flattened().as_chunks().0.iter().enumerate() {
                let words = pairs::pack(first, second, UNIT);
                for (cell, word) in matched.row_mut(row).iter_mut().zip(words.as_slice()) {
                    cell[OWN + pair] = *word;
                }
            }
        }
    })
}

/// Adds each coarse cell to the four under it, and rectifies them.
fn add_enlarged(coarse: &Cells<{ VOTERS / 2 }, WIDTH>, cells: &mut Cells<VOTERS, WIDTH>) {
    vectorized!(simd => {
        for row in 0..VOTERS {
            for (column, cell) in cells.row_mut(row).iter_mut().enumerate() {
                let added = coarse.row(row / 2)[column / 2].as_chunks().0;
                for (words, &added) in cell.as_chunks_mut().0.iter_mut().zip(added) {
                    let sum = pairs::channels(simd, words).saturating_add(pairs::channels(simd, &added));
                    sum.max(0).bitcast::<i32x8<_>>().store_slice(words);
                }
            }
        }
    })
}

/// The means of the cells' votes, under a softmax of the weights that they give themselves.
fn count(cells: &Cells<VOTERS, { LANES / 2 }>) -> Output {
    vectorized!(simd => {
        let (mut votes, mut top) = ([splat(simd, 0.0); VOTERS * VOTERS], splat(simd, f32::MIN));
        for (cell, vote) in votes.iter_mut().enumerate() {
            let (low, high) = pairs::channels(simd, &cells.row(cell / VOTERS)[cell % VOTERS]).widen();
            *vote = low.combine(high).to_float::<Wide<_>>() * UNIT.recip();
            top = top.max(*vote);
        }
        let (mut edges, mut presence, mut overlap, mut totals) = ([0.0; 4], 0.0, 0.0, splat(simd, 0.0));
        for (cell, vote) in votes.into_iter().enumerate() {
            let weights = exp2((vote - top) * LOG2_E);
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
