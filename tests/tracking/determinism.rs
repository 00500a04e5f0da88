//! The same input gives the same bits, however the trackers are made and run.

use std::fmt::Debug;
use std::thread;

use rcacf::{BoundingBox, Config, Estimate, Tracker};

use crate::cases::*;
use crate::scene::{Picture, START, shifted};

/// A stroll with a gap, so that the search runs too.
fn eventful_clip(case: &Case) -> Vec<Picture> {
    let mut clip = case.scene.clip(24);
    clip[8..16].fill(case.scene.empty());
    clip
}

fn run(mut tracker: Tracker, clip: &[Picture]) -> Vec<Estimate> {
    clip.iter().map(|picture| step(&mut tracker, picture)).collect()
}

/// Trackers on 32 different parts of one picture.
fn crowd(case: &Case, picture: &Picture) -> Vec<Tracker> {
    let place = |i: u8| shifted(START, f32::from(i % 8) * 12.0 - 24.0, f32::from(i / 8) * 12.0);
    let start = |bbox: BoundingBox| Tracker::init(&picture.frame(), bbox, &case.config).unwrap();
    (0..32).map(place).map(start).collect()
}

#[test]
fn trackers_and_configs_can_be_shared_cloned_and_printed() {
    fn print(value: &(impl Send + Sync + Clone + Debug + 'static)) -> String {
        format!("{value:?}")
    }
    assert!(print(&Config::default()).contains("wiener"));
    in_each_preset(|case| {
        let text = print(&case.start(START));
        assert!(text.contains("Tracking") && text.len() < 2000, "{text}");
    });
}

#[test]
fn two_runs_are_identical() {
    on_two_scenes(|case| {
        let clip = eventful_clip(case);
        assert_eq!(run(case.start(START), &clip), run(case.start(START), &clip));
    });
}

#[test]
fn a_clone_goes_on_as_the_original_does() {
    on_two_scenes(|case| {
        let (clip, mut tracker) = (eventful_clip(case), case.start(START));
        let clones: Vec<_> =
            clip.iter().map(|picture| (tracker.clone(), step(&mut tracker, picture))).collect();
        let (clones, track): (Vec<_>, Vec<_>) = clones.into_iter().unzip();
        for (index, clone) in clones.into_iter().enumerate().step_by(7) {
            assert_eq!(run(clone, &clip[index..]), track[index..]);
        }
    });
}

#[test]
fn trackers_on_threads_equal_trackers_in_turn() {
    in_each_preset(|case| {
        let clip = &case.scene.clip(8);
        let in_turn: Vec<_> =
            crowd(case, &clip[0]).into_iter().map(|tracker| run(tracker, clip)).collect();
        let on_threads: Vec<_> = thread::scope(|scope| {
            let spawn = |tracker| scope.spawn(move || run(tracker, clip));
            let threads: Vec<_> = crowd(case, &clip[0]).into_iter().map(spawn).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        assert_eq!(on_threads, in_turn);
    });
}

#[cfg(feature = "rayon")]
#[test]
fn update_all_equals_updates_in_turn_and_keeps_an_error_in_its_place() {
    in_each_preset(|case| {
        let clip = case.scene.clip(6);
        let mut together = crowd(case, &clip[0]);
        let other_size = Picture::snow(80, 80, &mut case.rng());
        together[5] = Tracker::init(&other_size.frame(), START, &case.config).unwrap();
        let mut apart = together.clone();
        for frame in clip.iter().map(Picture::frame) {
            let results = Tracker::update_all(&mut together, &frame);
            let in_turn: Vec<_> = apart.iter_mut().map(|tracker| tracker.update(&frame)).collect();
            assert_eq!(results, in_turn);
            assert!(results.iter().enumerate().all(|(i, result)| result.is_err() == (i == 5)));
        }
        assert!(Tracker::update_all(&mut [], &clip[0].frame()).is_empty());
    });
}
