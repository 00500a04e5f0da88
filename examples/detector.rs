//! A slow detector runs on every tenth frame, and the tracker fills the gaps.
//!
//! The detector here is the truth with an error. It misses once and fires once on the wrong object,
//! and at frame 50 the camera jumps.

mod support;

use rcacf::{BoundingBox, Config, Estimate, Frame, Status, Tracker};
use support::scene::{Palette, START, Scene, shifted, stretched, stroll};

const DETECTOR_PERIOD: usize = 10;
const OTHER_OBJECT: BoundingBox = BoundingBox::new(250.0, 20.0, 24.0, 24.0);

fn main() -> rcacf::Result<()> {
    let scene = Scene::with_size(0, Palette::Color, 320, 120);
    let mut tracker = Tracker::init(&scene.showing(START).frame(), START, &Config::default())?;
    for index in 1..=90 {
        let truth = shifted(stroll(index), if index < 50 { 0.0 } else { 110.0 }, 0.0);
        let picture = scene.reframed(stroll(index), truth).with(&scene.stranger, OTHER_OBJECT);
        let is_due = index % DETECTOR_PERIOD == 0;
        let detection = if is_due { detect(index, truth) } else { None };
        let (estimate, action) = match detection {
            Some(detection) => reconcile(&mut tracker, &picture.frame(), detection)?,
            None => (tracker.update(&picture.frame())?, "no detection"),
        };
        if is_due {
            let overlap = estimate.bbox.iou(&truth);
            println!("frame {index}: {}, overlap {overlap:.2} ({action})", estimate.status);
        }
    }
    Ok(())
}

/// Takes a frame for which there is a detection, which may or may not be of the target.
fn reconcile(
    tracker: &mut Tracker,
    frame: &Frame,
    detection: BoundingBox,
) -> rcacf::Result<(Estimate, &'static str)> {
    // `locate` learns nothing, so the frame can still be put to any use.
    let own = tracker.locate(frame)?;
    Ok(if own.bbox.iou(&detection) > 0.3 {
        (tracker.correct(frame, detection)?, "agreed, so the box was corrected")
    } else if own.status == Status::Tracking {
        (tracker.update(frame)?, "ignored a detection of something else")
    } else {
        // Unlike a correction, a hint leaves it to the tracker whether the target is there.
        (tracker.update_near(frame, detection)?, "in doubt, so looked near the detection")
    })
}

fn detect(index: usize, truth: BoundingBox) -> Option<BoundingBox> {
    match index {
        30 => Some(OTHER_OBJECT),
        70 => None,
        _ => Some(stretched(shifted(truth, 0.6, -0.4), 1.03, 0.98)),
    }
}
