//! Chooses the restoration in the config, and then swaps it in mid-track.

mod support;

use rcacf::restoration::{ConstrainedLeastSquares, Ridge, Wiener};
use rcacf::{Config, Tracker};
use support::scene::{Palette, START, Scene, stroll};
use support::try_out;

fn main() -> rcacf::Result<()> {
    let smoothing = ConstrainedLeastSquares::default();
    try_out("no restoration", &Config::default().with_restoration(Ridge))?;
    try_out("Wiener", &Config::default().with_restoration(Wiener::default()))?;
    try_out("least squares", &Config::default().with_restoration(smoothing))?;

    let clip = Scene::new(0, Palette::Color).clip(61);
    let mut tracker = Tracker::init(&clip[0].frame(), START, &Config::default())?;
    for (index, picture) in clip.iter().enumerate().skip(1) {
        let estimate = tracker.update(&picture.frame())?;
        if index % 15 == 0 {
            let overlap = estimate.bbox.iou(&stroll(index));
            println!("frame {index}: {}, overlap {overlap:.3}", estimate.status);
        }
        if index == 30 {
            // What was learned is kept. The next update solves it with the new penalty.
            tracker.set_restoration(smoothing)?;
            println!("swapped Wiener for constrained least squares");
        }
    }
    Ok(())
}
