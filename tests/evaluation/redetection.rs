//! Real targets are found again after a blackout during which the camera has moved. The footage is
//! the folder that `RCACF_OTB` names.

use image::{GenericImage, RgbImage};
use rayon::prelude::*;
use rcacf::eval::{self, Target};
use rcacf::{BoundingBox, Config, Estimate, Frame, Status, Tracker};

use crate::footage;

const BLACK_FRAMES: usize = 30;
const FRAMES_TO_REGAIN: usize = 30;
const SHIFT_IN_TARGET_SIZES: f32 = 3.0;

/// Whether a tracker held its target just before the blackout, and at any time soon after it.
#[derive(Clone, Copy, Default)]
struct Fate {
    held: bool,
    regained: bool,
}

fn is_on(estimate: Estimate, truth: Option<BoundingBox>) -> bool {
    estimate.status != Status::Lost && truth.is_some_and(|truth| estimate.bbox.iou(&truth) > 0.5)
}

/// For a blackout after this many `sixths` of the clip.
fn fates(target: &Target, sixths: usize, configs: &[Config; 2]) -> [Fate; 2] {
    let (paths, truth) = (target.frames(), target.truth());
    let dark_from = (paths.len() - BLACK_FRAMES) * sixths / 6;
    let light_from = dark_from + BLACK_FRAMES;
    let last_box = truth[..dark_from].iter().rev().flatten().next().unwrap();
    let shift = (SHIFT_IN_TARGET_SIZES * last_box.area().sqrt()).round() as u32;

    let (mut trackers, mut fates) = (None, [Fate::default(); 2]);
    for (index, path) in paths.iter().enumerate().take(light_from + FRAMES_TO_REGAIN) {
        let picture = eval::read_image(path).unwrap().into_rgb8();
        // The frame is wider than the picture, so that the shift cannot take the target out of it.
        let mut canvas = RgbImage::new(picture.width() + shift, picture.height());
        let left = if index < light_from { 0 } else { shift };
        if !(dark_from..light_from).contains(&index) {
            canvas.copy_from(&picture, left, 0).unwrap();
        }
        let frame = Frame::try_from(&canvas).unwrap();
        let bbox = truth[index].map(|bbox| BoundingBox { x: bbox.x + left as f32, ..bbox });
        let Some(trackers) = &mut trackers else {
            let start = |config| Tracker::init(&frame, bbox.unwrap(), config).unwrap();
            trackers = Some(configs.each_ref().map(start));
            continue;
        };
        for (tracker, fate) in trackers.iter_mut().zip(&mut fates) {
            let is_on_target = is_on(tracker.update(&frame).unwrap(), bbox);
            fate.held |= is_on_target && index + 1 == dark_from;
            fate.regained |= is_on_target && index >= light_from;
        }
    }
    fates
}

#[test]
#[ignore = "needs the 39 targets in RCACF_OTB"]
fn most_held_targets_are_regained_after_a_blackout_and_a_shift() {
    let targets = eval::find_targets(footage::real("RCACF_OTB")).unwrap();
    let configs = [Config::fast(), Config::default()];
    let trials = targets.par_iter().flat_map_iter(|one| [1, 2, 3].map(|sixths| (one, sixths)));
    let outcomes: Vec<_> =
        trials.map(|(one, sixths)| (one.name(), fates(one, sixths, &configs))).collect();

    let shares = [(0, "fast"), (1, "default")].map(|(column, preset)| {
        let held: Vec<_> = outcomes.iter().filter(|(_, fates)| fates[column].held).collect();
        let missed = held.iter().filter(|(_, fates)| !fates[column].regained);
        let missed: Vec<_> = missed.map(|(name, _)| name).collect();
        let regained = held.len() - missed.len();
        println!("{preset}: {regained} of {} held targets regained, not {missed:?}", held.len());
        regained as f32 / held.len() as f32
    });
    assert!(shares.iter().all(|&share| share >= 0.75), "shares regained: {shares:.2?}");
}
