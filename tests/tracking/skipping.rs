//! The frames between two looks of the filter.

use rcacf::{Error, Status, Tracker};

use crate::cases::*;
use crate::scene::{START, shifted, stretched, stroll};

/// By this frame of the stroll, a tracker has long been skipping.
const AT_EASE: usize = 30;

fn at_ease(case: &Case) -> Tracker {
    let mut tracker = case.start(START);
    case.follow(&mut tracker, (1..=AT_EASE).map(stroll));
    tracker
}

/// The frames from one look of the filter to the next, and the greatest error in pixels.
fn gaps_and_error(case: &Case) -> (Vec<usize>, f32) {
    let (mut tracker, mut looks, mut error) = (at_ease(case), Vec::new(), 0f32);
    for index in AT_EASE + 1..AT_EASE + 60 {
        let before = tracker.response_map().values().to_vec();
        let estimate = step(&mut tracker, &case.scene.showing(stroll(index)));
        error = error.max(difference(estimate.bbox, stroll(index)));
        looks.extend((tracker.response_map().values() != before).then_some(index));
    }
    (looks.windows(2).map(|pair| pair[1] - pair[0]).collect(), error)
}

#[test]
fn the_filter_looks_at_an_easy_target_once_in_its_period() {
    on_two_scenes(|case| {
        // `paper`'s rule is never sure enough.
        if case.is_paper() {
            return;
        }
        for period in [1, 3, 6] {
            let case = Case { config: case.config.clone().with_filter_period(period), ..*case };
            let (gaps, error) = gaps_and_error(&case);
            assert_eq!(gaps.iter().max(), Some(&(period as usize)), "{gaps:?}");
            assert!(error < 1.0, "{error} px off with a period of {period}");
        }
    });
}

#[test]
fn a_jump_or_a_cover_is_noticed_in_any_frame_of_the_period() {
    on_two_scenes(|case| {
        let mut tracker = at_ease(case);
        for index in AT_EASE + 1..=AT_EASE + 6 {
            let jumped = shifted(stroll(index), 8.0, -5.0);
            assert_sure(step(&mut tracker.clone(), &case.scene.showing(jumped)), jumped);

            let cover = stretched(stroll(index), 1.3, 1.3);
            let (covered, mut copy) =
                (case.scene.empty().with(&case.scene.stranger, cover), tracker.clone());
            let statuses = [(); 5].map(|()| step(&mut copy, &covered).status);
            assert!(!statuses.contains(&Status::Tracking), "{statuses:?}");
            step(&mut tracker, &case.scene.showing(stroll(index)));
        }
    });
}

#[test]
fn locate_and_a_snapshot_foretell_skipped_frames_and_a_long_search() {
    in_each_preset(|case| {
        let mut tracker = at_ease(case);
        for index in AT_EASE + 1..AT_EASE + 30 {
            let is_there = index < AT_EASE + 10;
            let picture =
                if is_there { case.scene.showing(stroll(index)) } else { case.scene.empty() };
            #[cfg(feature = "serde")]
            let mut resumed = Tracker::resume(&tracker.snapshot(), &case.config).unwrap();
            let located = tracker.locate(&picture.frame()).unwrap();
            assert_eq!(located, step(&mut tracker, &picture));
            #[cfg(feature = "serde")]
            assert!(
                step(&mut resumed, &picture) == located && resumed.snapshot() == tracker.snapshot()
            );
        }
    });
}

#[test]
fn a_period_out_of_range_is_refused() {
    in_each_preset(|case| {
        for period in [0, 17] {
            let config = case.config.clone().with_filter_period(period);
            let error =
                Tracker::init(&case.scene.showing(START).frame(), START, &config).unwrap_err();
            assert!(
                matches!(error, Error::InvalidConfig { field: "filter_period", .. }),
                "{error}"
            );
        }
    });
}
