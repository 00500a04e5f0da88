//! Clips of the things that trackers fail on. Each frame comes with the true box.

use std::f32::consts::TAU;

use fastrand::Rng;
use rcacf::nalgebra::{Point2, Vector2};
use rcacf::{BoundingBox, RotatedBox};

use super::{Palette, Picture, Scene, Shade, stretched};

pub type Shot = (Picture, RotatedBox);

const MIDDLE: Point2<f32> = Point2::new(160.0, 120.0);

fn scene(seed: u64) -> Scene {
    Scene::with_size(seed, [Palette::Color, Palette::Grey][seed as usize % 2], 320, 240)
}

fn floor(seed: u64) -> Picture {
    scene(seed).empty().faded(0.12, Shade::repeat(215.0))
}

fn heading(angle: f32) -> Vector2<f32> {
    Vector2::new(angle.cos(), angle.sin())
}

/// A plain dark animal, 30 pixels long, that circles and stretches on a bright floor.
pub fn animal(seed: u64) -> impl Iterator<Item = Shot> {
    let (floor, rate) = (floor(seed), 0.015 + 0.005 * (seed % 4) as f32);
    (0..).map(move |time| {
        let (phase, stretch) = (rate * time as f32, 1.0 + 0.2 * (0.13 * time as f32).sin());
        let size = Vector2::new(30.0 * stretch, 14.0 / stretch);
        let place =
            RotatedBox { center: MIDDLE + 80.0 * heading(phase - TAU / 4.0), size, angle: phase };
        (floor.clone().with_blob(Shade::repeat(35.0), place), place)
    })
}

/// A 120 × 40 object that rests, and then makes a full turn.
pub fn spinner(seed: u64, degrees: f32, blur: f32) -> impl Iterator<Item = Shot> {
    let scene = scene(seed);
    (0..=5 + (360.0 / degrees.abs()) as usize).map(move |time| {
        let angle = (degrees * time.saturating_sub(5) as f32).to_radians();
        let place = RotatedBox { center: MIDDLE, size: Vector2::new(120.0, 40.0), angle };
        let picture = scene.empty().with_turned(&scene.target, place);
        (if blur > 0.0 { picture.blurred(blur) } else { picture }, place)
    })
}

/// After 20 frames, the lens zooms by `factor` over this many `frames`.
pub fn zoom(seed: u64, factor: f32, frames: usize) -> impl Iterator<Item = Shot> {
    let (scene, first) =
        (scene(seed), BoundingBox::from_center(MIDDLE + Vector2::new(15.0, -10.0), [36.0, 30.0]));
    (0usize..).map(move |time| {
        let scale = factor.powf(time.saturating_sub(19).min(frames) as f32 / frames as f32);
        let now = BoundingBox::from_center(
            MIDDLE + (first.center() - MIDDLE) * scale,
            first.size() * scale,
        );
        (scene.reframed(first, now), now.into())
    })
}

/// A plain spot that creeps over still texture, in a box that is this much larger than itself.
pub fn creeper(seed: u64, side: f32, speed: f32, slack: f32) -> impl Iterator<Item = Shot> {
    let (mut rng, ground) =
        (Rng::with_seed(seed), scene(seed).empty().faded(0.6, Shade::repeat(120.0)));
    let (step, shade) =
        (speed * heading(TAU * rng.f32()), Shade::repeat(if rng.bool() { 165.0 } else { 75.0 }));
    (0..(90.0 / speed) as usize).map(move |time| {
        let place = RotatedBox {
            center: MIDDLE + step * time as f32,
            size: Vector2::repeat(side),
            angle: 0.0,
        };
        (
            ground.clone().with_blob(shade, place).noisy(2.0, &mut rng),
            stretched(place.bbox(), slack, slack).into(),
        )
    })
}

/// A 20 pixel animal that rests for 18 frames, then darts two lengths in two frames and turns.
pub fn darter(seed: u64) -> impl Iterator<Item = Shot> {
    let (floor, mut rng) = (floor(seed), Rng::with_seed(seed));
    let mut place = RotatedBox { center: MIDDLE, size: Vector2::new(20.0, 10.0), angle: 0.0 };
    (0..).map(move |time| {
        if time % 20 == 18 {
            let home = MIDDLE - place.center;
            place.angle = home.y.atan2(home.x) + 3.0 * (rng.f32() - 0.5);
        }
        if time % 20 >= 18 {
            place.center += 20.0 * heading(place.angle);
        }
        (floor.clone().with_blob(Shade::repeat(35.0), place), place)
    })
}

/// A 12 pixel ball that rests for 10 frames, and is then thrown at 4 widths a frame.
pub fn throw(seed: u64) -> impl Iterator<Item = Shot> {
    let ground = Scene::with_size(seed, Palette::Color, 800, 240)
        .empty()
        .faded(0.4, Shade::new(60.0, 110.0, 60.0));
    (0..25usize).map(move |time| {
        let flight = time.saturating_sub(9) as f32;
        let center =
            Point2::new(30.0 + 48.0 * flight, 180.0 - 14.0 * flight + 0.8 * flight * flight);
        let place = RotatedBox { center, size: Vector2::repeat(12.0), angle: 0.0 };
        (ground.clone().with_blob(Shade::new(240.0, 220.0, 60.0), place), place)
    })
}

