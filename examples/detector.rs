//! A slow detector finds the people in a square, and the tracker carries them between its runs.
//!
//! The detector here is the truth with errors. It misses people, and sees some that are not there.

mod support;

use rcacf::{Config, MultiTracker, Status};
use support::scene::crowd::Crowd;

fn main() -> rcacf::Result<()> {
    let crowd = Crowd::new(0, 6, 12);
    let mut tracker = MultiTracker::new(&Config::default())?;
    for index in 0..160 {
        let picture = crowd.picture(index);
        tracker.update(&picture.frame())?;
        if tracker.needs_detections() {
            let detections = crowd.detections(index);
            tracker.match_detections(&picture.frame(), &detections)?;

            println!("frame {index}, with {} detections:", detections.len());
            for (id, estimate) in tracker.estimates().filter(|(_, it)| it.status != Status::Lost) {
                println!("  person {id} is at {:.0}", estimate.bbox);
            }
        }
    }
    Ok(())
}
