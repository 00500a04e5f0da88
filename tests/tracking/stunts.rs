//! Targets that spin, dart, creep, change their size at once, and meet their twins.

use rcacf::{BoundingBox, Config, Estimate, RotatedBox, Status, Tracker};

use crate::cases::{describe, holds, step};
use crate::scene::stunts::{self, Shot};
use crate::scene::{Palette, Scene, Shade, shifted};

/// Runs `check` for `fast` and `default` on some seeds, and returns what it complains of.
pub fn faults(seeds: u64, check: impl Fn(&Config, u64) -> Option<String>) -> Vec<String> {
    let cases = [Config::fast(), Config::default()]
        .into_iter()
        .flat_map(|config| (0..seeds).map(move |seed| (config.clone(), seed)));
    cases
        .filter_map(|(config, seed)| {
            Some(format!("{}, seed {seed}: {}", config.preset_name(), check(&config, seed)?))
        })
        .collect()
}

#[track_caller]
pub fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Neither preset may have more faults than this.
#[track_caller]
fn assert_few(faults: Vec<String>, most: usize) {
    let count = |preset| faults.iter().filter(|fault| fault.starts_with(preset)).count();
    assert!(count("fast").max(count("default")) <= most, "{faults:#?}");
}

pub fn follow(
    config: &Config,
    mut shots: impl Iterator<Item = Shot>,
) -> Vec<(Estimate, RotatedBox)> {
    let (picture, first) = shots.next().unwrap();
    let mut tracker = Tracker::init(&picture.frame(), first.bbox(), config).unwrap();
    shots.map(|(picture, truth)| (step(&mut tracker, &picture), truth)).collect()
}

/// Describes the first frame of a track that is not right.
pub fn first_wrong(
    track: &[(Estimate, RotatedBox)],
    is_right: impl Fn(&Estimate, &RotatedBox) -> bool,
) -> Option<String> {
    let (index, (estimate, truth)) =
        track.iter().enumerate().find(|(_, (estimate, truth))| !is_right(estimate, truth))?;
    Some(format!(
        "frame {}: {}, {:?}",
        index + 1,
        describe(*estimate, truth.bbox()),
        estimate.rotated_box
    ))
}

#[test]
fn the_box_of_a_plain_animal_keeps_its_size_for_2500_frames() {
    assert_none(faults(2, |config, seed| {
        first_wrong(&follow(config, stunts::animal(seed).take(2500)), |estimate, truth| {
            let side = (estimate.bbox.area() / truth.bbox().area()).sqrt();
            (0.75..1.33).contains(&side) && estimate.bbox.iou(&truth.bbox()) > 0.5
        })
    }));
}

#[test]
fn a_turn_of_3_to_10_degrees_a_frame_is_followed_with_its_angle() {
    for (degrees, blur) in [(3.0, 0.0), (-6.0, 1.5), (10.0, 0.0), (-10.0, 2.0)] {
        assert_none(faults(2, |config, seed| {
            first_wrong(&follow(config, stunts::spinner(seed, degrees, blur)), |estimate, truth| {
                holds(*estimate, truth.bbox())
                    && (estimate.angle() - truth.angle).cos() > 6f32.to_radians().cos()
            })
        }));
    }
}

#[test]
fn a_fast_zoom_or_a_switch_of_lens_is_followed_or_found_within_15_frames() {
    for (factor, frames) in [(3.0, 10), (0.5, 1), (2.0, 1)] {
        let missed = faults(4, |config, seed| {
            let track = follow(config, stunts::zoom(seed, factor, frames).take(20 + frames + 20));
            first_wrong(&track[18 + frames + 15..], |estimate, truth| {
                holds(*estimate, truth.bbox())
            })
        });
        assert_few(missed, 1);
    }
}

/// A spot that is nearly of its ground's shade, in a loose box, is left behind.
#[test]
fn nine_in_ten_small_faint_spots_that_creep_over_still_texture_are_followed() {
    let missed = [(8.0, 0.3, 1.2), (12.0, 0.5, 1.0), (10.0, 0.3, 1.6), (20.0, 0.5, 1.3)].map(
        |(side, speed, slack)| {
            faults(6, |config, seed| {
                let track = follow(config, stunts::creeper(seed, side, speed, slack));
                first_wrong(&track[track.len() - 20..], |estimate, truth| {
                    estimate.bbox.iou(&truth.bbox()) > 0.4
                })
            })
        },
    );
    assert_few(missed.concat(), 2);
}

