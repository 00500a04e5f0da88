use nalgebra::Vector2;

use super::*;
use crate::features::testing::{TARGET, patch_of};

fn refiner(params: Params) -> Refiner {
    let first = patch_of(1, &TARGET);
    let mut refiner = Refiner::new(Params { upright_rate: 0.0, ..params }, &first);
    refiner.template.take_initial(&first);
    refiner
}

/// One step in the picture of this seed. The template was made from that of seed 1.
fn step(refiner: &Refiner, seed: u64, target: RotatedBox, confidence: f32) -> RotatedBox {
    let patch = &patch_of(seed, &target);
    let alignment = refiner.template.align(&refiner.params, patch, &target);
    refiner.refine(Aligned { patch, target, alignment }, None, confidence).target
}

fn aligned(params: Params, start: RotatedBox, confidence: f32, steps: usize) -> RotatedBox {
    let refiner = refiner(params);
    (0..steps).fold(start, |at, _| step(&refiner, 1, at, confidence))
}

#[test]
fn the_alignment_undoes_each_of_its_motions() {
    for start in [
        TARGET.moved_to(TARGET.center + Vector2::new(2.0, -1.5)),
        TARGET.scaled(Vector2::repeat(1.07)),
        TARGET.scaled(Vector2::new(0.95, 1.05)),
        RotatedBox { angle: 0.1, ..TARGET },
    ] {
        let end = aligned(Params::default(), start, 1.0, 8);
        let gaps = end.corners().into_iter().zip(TARGET.corners()).map(|(a, b)| (a - b).norm());
        assert!(gaps.fold(0.0, f32::max) < 0.1, "{start:?} ends as {end:?}");
    }
}

#[test]
fn a_motion_that_is_not_followed_stays_and_doubt_slows_the_others() {
    let start = RotatedBox { angle: 0.1, ..TARGET.scaled(Vector2::repeat(1.07)) };
    let fixed = Params { follows_size: false, follows_angle: false, ..Params::default() };
    let end = aligned(fixed, start, 1.0, 3);
    assert_eq!((end.size, end.angle), (start.size, start.angle));

    let [sure, doubtful] =
        [1.0, 0.25].map(|confidence| aligned(Params::default(), start, confidence, 1));
    assert!(sure.size.x < doubtful.size.x && doubtful.size.x < start.size.x);
}

#[test]
fn an_unrelated_patch_hardly_moves_the_box() {
    let end = step(&refiner(Params::default()), 2, TARGET, 1.0);
    assert!((end.size - TARGET.size).amax() < 1.0, "{end:?}");
}

#[test]
fn the_networks_box_counts_only_for_a_target_that_is_there_and_has_changed() {
    let narrowing = |log_odds: f32, initial_similarity: f32| {
        let target = TARGET.scaled(Vector2::new(0.7, 1.0));
        let suggestion = Suggestion { target, log_odds, in_frame: 1.0 };
        let Fusion { outline, passed_on, .. } = Outline::default().fuse(
            &Params::default().outline,
            &TARGET,
            &suggestion,
            initial_similarity,
        );
        -(outline.log_size.x + passed_on.log_size.x)
    };
    assert!(
        narrowing(6.0, 0.2) > 0.1 && narrowing(-6.0, 0.2) < 0.01 && narrowing(6.0, 0.95) == 0.0
    );
}
