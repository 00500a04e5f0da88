//! A tracker's memory is bounded, and fixed from the first update on.

mod scene;

use std::alloc::System;
use std::sync::Mutex;

use rcacf::{Config, Frame, MultiTracker, Status, Tracker};
use scene::crowd::Crowd;
use scene::{HEIGHT, Palette, Picture, START, STROLL_FRAMES, Scene, WIDTH};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, Stats, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The allocator counts for the whole process, so the tests take turns.
static TURN: Mutex<()> = Mutex::new(());

const UPDATES: usize = 10_000;

#[test]
fn a_tracker_is_small_and_allocates_nothing_after_its_first_update() {
    let _turn = TURN.lock();
    let scene = Scene::new(0, Palette::Color);
    let mut clip = scene.clip(STROLL_FRAMES);
    // The target is back near where it vanished, so that even `paper` goes on learning.
    clip[STROLL_FRAMES - 12..].fill(Picture::flat(WIDTH, HEIGHT, [90; 3]));
    let frames: Vec<_> = clip.iter().map(Picture::frame).collect();

    // The harness allocates on its own thread just after it has started this one.
    std::thread::sleep(std::time::Duration::from_millis(200));

    let mut faults = Vec::new();
    for (preset, config) in scene::presets() {
        let (mut tracker, at_start) = counted(|| {
            let mut tracker = Box::new(Tracker::init(&frames[0], START, &config).unwrap());
            tracker.update(&frames[1]).unwrap();
            tracker
        });
        let held = at_start.bytes_allocated - at_start.bytes_deallocated;
        println!("{preset} holds {held} bytes");
        // The first with a box head also pays for the process's one copy of its weights.
        let most = match preset {
            "paper" => 1_000_000,
            "fast" => 2_000_000,
            _ => 4_000_000,
        };
        if held > most {
            faults.push(format!("{preset} holds {held} bytes"));
        }
        let further = further_target(&frames[0], &config);
        println!("each further target of {preset} holds {further} bytes");
        if further > if preset == "default" { 600_000 } else { 500_000 } {
            faults.push(format!("a further target of {preset} holds {further} bytes"));
        }

        let (lost, updating) = counted(|| {
            let run = frames.iter().cycle().skip(2).take(UPDATES);
            run.filter(|frame| tracker.update(frame).unwrap().status == Status::Lost).count()
        });
        assert!((100..=UPDATES - 100).contains(&lost), "{preset} was lost on {lost} frames");
        for (call, stats) in [
            ("update", updating),
            ("locate", counted(|| tracker.locate(&frames[0]).unwrap()).1),
            ("update_near", counted(|| tracker.update_near(&frames[0], START).unwrap()).1),
            ("correct", counted(|| tracker.correct(&frames[0], START).unwrap()).1),
        ] {
            if stats != Stats::default() {
                faults
                    .push(format!("{preset} allocates {} bytes in {call}", stats.bytes_allocated));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:?}");
}

#[test]
#[ignore = "takes half a minute"]
fn an_hour_of_people_who_come_and_go_leaves_memory_flat() {
    const LAP: usize = 180;
    const LAPS_IN_AN_HOUR: usize = 3600 * 30 / LAP;
    let _turn = TURN.lock();
    let crowd = Crowd::new(0, 3, 20);
    let clip =
        Vec::from_iter((0..LAP).map(|index| (crowd.picture(index), crowd.detections(index))));
    let (mut held, mut last_id) = (Vec::with_capacity(LAPS_IN_AN_HOUR), 0);
    let region = Region::new(ALLOCATOR);
    let mut tracker = MultiTracker::new(&Config::fast()).unwrap();
    for _ in 0..LAPS_IN_AN_HOUR {
        for (picture, detections) in &clip {
            tracker.update(&picture.frame()).unwrap();
            if tracker.needs_detections() {
                let ids = tracker.match_detections(&picture.frame(), detections).unwrap();
                last_id = ids.into_iter().flatten().map(|id| id.0).fold(last_id, u64::max);
            }
        }
        held.push(region.change().bytes_allocated - region.change().bytes_deallocated);
    }
    let [early, late] = [&held[..LAPS_IN_AN_HOUR / 4], &held[LAPS_IN_AN_HOUR * 3 / 4..]]
        .map(|laps| *laps.iter().max().unwrap());
    println!(
        "{last_id} tracks; at most {early} bytes in the first quarter of an hour, and {late} in the last"
    );
    assert!(last_id > 1000 && late < early + 1_000_000);
}

/// The bytes that a `MultiTracker` holds for each target.
fn further_target(frame: &Frame, config: &Config) -> usize {
    const TARGETS: usize = 8;
    let mut multi = MultiTracker::new(config).unwrap();
    let (_, stats) = counted(|| [(); TARGETS].map(|()| multi.add(frame, START).unwrap()));
    (stats.bytes_allocated - stats.bytes_deallocated) / TARGETS
}

fn counted<T>(work: impl FnOnce() -> T) -> (T, Stats) {
    let region = Region::new(ALLOCATOR);
    (work(), region.change())
}
