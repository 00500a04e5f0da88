//! The network that recognises the target. It sees a box and its surroundings, compares them with an
//! initial and an online template, and says where the target is, if it is there. `docs/model.md` is its
//! card.

mod inference;
mod scores;

use nalgebra::Vector2;

pub(crate) use inference::{CONTEXT, CROP};
pub(crate) use scores::{Peak, ScoreMap};

use crate::parameters::parameters;
use crate::sampling::{Effort, Patch, WHITE};
use crate::simd::vectorized;
use crate::{Frame, RotatedBox};
use inference::{Activations, LAYERS, Memory};

/// A peak within this many sides of the middle of a crop is on what the crop was cut around.
pub(crate) const SAME_PLACE: f32 = 0.4;
/// As far as a target goes in the few frames that a detector takes.
pub(crate) const NEARBY: f32 = 0.9;
/// Two boxes whose centres are this many sides apart are on two things.
pub(crate) const APART: f32 = 0.55;

parameters! {
    struct Params {
        is_on: bool = true,
        /// The log-odds from which a crop becomes the online template.
        min_template_log_odds: f32 = 3.0,
        /// The least frames from one online template to the next. One that followed every frame would
        /// slide onto an occluder along with the box.
        template_period: u32 = 10,
    }
}

/// What the network knows of one target.
#[derive(Clone)]
pub(crate) struct Network {
    pub params: Params,
    /// From the first box, or from the last correction.
    pub initial: Template,
    /// From a recent frame in which the target was clear.
    pub online: Template,
    /// The number of the frame from which it may be replaced.
    pub online_until: u64,
}

/// A view of the target.
#[derive(Clone)]
pub(crate) struct Template {
    /// The red, green and blue planes of its crop. Unlike the memory, they outlast a change of the weights.
    pub pixels: Vec<u8>,
    /// The target's centre and size in the crop, in sides of the box that the crop was cut around.
    pub center: Vector2<f32>,
    pub size: Vector2<f32>,
    memory: Box<Memory>,
}

/// Room for one crop, and for all that the network makes of it.
#[derive(Clone)]
pub(crate) struct Crop {
    /// The box that it was cut around.
    around: RotatedBox,
    patch: Patch,
    pixels: Vec<u8>,
    activations: Activations,
}

impl Crop {
    pub fn new() -> Self {
        Self {
            around: RotatedBox::default(),
            patch: Patch::zeros(CROP),
            pixels: vec![0; 3 * CROP * CROP],
            activations: Activations::new(),
        }
    }

    /// Samples and describes the surroundings of `target`.
    pub fn sample(&mut self, frame: &Frame, target: &RotatedBox) -> &mut Self {
        const BITS: u32 = (WHITE as u32).ilog2();
        self.around = target.roughly();
        self.patch.sample(frame, &self.around.scaled(Vector2::repeat(CONTEXT)), Effort::QUICK);
        for (bytes, levels) in self.pixels.chunks_exact_mut(CROP * CROP).zip(self.patch.levels()) {
            vectorized!(_simd => {
                for (byte, &level) in bytes.iter_mut().zip(levels) {
                    *byte = ((i32::from(level) * 255 + (1 << (BITS - 1))) >> BITS).clamp(0, 255) as u8;
                }
            })
        }
        LAYERS.describe(&self.pixels, &mut self.activations);
        self
    }
}

impl Template {
    fn blank() -> Self {
        let (center, size) = (Vector2::zeros(), Vector2::repeat(1.0));
        Self { pixels: vec![0; 3 * CROP * CROP], center, size, memory: Box::new(Memory::blank()) }
    }

    /// Takes a crop in which the target is at `target`.
    pub fn learn(&mut self, crop: &Crop, target: &RotatedBox) {
        self.pixels.copy_from_slice(&crop.pixels);
        self.center = crop.around.offset_of(target.center);
        self.size = target.size.component_div(&crop.around.size);
        self.memory.learn(crop.activations.embeddings(), self.center, self.size);
    }

    /// Works out the memory again, after the pixels and the box were set.
    #[cfg(feature = "serde")]
    pub fn describe(&mut self, crop: &mut Crop) {
        LAYERS.describe(&self.pixels, &mut crop.activations);
        self.memory.learn(crop.activations.embeddings(), self.center, self.size);
    }
}

impl Network {
    /// It is of no use until its templates have been learned.
    pub fn blank(params: Params) -> Self {
        Self { params, initial: Template::blank(), online: Template::blank(), online_until: 0 }
    }

    /// Takes a crop as the online template if one is due, and the `log_odds` of the `target` in it are high.
    pub fn offer(&mut self, crop: &Crop, target: &RotatedBox, log_odds: f32, frame_number: u64) {
        if frame_number >= self.online_until && log_odds > self.params.min_template_log_odds {
            self.online.learn(crop, target);
            self.online_until = frame_number.saturating_add(self.params.template_period.into());
        }
    }

    /// Where the target is in a crop.
    pub fn predict<'s>(&self, crop: &'s mut Crop) -> ScoreMap<'s> {
        let memories = [&*self.initial.memory, &*self.online.memory];
        ScoreMap::new(LAYERS.predict(memories, &mut crop.activations), crop.around)
    }
}
