use nalgebra::{Point2, Vector2};

use super::*;

const HERE: RotatedBox =
    RotatedBox { center: Point2::new(50.0, 50.0), size: Vector2::new(20.0, 20.0), angle: 0.0 };
const THERE: RotatedBox = RotatedBox { center: Point2::new(150.0, 50.0), ..HERE };
const CLEAR: f32 = 7.0;
const GONE: f32 = -12.0;

fn seeing(own: f32, challenger: Option<(RotatedBox, f32)>) -> Candidates {
    let challenger = challenger.map(|(target, log_odds)| Candidate { target, log_odds });
    Candidates { own: Candidate { target: HERE, log_odds: own }, challenger, has_look_alike: false }
}

fn tracked() -> Lifecycle {
    Lifecycle::new(Params::default())
}

fn lost() -> Lifecycle {
    (0..5).fold(tracked(), |lifecycle, _| lifecycle.decide(seeing(GONE, None)).0)
}

/// Log-odds that confirm a challenger in its third frame.
fn fair() -> f32 {
    let Params { min_log_odds, initial_evidence, confirming_evidence, .. } = Params::default();
    min_log_odds + (confirming_evidence - initial_evidence) / 2.5
}

#[test]
fn one_doubtful_frame_is_ridden_out_and_a_few_are_a_loss() {
    assert_eq!(tracked().confidence(), 1.0);
    let (doubted, action) = tracked().decide(seeing(-0.5, None));
    assert_eq!((doubted.state, action), (State::Tracked, Action::Follow));
    let (lost, action) = lost().decide(seeing(GONE, None));
    assert_eq!((lost.status(), action), (Status::Lost, Action::Coast));
    assert!(matches!(lost.state, State::Lost { frames: 5.. }), "{lost:?}");
}

#[test]
fn a_target_that_is_clear_again_in_its_box_is_followed() {
    let (back, action) = lost().decide(seeing(CLEAR, None)).0.decide(seeing(CLEAR, None));
    assert_eq!(
        (back.state, back.status(), action),
        (State::Tracked, Status::Tracking, Action::Follow)
    );
}

#[test]
fn evidence_adds_up_only_for_one_place() {
    let watched = |places: [RotatedBox; 3]| {
        let mut lifecycle = lost();
        places.map(|place| {
            let action;
            (lifecycle, action) = lifecycle.decide(seeing(GONE, Some((place, fair()))));
            action
        })
    };
    assert_eq!(watched([THERE; 3]), [Action::Coast, Action::Coast, Action::Jump(THERE)]);
    assert_eq!(watched([THERE, THERE.moved_to([150.0, 150.0].into()), THERE]), [Action::Coast; 3]);
}

#[test]
fn a_tentative_place_that_fails_is_dropped() {
    let (tentative, _) = lost().decide(seeing(GONE, Some((THERE, fair()))));
    assert!(
        matches!(tentative.state, State::Tentative { place, .. } if place == THERE),
        "{tentative:?}"
    );
    let (dropped, _) = tentative.decide(seeing(GONE, Some((THERE, GONE))));
    assert_eq!(dropped.state, State::Lost { frames: lost().searched_for() + 2 });
}

#[test]
fn a_twin_does_not_take_the_box_from_a_clear_target() {
    assert_eq!(tracked().decide(seeing(CLEAR, Some((THERE, CLEAR)))).1, Action::Follow);
    assert_eq!(lost().decide(seeing(GONE, Some((THERE, CLEAR)))).1, Action::Jump(THERE));
}

#[test]
fn a_crossing_outlasts_the_sight_of_the_look_alike() {
    let mut lifecycle =
        tracked().decide(Candidates { has_look_alike: true, ..seeing(CLEAR, None) }).0;
    for _ in 0..lifecycle.params.crossing_frames {
        assert!(!lifecycle.is_clear() && lifecycle.status() == Status::Tracking, "{lifecycle:?}");
        lifecycle = lifecycle.decide(seeing(CLEAR, None)).0;
    }
    assert!(lifecycle.is_clear());
}

#[test]
fn a_look_alike_beside_a_doubtful_box_does_not_end_the_search() {
    let doubtful = (0..3).fold(tracked(), |lifecycle, _| lifecycle.decide(seeing(-1.0, None)).0);
    let (next, _) = doubtful.decide(Candidates { has_look_alike: true, ..seeing(-1.0, None) });
    assert!(matches!(next.state, State::Doubtful { .. }), "{next:?}");
}

#[test]
fn the_box_coasts_exactly_when_the_status_is_lost() {
    let (mut random, mut lifecycle) = (fastrand::Rng::with_seed(0), tracked());
    for _ in 0..10_000 {
        let [own, other] = [(); 2].map(|()| 16.0 * random.f32() - 9.0);
        let candidates = seeing(own, random.bool().then_some((THERE, other)));
        let action;
        (lifecycle, action) =
            lifecycle.decide(Candidates { has_look_alike: random.u8(..) < 20, ..candidates });
        let is_lost = lifecycle.is_lost();
        assert_eq!(action == Action::Coast, is_lost, "{lifecycle:?}");
        let is_either = matches!(lifecycle.state, State::Tentative { .. });
        assert!(
            is_either || matches!(lifecycle.state, State::Lost { .. }) == is_lost,
            "{lifecycle:?}"
        );
    }
}
