//! Saving a tracker, and resuming it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rcacf::background::AllPatches;
use rcacf::features::Color;
use rcacf::restoration::{Restoration, Ridge, Spectra};
use rcacf::{Config, Error, Tracker};

use crate::cases::*;
use crate::scene::{Palette, Picture, START, Scene, shifted, stroll};

const SAVED_AT: usize = 10;

fn after(clip: &[Picture], config: &Config) -> Tracker {
    let mut tracker = Tracker::init(&clip[0].frame(), START, config).unwrap();
    for picture in &clip[1..] {
        step(&mut tracker, picture);
    }
    tracker
}

/// Every estimate of a run, in digits that tell any two numbers apart, and then its final state.
fn record(mut tracker: Tracker, clip: &[Picture]) -> Vec<u8> {
    let track: Vec<_> = clip.iter().map(|picture| step(&mut tracker, picture)).collect();
    [format!("{track:?}").into_bytes(), tracker.snapshot()].concat()
}

/// The test runs itself as the second process, which it tells by the folder in the environment.
#[test]
fn another_process_resumes_bit_for_bit() {
    const FOLDER: &str = "RCACF_TEST_SNAPSHOT_FOLDER";
    let file = |folder: &Path, case: &Case, kind: &str| {
        folder.join(format!("{}-{}.{kind}", case.preset, case.seed))
    };
    let clip = |case: &Case| {
        let mut clip = case.scene.clip(40);
        clip[20..28].fill(case.scene.empty());
        clip
    };
    if let Some(folder) = env::var_os(FOLDER).map(PathBuf::from) {
        return on_two_scenes(|case| {
            let snapshot = fs::read(file(&folder, case, "snapshot")).unwrap();
            let resumed = Tracker::resume(&snapshot, &case.config).unwrap();
            let rest = record(resumed, &clip(case)[SAVED_AT + 1..]);
            fs::write(file(&folder, case, "record"), rest).unwrap();
        });
    }

    let folder = tempfile::tempdir().unwrap();
    let saved = |case: &Case| after(&clip(case)[..=SAVED_AT], &case.config);
    on_two_scenes(|case| {
        fs::write(file(folder.path(), case, "snapshot"), saved(case).snapshot()).unwrap();
    });
    let second = Command::new(env::current_exe().unwrap())
        .args(["--exact", "snapshots::another_process_resumes_bit_for_bit"])
        .env(FOLDER, folder.path())
        .output()
        .unwrap();
    assert!(second.status.success(), "{}", String::from_utf8_lossy(&second.stdout));
    on_two_scenes(|case| {
        let unbroken = record(saved(case), &clip(case)[SAVED_AT + 1..]);
        let resumed = fs::read(file(folder.path(), case, "record")).unwrap();
        assert!(resumed == unbroken, "the resumed run differs from the unbroken one");
    });
}

#[test]
fn a_tracker_saved_while_lost_resumes_its_search() {
    on_two_scenes(|case| {
        let mut clip = case.scene.clip(20);
        clip[12..].fill(case.scene.empty());
        let lost = after(&clip, &case.config);
        let resumed = Tracker::resume(&lost.snapshot(), &case.config).unwrap();
        let rest = vec![case.scene.showing(shifted(START, 80.0, 0.0)); 15];
        assert!(record(resumed, &rest) == record(lost, &rest), "the resumed run differs");
    });
}

#[test]
fn a_users_strategy_is_resumed_by_its_name() {
    struct Even;
    impl Restoration for Even {
        fn name(&self) -> &str {
            "even"
        }

        fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]) {
            penalty.fill(0.01 * spectra.mean_signal);
        }
    }
    in_each_preset(|case| {
        let (mut tracker, _) = case.settled();
        tracker.set_restoration(Even);
        let snapshot = tracker.snapshot();
        assert_mentions(&Tracker::resume(&snapshot, &case.config).unwrap_err(), &["even"]);
        let config = case.config.clone().with_restoration(Even);
        let mut resumed = Tracker::resume(&snapshot, &config).unwrap();
        assert_eq!(case.stroll_on(&mut resumed), case.stroll_on(&mut tracker));
    });
}

#[test]
fn a_cut_lengthened_or_altered_snapshot_is_refused() {
    in_each_preset(|case| {
        let whole = case.start(START).snapshot();
        let assert_refused = |bytes: &[u8]| match Tracker::resume(bytes, &case.config) {
            Err(Error::SnapshotDamaged(_) | Error::SnapshotVersion { .. }) => {}
            other => panic!("{other:?}"),
        };
        assert_refused(&[&whole[..], &[0]].concat());
        let ends = (0..20).chain(whole.len() - 8..whole.len());
        for at in ends.chain((0..whole.len()).step_by(whole.len() / 50)) {
            assert_refused(&whole[..at]);
            let mut altered = whole.clone();
            altered[at] ^= 1;
            assert_refused(&altered);
        }
    });
}

#[test]
fn a_snapshot_from_a_later_release_names_its_version() {
    in_each_preset(|case| {
        let mut snapshot = case.start(START).snapshot();
        snapshot[8..12].copy_from_slice(&77u32.to_le_bytes());
        assert_mentions(&Tracker::resume(&snapshot, &case.config).unwrap_err(), &["version 77"]);
    });
}

#[test]
fn a_config_that_differs_is_refused_by_the_setting() {
    in_each_preset(|case| {
        let (snapshot, same) = (case.start(START).snapshot(), || case.config.clone());
        for (field, config) in [
            ("features", same().with_features(Color::default())),
            ("restoration", same().with_restoration(Ridge)),
            ("selector", same().with_selector(AllPatches)),
            ("patch_side", same().with_patch_side(32)),
            ("padding", same().with_padding(2.125)),
            ("learning_rate", same().with_learning_rate(0.75)),
            ("redetection", same().with_redetection(case.is_paper())),
        ] {
            assert_mentions(&Tracker::resume(&snapshot, &config).unwrap_err(), &[field]);
        }
    });
}

/// With `RCACF_WRITE_SAMPLE` set, this writes the sample anew. Once a format has been released, its
/// sample must stay as it is.
#[test]
fn the_stored_sample_resumes_and_tracks_on() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tracking/paper.snapshot");
    let (clip, config) = (Scene::new(0, Palette::Color).clip(40), Config::paper());
    let mut fresh = after(&clip[..=SAVED_AT], &config);
    if env::var_os("RCACF_WRITE_SAMPLE").is_some() {
        fs::write(&path, fresh.snapshot()).unwrap();
    }
    let mut stored = Tracker::resume(&fs::read(path).unwrap(), &config).unwrap();
    for (index, picture) in clip.iter().enumerate().skip(SAVED_AT + 1) {
        let (estimate, expected) = (step(&mut stored, picture), step(&mut fresh, picture));
        assert_holds(estimate, stroll(index));
        // The sample may come from a CPU that rounds differently.
        assert!(difference(estimate.bbox, expected.bbox) < 0.25, "{estimate:?}, not {expected:?}");
    }
}
