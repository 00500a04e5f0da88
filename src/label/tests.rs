//! Tests of how passes are joined, on made-up samples and with no images.

use super::join::{both_ways, one_way};
use super::passes::{Direction, Pass, Sample};
use super::target::Anchor;
use super::{Origin, Row, Track};
use crate::{BoundingBox, Status};

/// The samples of a pedestrian's box, from pairs of an x coordinate and a confidence.
fn pass(places: impl IntoIterator<Item = (f32, f32)>) -> Vec<Sample> {
    let bbox = |x| BoundingBox::new(x, 50.0, 30.0, 80.0);
    places
        .into_iter()
        .map(|(x, confidence)| Sample { bbox: bbox(x), confidence, angle: 0.0 })
        .collect()
}

/// Both passes are given in the order of the frames.
fn joined(forward: &[Sample], backward: &[Sample]) -> Vec<Row> {
    both_ways(0, forward, &Vec::from_iter(backward.iter().rev().copied()))
}

#[test]
fn passes_that_leave_with_a_passer_by_are_left_out_and_doubted() {
    let forward = pass((0..10).map(|frame| (100.0 + 9.0 * frame as f32, 0.9)));
    let backward = pass((0..10).map(|frame| (111.0 - 9.0 * (9 - frame) as f32, 0.9)));
    let rows = joined(&forward, &backward);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.frame)), Vec::from_iter(1..9));
    for row in rows {
        assert!((row.bbox[0] - (100.0 + 11.0 * row.frame as f64 / 9.0)).abs() < 2.0, "{row:?}");
        assert_eq!(row.status, Status::Uncertain);
    }
}

#[test]
fn a_winding_way_is_kept_if_both_passes_take_it_or_one_arrives_and_the_other_is_lost() {
    let way = |frame: usize| 100.0 + 90.0 * (frame as f32 / 10.0).sin();
    let forward = pass((0..=60).map(|frame| (way(frame), 0.97)));
    let lost = pass((0..=60).map(|frame| (way(60), if frame == 60 { 1.0 } else { 0.05 })));
    for row in joined(&forward, &forward) {
        assert!((row.bbox[0] - f64::from(way(row.frame))).abs() < 3.0, "{row:?}");
        assert_eq!(row.status, Status::Tracking);
    }
    for row in joined(&forward, &lost) {
        assert!((row.bbox[0] - f64::from(way(row.frame))).abs() < 8.0, "{row:?}");
    }
}

#[test]
fn a_target_that_neither_pass_sees_is_interpolated_and_is_lost_only_far_from_both() {
    let blind = |len: usize| {
        let forward = pass((0..len).map(|frame| (0.0, if frame == 0 { 1.0 } else { 0.05 })));
        let backward = pass((0..len).map(|frame| (200.0, if frame == 0 { 1.0 } else { 0.05 })));
        let rows = both_ways(0, &forward, &backward);
        rows[len / 2 - 1]
    };
    let (short, long) = (blind(21), blind(201));
    assert_eq!((short.bbox[0], short.status), (100.0, Status::Uncertain));
    assert_eq!(
        (long.bbox[0], long.status, long.origin),
        (100.0, Status::Lost, Origin::Interpolated)
    );
}

#[test]
fn reviews_come_worst_first_with_a_frame_in_their_middle() {
    let is_doubtful = |frame| (10..12).contains(&frame) || (60..91).contains(&frame);
    let samples = pass((0..150).map(|frame| (0.0, if is_doubtful(frame) { 0.45 } else { 0.95 })));
    let anchor = Anchor { frame: 0, bbox: [0.0, 50.0, 30.0, 80.0] };
    let rows = one_way(&Pass { anchor, direction: Direction::Forward, len: 150 }, &samples);
    let reviews = Track::new(rows.into_iter(), &(0..150)).reviews;
    assert_eq!(Vec::from_iter(reviews.iter().map(|review| *review.frames.start())), [60, 10]);
    assert!((74..=78).contains(&reviews[0].best_frame));
}
