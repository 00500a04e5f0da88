//! Follows a target as a drone would: a detector's boxes come 5 frames late, some frames are dropped,
//! and the lens zooms.

mod support;

use rcacf::{BoundingBox, CameraChange, Config, Correction, Tracker};
use support::scene::{Palette, Scene, stroll};

const DELAY: u64 = 5;
const ZOOM: f32 = 1.5;
const ZOOMS_AT: usize = 44;

fn main() -> rcacf::Result<()> {
    let scene = Scene::new(0, Palette::Color);
    let first = scene.showing(stroll(0));
    let middle = first.frame().bounds().center();
    let mut tracker = Tracker::init(&first.frame(), stroll(0), &Config::fast())?;
    let (mut last_time, mut at_the_detector) = (0, None);

    for time in (1..60).filter(|time| !(31..35).contains(time)) {
        let (zoom, unzoomed) = (if time < ZOOMS_AT { 1.0 } else { ZOOM }, stroll(time));
        let truth = BoundingBox::from_center(
            middle + (unzoomed.center() - middle) * zoom,
            unzoomed.size() * zoom,
        );
        let picture = scene.reframed(unzoomed, truth);

        if time == ZOOMS_AT {
            tracker.report_camera_change(CameraChange::Zoom(ZOOM))?;
            // A box that is still on its way would be in the old pixels.
            at_the_detector = None;
        }
        tracker.set_next_interval((time - last_time) as f32)?;
        tracker.update(&picture.frame())?;
        last_time = time;

        let now = tracker.frame_number();
        match at_the_detector {
            None => at_the_detector = Some((now, truth)),
            Some((sent_at, detected)) if now == sent_at + DELAY => {
                let late = Correction::from(detected).for_frame(sent_at);
                let estimate = tracker.correct_with(&picture.frame(), late)?;
                println!(
                    "frame {time}: {}, overlap {:.2}",
                    estimate.status,
                    estimate.bbox.iou(&truth)
                );
                at_the_detector = None;
            }
            Some(_) => {}
        }
    }
    Ok(())
}
