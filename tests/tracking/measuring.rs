//! How exactly a plain target's steps and size are measured.

use rcacf::nalgebra::Vector2;
use rcacf::{Config, Estimate, RotatedBox};

use crate::cases::{distance, size_error};
use crate::scene::stunts;
use crate::stunts::{assert_none, faults, first_wrong, follow};

/// The reported centre's steps, and the true ones.
fn steps(track: &[(Estimate, RotatedBox)]) -> impl Iterator<Item = [Vector2<f32>; 2]> {
    track.windows(2).map(|pair| {
        let [(before, was), (after, is)] = [pair[0], pair[1]];
        let step = after.bbox.center() - before.bbox.center();
        assert!((after.velocity - step).norm() < 1e-3, "{after:?} has moved by {step}");
        [step, is.center - was.center]
    })
}

#[test]
fn a_gliding_markers_steps_are_right_to_a_small_fraction_of_a_pixel() {
    assert_none(faults(4, |config: &Config, seed| {
        let track = follow(config, stunts::marker(seed));
        let squares: f32 = steps(&track).map(|[seen, real]| (seen - real).norm_squared()).sum();
        let error = (squares / (track.len() - 1) as f32).sqrt();
        let most = if config.filter_period() > 1 { 0.08 } else { 0.05 };
        (error > most).then(|| format!("the steps are off by {error:.3} px"))
    }));
}

#[test]
fn a_creeping_balls_way_is_hardly_longer_than_the_true_one() {
    assert_none(faults(4, |config, seed| {
        let track = follow(config, stunts::ball(seed).take(300));
        let [seen, real] = steps(&track)
            .fold([0.0; 2], |ways, steps| [0, 1].map(|at| ways[at] + steps[at].norm()));
        (seen > 1.25 * real).then(|| format!("{seen:.1} px, not {real:.1}"))
    }));
}

#[test]
fn a_glint_neither_shrinks_a_pupil_nor_holds_it_back() {
    assert_none(faults(4, |config, seed| {
        first_wrong(&follow(config, stunts::pupil(seed)), |estimate, truth| {
            size_error(estimate.bbox, truth.bbox()) < 0.15
                && distance(estimate.bbox, truth.bbox()) < 3.0
        })
    }));
}
