//! Real clips whose picture is spoiled for a moment, or for good. The floors are within noise of the
//! figures in `docs/benchmarks.md`.

use image::{Rgb, RgbImage};
use rayon::prelude::*;
use rcacf::eval::Target;
use rcacf::{BoundingBox, Estimate, Status, Tracker};

use crate::footage::real::*;

/// The frames that are tracked before an interruption, and those in which the target must be back.
const BEFORE: usize = 30;
const TO_RECOVER: usize = 10;

fn is_sure_of(estimate: &Estimate, truth: Option<BoundingBox>) -> bool {
    estimate.status == Status::Tracking
        && truth.is_some_and(|truth| truth.iou(&estimate.bbox) > 0.4)
}

fn painted(mut picture: RgbImage, area: BoundingBox, color: u8) -> RgbImage {
    let end = area.bottom_right();
    for y in area.y as u32..picture.height().min(end.y.ceil() as u32) {
        for x in area.x as u32..picture.width().min(end.x.ceil() as u32) {
            picture[(x, y)] = Rgb([color; 3]);
        }
    }
    picture
}

/// For each preset, the share of the trials in which the target was never `Tracking` during the
/// interruption, and the share in which it was soon `Tracking` again. `spoil` gives a frame of the
/// interruption from the clip, its index and the true box. A trial counts if the target would have been held
/// without it.
fn interrupt(
    lengths: &[usize],
    spoil: impl Fn(&[RgbImage], usize, BoundingBox) -> RgbImage + Sync,
) -> [[f64; 2]; 2] {
    let longest = lengths.iter().max().unwrap();
    let trials = |target: &Target| {
        let (clip, truth) =
            (Vec::from_iter(pictures(target).take(BEFORE + longest + TO_RECOVER)), target.truth());
        let run = |tracker: &mut Tracker, frames: std::ops::Range<usize>| {
            Vec::from_iter(frames.map(|index| {
                is_sure_of(&tracker.update(&frame(&clip[index])).unwrap(), truth[index])
            }))
        };
        presets().map(|config| {
            let mut settled = start(target, &clip[0], &config);
            run(&mut settled, 1..BEFORE);
            let is_held = !run(&mut settled.clone(), BEFORE..clip.len()).contains(&false);
            let trials = lengths.iter().filter(|_| is_held).map(|length| {
                let (mut tracker, end) = (settled.clone(), BEFORE + length);
                let spoiled = (BEFORE..end).map(|index| spoil(&clip, index, truth[index].unwrap()));
                let statuses = Vec::from_iter(
                    spoiled.map(|picture| tracker.update(&frame(&picture)).unwrap().status),
                );
                [
                    !statuses.contains(&Status::Tracking),
                    run(&mut tracker, end..end + TO_RECOVER).contains(&true),
                ]
            });
            Vec::from_iter(trials)
        })
    };
    let by_target: Vec<_> = both_sets().par_iter().map(trials).collect();
    [0, 1].map(|preset| {
        let trials = Vec::from_iter(by_target.iter().flat_map(|trials| &trials[preset]));
        let shares = [0, 1].map(|column| mean(trials.iter().map(|trial| trial[column].into())));
        println!(
            "{}, {} trials: unsure meanwhile and back afterwards {shares:.3?}",
            presets()[preset].preset_name(),
            trials.len()
        );
        shares
    })
}

#[test]
#[ignore = "needs RCACF_OTB and RCACF_WILD"]
fn a_target_that_is_painted_over_is_not_tracking_and_is_back_afterwards() {
    let shares = interrupt(&[1, 2, 4], |clip, index, truth| {
        painted(
            clip[index].clone(),
            BoundingBox::from_center(truth.center(), truth.size() * 1.2),
            128,
        )
    });
    assert!(shares.iter().all(|[unsure, back]| *unsure >= 0.9 && *back >= 0.94));
}

#[test]
#[ignore = "needs RCACF_OTB and RCACF_WILD"]
fn a_target_is_tracking_soon_after_black_frames() {
    let shares = interrupt(&[5], |clip, _, _| RgbImage::new(clip[0].width(), clip[0].height()));
    assert!(shares.iter().all(|[unsure, back]| *unsure == 1.0 && *back >= 0.92));
}

#[test]
#[ignore = "needs RCACF_OTB and RCACF_WILD"]
fn a_target_is_tracking_soon_after_the_picture_froze() {
    let shares = interrupt(&[15], |clip, _, _| clip[BEFORE - 1].clone());
    assert!(shares.iter().all(|[_, back]| *back >= 0.85));
}

#[test]
#[ignore = "needs RCACF_OTB and RCACF_WILD"]
fn the_box_is_seldom_sure_of_a_cross_that_is_burnt_in_where_the_target_began() {
    let is_stuck = |target: &Target| {
        let first = target.truth()[0].unwrap();
        let bars = [[first.width, 2.0], [2.0, first.height]]
            .map(|size| BoundingBox::from_center(first.center(), size));
        let burnt = |picture| bars.iter().fold(picture, |picture, &bar| painted(picture, bar, 255));
        let clip = Vec::from_iter(pictures(target).take(100).map(burnt));
        presets().map(|config| {
            let mut tracker = start(target, &clip[0], &config);
            let is_on_cross = |(picture, truth): &(&RgbImage, &Option<BoundingBox>)| {
                let Estimate { bbox, status, .. } = tracker.update(&frame(picture)).unwrap();
                status == Status::Tracking
                    && bbox.iou(&first) > 0.5
                    && truth.is_some_and(|truth| truth.iou(&bbox) < 0.1)
            };
            clip.iter().zip(target.truth()).skip(1).filter(is_on_cross).count() > TO_RECOVER
        })
    };
    let targets = both_sets();
    let verdicts: Vec<_> = targets.par_iter().map(is_stuck).collect();
    let counts = [0, 1].map(|preset| {
        let stuck = targets.iter().zip(&verdicts).filter(|(_, verdicts)| verdicts[preset]);
        let stuck = Vec::from_iter(stuck.map(|(target, _)| target.name()));
        println!("{}: on the cross in {stuck:?}", presets()[preset].preset_name());
        stuck.len()
    });
    assert!(counts.iter().all(|&count| count <= 15));
}
