//! Generated footage on disk, and the real footage that the environment points to.

#![allow(dead_code, reason = "each test file uses its own part")]

#[cfg(feature = "cli")]
pub mod command;
#[cfg(feature = "eval")]
pub mod real;

use std::fs;
use std::path::{Path, PathBuf};

use image::{ImageBuffer, Luma, Rgb, RgbImage};
use rcacf::nalgebra::Vector4;
use rcacf::{BoundingBox, Config, Tracker};

pub const WIDTH: u32 = 160;
pub const HEIGHT: u32 = 120;
/// The target's box in the first frame, as `--box` takes it.
pub const FIRST_BOX: &str = "30,40,24,24";

/// The folder that an environment variable names.
pub fn real(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

/// The target moves 2 pixels right and 1 down in each frame. Indices count from 0.
pub fn true_box(index: u32) -> BoundingBox {
    BoundingBox::new((30 + 2 * index) as f32, (40 + index) as f32, 24.0, 24.0)
}

/// A bright textured square on a dim textured ground.
pub fn frame(index: u32) -> RgbImage {
    let texture = |x: u32, y: u32| fastrand::Rng::with_seed(u64::from(x / 4 * 999 + y / 4)).u8(..);
    let (left, top) = (true_box(index).x as u32, true_box(index).y as u32);
    RgbImage::from_fn(WIDTH, HEIGHT, |x, y| {
        if (left..left + 24).contains(&x) && (top..top + 24).contains(&y) {
            let value = texture(x - left + 500, y - top);
            Rgb([128 + value / 2, value, value / 2])
        } else {
            Rgb([40 + texture(x, y) / 8; 3])
        }
    })
}

/// A frame as a thermal camera's counts, from `least` to 127 above it.
pub fn counts(index: u32, least: u16) -> ImageBuffer<Luma<u16>, Vec<u16>> {
    let frame = frame(index);
    ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| Luma([least + u16::from(frame[(x, y)][1] / 2)]))
}

/// Writes the [`counts`] from 8000 as `1.png` and so on.
pub fn write_counts(folder: &Path, count: u32) {
    fs::create_dir_all(folder).unwrap();
    for index in 0..count {
        counts(index, 8000).save(folder.join(format!("{}.png", index + 1))).unwrap();
    }
}

/// Writes `0001.png` and so on.
pub fn write_frames(folder: &Path, count: u32) {
    fs::create_dir_all(folder).unwrap();
    for index in 0..count {
        frame(index).save(folder.join(format!("{:04}.png", index + 1))).unwrap();
    }
}

/// The true boxes, with pixels counted from 1.
pub fn truth_text(count: u32) -> String {
    let row = |bbox: BoundingBox| format!("{},{},24,24\n", bbox.x + 1.0, bbox.y + 1.0);
    (0..count).map(true_box).map(row).collect()
}

/// Writes a sequence in OTB's layout.
pub fn write_sequence(folder: &Path, count: u32) {
    write_frames(&folder.join("img"), count);
    write(folder.join("groundtruth_rect.txt"), truth_text(count));
}

/// Writes a file, and the folders above it.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

#[track_caller]
pub fn assert_holds(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// Checks that `boxes` are, to three decimals, what the library makes of the generated clip.
#[track_caller]
pub fn assert_is_track_of(config: &Config, boxes: &[BoundingBox]) {
    assert!(boxes.len() > 1);
    let mut tracker = Tracker::init(&(&frame(0)).try_into().unwrap(), true_box(0), config).unwrap();
    for (index, &bbox) in (0..).zip(boxes).skip(1) {
        let expected = tracker.update(&(&frame(index)).try_into().unwrap()).unwrap().bbox;
        let difference = (Vector4::from(bbox) - Vector4::from(expected)).amax();
        assert!(difference < 0.00055, "frame {index}: {bbox}, not {expected}");
    }
}
