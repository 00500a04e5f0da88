//! The box head: a small network that sees the box and its surroundings, and says where the target's
//! four edges are. It matches them with the first view, so its answer does not drift.
//! `docs/model.md` is its card.

mod attention;
mod layer;
mod network;
#[cfg(test)]
mod tests;

use nalgebra::Vector2;

use crate::features::Patch;
use crate::sampling::{Effort, WHITE};
use crate::simd::sigmoid;
use crate::{Frame, RotatedBox};
use attention::View;
#[cfg(feature = "serde")]
pub(crate) use network::WEIGHTS;
use network::{Activations, NETWORK, Output};

/// The pixels along a side of a crop.
const CROP: usize = 64;
/// Its side over the target's.
const CONTEXT: f32 = 2.0;

/// Left, top, right and bottom, in a crop that spans −1 to 1.
type Edges = [f32; 4];
/// The box that a crop is cut around.
const MIDDLE: Edges = [-0.5, -0.5, 0.5, 0.5];
/// No answer is taken to be further out than this, or thinner than this.
const EDGE_LIMITS: (f32, f32) = (1.2, 0.2);

#[derive(Clone)]
pub(crate) struct BoxHead {
    pub is_anchored: bool,
    /// The first view's red, green and blue planes, which outlast any change of the weights.
    pub first_crop: Vec<u8>,
    first: View,
    pub recent: View,
    /// What the network gets wrong of the first view itself.
    bias: Edges,
}

/// Room for one crop, and for all that the network makes of it.
#[derive(Clone)]
pub(crate) struct Crop {
    pixels: Patch,
    activations: Activations,
}

#[derive(Clone, Copy)]
pub(crate) struct Prediction {
    pub target: RotatedBox,
    /// The logit of the target being in the crop.
    pub presence: f32,
    /// The IoU to expect of `target`, if it is.
    pub overlap: f32,
}

impl Crop {
    pub fn new() -> Self {
        Self { pixels: Patch::zeros(CROP), activations: Activations::new() }
    }

    /// Samples and describes the surroundings of `target`.
    pub fn sample(&mut self, frame: &Frame, target: &RotatedBox) -> &mut Self {
        self.pixels.sample(frame, &surroundings(target), Effort::QUICK);
        NETWORK.describe(&self.pixels, &mut self.activations);
        self
    }
}

impl BoxHead {
    /// It is of no use until it has a first view.
    pub fn blank() -> Self {
        let (first, recent) = (View::blank(), View::blank());
        Self {
            is_anchored: false,
            first_crop: vec![0; 3 * CROP * CROP],
            first,
            recent,
            bias: [0.0; 4],
        }
    }

    /// Takes the surroundings of `target` as the first view.
    pub fn anchor_on(&mut self, frame: &Frame, target: &RotatedBox, crop: &mut Crop) {
        crop.pixels.sample(frame, &surroundings(target), Effort::QUICK);
        for (slot, &level) in
            self.first_crop.iter_mut().zip(crop.pixels.levels().into_iter().flatten())
        {
            *slot = (f32::from(level) * (255.0 / WHITE) + 0.5) as u8;
        }
        self.describe_first(crop);
    }

    /// Works out all that follows from [`first_crop`](Self::first_crop), which is then the recent view
    /// too.
    pub fn describe_first(&mut self, Crop { pixels, activations }: &mut Crop) {
        NETWORK.describe(pixels.fill(&self.first_crop), activations);
        self.first.0.copy_from_slice(&activations.view.0);
        self.forget_recent();
        let own = NETWORK.decide([&self.first; 2], activations).edges;
        self.bias = std::array::from_fn(|side| own[side] - MIDDLE[side]);
        self.is_anchored = true;
    }

    /// `crop` was sampled at `at`. The share `habit` of the error on the first view is taken off.
    pub fn predict(&self, crop: &mut Crop, at: &RotatedBox, habit: f32) -> Prediction {
        let Output { edges, presence, overlap } =
            NETWORK.decide([&self.first, &self.recent], &mut crop.activations);
        let (reach, least_side) = EDGE_LIMITS;
        let [left, top, right, bottom] = std::array::from_fn(|side| {
            (edges[side] - habit * self.bias[side]).max(-reach).min(reach)
        });
        let center = at.point_at(Vector2::new(left + right, top + bottom) / 2.0);
        let size = Vector2::new(right - left, bottom - top).map(|side| side.max(least_side));
        Prediction { target: at.scaled(size).moved_to(center), presence, overlap: sigmoid(overlap) }
    }

    pub fn forget_recent(&mut self) {
        self.recent.0.copy_from_slice(&self.first.0);
    }

    /// Takes a crop as the recent view.
    pub fn learn(&mut self, crop: &Crop) {
        self.recent.0.copy_from_slice(&crop.activations.view.0);
    }
}

/// The share of the crop around `target` that is in the frame.
pub(super) fn in_frame(target: &RotatedBox, frame: &Frame) -> f32 {
    let crop = surroundings(target).bbox();
    crop.intersection_area(&frame.bounds()) / crop.area()
}

fn surroundings(target: &RotatedBox) -> RotatedBox {
    target.scaled(Vector2::repeat(CONTEXT))
}

/// In a crop of `side` cells.
const fn cell_center(index: usize, side: usize) -> f32 {
    (index as f32 + 0.5) * 2.0 / side as f32 - 1.0
}
