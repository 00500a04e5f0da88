//! One target, and a detector's boxes as they come.

use rcacf::limits::MAX_DETECTIONS;
use rcacf::{BoundingBox, Detection, Error};

use crate::cases::*;
use crate::scene::{shifted, stretched, stroll};

const ELSEWHERE: BoundingBox = BoundingBox::new(125.0, 8.0, 24.0, 24.0);

fn detected(boxes: &[BoundingBox]) -> Vec<Detection> {
    boxes.iter().map(|&bbox| Detection::new(bbox, 0.9)).collect()
}

#[test]
fn the_target_is_picked_from_several_boxes_and_drawn_to_its_own() {
    on_two_scenes(|case| {
        let (mut tracker, truth) = case.settled();
        let (picture, own) = (
            case.scene.showing(truth).with(&case.scene.stranger, ELSEWHERE),
            shifted(truth, 3.0, 0.0),
        );
        let before = distance(tracker.estimate().bbox, own);
        assert_eq!(
            tracker.match_detections(&picture.frame(), &detected(&[ELSEWHERE, own])),
            Ok(Some(1))
        );
        assert!(
            tracker.estimate().is_corrected
                && distance(tracker.estimate().bbox, own) < 0.6 * before
        );
        case.stroll_on(&mut tracker);
    });
}

#[test]
fn a_box_on_something_else_leaves_a_sure_target_alone() {
    on_many_scenes(|case| {
        let (mut tracker, truth) = case.settled();
        let (picture, before) =
            (case.scene.showing(truth).with(&case.scene.stranger, ELSEWHERE), tracker.estimate());
        for boxes in [
            &[ELSEWHERE][..],
            &[],
            &[BoundingBox::new(-90.0, 0.0, 9.0, 9.0), stretched(truth, 0.0, 1.0)],
        ] {
            assert_eq!(tracker.match_detections(&picture.frame(), &detected(boxes)), Ok(None));
            assert_eq!(tracker.estimate(), before);
        }
    });
}

#[test]
fn a_lost_target_is_brought_back_by_its_own_box_and_not_by_a_strangers() {
    on_many_scenes(|case| {
        let (mut tracker, last_seen) = case.settled();
        (0..10).for_each(|_| _ = step(&mut tracker, &case.scene.empty()));
        let [truth, stranger] =
            [(45.0, 25.0), (0.0, -40.0)].map(|(right, down)| shifted(last_seen, right, down));
        let picture = case.scene.showing(truth).with(&case.scene.stranger, stranger);
        assert_eq!(
            tracker.match_detections(&picture.frame(), &detected(&[stranger, truth])),
            Ok(Some(1))
        );
        assert_sure(tracker.estimate(), truth);
        assert_holds(step(&mut tracker, &picture), truth);
    });
}

#[test]
fn late_boxes_are_matched_with_the_box_of_their_own_frame() {
    on_two_scenes(|case| {
        let (mut tracker, then) = case.settled();
        let sent_at = tracker.frame_number();
        let path = Vec::from_iter((1..=8).map(|index| shifted(then, 4.0 * index as f32, 0.0)));
        case.follow(&mut tracker, path.clone());
        let (now, detections) = (path[7], detected(&[path[7], then]));
        assert_eq!(
            tracker.match_late_detections(&case.scene.showing(now).frame(), &detections, sent_at),
            Ok(Some(1))
        );
        assert_sure(tracker.estimate(), now);
    });
}

#[test]
fn a_target_that_the_detector_does_not_know_stays_tracking() {
    in_each_preset(|case| {
        let (mut tracker, _) = case.settled();
        for index in SETTLED + 1..SETTLED + 40 {
            let picture = case.scene.showing(stroll(index));
            assert_sure(step(&mut tracker, &picture), stroll(index));
            assert_eq!(tracker.match_detections(&picture.frame(), &[]), Ok(None));
        }
    });
}

#[test]
fn the_target_is_more_like_itself_than_a_stranger_or_the_ground_is() {
    on_many_scenes(|case| {
        let (mut tracker, truth) = case.settled();
        let (moved, ground) = (shifted(truth, 60.0, 35.0), shifted(truth, -10.0, 30.0));
        let (picture, before) =
            (case.scene.showing(moved).with(&case.scene.stranger, ELSEWHERE), tracker.estimate());
        let [own, others @ ..] = [moved, ELSEWHERE, ground]
            .map(|bbox| tracker.likeness(&picture.frame(), bbox).unwrap());
        assert!(own > 0.5 && others.iter().all(|&other| other < 0.5), "{own} against {others:?}");
        assert_eq!(tracker.estimate(), before);
    });
}

#[test]
fn bad_detections_are_refused_by_their_cause_and_change_nothing() {
    in_each_preset(|case| {
        let (mut tracker, truth) = case.settled();
        let (mut untouched, picture) = (tracker.clone(), case.scene.showing(truth));
        let good = Detection::new(shifted(truth, 2.0, 0.0), 0.9);
        let bad_boxes = [
            shifted(truth, f32::NAN, 0.0),
            stretched(truth, -1.0, 1.0),
            stretched(truth, 1.0, 1e9),
        ];
        for bad in detected(&bad_boxes).into_iter().chain([Detection::new(truth, f32::INFINITY)]) {
            assert_mentions(
                &tracker.match_detections(&picture.frame(), &[good, bad]).unwrap_err(),
                &["detection 1"],
            );
        }
        let too_many = vec![good; MAX_DETECTIONS + 1];
        assert_eq!(
            tracker.match_detections(&picture.frame(), &too_many),
            Err(Error::TooManyDetections(too_many.len()))
        );
        let early =
            tracker.match_late_detections(&picture.frame(), &[good], tracker.frame_number() + 1);
        assert_mentions(&early.unwrap_err(), &["detections' frame"]);
        assert_eq!(case.stroll_on(&mut tracker), case.stroll_on(&mut untouched));
    });
}
