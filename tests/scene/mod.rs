//! Generated footage with exact truth, for the tests, the examples and the benches.

#![allow(dead_code, reason = "each program uses its own part")]

pub mod crowd;
mod picture;
pub mod stunts;
mod texture;

pub use picture::Picture;
use rcacf::nalgebra::{Point2, Vector2};
use rcacf::{BoundingBox, Config};
pub use texture::{Palette, Texture};
pub type Shade = texture::Shade;

pub const WIDTH: u32 = 160;
pub const HEIGHT: u32 = 120;
/// The target's usual first box.
pub const START: BoundingBox = BoundingBox::new(36.0, 44.0, 24.0, 24.0);

/// The pixels between two of the ground's finest details.
const GROUND_GRAIN: f32 = 5.0;

pub fn presets() -> [(&'static str, Config); 3] {
    [("paper", Config::paper()), ("fast", Config::fast()), ("default", Config::default())]
}

/// A textured ground, a target, and a stranger that serves as an occluder or an impostor.
pub struct Scene {
    pub target: Texture,
    pub stranger: Texture,
    ground: Texture,
    empty: Picture,
}

impl Scene {
    pub fn new(seed: u64, palette: Palette) -> Self {
        Self::with_size(seed, palette, WIDTH, HEIGHT)
    }

    pub fn with_size(seed: u64, palette: Palette, width: u32, height: u32) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let [target, stranger, ground] = [(); 3].map(|()| Texture::new(&mut rng, palette));
        let empty = Picture::from_fn(width, height, |point| ground.at(point / GROUND_GRAIN));
        Self { target, stranger, ground, empty }
    }

    /// The ground alone.
    pub fn empty(&self) -> Picture {
        self.empty.clone()
    }

    /// The target in `bbox`, before a still camera.
    pub fn showing(&self, bbox: BoundingBox) -> Picture {
        self.empty().with(&self.target, bbox)
    }

    /// What a camera sees that has moved, or zoomed, so that a target at `from` appears at `to`.
    pub fn reframed(&self, from: BoundingBox, to: BoundingBox) -> Picture {
        let scale = from.size().component_div(&to.size());
        let ground = |point: Point2<f32>| {
            let unmoved = from.center() + (point - to.center()).component_mul(&scale);
            self.ground.at(unmoved / GROUND_GRAIN)
        };
        Picture::from_fn(self.empty.width(), self.empty.height(), ground).with(&self.target, to)
    }

    /// The target's [`stroll`], from its first frame.
    pub fn clip(&self, frames: usize) -> Vec<Picture> {
        (0..frames).map(|index| self.showing(stroll(index))).collect()
    }
}

/// The frames after which the [`stroll`] repeats.
pub const STROLL_FRAMES: usize = 120;

/// A figure of eight from [`START`], at up to 2 pixels a frame.
pub fn stroll(index: usize) -> BoundingBox {
    let phase = std::f32::consts::TAU * (index % STROLL_FRAMES) as f32 / STROLL_FRAMES as f32;
    shifted(START, 28.0 * (1.0 - phase.cos()), 14.0 * (2.0 * phase).sin())
}

pub fn shifted(bbox: BoundingBox, right: f32, down: f32) -> BoundingBox {
    BoundingBox { x: bbox.x + right, y: bbox.y + down, ..bbox }
}

/// The box stretched about its centre.
pub fn stretched(bbox: BoundingBox, wider: f32, taller: f32) -> BoundingBox {
    BoundingBox::from_center(bbox.center(), Vector2::new(bbox.width * wider, bbox.height * taller))
}
