//! Late and rotated corrections, camera changes, dropped frames and other objects' boxes.

use image::imageops;
use rcacf::background::StrongestResponse;
use rcacf::limits::MAX_CORRECTION_AGE;
use rcacf::nalgebra::{Point2, Vector2};
use rcacf::{BoundingBox, CameraChange, Config, Correction, Frame, RotatedBox, Status, Tracker};

use crate::cases::*;
use crate::scene::{HEIGHT, Palette, START, Scene, WIDTH, shifted, stretched, stroll, stunts};

#[test]
fn a_late_correction_is_carried_forward_by_the_tracked_motion() {
    on_two_scenes(|case| {
        let careless = stretched(shifted(START, 3.0, -2.0), 1.2, 1.2);
        let mut tracker =
            Tracker::init(&case.scene.showing(START).frame(), careless, &case.config).unwrap();
        for index in 1..=40 {
            let picture = case.scene.showing(stroll(index));
            step(&mut tracker, &picture);
            // Each box arrives before the one that was sent after it has.
            if index >= 20 && index % 3 == 0 {
                let late = Correction::from(stroll(index - 5)).for_frame(index as u64 - 5);
                let estimate = tracker.correct_with(&picture.frame(), late).unwrap();
                assert!(
                    estimate.bbox.iou(&stroll(index)) > 0.85,
                    "{}",
                    describe(estimate, stroll(index))
                );
            }
        }
    });
}

#[test]
fn a_late_correction_brings_back_a_tracker_that_is_elsewhere() {
    on_two_scenes(|case| {
        let config = case.config.clone().with_redetection(false);
        let mut tracker =
            Tracker::init(&case.scene.showing(START).frame(), START, &config).unwrap();
        let away = |index: usize| shifted(START, 90.0, 30.0 - index as f32);
        (1..=12).for_each(|index| _ = step(&mut tracker, &case.scene.showing(away(index))));
        tracker
            .correct_with(
                &case.scene.showing(away(12)).frame(),
                Correction::from(away(7)).for_frame(7),
            )
            .unwrap();
        case.follow(&mut tracker, (13..=16).map(away));
    });
}

#[test]
fn a_correction_with_the_trackers_own_box_changes_neither_it_nor_the_angle() {
    for config in [Config::fast(), Config::default()] {
        let mut shots = stunts::spinner(0, 3.0, 0.0);
        let (picture, first) = shots.next().unwrap();
        let mut tracker = Tracker::init(&picture.frame(), first.bbox(), &config).unwrap();
        for (picture, truth) in shots.take(35) {
            let before = step(&mut tracker, &picture);
            for correction in [Correction::from(before.bbox), before.rotated_box.into()] {
                let after = tracker.correct_with(&picture.frame(), correction).unwrap().rotated_box;
                let gaps = after
                    .corners()
                    .into_iter()
                    .zip(before.rotated_box.corners())
                    .map(|(a, b)| (a - b).norm());
                assert!(gaps.fold(0.0, f32::max) < 0.01, "{before:?} became {after:?}");
            }
            assert!((before.angle() - truth.angle).abs() < 0.1, "{before:?}, not {truth:?}");
        }
    }
}

#[test]
fn a_reported_camera_change_keeps_the_target() {
    let middle = Point2::new(WIDTH as f32, HEIGHT as f32) / 2.0;
    on_two_scenes(|case| {
        let (settled, before) = case.settled();
        let (picture, scaled) = (case.scene.showing(before), |center, factor: f32| {
            BoundingBox::from_center(center, before.size() * factor)
        });
        let (zoomed, panned) =
            (scaled(middle + (before.center() - middle) * 1.6, 1.6), shifted(before, 80.0, 30.0));
        let turned =
            middle + (before.center() - middle).yx().component_mul(&Vector2::new(-1.0, 1.0));
        let half =
            imageops::resize(&*picture, WIDTH / 2, HEIGHT / 2, imageops::FilterType::Triangle);
        for (change, image, truth) in [
            (
                CameraChange::Resolution { width: WIDTH / 2, height: HEIGHT / 2 },
                half,
                scaled(before.center() / 2.0, 0.5),
            ),
            (CameraChange::Zoom(1.6), (*case.scene.reframed(before, zoomed)).clone(), zoomed),
            (
                CameraChange::Shift { x: 80.0, y: 30.0 },
                (*case.scene.reframed(before, panned)).clone(),
                panned,
            ),
            (
                CameraChange::Turn(90f32.to_radians()),
                (*picture.rolled(middle, 90f32.to_radians())).clone(),
                scaled(turned, 1.0),
            ),
        ] {
            let frame = Frame::new(&image, image.width(), image.height(), rcacf::PixelFormat::Rgb8)
                .unwrap();
            let mut tracker = settled.clone();
            tracker.report_camera_change(change).unwrap();
            let estimate = tracker.update(&frame).unwrap();
            assert!(holds(estimate, truth), "{change:?}: {}", describe(estimate, truth));
        }
    });
}

