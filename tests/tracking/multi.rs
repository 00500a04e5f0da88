//! Several targets in one tracker.

use rcacf::{BoundingBox, Config, Error, MultiTracker, Status, TargetId};

use crate::cases::*;
use crate::scene::{Picture, START, shifted, stroll, stunts};

#[test]
fn a_lone_target_is_tracked_as_a_tracker_would() {
    in_each_preset(|case| {
        let (mut single, mut multi) = (case.start(START), MultiTracker::new(&case.config).unwrap());
        let id = multi.add(&case.scene.showing(START).frame(), START).unwrap();
        for index in 1..40 {
            let picture = if (15..25).contains(&index) {
                case.scene.empty()
            } else {
                case.scene.showing(stroll(index))
            };
            multi.update(&picture.frame()).unwrap();
            assert_eq!(multi.estimate(id), Some(step(&mut single, &picture)));
            assert_eq!(multi.views(id).unwrap().0.values(), single.response_map().values());
        }
    });
}

#[test]
fn targets_come_and_go_at_any_frame() {
    in_each_preset(|case| {
        let (other, mut multi) =
            (|index| shifted(stroll(index), 60.0, 35.0), MultiTracker::new(&case.config).unwrap());
        for index in 0..30 {
            let picture =
                case.scene.showing(stroll(index)).with(&case.scene.stranger, other(index));
            multi.update(&picture.frame()).unwrap();
            match index {
                2 => assert_eq!(multi.add(&picture.frame(), stroll(index)), Ok(TargetId(1))),
                9 => assert_eq!(multi.add(&picture.frame(), other(index)), Ok(TargetId(2))),
                17 => assert_holds(multi.remove(TargetId(1)).unwrap(), stroll(index)),
                21 => assert_eq!(multi.add(&picture.frame(), stroll(index)), Ok(TargetId(3))),
                _ => {}
            }
        }
        assert_eq!(Vec::from_iter(multi.estimates().map(|(id, _)| id.0)), [2, 3]);
        multi
            .estimates()
            .zip([other(29), stroll(29)])
            .for_each(|((_, estimate), truth)| assert_sure(estimate, truth));
        assert_eq!(multi.remove(TargetId(1)), Err(Error::UnknownTarget(TargetId(1))));
        let small = Picture::flat(50, 40, [9; 3]);
        assert_mentions(&multi.update(&small.frame()).unwrap_err(), &["50 x 40"]);
        assert_mentions(
            &multi.add(&small.frame(), BoundingBox::new(1.0, 1.0, 9.0, 9.0)).unwrap_err(),
            &["50 x 40"],
        );
    });
}

#[test]
fn two_identical_balls_that_cross_each_keep_their_own_box() {
    for (config, seed, speed) in [
        (Config::fast(), 0, 2.0),
        (Config::default(), 1, 4.0),
        (Config::fast(), 2, 8.0),
        (Config::default(), 3, 3.0),
    ] {
        let (mut multi, mut last) = (MultiTracker::new(&config).unwrap(), Vec::new());
        for [(picture, first), (_, second)] in stunts::twins(seed, speed) {
            multi.update(&picture.frame()).unwrap();
            if last.is_empty() {
                [first, second]
                    .iter()
                    .for_each(|ball| _ = multi.add(&picture.frame(), ball.bbox()).unwrap());
            }
            last = vec![first.bbox(), second.bbox()];
        }
        multi.estimates().zip(last).for_each(|((_, estimate), truth)| assert_sure(estimate, truth));
    }
}

#[test]
fn a_target_that_has_left_is_not_found_on_its_tracked_twin() {
    on_two_scenes(|case| {
        let (twin, mut multi) =
            (shifted(START, 50.0, 0.0), MultiTracker::new(&case.config).unwrap());
        let both = case.scene.showing(START).with(&case.scene.target, twin);
        let [leaver, stayer] = [START, twin].map(|bbox| multi.add(&both.frame(), bbox).unwrap());
        (0..60).for_each(|_| multi.update(&case.scene.showing(twin).frame()).unwrap());
        assert_eq!(multi.estimate(leaver).unwrap().status, Status::Lost);
        assert_sure(multi.estimate(stayer).unwrap(), twin);
    });
}

