//! People who cross a square seen from above, and a detector that makes mistakes.

use fastrand::Rng;
use rcacf::nalgebra::{Point2, Vector2};
use rcacf::{BoundingBox, Detection};

use super::{Palette, Picture, Scene, Texture};

pub const WIDTH: u32 = 320;
pub const HEIGHT: u32 = 200;
const SIZE: Vector2<f32> = Vector2::new(18.0, 36.0);

pub struct Crowd {
    scene: Scene,
    walkers: Vec<Walker>,
}

struct Walker {
    texture: Texture,
    first_frame: usize,
    start: Point2<f32>,
    velocity: Vector2<f32>,
}

impl Crowd {
    /// One of `count` walkers comes in every `gap` frames, from the left and the right in turn.
    pub fn new(seed: u64, count: usize, gap: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        let walkers = (0..count).map(|index| {
            let (x, heading) = if index % 2 == 0 { (0.0, 1.0) } else { (WIDTH as f32, -1.0) };
            // Each has a lane of their own, which overlaps the next.
            let start = Point2::new(x, 40.0 + 24.0 * (index * 5 % 6) as f32);
            let velocity = Vector2::new(heading * (2.5 + 2.0 * rng.f32()), 0.3 * rng.f32() - 0.15);
            Walker {
                texture: Texture::new(&mut rng, Palette::Color),
                first_frame: index * gap,
                start,
                velocity,
            }
        });
        Self {
            walkers: walkers.collect(),
            scene: Scene::with_size(!seed, Palette::Grey, WIDTH, HEIGHT),
        }
    }

    /// The number and the box of each walker whose middle is in this frame.
    pub fn truth(&self, index: usize) -> Vec<(u64, BoundingBox)> {
        let boxes = (0..).zip(&self.walkers).filter_map(|(number, walker)| {
            let center =
                walker.start + walker.velocity * index.checked_sub(walker.first_frame)? as f32;
            (0.0..=WIDTH as f32)
                .contains(&center.x)
                .then(|| (number, BoundingBox::from_center(center, SIZE)))
        });
        boxes.collect()
    }

    pub fn picture(&self, index: usize) -> Picture {
        let with = |picture: Picture, (number, bbox): (u64, _)| {
            picture.with(&self.walkers[number as usize].texture, bbox)
        };
        self.truth(index).into_iter().fold(self.scene.empty(), with)
    }

    /// The boxes err by up to 5 % of their sides, one in ten is missed, and half of the frames have a false one.
    pub fn detections(&self, index: usize) -> Vec<Detection> {
        let mut rng = Rng::with_seed(index as u64);
        let mut detections = Vec::new();
        for (_, bbox) in self.truth(index) {
            let [shift, growth] = [(); 2].map(|()| SIZE.map(|side| side * 0.1 * (rng.f32() - 0.5)));
            let seen = BoundingBox::from_center(bbox.center() + shift, SIZE + growth);
            detections
                .extend((rng.f32() > 0.1).then(|| Detection::new(seen, 0.8 + 0.2 * rng.f32())));
        }
        let anywhere =
            BoundingBox::from_center([WIDTH, HEIGHT].map(|side| side as f32 * rng.f32()), SIZE);
        detections.extend(rng.bool().then(|| Detection::new(anywhere, 0.4 + 0.4 * rng.f32())));
        detections
    }
}