/// A box that is off the target is `Lost`, and is on it again within 8 frames.
fn left_behind(track: &[(Estimate, RotatedBox)]) -> Option<String> {
    let is_on = |(estimate, truth): &(Estimate, RotatedBox)| estimate.bbox.iou(&truth.bbox()) > 0.0;
    let gap = track.split(is_on).map(<[_]>::len).max().filter(|&frames| frames > 8);
    let sure = first_wrong(track, |estimate, truth| {
        is_on(&(*estimate, *truth)) || estimate.status == Status::Lost
    });
    sure.or(gap.map(|frames| format!("off the target for {frames} frames")))
}

#[test]
fn an_animal_that_darts_is_lost_until_it_is_soon_found() {
    assert_none(faults(4, |config, seed| {
        left_behind(&follow(config, stunts::darter(seed).take(130)))
    }));
}

#[test]
fn a_thrown_ball_is_lost_until_it_is_soon_found() {
    assert_none(faults(4, |config, seed| left_behind(&follow(config, stunts::throw(seed)))));
}

#[test]
fn the_box_stays_with_its_own_of_two_identical_balls() {
    for speed in [2.0, 4.0, 8.0] {
        let missed = faults(6, |config, seed| {
            let track = follow(config, stunts::twins(seed, speed).map(|[own, _]| own));
            first_wrong(&track[track.len() - 1..], |estimate, truth| {
                estimate.bbox.iou(&truth.bbox()) > 0.5
            })
        });
        assert_few(missed, 1);
    }
}

/// The target of this `side` leaves for 20 frames, and comes back anywhere at `scale` times its size.
fn missed_return(
    config: &Config,
    seed: u64,
    (width, height): (u32, u32),
    (side, scale): (f32, f32),
    frames: usize,
) -> Option<String> {
    let (scene, mut rng) = (
        Scene::with_size(seed, [Palette::Color, Palette::Grey][seed as usize % 2], width, height),
        fastrand::Rng::with_seed(seed),
    );
    let [first, back] = [side, side * scale].map(|side| {
        BoundingBox::new(
            rng.f32() * (width - 90) as f32,
            rng.f32() * (height - 90) as f32,
            side,
            side,
        )
    });
    let mut tracker = Tracker::init(&scene.showing(first).frame(), first, config).unwrap();
    (1..12)
        .for_each(|time| _ = step(&mut tracker, &scene.showing(shifted(first, time as f32, 0.0))));
    let (empty, picture) = (scene.empty(), scene.showing(back));
    (0..20).for_each(|_| _ = step(&mut tracker, &empty));
    (!(0..frames).any(|_| holds(step(&mut tracker, &picture), back)))
        .then(|| describe(tracker.estimate(), back))
}

#[test]
fn a_25_pixel_target_is_found_anywhere_in_720p_within_30_frames() {
    let missed =
        faults(6, |config, seed| missed_return(config, seed, (1280, 720), (25.0, 1.0), 30));
    assert_few(missed, 1);
}

#[test]
fn three_in_four_targets_are_found_at_half_or_twice_their_size() {
    for scale in [0.5, 2.0] {
        let missed =
            faults(24, |config, seed| missed_return(config, seed, (320, 240), (36.0, scale), 60));
        assert_few(missed, 6);
    }
}

#[test]
fn a_target_is_found_when_dim_grey_video_comes_back_from_black_in_bright_colour() {
    assert_none(faults(6, |config, seed| {
        let (scene, truth) = (Scene::new(seed, Palette::Color), crate::scene::stroll);
        let shots = (0..50).map(|time| {
            let picture = scene.showing(truth(time));
            let picture = match time {
                ..20 => picture.grey().faded(0.35, Shade::zeros()),
                20..24 => picture.faded(0.0, Shade::zeros()),
                _ => picture,
            };
            (picture, truth(time).into())
        });
        first_wrong(&follow(config, shots)[38..], |estimate, truth| holds(*estimate, truth.bbox()))
    }));
}

#[test]
fn a_larva_that_darts_and_turns_is_found_within_10_frames() {
    let missed = faults(6, |config, seed| {
        let track = follow(config, stunts::larva(seed).take(208));
        // The track begins at frame 1, and a dart ends with frames 29, 59 and so on.
        let resting =
            track.into_iter().enumerate().filter(|(index, _)| (9..27).contains(&(index % 30)));
        first_wrong(&Vec::from_iter(resting.map(|(_, frame)| frame)), |estimate, truth| {
            estimate.status != Status::Lost && (estimate.bbox.center() - truth.center).norm() < 8.0
        })
    });
    let (of_fast, of_default) = missed.into_iter().partition(|fault| fault.starts_with("fast"));
    assert_few(of_fast, 2);
    assert_few(of_default, 1);
}

#[test]
fn a_dark_disc_is_found_within_10_frames_when_the_light_comes_on() {
    assert_none(faults(6, |config, seed| {
        first_wrong(&follow(config, stunts::dawn(seed))[43..], |estimate, truth| {
            holds(*estimate, truth.bbox())
        })
    }));
}