#[test]
fn a_stated_interval_bridges_dropped_frames() {
    let scene = Scene::with_size(0, Palette::Color, 400, HEIGHT);
    let truth = |time: usize| shifted(START, 8.0 * time as f32, 0.0);
    for config in [Config::fast(), Config::default()] {
        let mut told = Tracker::init(&scene.showing(START).frame(), START, &config).unwrap();
        (1..=10).for_each(|time| _ = step(&mut told, &scene.showing(truth(time))));
        let (mut untold, picture) = (told.clone(), scene.showing(truth(22)));
        told.set_next_interval(12.0).unwrap();
        let estimate = step(&mut told, &picture);
        assert_holds(estimate, truth(22));
        assert!(
            (estimate.velocity.x - 8.0).abs() < 0.2
                && !holds(step(&mut untold, &picture), truth(22))
        );
        assert_holds(step(&mut told, &scene.showing(truth(23))), truth(23));
    }
}

#[test]
fn another_objects_box_is_suppressed_and_is_never_taken_for_the_target() {
    on_two_scenes(|case| {
        if case.is_paper() {
            return;
        }
        let (mut tracker, truth) = case.settled();
        tracker.set_selector(StrongestResponse);
        let near = shifted(truth, 22.0, 22.0);
        tracker
            .update_among(
                &case.scene.showing(truth).with(&case.scene.target, near).frame(),
                &[near],
            )
            .unwrap();
        assert!(
            tracker.background_patches()[0].iou(&near) > 0.6,
            "{:?}",
            tracker.background_patches()
        );

        let ((mut told, _), far) = (case.settled(), shifted(truth, 85.0, 0.0));
        let (mut untold, picture) = (told.clone(), case.scene.showing(far));
        for _ in 0..20 {
            told.update_among(&picture.frame(), &[far]).unwrap();
            step(&mut untold, &picture);
        }
        assert_eq!((told.estimate().status, holds(untold.estimate(), far)), (Status::Lost, true));
    });
}

#[test]
fn bad_guidance_is_refused_by_name_and_changes_nothing() {
    in_each_preset(|case| {
        let (mut tracker, truth) = case.settled();
        let picture = case.scene.showing(truth);
        (0..MAX_CORRECTION_AGE).for_each(|_| _ = step(&mut tracker, &picture));
        let (mut plain, frame, nan) = (tracker.clone(), picture.frame(), f32::NAN);
        for (error, part) in [
            (
                tracker.correct_with(&frame, Correction::from(truth).for_frame(0)).unwrap_err(),
                "frame is 0",
            ),
            (
                tracker.correct_with(&frame, Correction::from(truth).for_frame(999)).unwrap_err(),
                "frame is 999",
            ),
            (
                tracker
                    .correct_with(&frame, RotatedBox { angle: nan, ..truth.into() })
                    .unwrap_err(),
                "angle is NaN",
            ),
            (tracker.update_among(&frame, &[shifted(truth, nan, 0.0)]).unwrap_err(), "NaN"),
            (tracker.set_next_interval(0.0).unwrap_err(), "interval is 0"),
            (tracker.report_camera_change(CameraChange::Zoom(-2.0)).unwrap_err(), "zoom is -2"),
            (tracker.report_camera_change(CameraChange::Turn(nan)).unwrap_err(), "turn is NaN"),
            (
                tracker
                    .report_camera_change(CameraChange::Shift { x: 0.0, y: f32::INFINITY })
                    .unwrap_err(),
                "shift is inf",
            ),
            (
                tracker
                    .report_camera_change(CameraChange::Resolution { width: 0, height: 9 })
                    .unwrap_err(),
                "0 x 9",
            ),
        ] {
            assert_mentions(&error, &[part]);
        }
        assert_eq!(case.stroll_on(&mut tracker), case.stroll_on(&mut plain));
    });
}

