//! The ways in which trackers fail on real footage: drift, cuts, vanishings, twins and crowds. Ours
//! still fails in some clips, so these are floors under what `docs/benchmarks.md` reports.

use image::{RgbImage, imageops};
use rayon::prelude::*;
use rcacf::eval::Target;
use rcacf::{BoundingBox, Estimate, MultiTracker, Status};

use crate::footage::real::*;

/// `RCACF_LAPS` asks for more.
const LAPS: usize = 4;

fn is_on(estimate: &Estimate, truth: Option<BoundingBox>) -> bool {
    estimate.status != Status::Lost && truth.is_some_and(|truth| truth.iou(&estimate.bbox) > 0.4)
}

#[test]
#[ignore = "needs RCACF_OTB and RCACF_WILD"]
fn a_clip_played_to_and_fro_ends_in_the_first_box() {
    let laps = std::env::var("RCACF_LAPS").map_or(LAPS, |laps| laps.parse().unwrap());
    let cases = Vec::from_iter(
        presets().into_iter().flat_map(|config| [(config.clone(), false), (config, true)]),
    );
    let ends = |target: &Target| {
        let clip = Vec::from_iter(pictures(target).take(100));
        let ends = cases.iter().map(|(config, is_random)| {
            let (mut tracker, mut rng) =
                (start(target, &clip[0], config), fastrand::Rng::with_seed(0));
            for _ in 0..laps {
                let turn = if *is_random { rng.usize(10..=clip.len()) } else { clip.len() };
                (1..turn)
                    .chain((0..turn - 1).rev())
                    .for_each(|index| _ = tracker.update(&frame(&clip[index])).unwrap());
            }
            (tracker.estimate().bbox.iou(&target.truth()[0].unwrap()), target.name().to_owned())
        });
        Vec::from_iter(ends)
    };
    let by_target: Vec<_> = both_sets().par_iter().map(ends).collect();
    let verdicts = cases.iter().enumerate().map(|(case, (config, is_random))| {
        let mut ends = Vec::from_iter(by_target.iter().map(|ends| &ends[case]));
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (median, astray) =
            (ends[ends.len() / 2].0, &ends[..ends.partition_point(|end| end.0 < 0.5)]);
        println!(
            "{}, random turns {is_random}: median IoU {median:.3}, under 0.5: {astray:.2?}",
            config.preset_name()
        );
        median >= 0.85 && astray.len() <= 8
    });
    assert_eq!(Vec::from_iter(verdicts), [true; 4]);
}

#[test]
#[ignore = "needs RCACF_OTB and RCACF_WILD"]
fn a_cut_to_another_clip_is_lost_and_the_target_is_found_afterwards() {
    const BEFORE: usize = 60;
    const AFTER: usize = 30;
    const PAIRS_EACH: usize = 4;
    let targets = both_sets();
    let fates = |(index, target): (usize, &Target)| {
        let clip = Vec::from_iter(pictures(target).take(BEFORE + AFTER));
        let settled = presets().map(|config| {
            let mut tracker = start(target, &clip[0], &config);
            clip[1..BEFORE].iter().for_each(|picture| _ = tracker.update(&frame(picture)).unwrap());
            tracker
        });
        // Far apart in the list, so that no two are of one video.
        let others = (1..=PAIRS_EACH).map(|pair| &targets[(index + 17 * pair) % targets.len()]);
        let fates = others.map(|other| {
            let fitted = |picture| {
                imageops::resize(
                    &picture,
                    clip[0].width(),
                    clip[0].height(),
                    imageops::FilterType::Nearest,
                )
            };
            let other: Vec<RgbImage> = pictures(other).take(50).map(fitted).collect();
            settled.clone().map(|mut tracker| {
                let was_held = is_on(&tracker.estimate(), target.truth()[BEFORE - 1])
                    && clip.len() == BEFORE + AFTER;
                let shown = other.iter().chain(other.iter().rev()).chain(&other);
                let statuses = Vec::from_iter(
                    shown.map(|picture| tracker.update(&frame(picture)).unwrap().status),
                );
                let is_found = (BEFORE..clip.len()).any(|index| {
                    is_on(&tracker.update(&frame(&clip[index])).unwrap(), target.truth()[index])
                });
                (
                    statuses[5..].iter().all(|&status| status == Status::Lost),
                    was_held.then_some(is_found),
                )
            })
        });
        Vec::from_iter(fates)
    };
    let fates: Vec<_> = targets.par_iter().enumerate().flat_map_iter(fates).collect();
    let verdicts = presets().into_iter().enumerate().map(|(column, config)| {
        let lost = mean(fates.iter().map(|fates| fates[column].0.into()));
        let found = mean(fates.iter().filter_map(|fates| fates[column].1).map(f64::from));
        println!(
            "{}: of {} pairs, {lost:.3} are lost throughout and {found:.3} found",
            config.preset_name(),
            fates.len()
        );
        lost >= 0.92 && found >= 0.92
    });
    assert_eq!(Vec::from_iter(verdicts), [true; 2]);
}

