//! Bad input is an error that shows the offending value, and does the tracker no harm.

use rcacf::PixelFormat::{Gray8, Rgb8};
use rcacf::features::Intensity;
use rcacf::limits::{MAX_BOX_SIDE, MAX_FRAME_SIDE, MAX_GRID_SIDE, MIN_BOX_SIDE};
use rcacf::restoration::{ConstrainedLeastSquares, Wiener};
use rcacf::{BoundingBox, Config, Error, Frame, Tracker};

use crate::cases::*;
use crate::scene::{Picture, START, shifted};

/// Checks that after `refuse`, a tracker goes on exactly as it would have without.
fn assert_harmless(case: &Case, refuse: impl FnOnce(&mut Tracker)) {
    let (mut tracker, _) = case.settled();
    let mut untouched = tracker.clone();
    refuse(&mut tracker);
    assert_eq!(tracker.estimate(), untouched.estimate());
    assert_eq!(case.stroll_on(&mut tracker), case.stroll_on(&mut untouched));
}

#[test]
fn an_unusable_box_is_shown_in_the_error() {
    let unbounded = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
    let sides = [0.0, -24.0, MIN_BOX_SIDE.next_down(), MAX_BOX_SIDE.next_up()];
    let mut boxes = Vec::new();
    for side in sides.into_iter().chain(unbounded) {
        boxes.extend([BoundingBox { width: side, ..START }, BoundingBox { height: side, ..START }]);
    }
    for offset in [-70.0, 124.0, 1e30].into_iter().chain(unbounded) {
        boxes.extend([shifted(START, offset, 0.0), shifted(START, 0.0, offset)]);
    }
    in_each_preset(|case| {
        let picture = case.scene.showing(START);
        assert_harmless(case, |tracker| {
            for &bbox in &boxes {
                let at_init = Tracker::init(&picture.frame(), bbox, &case.config).unwrap_err();
                assert_mentions(&at_init, &[&bbox.to_string()]);
                let at_correct = tracker.correct(&picture.frame(), bbox).unwrap_err();
                assert_mentions(&at_correct, &[&bbox.to_string()]);
            }
        });
    });
}

#[test]
fn a_frame_of_another_size_is_refused_by_every_call() {
    in_each_preset(|case| {
        assert_harmless(case, |tracker| {
            for (width, height) in [(120, 160), (161, 120), (160, 119)] {
                let picture = Picture::flat(width, height, [70; 3]);
                let frame = picture.frame();
                for result in [
                    tracker.update(&frame),
                    tracker.update_near(&frame, START),
                    tracker.locate(&frame),
                    tracker.correct(&frame, START),
                ] {
                    let sizes = ["160 x 120", &format!("{width} x {height}")];
                    assert_mentions(&result.unwrap_err(), &sizes);
                }
            }
        });
    });
}

#[test]
fn a_hint_that_is_not_finite_is_refused() {
    in_each_preset(|case| {
        assert_harmless(case, |tracker| {
            for (hint, shown) in [([f32::NAN, 5.0], "NaN"), ([5.0, f32::INFINITY], "inf")] {
                let error = tracker.update_near(&case.scene.empty().frame(), hint).unwrap_err();
                assert_mentions(&error, &["hint", shown]);
            }
        });
    });
}

#[test]
fn a_short_buffer_is_an_error_with_both_lengths() {
    fn assert_needs(needed: usize, make: impl Fn(&[u8]) -> rcacf::Result<Frame<'_>>) {
        let bytes = vec![0; needed];
        make(&bytes).unwrap();
        let error = make(&bytes[1..]).unwrap_err();
        assert_mentions(&error, &[&needed.to_string(), &(needed - 1).to_string()]);
    }
    assert_needs(161 * 120 * 3, |bytes| Frame::new(bytes, 161, 120, Rgb8));
    assert_needs(192 * 119 + 161, |bytes| Frame::with_stride(bytes, 161, 120, 192, Gray8));
    assert_needs(161 * 121 + 2 * 81 * 61, |bytes| Frame::nv12(bytes, 161, 121));
    assert_needs(161 * 121 + 2 * 81 * 61, |bytes| Frame::i420(bytes, 161, 121));
    assert_mentions(&Frame::gray16(&[0; 99], 10, 10).unwrap_err(), &["99", "100"]);
}

