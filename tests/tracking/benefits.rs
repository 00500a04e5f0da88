//! Each strategy tracks better than its absence, on the kind of scene that it is for.
//!
//! These use `paper`, in which no other stage hides the difference.

use fastrand::Rng;
use rcacf::background::{NearestPatch, NoBackground};
use rcacf::restoration::{ConstrainedLeastSquares, Ridge, Wiener};
use rcacf::{BoundingBox, Config, Tracker};

use crate::cases::step;
use crate::scene::{Palette, Picture, START, Scene, shifted, stroll};

const SEEDS: u64 = 24;

type Clip = Vec<(Picture, BoundingBox)>;

fn mean_overlap(clip: &Clip, config: &Config) -> f32 {
    let ((first, bbox), rest) = clip.split_first().unwrap();
    let mut tracker = Tracker::init(&first.frame(), *bbox, config).unwrap();
    let overlaps = rest.iter().map(|(picture, truth)| step(&mut tracker, picture).bbox.iou(truth));
    overlaps.sum::<f32>() / rest.len() as f32
}

/// `with` must win on two scenes in three, and by `margin` in mean overlap.
#[track_caller]
fn assert_beats(with: Config, without: Config, margin: f32, film: fn(&Scene, &mut Rng) -> Clip) {
    let (mut wins, mut means) = (0, [0.0; 2]);
    for seed in 0..SEEDS {
        let clip = film(&Scene::new(seed, Palette::Grey), &mut Rng::with_seed(!seed));
        let overlaps = [&with, &without].map(|config| mean_overlap(&clip, config));
        wins += u64::from(overlaps[0] > overlaps[1]);
        means = [0, 1].map(|side| means[side] + overlaps[side] / SEEDS as f32);
    }
    let [with, without] = means;
    let figures = format!("overlap {with:.3} against {without:.3}, better on {wins} of {SEEDS}");
    println!("{figures}");
    assert!(with > without + margin && 3 * wins >= 2 * SEEDS, "{figures}");
}

/// The stroll at twice its pace, with each picture spoiled by its index.
fn brisk_stroll(scene: &Scene, mut spoil: impl FnMut(usize, Picture) -> Picture) -> Clip {
    let path = (0..60).step_by(2).map(stroll).enumerate();
    path.map(|(index, truth)| (spoil(index, scene.showing(truth)), truth)).collect()
}

fn steady_noise(scene: &Scene, rng: &mut Rng) -> Clip {
    brisk_stroll(scene, |_, picture| picture.noisy(45.0, rng))
}

/// A lens that is out of focus, and a camera that turns up its gain after the first frame.
fn blur_then_noise(scene: &Scene, rng: &mut Rng) -> Clip {
    brisk_stroll(scene, |index, picture| {
        picture.blurred(1.5).noisy(if index == 0 { 0.0 } else { 20.0 }, rng)
    })
}

/// The target hurries past, in front of its twin, which stands still.
fn passing_a_twin(scene: &Scene, _: &mut Rng) -> Clip {
    let ground = scene.empty().with(&scene.target, shifted(START, 28.0, 10.0));
    let path = (0..16).map(|index| shifted(START, 5.0 * index as f32, 0.0));
    path.map(|truth| (ground.clone().with(&scene.target, truth), truth)).collect()
}

/// The background term damps noise too, so it is left out where restorations are compared.
fn unrestored() -> Config {
    Config::paper().with_selector(NoBackground).with_restoration(Ridge)
}

#[test]
fn wiener_beats_ridge_in_noise() {
    assert_beats(
        unrestored().with_restoration(Wiener::default()),
        unrestored(),
        0.015,
        steady_noise,
    );
}

#[test]
fn constrained_least_squares_beats_ridge_in_blur_and_noise() {
    // Only a narrow label asks for the high frequencies that the Laplacian restrains.
    let sharp = unrestored().with_label_width(0.04);
    let restored = sharp.clone().with_restoration(ConstrainedLeastSquares::new(0.005));
    assert_beats(restored, sharp, 0.1, blur_then_noise);
}

#[test]
fn the_nearest_patch_beats_no_background_beside_a_distractor() {
    let config = Config::paper().with_background_weight(20.0);
    let (with, without) =
        (config.clone().with_selector(NearestPatch), config.with_selector(NoBackground));
    assert_beats(with, without, 0.02, passing_a_twin);
}
