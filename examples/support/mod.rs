//! What the examples share: generated footage, and a trial run on it.

#![allow(dead_code, reason = "each example uses its own part")]

#[path = "../../tests/scene/mod.rs"]
pub mod scene;

use rcacf::{Config, Tracker};
use scene::{Palette, START, STROLL_FRAMES, Scene, stroll};

/// Follows a generated target with `config`, and prints how well that went.
pub fn try_out(label: &str, config: &Config) -> rcacf::Result<()> {
    let clip = Scene::new(0, Palette::Color).clip(STROLL_FRAMES);
    let mut tracker = Tracker::init(&clip[0].frame(), START, config)?;
    let mut overlap = 0.0;
    for (index, picture) in clip.iter().enumerate().skip(1) {
        overlap += tracker.update(&picture.frame())?.bbox.iou(&stroll(index));
    }
    println!("{label:<24} mean overlap {:.3}", overlap / (clip.len() - 1) as f32);
    Ok(())
}
