//! The network that recognises the target. It sees a box and its surroundings, compares them with an
//! initial and an online template, and says where the target is, if it is there. `docs/model.md` is its
//! card.

mod crop;
mod inference;
mod scores;

use nalgebra::Vector2;

pub(crate) use crop::Crop;
pub(crate) use inference::Extent;
pub(crate) use scores::{Peak, ScoreMap};

use crate::RotatedBox;
use crate::parameters::parameters;
use inference::{LAYERS, Memory};

/// A peak within this many box sides of a crop's middle is on the object that the crop was cut around.
pub(crate) const SAME_PLACE: f32 = 0.4;
/// How many box sides a target may move while a detector works on an earlier frame.
pub(crate) const NEARBY: f32 = 0.9;
/// Two boxes whose centres are this many sides apart are on different objects.
pub(crate) const APART: f32 = 0.55;

parameters! {
    struct Params {
        is_on: bool = true,
        extent: Extent = Extent::Wide,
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

impl Template {
    fn blank(extent: Extent) -> Self {
        let (pixels, memory) = (vec![0; 3 * extent.pixels().pow(2)], Memory::blank());
        Self { pixels, center: Vector2::zeros(), size: Vector2::repeat(1.0), memory: memory.into() }
    }

    /// Takes a crop in which the target is at `target`.
    pub fn learn(&mut self, crop: &Crop, target: &RotatedBox) {
        self.pixels.copy_from_slice(&crop.pixels);
        self.center = crop.around.offset_of(target.center);
        self.size = target.size.component_div(&crop.around.size);
        self.memory.learn(&crop.activations, self.center, self.size);
    }

    /// Works out the memory again, after the pixels and the box were set.
    #[cfg(feature = "serde")]
    pub fn describe(&mut self, Crop { activations, .. }: &mut Crop) {
        LAYERS.describe(&self.pixels, activations);
        self.memory.learn(activations, self.center, self.size);
    }
}

impl Network {
    /// It is of no use until its templates have been learned.
    pub fn blank(params: Params) -> Self {
        let blank = Template::blank(params.extent);
        Self { params, initial: blank.clone(), online: blank, online_until: 0 }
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
        ScoreMap::new(LAYERS.predict(memories, &mut crop.activations), crop.extent, crop.around)
    }
}
