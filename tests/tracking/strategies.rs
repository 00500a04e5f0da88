//! Strategies combine freely and swap in mid-track, and a faulty one is caught.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering};

use rcacf::background::{AllPatches, NearestPatch, NoBackground};
use rcacf::features::{ChannelGroup, FeatureExtractor, Hog, Patch, Stack};
use rcacf::limits::{MAX_CELL_SIZE, MAX_CHANNELS, MAX_SCRATCH_LEN};
use rcacf::restoration::{ConstrainedLeastSquares, Restoration, Ridge, Spectra, Wiener};
use rcacf::{Config, Tracker};

use crate::cases::*;
use crate::scene::{START, stroll};
use crate::trials::configs::{EXTRACTORS, RESTORATIONS, SELECTORS};

#[test]
fn every_combination_of_built_in_strategies_tracks() {
    in_each_preset(|case| {
        let (clip, mut missed) = (case.scene.clip(SETTLED + 1), Vec::new());
        for extract in EXTRACTORS {
            for (restore, select) in RESTORATIONS.iter().flat_map(|r| SELECTORS.map(|s| (r, s))) {
                let config = select(restore(extract(case.config.clone())));
                let mut tracker = Tracker::init(&clip[0].frame(), START, &config).unwrap();
                for picture in &clip[1..] {
                    step(&mut tracker, picture);
                }
                if !holds(tracker.estimate(), stroll(SETTLED)) {
                    let outcome = describe(tracker.estimate(), stroll(SETTLED));
                    missed.push(format!("{outcome} with {config:?}"));
                }
            }
        }
        assert!(missed.is_empty(), "{} miss, such as {}", missed.len(), missed[0]);
    });
}

#[test]
fn a_swap_in_mid_track_takes_effect_and_keeps_the_target() {
    let swaps: [fn(&mut Tracker); 4] = [
        |tracker| tracker.set_restoration(ConstrainedLeastSquares::default()).unwrap(),
        |tracker| tracker.set_restoration(Ridge).unwrap(),
        |tracker| tracker.set_selector(AllPatches),
        |tracker| tracker.set_selector(NoBackground),
    ];
    on_two_scenes(|case| {
        let (settled, _) = case.settled();
        let unswapped = case.stroll_on(&mut settled.clone());
        for swap in swaps {
            let mut tracker = settled.clone();
            swap(&mut tracker);
            assert_ne!(case.stroll_on(&mut tracker), unswapped);
        }
    });
}

#[test]
fn a_swap_there_and_back_loses_nothing() {
    in_each_preset(|case| {
        let (mut tracker, _) = case.settled();
        let mut unswapped = tracker.clone();
        tracker.set_restoration(Ridge).unwrap();
        tracker.set_selector(NoBackground);
        tracker.set_restoration(Wiener::default()).unwrap();
        tracker.set_selector(NearestPatch);
        assert_eq!(case.stroll_on(&mut tracker), case.stroll_on(&mut unswapped));
    });
}

#[test]
fn a_bad_strength_is_refused_at_once() {
    in_each_preset(|case| {
        let (mut tracker, _) = case.settled();
        let mut plain = tracker.clone();
        for strength in [f32::NAN, -1.0, 1e30] {
            assert_mentions(
                &tracker.set_restoration(Wiener::new(strength)).unwrap_err(),
                &["wiener"],
            );
        }
        assert_eq!(case.stroll_on(&mut tracker), case.stroll_on(&mut plain));
    });
}

/// Works as a built-in extractor or restoration does, but spoils one value of one chosen call.
#[derive(Clone)]
struct Flaky {
    bad_value: f32,
    calls_until_fault: Arc<AtomicIsize>,
}

impl Flaky {
    fn spoil(&self, values: &mut [f32]) {
        if self.calls_until_fault.fetch_sub(1, Ordering::Relaxed) == 0 {
            values[values.len() / 3] = self.bad_value;
        }
    }
}

impl FeatureExtractor for Flaky {
    fn name(&self) -> &str {
        "flaky"
    }

    fn cell_size(&self) -> usize {
        Hog::default().cell_size()
    }

    fn channel_groups(&self) -> Vec<ChannelGroup> {
        Hog::default().channel_groups()
    }

    fn scratch_len(&self, patch_side: usize) -> usize {
        Hog::default().scratch_len(patch_side)
    }

    fn extract(&self, patch: &Patch, channels: &mut [f32], scratch: &mut [f32]) {
        Hog::default().extract(patch, channels, scratch);
        self.spoil(channels);
    }
}

