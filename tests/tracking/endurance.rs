//! Long runs do not wear the model down.

use crate::cases::*;
use crate::scene::{HEIGHT, Picture, START, STROLL_FRAMES, WIDTH, stroll};

/// Laps of a noisy stroll, each ending in a short blackout. The target must be held in every lap.
fn assert_endures(case: &Case, updates: usize) {
    let mut rng = case.rng();
    let clip = case.scene.clip(STROLL_FRAMES).into_iter();
    let mut clip: Vec<_> = clip.map(|picture| picture.noisy(4.0, &mut rng)).collect();
    clip[STROLL_FRAMES - 3..].fill(Picture::flat(WIDTH, HEIGHT, [0; 3]));

    let mut tracker = case.start(START);
    for (index, picture) in clip.iter().cycle().enumerate().take(updates) {
        let (estimate, truth) = (step(&mut tracker, picture), stroll(index));
        if index % STROLL_FRAMES == STROLL_FRAMES / 2 {
            assert!(holds(estimate, truth), "update {index}: {}", describe(estimate, truth));
        }
    }
}

#[test]
fn a_target_is_held_for_two_thousand_updates() {
    in_each_preset(|case| assert_endures(case, 2_000));
}

#[test]
#[ignore = "takes minutes"]
fn a_target_is_held_for_a_million_updates_in_all() {
    in_each_preset(|case| {
        let updates = match case.preset {
            "paper" => 900_000,
            "fast" => 75_000,
            _ => 25_000,
        };
        assert_endures(case, updates);
    });
}
