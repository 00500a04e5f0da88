//! What a tracker shows of itself, to its user and to its strategies.

use std::f32::consts::TAU;
use std::sync::{Arc, Mutex};

use rcacf::nalgebra::Vector2;
use rcacf::num_complex::Complex32;
use rcacf::restoration::{Restoration, Spectra, Wiener};
use rcacf::{Config, Tracker};

use crate::cases::*;
use crate::scene::{HEIGHT, Picture, START, WIDTH, shifted, stretched};

#[test]
fn an_estimate_has_the_velocity_the_angle_and_the_rotated_box() {
    on_two_scenes(|case| {
        let path = (1..=10).map(|index| shifted(START, 2.0 * index as f32, -(index as f32)));
        let velocity = case.follow(&mut case.start(START), path)[9].velocity;
        assert!((velocity - Vector2::new(2.0, -1.0)).norm() < 0.3, "{velocity}");

        let lying = stretched(START, 1.5, 0.75);
        let (mut tracker, picture) = (case.start(lying), case.scene.showing(lying));
        for degrees in 1..=30 {
            step(&mut tracker, &picture.rolled(lying.center(), (degrees as f32).to_radians()));
        }
        let (estimate, expected) = (tracker.estimate(), if case.is_paper() { 0.0 } else { 30.0 });
        assert!((estimate.angle().to_degrees() - expected).abs() < 3.0, "{estimate:?}");
        assert!((estimate.rotated_box.size - lying.size()).amax() < 2.0, "{estimate:?}");
    });
}

#[test]
fn the_filter_is_the_dft_of_a_template_of_the_target() {
    // A bright spot up and to the right of the box's middle.
    let spot = START.center() + Vector2::new(6.0, -3.0);
    let picture = Picture::from_fn(WIDTH, HEIGHT, |point| {
        [40.0 + 200.0 * (-(point - spot).norm_squared() / 8.0).exp(); 3].into()
    });
    let config = Config::paper().with_padding(2.0).with_patch_side(48);
    let filter = Tracker::init(&picture.frame(), START, &config).unwrap().filter();
    let (side, bins) = (filter.side(), filter.channels().next().unwrap());
    let weight = |cell: &usize| {
        let turns = |bin: usize| {
            (bin % side * (cell % side) + bin / side * (cell / side)) as f32 / side as f32
        };
        bins.iter()
            .enumerate()
            .map(|(bin, value)| (value * Complex32::cis(TAU * turns(bin))).re)
            .sum::<f32>()
    };
    let weights = Vec::from_iter((0..side * side).map(|cell| (weight(&cell), cell)));
    let (_, top) = weights.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    // A cell is a pixel here.
    assert!((top % side).abs_diff(24 + 6) <= 1 && (top / side).abs_diff(24 - 3) <= 1, "{top}");
}

#[derive(Default)]
struct Listener(Mutex<Vec<(usize, Vector2<f32>)>>);

impl Restoration for Listener {
    fn name(&self) -> &str {
        "listener"
    }

    fn penalty(&self, spectra: &Spectra<'_>, penalty: &mut [f32]) {
        self.0.lock().unwrap().push((spectra.channel, spectra.motion));
        Wiener::default().penalty(spectra, penalty);
    }
}

#[test]
fn a_restoration_is_told_the_channel_and_the_motion_in_cells() {
    in_each_preset(|case| {
        let (mut tracker, listener) = (case.start(START), Arc::new(Listener::default()));
        tracker.set_restoration(listener.clone()).unwrap();
        listener.0.lock().unwrap().clear();
        step(&mut tracker, &case.scene.showing(shifted(START, 6.0, 0.0)));
        let (heard, map) = (listener.0.lock().unwrap(), tracker.response_map());
        assert!(heard.iter().map(|call| call.0).eq(0..tracker.filter().channels().len()));
        let expected = Vector2::new(6.0 * map.side() as f32 / map.window().width, 0.0);
        assert!((heard[0].1 - expected).norm() < 0.5, "{:?}, not {expected:?}", heard[0]);
    });
}