#[test]
#[ignore = "needs RCACF_OTB and RCACF_WILD"]
fn a_target_that_is_painted_out_is_seldom_tracked_elsewhere() {
    const BEFORE: usize = 40;
    let wrong_frames = |target: &Target| {
        let mut clip = Vec::from_iter(pictures(target).take(BEFORE + 60));
        for (picture, truth) in clip.iter_mut().zip(target.truth()).skip(BEFORE) {
            truth.iter().for_each(|&truth| paint_out(picture, truth));
        }
        presets().map(|config| {
            let mut tracker = start(target, &clip[0], &config);
            let statuses =
                clip[1..].iter().map(|picture| tracker.update(&frame(picture)).unwrap().status);
            statuses.skip(BEFORE + 5).filter(|&status| status == Status::Tracking).count()
        })
    };
    let targets = both_sets();
    let counts: Vec<_> = targets.par_iter().map(wrong_frames).collect();
    let verdicts = presets().into_iter().enumerate().map(|(column, config)| {
        let wrong = targets.iter().zip(&counts).filter(|(_, counts)| counts[column] > 0);
        let wrong = Vec::from_iter(wrong.map(|(target, counts)| (target.name(), counts[column])));
        println!("{}: tracking without a target in {wrong:?}", config.preset_name());
        wrong.len() <= 17
    });
    assert_eq!(Vec::from_iter(verdicts), [true; 2]);
}

/// Fills the box and a margin with a blend of the pixels at their four sides.
fn paint_out(picture: &mut RgbImage, bbox: BoundingBox) {
    let area = BoundingBox::from_center(bbox.center(), bbox.size() * 1.3);
    let last = [picture.width() - 1, picture.height() - 1];
    let [[left, top], [right, bottom]] = [area.top_left(), area.bottom_right()]
        .map(|corner| [0, 1].map(|axis| (corner[axis] as u32).min(last[axis])));
    let whole = picture.clone();
    for (x, y) in (top..=bottom).flat_map(|y| (left..=right).map(move |x| (x, y))) {
        let sides = [
            ((left, y), x - left),
            ((right, y), right - x),
            ((x, top), y - top),
            ((x, bottom), bottom - y),
        ];
        let sides = sides.map(|(at, distance)| (whole[at], 1.0 / (1.0 + distance as f32)));
        let total: f32 = sides.iter().map(|side| side.1).sum();
        picture[(x, y)].0 = [0, 1, 2].map(|color| {
            (sides.iter().map(|(pixel, weight)| f32::from(pixel[color]) * weight).sum::<f32>()
                / total) as u8
        });
    }
}

/// For each preset, how many of five runs from near the `first` box pass a check. One run is mostly luck.
fn passing_runs(
    target: &Target,
    first: BoundingBox,
    passes: impl Fn(&[Estimate]) -> bool + Sync,
) -> [usize; 2] {
    let starts = [[0.0, 0.0], [0.5, 0.5], [-0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]];
    let starts =
        starts.map(|[right, down]| BoundingBox { x: first.x + right, y: first.y + down, ..first });
    let counts = presets().map(|config| {
        starts.par_iter().filter(|&&start| passes(&follow(target, start, &config))).count()
    });
    println!("{}: {counts:?} of 5 runs pass", target.name());
    counts
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn a_flapping_gull_is_not_left_for_something_clearer() {
    let target = named("RCACF_WILD", "dtb70-Gull1");
    let is_held =
        |track: &[Estimate]| auc(&target, track.iter().map(|estimate| estimate.bbox)) > 0.45;
    assert!(
        passing_runs(&target, target.truth()[0].unwrap(), is_held).iter().all(|&runs| runs >= 4)
    );
}

/// Basketball's own target is a player in green.
#[test]
#[ignore = "needs RCACF_OTB"]
fn a_player_in_white_is_not_taken_for_one_in_green() {
    let target = named("RCACF_OTB", "Basketball");
    let is_green = |(estimate, picture): &(&Estimate, RgbImage)| {
        let shirt = BoundingBox::from_center(estimate.bbox.center(), estimate.bbox.size() * 0.4);
        let [x, y, width, height] =
            [shirt.x, shirt.y, shirt.width, shirt.height].map(|pixels| pixels as u32);
        let shirt = imageops::crop_imm(picture, x, y, width, height).to_image();
        let greenness = mean(shirt.pixels().map(|pixel| f64::from(pixel[1]) - f64::from(pixel[0])));
        estimate.status == Status::Tracking && greenness > 15.0
    };
    let is_honest =
        |track: &[Estimate]| track.iter().zip(pictures(&target)).filter(is_green).count() <= 15;
    assert!(
        passing_runs(&target, BoundingBox::new(268.0, 192.0, 38.0, 105.0), is_honest)
            .iter()
            .all(|&runs| runs >= 4)
    );
}

#[test]
#[ignore = "needs RCACF_OTB"]
fn three_players_are_never_tracked_on_one_for_longer_than_a_crossing() {
    let target = named("RCACF_OTB", "Basketball");
    for config in presets() {
        let (mut multi, mut shared_for) = (MultiTracker::new(&config).unwrap(), 0);
        for (index, picture) in pictures(&target).enumerate() {
            multi.update(&frame(&picture)).unwrap();
            for [x, y, width, height] in
                [[198.0, 214.0, 34.0, 81.0], [145.0, 293.0, 45.0, 125.0], [12.0, 198.0, 55.0, 95.0]]
                    .into_iter()
                    .filter(|_| index == 0)
            {
                multi.add(&frame(&picture), BoundingBox::new(x, y, width, height)).unwrap();
            }
            let sure = Vec::from_iter(
                multi.estimates().filter(|(_, estimate)| estimate.status == Status::Tracking),
            );
            let is_shared = sure.iter().any(|(a, first)| {
                sure.iter().any(|(b, second)| a < b && first.bbox.iou(&second.bbox) > 0.5)
            });
            shared_for = if is_shared { shared_for + 1 } else { 0 };
            assert!(shared_for <= 15, "{}: frame {index}", config.preset_name());
        }
    }
}
