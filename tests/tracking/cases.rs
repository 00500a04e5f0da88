//! Runs a check in every preset on several scenes, and reports all the cases that fail.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rcacf::nalgebra::Vector4;
use rcacf::{BoundingBox, Config, Estimate, Status, Tracker};

use crate::scene::{self, Palette, Picture, Scene, stroll};
use crate::trials::assert_sound;

/// The frames of the stroll that a [settled](Case::settled) tracker has seen after the first.
pub const SETTLED: usize = 12;

pub struct Case<'a> {
    pub preset: &'static str,
    pub config: Config,
    pub scene: &'a Scene,
    pub palette: Palette,
    pub seed: u64,
}

impl Case<'_> {
    /// `paper` neither follows size nor searches for a lost target.
    pub fn is_paper(&self) -> bool {
        self.preset == "paper"
    }

    pub fn rng(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(!self.seed)
    }

    /// A tracker that starts on the target in `bbox`.
    pub fn start(&self, bbox: BoundingBox) -> Tracker {
        Tracker::init(&self.scene.showing(bbox).frame(), bbox, &self.config).unwrap()
    }

    /// A tracker that has followed the stroll for a while, and the box that the target has reached.
    pub fn settled(&self) -> (Tracker, BoundingBox) {
        let mut tracker = self.start(stroll(0));
        self.follow(&mut tracker, (1..=SETTLED).map(stroll));
        (tracker, stroll(SETTLED))
    }

    /// Shows the target in each box in turn, and checks that the tracker holds it at the end.
    #[track_caller]
    pub fn follow(
        &self,
        tracker: &mut Tracker,
        path: impl IntoIterator<Item = BoundingBox>,
    ) -> Vec<Estimate> {
        let path: Vec<_> = path.into_iter().collect();
        let track: Vec<_> =
            path.iter().map(|&bbox| step(tracker, &self.scene.showing(bbox))).collect();
        assert_holds(tracker.estimate(), *path.last().unwrap());
        track
    }

    /// The next frames of the stroll for a [settled](Self::settled) tracker.
    #[track_caller]
    pub fn stroll_on(&self, tracker: &mut Tracker) -> Vec<Estimate> {
        self.follow(tracker, (SETTLED + 1..=SETTLED + 10).map(stroll))
    }
}

/// Each preset on three colour scenes and three grey ones.
#[track_caller]
pub fn on_many_scenes(check: impl Fn(&Case)) {
    on_scenes(6, check);
}

/// Each preset on one colour scene and one grey one.
#[track_caller]
pub fn on_two_scenes(check: impl Fn(&Case)) {
    on_scenes(2, check);
}

#[track_caller]
pub fn in_each_preset(check: impl Fn(&Case)) {
    on_scenes(1, check);
}

#[track_caller]
fn on_scenes(count: u64, check: impl Fn(&Case)) {
    let mut failures = Vec::new();
    for (seed, palette) in (0..count).zip([Palette::Color, Palette::Grey].into_iter().cycle()) {
        let scene = &Scene::new(seed, palette);
        for (preset, config) in scene::presets() {
            let case = Case { preset, config, scene, palette, seed };
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(&case))) {
                let message = panic.downcast_ref::<String>().map_or("see above", String::as_str);
                failures.push(format!("- {preset}, {palette:?}, seed {seed}: {message}"));
            }
        }
    }
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

/// One update, whose estimate must be sound.
#[track_caller]
pub fn step(tracker: &mut Tracker, picture: &Picture) -> Estimate {
    let estimate = tracker.update(&picture.frame()).unwrap();
    assert_sound(estimate);
    estimate
}

pub fn holds(estimate: Estimate, truth: BoundingBox) -> bool {
    estimate.status != Status::Lost && estimate.bbox.iou(&truth) > 0.7
}

#[track_caller]
pub fn assert_holds(estimate: Estimate, truth: BoundingBox) {
    assert!(holds(estimate, truth), "{}", describe(estimate, truth));
}

/// Like [`assert_holds`], and the tracker has no doubt.
#[track_caller]
pub fn assert_sure(estimate: Estimate, truth: BoundingBox) {
    assert_holds(estimate, truth);
    assert!(estimate.status == Status::Tracking, "{}", describe(estimate, truth));
}

pub fn describe(estimate: Estimate, truth: BoundingBox) -> String {
    let Estimate { bbox, confidence, status, .. } = estimate;
    let (overlap, distance) = (bbox.iou(&truth), distance(bbox, truth));
    format!("{status} at confidence {confidence:.2}, overlap {overlap:.2}, {distance:.2} px off")
}

/// The distance between the centres.
pub fn distance(a: BoundingBox, b: BoundingBox) -> f32 {
    (a.center() - b.center()).norm()
}

/// The largest difference in x, y, width or height.
pub fn difference(a: BoundingBox, b: BoundingBox) -> f32 {
    (Vector4::from(a) - Vector4::from(b)).amax()
}

/// The larger of the width's and the height's relative errors.
pub fn size_error(bbox: BoundingBox, truth: BoundingBox) -> f32 {
    bbox.size().component_div(&truth.size()).add_scalar(-1.0).amax()
}

#[track_caller]
pub fn assert_mentions(error: &rcacf::Error, parts: &[&str]) {
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
