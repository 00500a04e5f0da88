//! The order in which the frame is searched for a lost target, one window-sized tile at a time.

use nalgebra::{Point2, Vector2};

use crate::BoundingBox;

/// The centre of tile number `turn`, on a lattice of `step` pixels around `origin`.
///
/// Even turns go round the nearest tiles, where a target most often comes back. Odd turns go through
/// squares that double in reach until one covers `frame`, and then start again.
pub(crate) fn tile(
    turn: u32,
    origin: Point2<f32>,
    step: Vector2<f32>,
    frame: BoundingBox,
) -> Point2<f32> {
    let index = |point: Point2<f32>| {
        (point - origin).component_div(&step).map(|tiles| tiles.round() as i64)
    };
    let (first, last) = (index(frame.top_left()), index(frame.bottom_right()));
    let square = |reach: i64| {
        let (first, last) = (
            first.map(|tile| tile.clamp(-reach, reach)),
            last.map(|tile| tile.clamp(-reach, reach)),
        );
        (first, (last - first).add_scalar(1))
    };
    let widest = first.amax().max(last.amax());
    let reaches = || std::iter::successors(Some(2), |&reach| (reach < widest).then_some(2 * reach));

    let mut rank = i64::from(turn / 2);
    let mut reach = 1;
    if turn % 2 == 1 {
        rank %= reaches().map(|reach| square(reach).1.product()).sum::<i64>();
        for wider in reaches() {
            reach = wider;
            match rank - square(wider).1.product() {
                ..0 => break,
                rest => rank = rest,
            }
        }
    }
    let (corner, size) = square(reach);
    let tile = corner + Vector2::new(rank % size.x, rank / size.x % size.y);
    origin + tile.map(|tile| tile as f32).component_mul(&step)
}
