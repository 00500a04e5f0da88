//! Follows a target that moves, grows and passes behind a pillar, and writes the result as a GIF.
//!
//!     cargo run --release --example track [OUTPUT.gif]

mod support;

use std::error::Error;
use std::f32::consts::PI;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Instant;

use image::buffer::ConvertBuffer;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Rgba, RgbaImage};
use rcacf::{BoundingBox, Config, Estimate, Status, Tracker};
use support::scene::{Palette, Picture, Scene, stretched};

const FRAMES: u16 = 150;
const PILLAR: BoundingBox = BoundingBox::new(150.0, -10.0, 56.0, 200.0);

fn main() -> Result<(), Box<dyn Error>> {
    let in_target = || Path::new(env!("CARGO_MANIFEST_DIR")).join("target/track.gif");
    let output = std::env::args_os().nth(1).map_or_else(in_target, PathBuf::from);
    let mut gif = create_gif(&output)?;
    let scene = Scene::with_size(4, Palette::Color, 360, 180);
    let film = |index| scene.showing(true_box(index)).with(&scene.stranger, PILLAR);
    let clip: Vec<Picture> = (0..=FRAMES).map(film).collect();

    let mut tracker = Tracker::init(&clip[0].frame(), true_box(0), &Config::default())?;
    let start = Instant::now();
    let track = clip[1..].iter().map(|picture| tracker.update(&picture.frame()));
    let track: Vec<Estimate> = track.collect::<rcacf::Result<_>>()?;
    let busy = start.elapsed();

    let (mut status, mut overlaps) = (Status::Tracking, Vec::new());
    for (index, estimate) in (1..=FRAMES).zip(track) {
        let (picture, truth) = (&clip[usize::from(index)], true_box(index));
        if estimate.status != status {
            status = estimate.status;
            println!("frame {index:3}: {status}");
        }
        if truth.intersection_area(&PILLAR) == 0.0 {
            overlaps.push(estimate.bbox.iou(&truth));
        }
        let delay = Delay::from_numer_denom_ms(40, 1);
        gif.encode_frame(image::Frame::from_parts(outlined(picture, estimate), 0, 0, delay))?;
    }

    let (count, sum) = (overlaps.len(), overlaps.iter().sum::<f32>());
    println!("mean overlap {:.2} on the {count} frames with a clear view", sum / count as f32);
    println!("{:.0} updates a second", f64::from(FRAMES) / busy.as_secs_f64());
    println!("wrote {}", output.display());
    Ok(())
}

/// From left to right on a wave, growing by half on the way.
fn true_box(index: u16) -> BoundingBox {
    let progress = f32::from(index) / f32::from(FRAMES);
    let center = [30.0 + 290.0 * progress, 90.0 + 35.0 * (3.0 * PI * progress).sin()];
    let zoom = 1.0 + 0.5 * progress;
    BoundingBox::from_center(center, [30.0 * zoom; 2])
}

fn create_gif(path: &Path) -> Result<GifEncoder<File>, Box<dyn Error>> {
    const FASTEST: i32 = 30;
    let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
    let file = file.map_err(|cause| format!("cannot write {}: {cause}", path.display()))?;
    let mut gif = GifEncoder::new_with_speed(file, FASTEST);
    gif.set_repeat(Repeat::Infinite)?;
    Ok(gif)
}

/// The picture with the box in green, yellow or red, by its status.
fn outlined(picture: &Picture, Estimate { bbox, status, .. }: Estimate) -> RgbaImage {
    let color = Rgba(match status {
        Status::Tracking => [0, 255, 0, 255],
        Status::Uncertain => [255, 220, 0, 255],
        Status::Lost => [255, 0, 0, 255],
    });
    let outer = stretched(bbox, 1.0 + 4.0 / bbox.width, 1.0 + 4.0 / bbox.height);
    let mut image: RgbaImage = picture.convert();
    for (x, y, pixel) in image.enumerate_pixels_mut() {
        let area = BoundingBox::new(x as f32, y as f32, 1.0, 1.0);
        if area.intersection_area(&outer) - area.intersection_area(&bbox) > 0.5 {
            *pixel = color;
        }
    }
    image
}
