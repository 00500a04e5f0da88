//! How exactly position and size are followed.

use rcacf::nalgebra::Vector2;
use rcacf::{BoundingBox, Config, Status, Tracker};

use crate::cases::*;
use crate::scene::{
    HEIGHT, Palette, Picture, START, STROLL_FRAMES, Scene, WIDTH, shifted, stretched, stroll,
};

#[test]
fn a_target_in_plain_view_is_tracking_on_every_frame() {
    on_many_scenes(|case| {
        let mut tracker = case.start(START);
        for truth in (1..STROLL_FRAMES).map(stroll) {
            assert_sure(step(&mut tracker, &case.scene.showing(truth)), truth);
        }
    });
}

#[test]
fn a_still_picture_leaves_the_box_where_it_was() {
    on_many_scenes(|case| {
        let (picture, mut rng) = (case.scene.showing(START), case.rng());
        let mut random_box = || {
            let [width, height] = [(); 2].map(|()| 10.0 + 50.0 * rng.f32());
            let (x, y) = ((WIDTH as f32 - width) * rng.f32(), (HEIGHT as f32 - height) * rng.f32());
            BoundingBox::new(x, y, width, height)
        };
        let (mut drift, mut resize) = (0f32, 0f32);
        for bbox in [START, random_box(), random_box(), random_box()] {
            let mut tracker = Tracker::init(&picture.frame(), bbox, &case.config).unwrap();
            for _ in 0..100 {
                let estimate = step(&mut tracker, &picture);
                assert_sure(estimate, bbox);
                drift = drift.max(distance(estimate.bbox, bbox));
                resize = resize.max(size_error(estimate.bbox, bbox));
            }
        }
        assert!(drift < 0.1 && resize < 0.01, "drift {drift:.3} px, size off by {resize:.4}");
    });
}

#[test]
fn a_quarter_pixel_a_frame_is_followed_with_no_staircase_and_no_bias() {
    const SPEED: f32 = 0.25;
    const FRAMES: usize = 60;
    on_many_scenes(|case| {
        for (right, down) in [(SPEED, 0.0), (0.0, -SPEED)] {
            let truth = |index: usize| shifted(START, right * index as f32, down * index as f32);
            let track = case.follow(&mut case.start(START), (1..=FRAMES).map(truth));
            let errors: Vec<Vector2<f32>> =
                (1..).zip(track).map(|(i, seen)| seen.bbox.center() - truth(i).center()).collect();
            let bias = errors.iter().sum::<Vector2<f32>>().norm() / FRAMES as f32;
            let jolts = errors.windows(2).map(|pair| (pair[1] - pair[0]).norm_squared());
            // Steps of whole pixels would give 0.43, and of half pixels 0.25.
            let roughness = (jolts.sum::<f32>() / (FRAMES - 1) as f32).sqrt();
            assert!(
                bias < SPEED && roughness < SPEED / 2.0,
                "moving ({right}, {down}): bias {bias:.3} px, steps off by {roughness:.3} px"
            );
        }
    });
}

#[test]
fn a_small_accelerating_target_is_followed_or_lost() {
    let start = BoundingBox::new(8.0, 55.0, 10.0, 10.0);
    on_many_scenes(|case| {
        for acceleration in [0.1, 0.4, 1.5] {
            let path = (1..).map(|i| shifted(start, acceleration * (i * i) as f32 / 2.0, 0.0));
            let (mut tracker, mut frames_astray) = (case.start(start), 0);
            for truth in path.take_while(|truth| truth.bottom_right().x < WIDTH as f32) {
                let estimate = step(&mut tracker, &case.scene.showing(truth));
                let astray = estimate.bbox.iou(&truth) == 0.0 && estimate.status != Status::Lost;
                frames_astray = if astray { frames_astray + 1 } else { 0 };
                assert!(
                    !astray || (estimate.status == Status::Uncertain && frames_astray < 5),
                    "at {acceleration} px/frame², {frames_astray} frames on the background: {}",
                    describe(estimate, truth)
                );
            }
        }
    });
}

