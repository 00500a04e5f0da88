//! A background selector written outside the crate.

mod support;

use rcacf::BoundingBox;
use rcacf::background::{BackgroundSelector, Candidate};

/// The patches to the left and right, as suits a car in a lane or a parcel on a belt.
struct SameLane;

impl BackgroundSelector for SameLane {
    fn name(&self) -> &str {
        "same-lane"
    }

    fn select(&self, candidates: &[Candidate], provisional: BoundingBox, selected: &mut [bool]) {
        for (candidate, selected) in candidates.iter().zip(selected) {
            let offset = candidate.bbox.center() - provisional.center();
            *selected = offset.y.abs() < provisional.height / 2.0;
        }
    }
}

fn main() -> rcacf::Result<()> {
    for (preset, config) in support::scene::presets() {
        support::try_out(preset, &config.with_selector(SameLane))?;
    }
    Ok(())
}
