//! Trials made from arbitrary bytes, which the property tests and the fuzz targets share. A trial
//! panics if the tracker does, or if it gives an unsound result.

#![allow(dead_code, reason = "each program uses its own part")]

pub mod configs;
#[cfg(feature = "serde")]
pub mod damage;
pub mod frames;
pub mod usage;

use std::ops::RangeInclusive;

use arbitrary::{Result, Unstructured};
use rcacf::nalgebra::Vector4;
use rcacf::{Estimate, Status};

/// What every estimate promises, whatever the input was.
#[track_caller]
pub fn assert_sound(estimate: Estimate) {
    let Estimate { bbox, confidence, status, rotated_box, velocity, .. } = estimate;
    let motion = [rotated_box.center.coords, rotated_box.size, velocity];
    assert!(motion.iter().flatten().all(|value| value.is_finite()), "{estimate:?}");
    assert!(estimate.angle().abs() <= std::f32::consts::PI, "{estimate:?}");
    assert!(Vector4::from(bbox).iter().all(|value| value.is_finite()), "{estimate:?}");
    assert!(bbox.width > 0.0 && bbox.height > 0.0, "{estimate:?}");
    let scale = match status {
        Status::Tracking => 0.5..=1.0,
        Status::Uncertain => 0.25..=0.5,
        Status::Lost => 0.0..=0.25,
    };
    assert!(scale.contains(&confidence), "{estimate:?}");
}

/// Mostly a number in `usual`, at times one of its ends, and rarely any `f32` at all.
fn number(bytes: &mut Unstructured, usual: RangeInclusive<f32>) -> Result<f32> {
    const AWKWARD: [f32; 8] = [0.0, -1.0, 1e-40, 65_536.0, 1e6, f32::MAX, f32::INFINITY, f32::NAN];
    let (low, high) = usual.into_inner();
    Ok(match bytes.arbitrary::<u8>()? {
        0..200 => low + (high - low) * f32::from(bytes.arbitrary::<u16>()?) / 65_536.0,
        200..244 => *bytes.choose(&[low, high])?,
        244..250 => *bytes.choose(&AWKWARD)?,
        250.. => bytes.arbitrary()?,
    })
}