/// Two identical balls that cross at this speed each. The target is behind for an even seed.
pub fn twins(seed: u64, speed: f32) -> impl Iterator<Item = [Shot; 2]> {
    let (scene, mut rng) = (scene(seed / 2), Rng::with_seed(seed));
    let (ground, ways) = (
        scene.empty().faded(0.4, Shade::repeat(170.0)),
        [0.0, TAU * (0.2 + 0.3 * rng.f32())].map(heading),
    );
    (0..(200.0 / speed) as usize).map(move |time| {
        let places = ways.map(|way| RotatedBox {
            center: MIDDLE + way * (speed * time as f32 - 100.0),
            size: Vector2::repeat(24.0),
            angle: 0.0,
        });
        let ball = |picture: Picture, index: u64| {
            let place = places[(seed + index) as usize % 2];
            picture.with_blob(Shade::repeat(20.0), place).with_blob(
                Shade::new(220.0, 60.0, 40.0),
                RotatedBox { size: place.size * 0.85, ..place },
            )
        };
        let picture = (0..2).fold(ground.clone(), ball);
        places.map(|place| (picture.clone(), place))
    })
}

/// A checked marker of 24 pixels that glides at 0.8 pixels a frame, in noise.
pub fn marker(seed: u64) -> impl Iterator<Item = Shot> {
    let (mut rng, floor) = (Rng::with_seed(seed), floor(seed));
    let step = 0.8 * heading(TAU * rng.f32());
    (0..100).map(move |time| {
        let place = RotatedBox {
            center: MIDDLE + step * time as f32,
            size: Vector2::repeat(24.0),
            angle: 0.0,
        };
        (floor.clone().with_checks(place).noisy(3.0, &mut rng), place)
    })
}

/// A dark pupil of 48 pixels that moves by 43, while a glint in it moves by 25.
pub fn pupil(seed: u64) -> impl Iterator<Item = Shot> {
    let (mut rng, iris) =
        (Rng::with_seed(seed), scene(seed).empty().faded(0.2, Shade::repeat(140.0)));
    let way = heading(TAU * rng.f32());
    (0..=100).map(move |time| {
        let disc = |distance: f32, side| RotatedBox {
            center: MIDDLE + way * distance,
            size: Vector2::repeat(side),
            angle: 0.0,
        };
        let (pupil, glint) = (disc(0.43 * time as f32, 48.0), disc(9.0 + 0.25 * time as f32, 9.0));
        let picture = iris
            .clone()
            .with_blob(Shade::repeat(20.0), pupil)
            .with_blob(Shade::repeat(255.0), glint);
        (picture.noisy(2.0, &mut rng), pupil)
    })
}

/// A dark larva of 20 × 6 pixels in a box of 26, in a round well. Every 30 frames it darts 44 pixels in two,
/// and turns.
pub fn larva(seed: u64) -> impl Iterator<Item = Shot> {
    let well = RotatedBox { center: MIDDLE, size: Vector2::repeat(200.0), angle: 0.0 };
    let well = Picture::flat(320, 240, [90; 3]).with_blob(Shade::repeat(205.0), well);
    let mut rng = Rng::with_seed(seed);
    let mut body =
        RotatedBox { center: MIDDLE, size: Vector2::new(20.0, 6.0), angle: TAU * rng.f32() };
    (0..).map(move |time| {
        if time % 30 == 28 {
            let home = MIDDLE - body.center;
            body.angle = home.y.atan2(home.x) + 2.5 * (rng.f32() - 0.5);
        }
        if time % 30 >= 28 {
            body.center += 22.0 * heading(body.angle);
        }
        let picture = well.clone().with_blob(Shade::repeat(50.0), body).noisy(2.0, &mut rng);
        (picture, RotatedBox { size: Vector2::repeat(26.0), angle: 0.0, ..body })
    })
}

/// A dark textured disc over bright texture. It is filmed in dim grey, then 4 frames are black from
/// frame 30 on, and then it is in full colour.
pub fn dawn(seed: u64) -> impl Iterator<Item = Shot> {
    let scene = Scene::with_size(seed, Palette::Color, 320, 240);
    let ground = scene.empty().faded(0.6, Shade::repeat(240.0));
    (0..60).map(move |time| {
        let center = MIDDLE + Vector2::new(1.5, 0.5) * (time as f32 - 30.0);
        let place = RotatedBox { center, size: Vector2::repeat(24.0), angle: 0.0 };
        let picture = ground.clone().with_disc(&scene.target, 0.45, place);
        let picture = match time {
            ..30 => picture.grey().faded(0.3, Shade::zeros()),
            30..34 => picture.faded(0.0, Shade::zeros()),
            _ => picture,
        };
        (picture, place)
    })
}

/// A plain ball of 12 pixels that creeps at 0.04 pixels a frame.
pub fn ball(seed: u64) -> impl Iterator<Item = Shot> {
    let (step, floor) = (0.04 * heading(TAU * Rng::with_seed(seed).f32()), floor(seed));
    (0..).map(move |time| {
        let place = RotatedBox {
            center: MIDDLE + step * time as f32,
            size: Vector2::repeat(12.0),
            angle: 0.0,
        };
        (floor.clone().with_blob(Shade::new(200.0, 50.0, 40.0), place), place)
    })
}
