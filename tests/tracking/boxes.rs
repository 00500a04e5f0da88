//! Boxes and frames of awkward size and place.

use rcacf::limits::{MAX_BOX_SIDE, MAX_FRAME_SIDE, MIN_BOX_SIDE};
use rcacf::{BoundingBox, Error, Frame, PixelFormat, Status, Tracker};

use crate::cases::*;
use crate::scene::{HEIGHT, Picture, START, WIDTH, shifted, stroll};

#[test]
fn a_box_that_barely_touches_the_frame_is_accepted() {
    on_many_scenes(|case| {
        let sliver = BoundingBox::new(-23.5, 40.0, 24.0, 24.0);
        let (mut tracker, picture) = (case.start(sliver), case.scene.showing(sliver));
        for _ in 0..20 {
            step(&mut tracker, &picture);
        }
    });
}

#[test]
fn a_target_that_walks_out_of_any_side_or_corner_is_lost() {
    const FRAMES_TO_LEAVE: usize = 32;
    let middle = BoundingBox::new(68.0, 48.0, 24.0, 24.0);
    on_two_scenes(|case| {
        let mut unnoticed = Vec::new();
        for (right, down) in (0..9).map(|i| (i % 3 - 1, i / 3 - 1)).filter(|&way| way != (0, 0)) {
            let mut tracker = case.start(middle);
            for index in 1..=FRAMES_TO_LEAVE + 15 {
                let share = index as f32 / FRAMES_TO_LEAVE as f32;
                let truth =
                    shifted(middle, 92.0 * share * right as f32, 72.0 * share * down as f32);
                let estimate = step(&mut tracker, &case.scene.showing(truth));
                if index >= FRAMES_TO_LEAVE + 5 && estimate.status != Status::Lost {
                    unnoticed.push(((right, down), estimate.confidence));
                    break;
                }
            }
        }
        assert!(unnoticed.is_empty(), "directions not lost, with confidence: {unnoticed:.2?}");
    });
}

#[test]
fn corners_are_accepted_in_any_order() {
    for (a, b) in [([10.0, 20.0], [40.0, 60.0]), ([40.0, 20.0], [10.0, 60.0])] {
        assert_eq!(BoundingBox::from_corners(a, b), BoundingBox::new(10.0, 20.0, 30.0, 40.0));
        assert_eq!(BoundingBox::from_corners(b, a), BoundingBox::new(10.0, 20.0, 30.0, 40.0));
    }
}

#[test]
fn tiny_boxes_and_boxes_that_fill_the_frame_follow_a_pan() {
    const { assert!(MIN_BOX_SIDE <= 4.0) };
    let boxes = [
        BoundingBox::new(47.0, 55.0, 1.0, 1.0),
        BoundingBox::new(47.0, 55.0, 2.0, 2.0),
        BoundingBox::new(47.0, 55.0, 4.0, 4.0),
        BoundingBox::new(0.0, 0.0, WIDTH as f32, HEIGHT as f32),
        BoundingBox::new(-20.0, -15.0, 200.0, 150.0),
    ];
    on_two_scenes(|case| {
        let mut missed = Vec::new();
        for bbox in boxes {
            let first = case.scene.showing(START);
            let started = Tracker::init(&first.frame(), bbox, &case.config);
            assert_eq!(started.is_ok(), bbox.width >= MIN_BOX_SIDE, "{bbox}");
            let Ok(mut tracker) = started else { continue };
            // The pan ends so far away that a box that stood still would fail.
            let speed = (bbox.width / 20.0).clamp(0.2, 2.0);
            for index in 1..=15 {
                let seen_at = shifted(START, speed * index as f32, 0.0);
                step(&mut tracker, &case.scene.reframed(START, seen_at));
            }
            let (estimate, truth) = (tracker.estimate(), shifted(bbox, 15.0 * speed, 0.0));
            // What an oversize box holds past the frame's edge is a smear of the border, which
            // does not move with the pan and so holds the box back.
            let lag = if bbox.width > WIDTH as f32 { 9.0 } else { 5.0 };
            if estimate.status == Status::Lost || distance(estimate.bbox, truth) > lag * speed {
                missed.push(format!("{bbox}: {}", describe(estimate, truth)));
            }
        }
        assert!(missed.is_empty(), "{missed:?}");
    });
}