#[test]
fn a_late_box_is_turned_down_if_the_target_has_gone_behind_something() {
    on_many_scenes(|case| {
        let (mut tracker, truth) = case.settled();
        let covered = case.scene.empty().with(&case.scene.stranger, stretched(truth, 1.3, 1.3));
        (0..3).for_each(|_| _ = step(&mut tracker, &covered));
        let late = Correction::from(truth).for_frame(SETTLED as u64);
        let estimate = tracker.correct_with(&covered.frame(), late).unwrap();
        assert!(!estimate.is_corrected && estimate.status != Status::Tracking, "{estimate:?}");
        case.follow(&mut tracker, [truth; 4]);
    });
}

#[test]
fn a_late_box_is_taken_while_the_caller_hints_in_every_frame() {
    on_two_scenes(|case| {
        let careless = stretched(START, 1.3, 1.3);
        let mut tracker =
            Tracker::init(&case.scene.showing(START).frame(), careless, &case.config).unwrap();
        for index in 1..=10 {
            let estimate =
                tracker.update_near(&case.scene.showing(stroll(index)).frame(), stroll(index));
            assert!(!estimate.unwrap().is_corrected);
        }
        let late = Correction::from(stroll(7)).for_frame(7);
        let estimate = tracker.correct_with(&case.scene.showing(stroll(10)).frame(), late).unwrap();
        assert!(estimate.is_corrected && size_error(estimate.bbox, START) < 0.1, "{estimate:?}");
    });
}

#[test]
fn a_correction_counts_as_a_frame_only_in_place_of_an_update() {
    in_each_preset(|case| {
        let (mut tracker, truth) = case.settled();
        for (index, frames) in
            [(SETTLED, SETTLED), (SETTLED + 1, SETTLED + 1), (SETTLED + 1, SETTLED + 1)]
        {
            tracker
                .correct(
                    &case.scene.showing(stroll(index)).frame(),
                    shifted(truth, index as f32 / 9.0, 0.0),
                )
                .unwrap();
            assert_eq!(tracker.frame_number(), frames as u64);
        }
    });
}

#[test]
fn a_hint_and_other_objects_count_in_one_call() {
    on_two_scenes(|case| {
        let (mut tracker, before) = case.settled();
        let (truth, other) = (shifted(before, 80.0, 0.0), shifted(before, 58.0, 22.0));
        let picture = case.scene.showing(truth).with(&case.scene.target, other);
        tracker.set_selector(StrongestResponse);
        assert_holds(
            tracker.update_with(&picture.frame(), Some(truth.center()), &[other]).unwrap(),
            truth,
        );
        assert!(case.is_paper() || tracker.background_patches()[0].iou(&other) > 0.6);
    });
}

#[test]
fn a_lost_target_is_found_while_a_gimbal_reports_a_change_in_every_frame() {
    on_two_scenes(|case| {
        if case.is_paper() {
            return;
        }
        let (mut tracker, last_seen) = case.settled();
        (0..10).for_each(|_| _ = step(&mut tracker, &case.scene.empty()));
        let back = shifted(last_seen, 70.0, 10.0);
        for index in 1..=20 {
            tracker.report_camera_change(CameraChange::Shift { x: -1.0, y: 0.0 }).unwrap();
            step(&mut tracker, &case.scene.reframed(back, shifted(back, -(index as f32), 0.0)));
        }
        assert_sure(tracker.estimate(), shifted(back, -20.0, 0.0));
    });
}

#[test]
fn a_twin_that_appears_in_one_doubtful_frame_is_not_taken() {
    on_many_scenes(|case| {
        let (mut tracker, truth) = case.settled();
        let picture = case.scene.showing(truth).with(&case.scene.target, shifted(truth, 70.0, 0.0));
        step(&mut tracker, &picture.clone().with(&case.scene.stranger, shifted(truth, 6.0, 0.0)));
        assert_holds([(); 5].map(|()| step(&mut tracker, &picture))[4], truth);
    });
}

#[test]
fn a_late_correction_from_elsewhere_ends_a_sure_box_even_if_nothing_is_recognised_there() {
    on_two_scenes(|case| {
        let (mut tracker, then) = case.settled();
        let sent_at = tracker.frame_number();
        case.follow(&mut tracker, [then; 3]);
        let (elsewhere, picture) = (shifted(then, 80.0, 20.0), case.scene.showing(then));
        let estimate = tracker
            .correct_with(&picture.frame(), Correction::from(elsewhere).for_frame(sent_at))
            .unwrap();
        assert!(estimate.status == Status::Lost && !estimate.is_corrected, "{estimate:?}");
        assert!(distance(estimate.bbox, elsewhere) < 1.0, "{estimate:?}");
    });
}
