//! Saving a tracker, and resuming it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rcacf::background::AllPatches;
use rcacf::features::{Color, Hog, Stack};
use rcacf::restoration::{ConstrainedLeastSquares, Restoration, Spectra, Wiener};
use rcacf::{Config, Error, MultiTracker, Status, Tracker};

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

struct Even;

impl Restoration for Even {
    fn name(&self) -> &str {
        "even"
    }

    fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]) {
        penalty.fill(0.01 * spectra.mean_signal);
    }
}

#[test]
fn a_users_strategy_is_resumed_by_its_name() {
    in_each_preset(|case| {
        let (mut tracker, _) = case.settled();
        tracker.set_restoration(Even).unwrap();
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
fn settings_and_built_in_strategies_come_from_the_snapshot() {
    in_each_preset(|case| {
        let config =
            (case.config.clone().with_features(Stack::new(Hog::light(), Color::default())))
                .with_restoration(Wiener::new(0.7))
                .with_selector(AllPatches)
                .with_patch_side(192)
                .with_padding(3.125)
                .with_learning_rate(0.1)
                .with_redetection(case.is_paper());
        let clip = case.scene.clip(8);
        let tracker = after(&clip[..4], &config);
        let resumed = Tracker::resume(&tracker.snapshot(), &Config::paper()).unwrap();
        assert_eq!(format!("{:?}", resumed.config()), format!("{config:?}"));
        assert!(record(resumed, &clip[4..]) == record(tracker, &clip[4..]), "the runs differ");
    });
}

/// Release 0.1.0 wrote these after frame [`SAVED_AT`] of this clip, and `lost` after 8 empty ones more.
fn version_1(name: &str, config: &Config) -> (rcacf::Result<Tracker>, Vec<Picture>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("tests/tracking/version1/{name}.snapshot"));
    (Tracker::resume(&fs::read(path).unwrap(), config), Scene::new(0, Palette::Color).clip(60))
}

#[test]
fn version_1_opens_whole_and_tracks_on() {
    let swapped = Config::fast().with_restoration(ConstrainedLeastSquares::new(0.02));
    for (name, config, x, confidence) in [
        ("paper", Config::paper(), 39.69779, 0.87570),
        ("fast", Config::fast(), 39.79066, 0.87905),
        ("default", Config::default(), 39.7562, 0.87910),
        ("swapped", swapped, 39.79624, 0.87969),
        ("custom", Config::paper().with_restoration(Even), 39.684666, 0.86963),
    ] {
        let (tracker, clip) = version_1(name, &config);
        let mut tracker = tracker.unwrap();
        let saved = tracker.estimate();
        assert!(
            (saved.bbox.x - x).abs() + (saved.confidence - confidence).abs() < 1e-4,
            "{name}: {saved:?}"
        );
        // With its bins in a wrong order, the filter in hand would not make up for a long move.
        let leap = SAVED_AT + 6;
        let again = Tracker::resume(&tracker.snapshot(), &config).unwrap();
        assert!(record(again, &clip[leap..]) == record(tracker.clone(), &clip[leap..]), "{name}");
        for (index, picture) in clip.iter().enumerate().skip(leap) {
            let estimate = step(&mut tracker, picture);
            assert_sure(estimate, stroll(index));
            assert!(distance(estimate.bbox, stroll(index)) < 1.0, "{name}: {estimate:?}");
        }
    }
}

#[test]
fn version_1_brings_its_own_settings_and_asks_only_for_the_users_code() {
    let tracker = version_1("swapped", &Config::default()).0.unwrap();
    let config = tracker.config();
    let names = [config.features().name(), config.restoration().name(), config.selector().name()];
    assert_eq!(names, ["hog+intensity", "constrained-least-squares", "strongest-response"]);
    assert_eq!((config.padding(), config.color_weight()), (3.0, 0.0));
    assert_mentions(&version_1("custom", &Config::paper()).0.unwrap_err(), &["even"]);
}

#[test]
fn version_1_of_a_lost_target_finds_it_again() {
    let (tracker, clip) = version_1("lost", &Config::fast());
    let mut tracker = tracker.unwrap();
    assert_eq!(tracker.estimate().status, Status::Lost);
    for picture in &clip[35..] {
        step(&mut tracker, picture);
    }
    assert_sure(tracker.estimate(), stroll(clip.len() - 1));
}

/// Release 0.2.0 wrote these as 0.1.0 did. `searching` had a candidate, and `multi` two targets.
fn version_2(name: &str) -> Vec<u8> {
    fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join(format!("tests/tracking/version2/{name}.snapshot")),
    )
    .unwrap()
}

#[test]
fn version_2_opens_whole_and_tracks_on() {
    let clip = Scene::new(0, Palette::Color).clip(60);
    for (name, x, confidence, period) in [
        ("paper", 39.697636, 0.87653, 1),
        ("fast", 39.792496, 0.96220, 6),
        ("default", 39.759895, 0.96749, 6),
    ] {
        let mut tracker = Tracker::resume(&version_2(name), &Config::default()).unwrap();
        let (saved, config) = (tracker.estimate(), tracker.config());
        assert!(
            (saved.bbox.x - x).abs() + (saved.confidence - confidence).abs() < 1e-4,
            "{name}: {saved:?}"
        );
        assert_eq!(
            (config.preset_name(), config.filter_period(), tracker.frame_number()),
            (name, period, 10)
        );
        for (index, picture) in clip.iter().enumerate().skip(SAVED_AT + 6) {
            let estimate = step(&mut tracker, picture);
            assert_sure(estimate, stroll(index));
            assert!(distance(estimate.bbox, stroll(index)) < 1.0, "{name}: {estimate:?}");
        }
    }
}

#[test]
fn version_2_of_a_lost_target_finds_it_again() {
    let truth = shifted(START, 80.0, 30.0);
    let picture = Scene::new(0, Palette::Color).showing(truth);
    for name in ["lost", "searching"] {
        let mut tracker = Tracker::resume(&version_2(name), &Config::default()).unwrap();
        assert_eq!(tracker.estimate().status, Status::Lost);
        assert_sure([(); 15].map(|()| step(&mut tracker, &picture))[14], truth);
    }
}

#[test]
fn version_2_of_two_targets_tracks_both_on() {
    let (scene, other) =
        (Scene::new(0, Palette::Color), |index| shifted(stroll(index), 60.0, 35.0));
    let mut multi = MultiTracker::resume(&version_2("multi"), &Config::default()).unwrap();
    for index in SAVED_AT + 1..=20 {
        multi
            .update(&scene.showing(stroll(index)).with(&scene.stranger, other(index)).frame())
            .unwrap();
    }
    assert_eq!((multi.frame_number(), multi.estimates().len()), (20, 2));
    multi
        .estimates()
        .zip([stroll(20), other(20)])
        .for_each(|((_, estimate), truth)| assert_sure(estimate, truth));
}
