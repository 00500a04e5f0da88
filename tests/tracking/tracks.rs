//! Tracks that a detector starts, confirms and lets go.

use rcacf::{BoundingBox, Detection, MultiTracker, Status, TargetId};

use crate::cases::*;
use crate::scene::crowd::Crowd;
use crate::scene::{self, Picture, START, shifted, stroll};

const FIRST: Option<TargetId> = Some(TargetId(1));

/// An update and a run of the detector, which gives the detections' ids.
fn see(
    tracker: &mut MultiTracker,
    picture: &Picture,
    detections: &[Detection],
) -> Vec<Option<TargetId>> {
    tracker.update(&picture.frame()).unwrap();
    tracker.match_detections(&picture.frame(), detections).unwrap()
}

fn sure(bbox: BoundingBox) -> Detection {
    Detection::new(bbox, 0.95)
}

#[test]
fn a_score_decides_whether_a_track_starts_at_once_once_confirmed_or_never() {
    in_each_preset(|case| {
        for (score, first_with_id) in [(0.9, Some(0)), (0.6, Some(2)), (0.3, None)] {
            let mut tracker = MultiTracker::new(&case.config).unwrap();
            for index in 0..6 {
                let ids = see(
                    &mut tracker,
                    &case.scene.showing(stroll(index)),
                    &[Detection::new(stroll(index), score)],
                );
                let expected = FIRST.filter(|_| first_with_id.is_some_and(|first| index >= first));
                assert_eq!(ids, [expected], "score {score}, frame {index}");
                assert_eq!(tracker.estimates().len(), usize::from(expected.is_some()));
            }
        }
    });
}

#[test]
fn a_false_detection_is_soon_lost_and_then_forgotten() {
    in_each_preset(|case| {
        let (mut tracker, ground) = (
            MultiTracker::new(&case.config.clone().with_max_lost_frames(10)).unwrap(),
            case.scene.empty(),
        );
        assert_eq!(see(&mut tracker, &ground, &[sure(START)]), [FIRST]);
        (0..6).for_each(|_| _ = see(&mut tracker, &ground, &[]));
        assert_eq!(tracker.estimate(TargetId(1)).unwrap().status, Status::Lost);
        (0..6).for_each(|_| _ = see(&mut tracker, &ground, &[]));
        assert_eq!(tracker.estimates().len(), 0);
    });
}

#[test]
fn an_object_that_returns_gets_its_old_id_and_a_newcomer_does_not() {
    on_many_scenes(|case| {
        let mut tracker = MultiTracker::new(&case.config).unwrap();
        (0..12).for_each(|index| {
            _ = see(&mut tracker, &case.scene.showing(stroll(index)), &[sure(stroll(index))])
        });
        (0..30).for_each(|_| _ = see(&mut tracker, &case.scene.empty(), &[]));
        let [back, new] =
            [(50.0, 20.0), (0.0, 0.0)].map(|(right, down)| shifted(stroll(11), right, down));
        let picture = case.scene.showing(back).with(&case.scene.stranger, new);
        assert_eq!(
            see(&mut tracker, &picture, &[sure(new), sure(back)]),
            [Some(TargetId(2)), FIRST]
        );
        assert_sure(tracker.estimate(TargetId(1)).unwrap(), back);
    });
}

#[test]
fn a_track_ends_when_its_object_has_gone_even_if_the_detector_never_runs_again() {
    in_each_preset(|case| {
        let mut tracker = MultiTracker::new(&case.config.clone().with_max_lost_frames(10)).unwrap();
        see(&mut tracker, &case.scene.showing(START), &[sure(START)]);
        (0..30)
            .for_each(|index| tracker.update(&case.scene.showing(stroll(index)).frame()).unwrap());
        assert_sure(tracker.estimate(TargetId(1)).unwrap(), stroll(29));
        (0..15).for_each(|_| tracker.update(&case.scene.empty().frame()).unwrap());
        assert_eq!(tracker.estimates().len(), 0);
    });
}

#[test]
fn a_track_keeps_to_its_class() {
    in_each_preset(|case| {
        let (mut tracker, picture) =
            (MultiTracker::new(&case.config).unwrap(), case.scene.showing(START));
        let [cat, dog] = [7, 8].map(|class| sure(START).with_class(class));
        assert_eq!(see(&mut tracker, &picture, &[cat, cat]), [FIRST, None]);
        assert_eq!(see(&mut tracker, &picture, &[dog, cat]), [Some(TargetId(2)), FIRST]);
        assert_eq!([1, 2, 3].map(|id| tracker.class_of(TargetId(id))), [Some(7), Some(8), None]);
    });
}

