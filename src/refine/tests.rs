use nalgebra::Vector2;

use super::*;
use crate::features::testing::{TARGET, patch_of};

/// The box after some steps from `start`, in the picture that the template was made from.
fn aligned(params: Params, start: RotatedBox, confidence: f32, steps: usize) -> RotatedBox {
    let refiner = Refiner::new(Params { upright_rate: 0.0, ..params }, &patch_of(1, &TARGET));
    (0..steps).fold(start, |at, _| refiner.refine(&patch_of(1, &at), &at, confidence).target)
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
        [1.0, 0.3].map(|confidence| aligned(Params::default(), start, confidence, 1));
    assert!(sure.size.x < doubtful.size.x && doubtful.size.x < start.size.x);
}

#[test]
fn an_unrelated_patch_hardly_moves_the_box() {
    let refiner = Refiner::new(Params::default(), &patch_of(1, &TARGET));
    let end = refiner.refine(&patch_of(2, &TARGET), &TARGET, 1.0).target;
    assert!((end.size - TARGET.size).amax() < 1.0, "{end:?}");
}
