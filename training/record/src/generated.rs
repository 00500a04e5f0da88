//! Clips of textured boxes and plain blobs, which real footage has few of.

use std::f32::consts::TAU;

use fastrand::Rng;
use image::RgbImage;
use rcacf::nalgebra::Vector2;
use rcacf::{BoundingBox, RotatedBox};

use crate::scene::{Palette, Scene, Shade};

const FRAMES: usize = 80;
const SIZE: [u32; 2] = [240, 160];

pub fn clip(rng: &mut Rng) -> (Vec<RgbImage>, Vec<Option<BoundingBox>>) {
    // The tests' scenes have small seeds.
    let scene = Scene::with_size(
        rng.u64(1000..),
        if rng.bool() { Palette::Color } else { Palette::Grey },
        SIZE[0],
        SIZE[1],
    );
    let mut between = |least: f32, most: f32| least + (most - least) * rng.f32();
    let (side, stretch) = (between(2.3, 3.7).exp(), between(-0.4, 0.4).exp());
    let (reach, rates) =
        (between(-0.15, 1.0).max(0.0), [(); 4].map(|()| TAU / between(40.0, 160.0)));
    let (is_plain, shade, noise) =
        (between(0.0, 1.0) < 0.45, between(0.0, 1.0), between(-6.0, 6.0));
    let (swell, spin) =
        (between(-0.2, 0.25).max(0.0), if is_plain { between(-0.06, 0.06) } else { 0.0 });
    // A faint blob creeps, and a clear one moves like any other target.
    let is_faint = is_plain && between(0.0, 1.0) < 0.4;
    let (floor, blob) = match (is_faint, shade < 0.6) {
        (true, is_dark) => (120.0, if is_dark { 85.0 } else { 155.0 }),
        (false, true) => (210.0, 100.0 * shade),
        (false, false) => (50.0, 250.0 * shade),
    };
    let (side, rates) = if is_faint {
        (side.min(between(8.0, 20.0)), rates.map(|rate| rate / 5.0))
    } else {
        (side, rates)
    };
    let contrast = if is_faint { 0.7 } else { between(0.05, 0.6) };
    let ground =
        if is_plain { scene.empty().faded(contrast, Shade::repeat(floor)) } else { scene.empty() };
    let shots = (0..FRAMES).map(|time| {
        let [x, y, width, height] = rates.map(|rate| (rate * time as f32).sin());
        let center = [120.0 + 70.0 * reach * x, 80.0 + 40.0 * reach * y].into();
        let size =
            side * Vector2::new(stretch * (swell * width).exp(), (swell * height).exp() / stretch);
        let target = RotatedBox { center, size, angle: spin * time as f32 };
        let picture = match is_plain {
            true => ground.clone().with_blob(Shade::repeat(blob), target),
            false => ground.clone().with(&scene.target, target.bbox()),
        };
        (
            (*if noise > 0.0 { picture.noisy(noise, rng) } else { picture }).clone(),
            Some(target.bbox()),
        )
    });
    shots.unzip()
}
