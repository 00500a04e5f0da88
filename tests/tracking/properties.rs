//! Seeded trials with arbitrary input.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arbitrary::{Arbitrary, Unstructured};

use crate::trials::usage::Usage;

/// Runs `trial` on arbitrary values, and returns the share for which it gave `true`.
fn share_of<T: for<'a> Arbitrary<'a> + Debug>(cases: u64, trial: impl Fn(&T) -> bool) -> f32 {
    let passes = |seed: &u64| {
        let mut bytes = [0; 400];
        fastrand::Rng::with_seed(*seed).fill(&mut bytes);
        let value = Unstructured::new(&bytes).arbitrary::<T>().unwrap();
        catch_unwind(AssertUnwindSafe(|| trial(&value)))
            .unwrap_or_else(|_| panic!("seed {seed}: {value:?}"))
    };
    (0..cases).filter(passes).count() as f32 / cases as f32
}

#[test]
fn any_use_gives_a_sound_estimate_or_an_error() {
    let started = share_of(600, |usage: &Usage| usage.run().is_some());
    assert!((0.4..0.95).contains(&started), "{started} of the trackers started");
}

#[cfg(feature = "serde")]
mod snapshots {
    use rcacf::Tracker;

    use super::*;
    use crate::trials::damage::Damage;

    #[test]
    fn any_state_that_a_tracker_reaches_can_be_resumed() {
        let resumed = share_of(250, |usage: &Usage| {
            let Some(tracker) = usage.run() else { return false };
            let snapshot = tracker.snapshot();
            assert!(Tracker::resume(&snapshot, &usage.config).unwrap().snapshot() == snapshot);
            true
        });
        assert!(resumed > 0.4, "{resumed} of the trackers started");
    }

    #[test]
    fn any_damage_is_noticed() {
        assert_eq!(share_of(100, Damage::<1>::goes_unnoticed), 0.0);
        assert_eq!(share_of(100, Damage::<2>::goes_unnoticed), 0.0);
        assert_eq!(share_of(300, Damage::<3>::goes_unnoticed), 0.0);
    }

    #[test]
    fn damage_under_a_right_checksum_is_refused_or_gives_sound_estimates() {
        for resumed in [
            share_of(200, Damage::<1>::run_resealed),
            share_of(200, Damage::<2>::run_resealed),
            share_of(800, Damage::<3>::run_resealed),
        ] {
            assert!((0.05..0.95).contains(&resumed), "{resumed} of the snapshots resumed");
        }
    }
}