#[test]
fn of_two_targets_on_one_object_one_gives_way() {
    in_each_preset(|case| {
        let mut multi = MultiTracker::new(&case.config).unwrap();
        for bbox in [START, shifted(START, 2.0, 1.0)] {
            multi.add(&case.scene.showing(START).frame(), bbox).unwrap();
        }
        for picture in &case.scene.clip(30)[1..] {
            multi.update(&picture.frame()).unwrap();
            assert_eq!(
                multi
                    .estimates()
                    .filter(|(_, estimate)| estimate.status == Status::Tracking)
                    .count(),
                1
            );
        }
    });
}

#[cfg(feature = "rayon")]
#[test]
fn any_number_of_threads_gives_the_same_estimates() {
    in_each_preset(|case| {
        let estimates = [1, 3].map(|threads| {
            let (clip, mut multi) = (case.scene.clip(20), MultiTracker::new(&case.config).unwrap());
            (0..7).for_each(|index| {
                _ = multi.add(&clip[0].frame(), shifted(START, 14.0 * index as f32, 0.0)).unwrap()
            });
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                clip[1..].iter().for_each(|picture| multi.update(&picture.frame()).unwrap())
            });
            Vec::from_iter(multi.estimates())
        });
        assert_eq!(estimates[0], estimates[1]);
    });
}

#[cfg(feature = "serde")]
#[test]
fn a_snapshot_of_all_targets_goes_on_bit_for_bit() {
    in_each_preset(|case| {
        let other = |index| shifted(stroll(index), 60.0, 35.0);
        let picture =
            |index| case.scene.showing(stroll(index)).with(&case.scene.stranger, other(index));
        let mut multi = MultiTracker::new(&case.config).unwrap();
        multi = MultiTracker::resume(&multi.snapshot(), &case.config).unwrap();
        let ids = [stroll(0), other(0), other(0)]
            .map(|bbox| multi.add(&picture(0).frame(), bbox).unwrap());
        multi.remove(ids[2]).unwrap();
        (1..9).for_each(|index| multi.update(&picture(index).frame()).unwrap());
        let snapshot = multi.snapshot();
        let mut resumed = MultiTracker::resume(&snapshot, &Config::default()).unwrap();
        for index in 9..20 {
            multi.update(&picture(index).frame()).unwrap();
            resumed.update(&picture(index).frame()).unwrap();
            assert!(multi.estimates().eq(resumed.estimates()));
        }
        assert_eq!(resumed.frame_number(), 19);
        assert_eq!(resumed.add(&picture(19).frame(), other(19)), Ok(TargetId(4)));
        assert!(rcacf::Tracker::resume(&snapshot, &case.config).is_err());
        assert!(MultiTracker::resume(&snapshot[..snapshot.len() - 1], &case.config).is_err());
    });
}

#[test]
fn a_lone_target_is_guided_as_a_tracker_would_be() {
    use rcacf::background::AllPatches;
    use rcacf::restoration::Ridge;

    in_each_preset(|case| {
        let (mut single, mut multi) = (case.start(START), MultiTracker::new(&case.config).unwrap());
        let id = multi.add(&case.scene.showing(START).frame(), START).unwrap();
        single.set_restoration(Ridge).and(multi.set_restoration(Ridge)).unwrap();
        single.set_selector(AllPatches);
        multi.set_selector(AllPatches);
        let (far, other) = (shifted(START, 70.0, 0.0), shifted(START, 70.0, 30.0));
        let picture = case.scene.showing(far).with(&case.scene.stranger, other);
        let frame = &picture.frame();
        assert_eq!(multi.locate(frame), Ok(vec![(id, single.locate(frame).unwrap())]));
        assert_eq!(multi.likeness(id, frame, far), single.likeness(frame, far));

        let unknown = multi.update_with(frame, &[(TargetId(2), far.center())], &[]);
        assert_eq!(unknown, Err(Error::UnknownTarget(TargetId(2))));
        multi.update_with(frame, &[(id, far.center())], &[other]).unwrap();
        assert_eq!(
            multi.estimate(id),
            single.update_with(frame, Some(far.center()), &[other]).ok()
        );
        assert_holds(single.estimate(), far);
        assert_eq!(multi.filter(id), Some(single.filter()));
    });
}