#[test]
fn momentum_follows_a_pan_that_outruns_the_window() {
    let scene = Scene::with_size(0, Palette::Color, 900, HEIGHT);
    // The speed grows to three target sides a frame.
    let path = (0..=20).map(|index| shifted(START, 1.8 * (index * index) as f32, 0.0));
    let clip: Vec<_> = path.map(|truth| (scene.reframed(START, truth), truth)).collect();
    let is_followed = |config: &Config| {
        let mut tracker = Tracker::init(&clip[0].0.frame(), START, config).unwrap();
        clip[1..].iter().all(|(picture, truth)| holds(step(&mut tracker, picture), *truth))
    };
    for config in [Config::fast(), Config::default()] {
        assert!(is_followed(&config), "{config:?}");
        assert!(
            !is_followed(&config.with_momentum(0.0).with_camera_motion(false)),
            "the pan is too slow to tell"
        );
    }
}

#[test]
fn a_long_box_stands_up_when_the_camera_rolls_by_a_right_angle() {
    let (lying, standing) = (stretched(START, 1.5, 0.75), stretched(START, 0.75, 1.5));
    on_many_scenes(|case| {
        if case.is_paper() {
            return;
        }
        let (mut tracker, picture) = (case.start(lying), case.scene.showing(lying));
        for degrees in (1..=120).map(|index| index.min(90) as f32) {
            step(&mut tracker, &picture.rolled(lying.center(), degrees.to_radians()));
        }
        let estimate = tracker.estimate();
        assert_sure(estimate, standing);
        assert!(size_error(estimate.bbox, standing) < 0.1, "{}", estimate.bbox);
    });
}

#[test]
fn a_fixed_size_stays_fixed_while_the_target_turns() {
    let lying = stretched(START, 1.5, 0.75);
    in_each_preset(|case| {
        let (picture, config) = (case.scene.showing(lying), case.config.clone());
        let mut tracker =
            Tracker::init(&picture.frame(), lying, &config.with_size_following(false)).unwrap();
        for degrees in 1..=30 {
            let rolled = picture.rolled(lying.center(), (degrees as f32).to_radians());
            assert_eq!(step(&mut tracker, &rolled).bbox.size(), lying.size());
        }
    });
}

/// Goes 50 frames out along `path` and 50 back, and checks the size at both ends.
fn assert_size_follows(
    case: &Case,
    path: impl Fn(i32) -> BoundingBox,
    film: impl Fn(BoundingBox) -> Picture,
) {
    if case.is_paper() {
        return;
    }
    let mut tracker = case.start(path(0));
    for leg in [(1..=50).collect::<Vec<_>>(), (0..50).rev().collect()] {
        for &index in &leg {
            step(&mut tracker, &film(path(index)));
        }
        let (estimate, truth) = (tracker.estimate(), path(leg[49]));
        let (bbox, aspect) = (estimate.bbox, |bbox: BoundingBox| bbox.width / bbox.height);
        assert!(
            size_error(bbox, truth) < 0.05 && (aspect(bbox) / aspect(truth) - 1.0).abs() < 0.05,
            "{:.1} x {:.1}, not {:.1} x {:.1}",
            bbox.width,
            bbox.height,
            truth.width,
            truth.height
        );
        assert_holds(estimate, truth);
    }
}

fn zoomed(index: i32) -> BoundingBox {
    stretched(START, 1.01f32.powi(index), 1.01f32.powi(index))
}

#[test]
fn size_follows_a_zooming_camera_and_returns() {
    on_two_scenes(|case| assert_size_follows(case, zoomed, |to| case.scene.reframed(START, to)));
}

#[test]
fn size_follows_an_approaching_target_and_returns() {
    on_many_scenes(|case| assert_size_follows(case, zoomed, |bbox| case.scene.showing(bbox)));
}

#[test]
fn aspect_follows_a_widening_target_and_returns() {
    let widened = |index| stretched(START, 1.0 + index as f32 / 100.0, 1.0);
    on_many_scenes(|case| assert_size_follows(case, widened, |bbox| case.scene.showing(bbox)));
}