impl Restoration for Flaky {
    fn name(&self) -> &str {
        "flaky"
    }

    fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]) {
        Wiener::default().penalty(spectra, penalty);
        self.spoil(penalty);
    }
}

/// Lets the strategy fail at `init`, and then at each of the calls that one update makes to it.
fn assert_fault_is_caught(case: &Case, bad_value: f32, install: fn(Config, Flaky) -> Config) {
    let countdown = Arc::new(AtomicIsize::new(0));
    let flaky = Flaky { bad_value, calls_until_fault: countdown.clone() };
    let case = Case { config: install(case.config.clone(), flaky), ..*case };
    let picture = case.scene.showing(stroll(SETTLED + 1));
    assert_mentions(&Tracker::init(&picture.frame(), START, &case.config).unwrap_err(), &["flaky"]);

    let (settled, _) = case.settled();
    let expected = case.stroll_on(&mut settled.clone());
    let before = countdown.load(Ordering::Relaxed);
    step(&mut settled.clone(), &picture);
    let calls = before - countdown.load(Ordering::Relaxed);
    assert!(calls > 0, "an update never calls the strategy");
    for call in 0..calls {
        let mut tracker = settled.clone();
        countdown.store(call, Ordering::Relaxed);
        assert_mentions(&tracker.update(&picture.frame()).unwrap_err(), &["flaky"]);
        assert_eq!(case.stroll_on(&mut tracker), expected);
    }
}

#[test]
fn features_that_are_not_finite_are_an_error_and_do_no_harm() {
    in_each_preset(|case| {
        for bad_value in [f32::NAN, f32::INFINITY, f32::MAX] {
            assert_fault_is_caught(case, bad_value, Config::with_features);
        }
    });
}

#[test]
fn a_penalty_that_is_negative_or_not_finite_is_an_error_and_does_no_harm() {
    in_each_preset(|case| {
        for bad_value in [f32::NAN, f32::INFINITY, -1.0] {
            assert_fault_is_caught(case, bad_value, Config::with_restoration);
        }
    });
}

#[derive(Clone, Copy, Debug)]
struct Misfit {
    cell_size: usize,
    group: ChannelGroup,
    scratch_len: usize,
}

impl FeatureExtractor for Misfit {
    fn name(&self) -> &str {
        "misfit"
    }

    fn cell_size(&self) -> usize {
        self.cell_size
    }

    fn channel_groups(&self) -> Vec<ChannelGroup> {
        vec![self.group]
    }

    fn scratch_len(&self, _patch_side: usize) -> usize {
        self.scratch_len
    }

    fn extract(&self, _patch: &Patch, channels: &mut [f32], _scratch: &mut [f32]) {
        channels.fill(0.0);
    }
}

#[test]
fn an_extractor_that_declares_an_unusable_size_is_named() {
    let fit = Misfit { cell_size: 4, group: ChannelGroup::new(1), scratch_len: 0 };
    let groups = [0, MAX_CHANNELS + 1, usize::MAX].map(ChannelGroup::new);
    let levels = [fit.group.with_weight(f32::NAN), fit.group.with_noise_floor(-1.0)];
    let mut misfits = Vec::new();
    misfits.extend([0, MAX_CELL_SIZE + 1, usize::MAX].map(|cell_size| Misfit { cell_size, ..fit }));
    misfits.extend(groups.into_iter().chain(levels).map(|group| Misfit { group, ..fit }));
    misfits.extend([MAX_SCRATCH_LEN + 1, usize::MAX].map(|len| Misfit { scratch_len: len, ..fit }));
    in_each_preset(|case| {
        let picture = case.scene.showing(START);
        let start = |config| Tracker::init(&picture.frame(), START, &config);
        start(case.config.clone().with_features(fit)).unwrap();
        for &misfit in &misfits {
            let alone = case.config.clone().with_features(misfit);
            assert_mentions(&start(alone).unwrap_err(), &["misfit"]);
        }
    });
}

#[test]
fn a_stack_with_an_unusable_layer_is_named() {
    in_each_preset(|case| {
        let picture = case.scene.showing(START);
        for (cell_size, channels) in [(0, 1), (MAX_CELL_SIZE + 1, 1), (1, usize::MAX)] {
            let misfit = Misfit { cell_size, group: ChannelGroup::new(channels), scratch_len: 0 };
            let config = case.config.clone().with_features(Stack::new(Hog::default(), misfit));
            let error = Tracker::init(&picture.frame(), START, &config).unwrap_err();
            assert_mentions(&error, &["misfit"]);
        }
    });
}
