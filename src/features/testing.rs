//! Target patches of generated pictures, for the tests of the stages that read them.

use nalgebra::{Point2, Vector2};

use super::{Hog, TargetPatch};
use crate::simd::testing::noise;
use crate::{Frame, PixelFormat, RotatedBox};

pub(crate) const TARGET: RotatedBox =
    RotatedBox { center: Point2::new(64.0, 64.0), size: Vector2::new(48.0, 40.0), angle: 0.0 };

/// The patch at `place` in a smooth picture, which each seed makes different.
pub(crate) fn patch_of(seed: u64, place: &RotatedBox) -> TargetPatch {
    let waves = noise(seed, 3 * 24);
    let shade = |at: usize| {
        let (x, y) = ((at % 128) as f32, (at / 128) as f32);
        let sum: f32 =
            waves.chunks(3).map(|w| (0.7 * (w[0] * x + w[1] * y) + 9.0 * w[2]).sin()).sum();
        (128.0 + 12.0 * sum) as u8
    };
    let pixels = Vec::from_iter((0..128 * 128).map(shade));
    let mut patch = TargetPatch::new(Hog::default()).unwrap();
    patch.sample(&Frame::new(&pixels, 128, 128, PixelFormat::Gray8).unwrap(), place).unwrap();
    patch
}
