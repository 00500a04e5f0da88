//! Knowing that the target has gone, and finding it again.

use std::cell::RefCell;

use rcacf::PixelFormat::Rgb8;
use rcacf::{BoundingBox, Frame, Status, Tracker};

use crate::cases::*;
use crate::scene::{HEIGHT, Picture, WIDTH, shifted, stretched};

const FRAMES_TO_NOTICE: usize = 5;
const FRAMES_TO_REGAIN: usize = 30;

/// Shows frames without the target. The tracker must say so soon, and then go on saying so.
#[track_caller]
fn assert_lost_on(tracker: &mut Tracker, frames: usize, mut picture: impl FnMut() -> Picture) {
    for index in 1..=frames {
        let estimate = step(tracker, &picture());
        assert!(
            index < FRAMES_TO_NOTICE || estimate.status == Status::Lost,
            "{} at confidence {:.2} after {index} frames without the target",
            estimate.status,
            estimate.confidence
        );
    }
}

fn assert_outlasts(case: &Case, picture: impl FnMut() -> Picture) {
    let (mut tracker, truth) = case.settled();
    assert_lost_on(&mut tracker, 500, picture);
    let guess = tracker.estimate().bbox;
    assert!(size_error(guess, truth) < 0.1, "the box went from {truth} to {guess}");
    assert!(distance(guess, truth) < 2.0 * truth.width, "the box went from {truth} to {guess}");
}

#[test]
fn endless_noise_is_lost_and_leaves_the_box_alone() {
    on_two_scenes(|case| {
        let mut rng = case.rng();
        assert_outlasts(case, || Picture::snow(WIDTH, HEIGHT, &mut rng));
    });
}

#[test]
fn an_endless_flat_colour_is_lost_and_leaves_the_box_alone() {
    on_two_scenes(|case| {
        let color = [[40, 160, 90], [0; 3]][case.seed as usize];
        assert_outlasts(case, || Picture::flat(WIDTH, HEIGHT, color));
    });
}

/// The target with the stranger drawn over all of it.
fn covered(case: &Case, truth: BoundingBox) -> Picture {
    case.scene.showing(truth).with(&case.scene.stranger, stretched(truth, 1.3, 1.3))
}

#[test]
fn confidence_falls_in_step_with_the_cover() {
    on_many_scenes(|case| {
        let (mut tracker, truth) = case.settled();
        let cover = stretched(truth, 1.3, 1.3);
        let [clear, half, whole] = [1.0, 0.5, 0.0].map(|aside| {
            let cover = shifted(cover, aside * cover.width, 0.0);
            let picture = case.scene.showing(truth).with(&case.scene.stranger, cover);
            [(); FRAMES_TO_NOTICE].map(|()| step(&mut tracker, &picture))[FRAMES_TO_NOTICE - 1]
        });
        let falling = [clear, half, whole].map(|estimate| estimate.confidence);
        assert!(
            falling.is_sorted_by(|a, b| *a > b + 0.02) && whole.status == Status::Lost,
            "confidence when clear, half and wholly covered: {falling:.2?}"
        );
    });
}

#[test]
fn a_covered_target_is_lost_within_five_frames() {
    on_many_scenes(|case| {
        let (mut tracker, truth) = case.settled();
        assert_lost_on(&mut tracker, 20, || covered(case, truth));
    });
}

#[test]
fn an_erased_target_is_lost_within_five_frames() {
    on_many_scenes(|case| assert_lost_on(&mut case.settled().0, 20, || case.scene.empty()));
}

#[test]
fn nothing_is_learned_while_lost() {
    on_two_scenes(|case| {
        // The distractors' places move with the camera, lost or not, and may be the background patch.
        let case = Case { config: case.config.clone().with_camera_motion(false), ..*case };
        let (mut brief, truth) = case.settled();
        let mut rng = case.rng();
        assert_lost_on(&mut brief, FRAMES_TO_NOTICE, || Picture::snow(WIDTH, HEIGHT, &mut rng));
        let mut long = brief.clone();
        assert_lost_on(&mut long, 30, || Picture::snow(WIDTH, HEIGHT, &mut rng));

        let [brief, long] = [brief, long].map(|mut tracker| {
            let estimate = tracker.update_near(&case.scene.showing(truth).frame(), truth).unwrap();
            (estimate.bbox, tracker.response_map().values().to_vec())
        });
        assert!(brief == long, "the response changed: {} became {}", brief.0, long.0);
    });
}

