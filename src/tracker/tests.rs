use crate::simd::testing::{assert_levels_agree, bytes};
use crate::{BoundingBox, Config, Frame, PixelFormat, Status, Tracker};

/// Random colours in blocks of 5 pixels, seen by a camera that pans and zooms.
fn picture(time: usize) -> Vec<u8> {
    let colors = bytes(1, 3 * 64 * 64);
    let block = |at: usize| ((at + 2 * time) as f32 / (5.0 + 0.04 * time as f32)) as usize;
    (0..3 * 160 * 120)
        .map(|at| colors[3 * (block(at / 3 / 160) * 64 + block(at / 3 % 160)) + at % 3])
        .collect()
}

/// This reaches the kernels that have no test of their own: the colour cue's and the target patch's.
#[test]
fn a_whole_track_is_the_same_on_every_instruction_set() {
    let pictures: Vec<_> = (0..6).map(picture).collect();
    let frame = |time: usize| Frame::new(&pictures[time], 160, 120, PixelFormat::Rgb8).unwrap();
    for config in [Config::paper(), Config::fast(), Config::default()] {
        assert_levels_agree(2e-3, || {
            let mut tracker =
                Tracker::init(&frame(0), BoundingBox::new(70.0, 50.0, 30.0, 24.0), &config)
                    .unwrap();
            let mut numbers = Vec::new();
            for time in 1..pictures.len() {
                let estimate = tracker.update(&frame(time)).unwrap();
                assert_eq!(estimate.status, Status::Tracking);
                let BoundingBox { x, y, width, height } = estimate.bbox;
                numbers.extend([
                    x / 100.0,
                    y / 100.0,
                    width / 100.0,
                    height / 100.0,
                    estimate.confidence,
                ]);
                numbers.extend(tracker.response_map().values());
            }
            numbers
        });
    }
}