#[test]
fn a_target_that_was_added_by_hand_outlives_the_detectors_silence_and_takes_its_box() {
    in_each_preset(|case| {
        let mut tracker = MultiTracker::new(&case.config.clone().with_max_lost_frames(5)).unwrap();
        let id = tracker.add(&case.scene.showing(START).frame(), START).unwrap();
        (1..20).for_each(|index| _ = see(&mut tracker, &case.scene.showing(stroll(index)), &[]));
        assert_sure(tracker.estimate(id).unwrap(), stroll(19));
        (0..20).for_each(|_| _ = see(&mut tracker, &case.scene.empty(), &[]));
        assert_eq!(
            see(&mut tracker, &case.scene.showing(stroll(20)), &[sure(stroll(20))]),
            [Some(id)]
        );
    });
}

#[test]
fn detections_are_asked_for_at_the_start_in_doubt_and_now_and_then() {
    in_each_preset(|case| {
        let mut tracker = MultiTracker::new(&case.config).unwrap();
        assert!(tracker.needs_detections());
        see(&mut tracker, &case.scene.showing(START), &[sure(START)]);
        let frames_until_needed = |picture: Picture| {
            let mut tracker = tracker.clone();
            (1..100)
                .find(|_| tracker.update(&picture.frame()).is_ok() && tracker.needs_detections())
        };
        assert_eq!(frames_until_needed(case.scene.showing(START)), Some(20));
        assert!(frames_until_needed(case.scene.empty()).is_some_and(|frames| frames < 10));
    });
}

#[test]
fn walkers_keep_their_ids_with_a_late_detector_on_every_fifth_frame() {
    const LATE: usize = 2;
    for (preset, config) in &scene::presets()[1..] {
        let (mut walkers, mut kept) = (0, 0);
        for crowd in (0..4).map(|seed| Crowd::new(seed, 6, 12)) {
            let (mut tracker, mut ids) = (MultiTracker::new(config).unwrap(), vec![Vec::new(); 6]);
            for index in 0..190 {
                let picture = crowd.picture(index);
                tracker.update(&picture.frame()).unwrap();
                if index % 5 == LATE {
                    let then = tracker.frame_number() - LATE as u64;
                    tracker
                        .match_late_detections(
                            &picture.frame(),
                            &crowd.detections(index - LATE),
                            then,
                        )
                        .unwrap();
                }
                for (number, truth) in crowd.truth(index) {
                    let own = tracker
                        .estimates()
                        .find(|(_, it)| it.status != Status::Lost && it.bbox.iou(&truth) > 0.5);
                    ids[number as usize].push(own.map(|(id, _)| id));
                }
            }
            // A walker has no id until the detector has seen them, which may take three of its runs.
            let has_one_id = |ids: &&Vec<Option<TargetId>>| {
                let (found, usual) = (Vec::from_iter(ids.iter().flatten()), ids[ids.len() / 2]);
                let with_usual = found.iter().filter(|&&&id| Some(id) == usual).count();
                10 * with_usual > 9 * found.len() && 10 * with_usual > 6 * ids.len()
            };
            (walkers, kept) = (walkers + ids.len(), kept + ids.iter().filter(has_one_id).count());
        }
        assert!(kept + 3 >= walkers, "{preset}: {kept} of {walkers} keep one id");
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_snapshot_keeps_the_tracks_and_the_settings() {
    for (_, config) in scene::presets() {
        let (crowd, config) =
            (Crowd::new(0, 4, 5), config.with_max_lost_frames(7).with_sure_score(0.9));
        let mut tracker = MultiTracker::new(&config).unwrap();
        let mut resumed = tracker.clone();
        for index in 0..40 {
            resumed = MultiTracker::resume(&resumed.snapshot(), &Default::default()).unwrap();
            assert_eq!(resumed.needs_detections(), tracker.needs_detections());
            let (picture, mut detections) = (crowd.picture(index), crowd.detections(index));
            detections.iter_mut().for_each(|detection| detection.class = Some(3));
            assert_eq!(
                see(&mut resumed, &picture, &detections),
                see(&mut tracker, &picture, &detections)
            );
            assert!(resumed.estimates().eq(tracker.estimates()));
        }
        assert_eq!(format!("{:?}", resumed.config()), format!("{config:?}"));
        assert!(resumed.estimates().all(|(id, _)| resumed.class_of(id) == Some(3)));
    }
}
