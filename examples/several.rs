//! Follows two identical balls through a crossing.

mod support;

use rcacf::{Config, MultiTracker};
use support::scene::stunts;

fn main() -> rcacf::Result<()> {
    let mut tracker = MultiTracker::new(&Config::default())?;
    for (time, [(picture, first), (_, second)]) in stunts::twins(0, 4.0).enumerate() {
        tracker.update(&picture.frame())?;
        if time == 0 {
            tracker.add(&picture.frame(), first.bbox())?;
            tracker.add(&picture.frame(), second.bbox())?;
        }
        for (id, estimate) in tracker.estimates().filter(|_| time % 5 == 0) {
            println!("frame {time}, target {id}: {:.0}, {}", estimate.bbox, estimate.status);
        }
    }
    Ok(())
}