#[test]
fn a_blank_box_is_refused_and_the_faintest_target_is_not() {
    in_each_preset(|case| {
        let start = |frame: &Frame, bbox| Tracker::init(frame, bbox, &case.config);
        let pixel = BoundingBox::new(0.0, 0.0, MIN_BOX_SIDE, MIN_BOX_SIDE);
        let far_corner = BoundingBox::new(130.0, 90.0, 24.0, 24.0);
        for (picture, bbox) in [
            (Picture::flat(1, 1, [90; 3]), pixel),
            (Picture::flat(WIDTH, HEIGHT, [0; 3]), START),
            (
                Picture::flat(WIDTH, HEIGHT, [9, 200, 70]).with(&case.scene.target, far_corner),
                START,
            ),
        ] {
            assert_eq!(start(&picture.frame(), bbox).unwrap_err(), Error::BlankBox(bbox));
        }

        // A plain square, one level above its ground, with something far brighter elsewhere.
        let is_in = |bbox: BoundingBox, at: u32| {
            let pixel = BoundingBox::new((at % WIDTH) as f32, (at / WIDTH) as f32, 1.0, 1.0);
            u16::from(bbox.intersection_area(&pixel) > 0.0)
        };
        let level = |at| is_in(START, at) + 200 * is_in(far_corner, at);
        let night = Vec::from_iter((0..WIDTH * HEIGHT).map(|at| 3 + level(at) as u8));
        let thermal = Vec::from_iter((0..WIDTH * HEIGHT).map(|at| 7000 + level(at).pow(2)));
        start(&Frame::new(&night, WIDTH, HEIGHT, PixelFormat::Gray8).unwrap(), START).unwrap();
        start(&Frame::gray16(&thermal, WIDTH, HEIGHT).unwrap(), START).unwrap();
    });
}

#[test]
fn a_long_thin_box_gives_finite_results() {
    in_each_preset(|case| {
        for (width, height, bbox) in [
            (1280, 720, BoundingBox::new(5.0, 5.0, 500.0, 10.0)),
            (1280, 720, BoundingBox::new(5.0, 5.0, 10.0, 500.0)),
            (720, 1280, BoundingBox::new(5.0, 5.0, 10.0, 500.0)),
        ] {
            let textured = Picture::snow(width, height, &mut case.rng());
            let black = Picture::flat(width, height, [0; 3]);
            let mut tracker = Tracker::init(&textured.frame(), bbox, &case.config).unwrap();
            for picture in [&textured, &black].repeat(5) {
                step(&mut tracker, picture);
            }
        }
    });
}

#[test]
fn the_fractions_of_a_box_are_kept() {
    on_many_scenes(|case| {
        let bbox = BoundingBox::new(64.68, 41.68, 32.64, 32.64);
        let mut tracker = case.start(bbox);
        assert!(difference(tracker.estimate().bbox, bbox) < 1e-4, "{:?}", tracker.estimate());
        let next = step(&mut tracker, &case.scene.showing(bbox)).bbox;
        assert!(difference(next, bbox) < 0.1, "{bbox} became {next}");
    });
}

#[test]
fn a_target_is_followed_in_the_far_corner_of_a_huge_frame() {
    const SIDE: usize = 16_384;
    const { assert!(MAX_FRAME_SIDE as usize >= SIDE) };
    let (left, top) = (SIDE - WIDTH as usize, SIDE - HEIGHT as usize);
    let truth = |index| shifted(stroll(index), left as f32, top as f32);
    in_each_preset(|case| {
        // Zeroed pages that are never written take no memory.
        let mut pixels = vec![0; SIDE * SIDE];
        let mut tracker = None;
        for (index, picture) in case.scene.clip(15).iter().enumerate() {
            let grey = picture.packed(PixelFormat::Gray8);
            for (row, source) in pixels.chunks_mut(SIDE).skip(top).zip(grey.chunks(SIDE - left)) {
                row[left..].copy_from_slice(source);
            }
            let frame = Frame::new(&pixels, SIDE as u32, SIDE as u32, PixelFormat::Gray8).unwrap();
            let start = || Tracker::init(&frame, truth(0), &case.config).unwrap();
            assert_holds(tracker.get_or_insert_with(start).update(&frame).unwrap(), truth(index));
        }
    });
}

#[test]
fn the_largest_box_gives_finite_results() {
    in_each_preset(|case| {
        let bbox = BoundingBox::from_center(START.center(), [MAX_BOX_SIDE; 2]);
        let first = case.scene.showing(START);
        let mut tracker = Tracker::init(&first.frame(), bbox, &case.config).unwrap();
        for picture in case.scene.clip(5) {
            step(&mut tracker, &picture);
        }
    });
}