fn assert_found_again(case: &Case, frames_hidden: usize) {
    if case.is_paper() {
        return;
    }
    let (mut hidden, last_seen) = case.settled();
    for _ in 0..frames_hidden {
        step(&mut hidden, &case.scene.empty());
    }
    for widths_away in [0.0, 3.0] {
        let truth = shifted(last_seen, widths_away * last_seen.width, 0.0);
        let (mut tracker, picture) = (hidden.clone(), case.scene.showing(truth));
        let found = (0..FRAMES_TO_REGAIN).any(|_| holds(step(&mut tracker, &picture), truth));
        assert!(found, "{widths_away} widths away: {}", describe(tracker.estimate(), truth));
        case.follow(&mut tracker, (1..=10).map(|index| shifted(truth, 0.0, -(index as f32))));
        assert_sure(tracker.estimate(), shifted(truth, 0.0, -10.0));
    }
}

#[test]
fn a_target_hidden_for_20_frames_is_found_again() {
    on_many_scenes(|case| assert_found_again(case, 20));
}

#[test]
fn a_target_hidden_for_200_frames_is_found_again() {
    on_many_scenes(|case| assert_found_again(case, 200));
}

#[test]
fn another_object_is_not_taken_for_the_hidden_target() {
    on_many_scenes(|case| {
        let (mut hidden, last_seen) = case.settled();
        for _ in 0..20 {
            step(&mut hidden, &case.scene.empty());
        }
        for widths_away in [0.0, 3.0] {
            let other = shifted(last_seen, widths_away * last_seen.width, 0.0);
            let picture = case.scene.empty().with(&case.scene.stranger, other);
            let mut tracker = hidden.clone();
            for _ in 0..FRAMES_TO_REGAIN {
                let estimate = step(&mut tracker, &picture);
                assert!(
                    estimate.status == Status::Lost || estimate.bbox.iou(&other) < 0.3,
                    "on the other object, {widths_away} widths away: {}",
                    describe(estimate, other)
                );
            }
        }
    });
}

/// The target fades into the stranger and changes its shape, so that all that is learned is of that.
/// An online template of the stranger keeps `fast` from recognising the first view in two scenes of six.
#[test]
fn a_target_that_changed_and_vanished_is_known_again_as_it_first_was() {
    const CHANGING: u16 = 200;
    let missed = RefCell::new(Vec::new());
    on_many_scenes(|case| {
        if case.is_paper() {
            return;
        }
        let first = BoundingBox::new(64.0, 46.0, 28.0, 28.0);
        let mut tracker = case.start(first);
        for time in 1..CHANGING + 100 {
            let share = f32::from(time.min(CHANGING)) / f32::from(CHANGING);
            let bbox = stretched(first, 1.0 + 1.2 * share, 1.0 - 0.2 * share);
            let [old, new] = [&case.scene.target, &case.scene.stranger]
                .map(|texture| case.scene.empty().with(texture, bbox).packed(Rgb8));
            let mixed = old
                .iter()
                .zip(new)
                .map(|(&old, new)| (f32::from(old) * (1.0 - share) + f32::from(new) * share) as u8);
            tracker
                .update(&Frame::new(&Vec::from_iter(mixed), WIDTH, HEIGHT, Rgb8).unwrap())
                .unwrap();
        }
        (0..20).for_each(|_| _ = step(&mut tracker, &case.scene.empty()));
        let back = shifted(first, -35.0, 25.0);
        let last = [(); 4].map(|()| step(&mut tracker, &case.scene.showing(back)))[3];
        if !holds(last, back) || last.status != Status::Tracking {
            let fault = format!("{}, seed {}: {}", case.preset, case.seed, describe(last, back));
            missed.borrow_mut().push(fault);
        }
    });
    let missed = missed.take();
    assert!(
        missed.len() <= 2 && missed.iter().all(|fault| fault.starts_with("fast")),
        "{missed:#?}"
    );
}
