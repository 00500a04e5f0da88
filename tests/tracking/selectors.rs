//! Each selector picks the patch that it says it does.

use rcacf::background::{
    AllPatches, BackgroundSelector, Candidate, NearestPatch, NoBackground, StrongestResponse,
};
use rcacf::{BoundingBox, Tracker};

use crate::cases::*;
use crate::scene::{START, shifted};

/// Above, below, left and right.
const SIDES: [(f32, f32); 4] = [(0.0, -1.0), (0.0, 1.0), (-1.0, 0.0), (1.0, 0.0)];

/// [`START`] moved towards a side by a share of its size.
fn toward(side: usize, share: f32) -> BoundingBox {
    let (right, down) = SIDES[side];
    shifted(START, share * right * START.width, share * down * START.height)
}

fn choice(selector: &dyn BackgroundSelector, strongest: usize, heading: usize) -> Vec<usize> {
    let response = |side| if side == strongest { -0.1 } else { -0.2 };
    let candidates = [0, 1, 2, 3].map(|side| Candidate::new(toward(side, 1.0), response(side)));
    let mut selected = [false; 4];
    selector.select(&candidates, toward(heading, 0.1), &mut selected);
    (0..4).filter(|&side| selected[side]).collect()
}

/// The sides of [`START`] on which the suppressed patches lie.
fn suppressed(tracker: &Tracker) -> Vec<usize> {
    let side_of = |&patch| (0..4).find(|&side| difference(patch, toward(side, 1.0)) < 0.01);
    let patches = tracker.background_patches();
    patches.iter().map(|patch| side_of(patch).unwrap_or_else(|| panic!("{patch}"))).collect()
}

#[test]
fn each_selector_follows_its_own_rule() {
    for (strongest, heading) in (0..16).map(|pair| (pair / 4, pair % 4)) {
        assert_eq!(choice(&NearestPatch, strongest, heading), [heading]);
        assert_eq!(choice(&StrongestResponse, strongest, heading), [strongest]);
        assert_eq!(choice(&AllPatches, strongest, heading), [0, 1, 2, 3]);
        assert_eq!(choice(&NoBackground, strongest, heading), [0; 0]);
    }
}

#[test]
fn the_tracker_suppresses_the_patch_that_the_target_moves_into() {
    on_two_scenes(|case| {
        for side in 0..4 {
            let mut tracker = case.start(START);
            case.follow(&mut tracker, [toward(side, 0.12)]);
            assert_eq!(suppressed(&tracker), [side]);
        }
    });
}

#[test]
fn the_strongest_response_is_the_patch_that_holds_a_twin() {
    on_many_scenes(|case| {
        // A filter that is not confined to the target answers to the twin's surroundings as well.
        if case.is_paper() {
            return;
        }
        for side in 0..4 {
            let mut tracker = case.start(START);
            tracker.set_selector(StrongestResponse);
            let twin = toward(side, 1.0);
            step(&mut tracker, &case.scene.showing(START).with(&case.scene.target, twin));
            assert_eq!(suppressed(&tracker), [side]);
        }
    });
}

#[test]
fn a_patch_outside_the_frame_is_no_candidate() {
    in_each_preset(|case| {
        let in_corner = BoundingBox::new(-1.0, -1.0, 24.0, 24.0);
        let over_all = BoundingBox::new(-1.0, -1.0, 162.0, 122.0);
        for (bbox, candidates) in [(START, 4), (in_corner, 2), (over_all, 0)] {
            let count = |tracker: &mut Tracker| {
                step(tracker, &case.scene.showing(bbox));
                tracker.background_patches().len()
            };
            let mut tracker = case.start(bbox);
            assert_eq!(count(&mut tracker), candidates.min(1));
            tracker.set_selector(AllPatches);
            assert_eq!(count(&mut tracker), candidates);
            tracker.set_selector(NoBackground);
            assert_eq!(count(&mut tracker), 0);
        }
    });
}

#[test]
fn the_response_map_peaks_on_the_target() {
    on_two_scenes(|case| {
        let (mut tracker, truth) = (case.start(START), shifted(START, 7.0, -4.0));
        step(&mut tracker, &case.scene.showing(truth));
        let map = tracker.response_map();
        let (side, window) = (map.side(), map.window());
        let (peak, _) = map.values().iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
        let cell = window.width / side as f32;
        let [x, y] = [peak % side, peak / side].map(|index| index as f32 * cell);
        let at_peak = BoundingBox::from_center([window.x + x, window.y + y], truth.size());
        assert!(distance(at_peak, truth) < cell, "the peak is at {at_peak}, not {truth}");
    });
}
