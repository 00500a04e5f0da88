//! Hints, corrections, and looking without learning.

use rcacf::Tracker;

use crate::cases::*;
use crate::scene::{START, shifted, stretched, stroll};

#[test]
fn a_hint_carries_the_tracker_over_a_camera_jump() {
    on_many_scenes(|case| {
        let (settled, before) = case.settled();
        let after = shifted(before, 3.0 * before.width, 0.0);
        let picture = case.scene.reframed(before, after);
        for (right, down) in [(0.0, 0.0), (5.0, -4.0), (-12.0, 0.0)] {
            let mut tracker = settled.clone();
            let hint = shifted(after, right, down);
            let estimate = tracker.update_near(&picture.frame(), hint).unwrap();
            let outcome = describe(estimate, after);
            assert!(holds(estimate, after), "hint off by ({right}, {down}): {outcome}");
            assert_holds(step(&mut tracker, &picture), after);
        }
    });
}

#[test]
fn a_hint_may_be_off_by_nearly_the_targets_size() {
    on_many_scenes(|case| {
        let (mut tracker, truth) = case.settled();
        let hint = shifted(truth, 0.8 * truth.width, 0.0);
        assert_holds(tracker.update_near(&case.scene.showing(truth).frame(), hint).unwrap(), truth);
    });
}

#[test]
fn a_noisy_correction_every_tenth_frame_keeps_the_target() {
    on_many_scenes(|case| {
        let (mut tracker, mut rng) = (case.start(START), case.rng());
        for index in 1..=60 {
            let (truth, picture) = (stroll(index), case.scene.showing(stroll(index)));
            assert_holds(step(&mut tracker, &picture), truth);
            if index % 10 == 0 {
                let detected = shifted(truth, 2.0 * rng.f32() - 1.0, 2.0 * rng.f32() - 1.0);
                let corrected = tracker.correct(&picture.frame(), detected).unwrap();
                assert!(difference(corrected.bbox, detected) < 1e-4, "{corrected:?}");
            }
        }
    });
}

#[test]
fn a_correction_of_place_and_size_lasts() {
    on_many_scenes(|case| {
        let careless = stretched(shifted(START, 4.0, -3.0), 1.2, 1.2);
        let first = case.scene.showing(START);
        let mut tracker = Tracker::init(&first.frame(), careless, &case.config).unwrap();
        for picture in &case.scene.clip(SETTLED + 1)[1..] {
            step(&mut tracker, picture);
        }
        let truth = stroll(SETTLED);
        tracker.correct(&case.scene.showing(truth).frame(), truth).unwrap();
        let frames = case.stroll_on(&mut tracker).len();
        let (bbox, truth) = (tracker.estimate().bbox, stroll(SETTLED + frames));
        assert!(
            distance(bbox, truth) < 1.5 && size_error(bbox, truth) < 0.1,
            "{bbox}, not {truth}"
        );
    });
}

#[test]
fn a_correction_keeps_what_was_learned() {
    on_many_scenes(|case| {
        let (mut corrected, truth) = case.settled();
        let disguised = case.scene.empty().with(&case.scene.stranger, truth);
        corrected.correct(&disguised.frame(), truth).unwrap();
        let mut restarted = Tracker::init(&disguised.frame(), truth, &case.config).unwrap();

        let moved = shifted(truth, 5.0, 3.0);
        let [kept, fresh] = [&mut corrected, &mut restarted]
            .map(|tracker| step(tracker, &case.scene.showing(moved)));
        // The network compares with the corrected view, so it may doubt the old one that the filter follows.
        let is_better = kept.confidence > fresh.confidence || fresh.bbox.iou(&moved) < 0.5;
        assert!(
            kept.bbox.iou(&moved) > 0.7 && is_better,
            "corrected: {}; restarted: {}",
            describe(kept, moved),
            describe(fresh, moved)
        );
    });
}

#[test]
fn a_correction_ends_a_loss() {
    on_two_scenes(|case| {
        let (mut tracker, last_seen) = case.settled();
        for _ in 0..10 {
            step(&mut tracker, &case.scene.empty());
        }
        let truth = shifted(last_seen, 70.0, 20.0);
        assert_holds(tracker.correct(&case.scene.showing(truth).frame(), truth).unwrap(), truth);
        case.follow(&mut tracker, (1..=10).map(|index| shifted(truth, -(index as f32), 0.0)));
    });
}

#[test]
fn locate_foretells_update_and_changes_nothing() {
    on_two_scenes(|case| {
        let (mut curious, truth) = case.settled();
        let mut plain = curious.clone();
        let elsewhere = case.scene.showing(shifted(truth, 8.0, -6.0));
        for index in SETTLED + 1..SETTLED + 30 {
            let is_hidden = (SETTLED + 8..SETTLED + 18).contains(&index);
            let picture =
                if is_hidden { case.scene.empty() } else { case.scene.showing(stroll(index)) };
            curious.locate(&elsewhere.frame()).unwrap();
            let foretold = curious.locate(&picture.frame()).unwrap();
            assert_eq!(curious.estimate(), plain.estimate());
            assert_eq!(foretold, step(&mut plain, &picture));
            assert_eq!(foretold, step(&mut curious, &picture));
        }
    });
}