#[test]
fn pixels_of_a_wider_format_are_not_misread() {
    let rgba = vec![0; 10 * 10 * 4];
    assert_mentions(&Frame::new(&rgba, 10, 10, Rgb8).unwrap_err(), &["400", "300", "format"]);
    assert_mentions(&Frame::nv12(&rgba, 10, 10).unwrap_err(), &["400", "150"]);
    assert_mentions(&Frame::i420(&rgba, 10, 10).unwrap_err(), &["400", "150"]);
    assert_mentions(&Frame::gray16(&[0; 300], 10, 10).unwrap_err(), &["300", "100"]);
    Frame::with_stride(&rgba, 10, 10, 30, Rgb8).unwrap();
}

#[test]
fn frame_sizes_and_strides_beyond_the_limits_are_refused() {
    let bytes = vec![0; MAX_FRAME_SIDE as usize + 1];
    Frame::new(&bytes[1..], MAX_FRAME_SIDE, 1, Gray8).unwrap();
    for side in [0, MAX_FRAME_SIDE + 1, u32::MAX] {
        for (width, height) in [(side, 1), (1, side)] {
            for result in [
                Frame::new(&bytes, width, height, Gray8),
                Frame::nv12(&bytes, width, height),
                Frame::i420(&bytes, width, height),
                Frame::gray16(&[], width, height),
            ] {
                assert_eq!(result.unwrap_err(), Error::FrameSize { width, height });
            }
        }
    }
    for stride in [0, 29, usize::MAX / 2, usize::MAX] {
        let error = Frame::with_stride(&bytes, 10, 10, stride, Rgb8).unwrap_err();
        assert_eq!(error, Error::Stride { stride, row_len: 30, rows: 10 });
    }
}

#[test]
fn a_setting_out_of_range_is_named() {
    type Setter = fn(Config, f32) -> Config;
    let setters: [(&str, Setter); 8] = [
        ("patch_side", |config, value| config.with_patch_side(value as usize)),
        ("padding", Config::with_padding),
        ("label_width", Config::with_label_width),
        ("learning_rate", Config::with_learning_rate),
        ("anchor_weight", Config::with_anchor_weight),
        ("background_weight", Config::with_background_weight),
        ("color_weight", Config::with_color_weight),
        ("momentum", Config::with_momentum),
    ];
    in_each_preset(|case| {
        let picture = case.scene.showing(START);
        let refusal = |config| Tracker::init(&picture.frame(), START, &config).unwrap_err();
        for (field, set) in setters {
            for value in [f32::NAN, -1.0, 1e30, f32::INFINITY] {
                assert_mentions(&refusal(set(case.config.clone(), value)), &[field]);
            }
        }
        let one_cell_a_pixel = case.config.clone().with_features(Intensity::default());
        let too_fine = one_cell_a_pixel.with_patch_side(2 * MAX_GRID_SIDE);
        assert_mentions(&refusal(too_fine), &["patch_side", &MAX_GRID_SIDE.to_string()]);
    });
}

#[test]
fn a_restoration_with_an_unusable_strength_is_named_at_init() {
    in_each_preset(|case| {
        let (picture, mut accepted) = (case.scene.showing(START), Vec::new());
        for strength in [f32::NAN, -1.0, 1e30, f32::INFINITY] {
            let smoothing = ConstrainedLeastSquares::new(strength);
            for (name, config) in [
                ("wiener", case.config.clone().with_restoration(Wiener::new(strength))),
                ("constrained-least-squares", case.config.clone().with_restoration(smoothing)),
            ] {
                match Tracker::init(&picture.frame(), START, &config) {
                    Ok(_) => accepted.push((name, strength)),
                    Err(error) => assert_mentions(&error, &[name]),
                }
            }
        }
        assert!(accepted.is_empty(), "accepted: {accepted:?}");
    });
}
