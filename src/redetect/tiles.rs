//! The order in which the frame is searched for a lost target, one tile at a time.

use nalgebra::{Point2, Vector2};

use crate::BoundingBox;

/// The rings of tiles that count as near.
const NEAR: i64 = 2;

/// The centres of the tiles for frame number `turn` of a search, on a lattice of `step` pixels
/// around `origin`.
///
/// One goes round the nearest tiles, where a target most often comes back. If `frame` has more, a
/// second goes through those, ring by ring.
pub(super) fn centers(
    turn: u32,
    origin: Point2<f32>,
    step: Vector2<f32>,
    frame: BoundingBox,
) -> (Point2<f32>, Option<Point2<f32>>) {
    let index = |point: Point2<f32>| {
        (point - origin).component_div(&step).map(|tiles| tiles.round() as i64)
    };
    // The origin may lie just outside the frame, and its own tile always counts.
    let first = index(frame.top_left()).map(|tile| tile.min(0));
    let last = index(frame.bottom_right()).map(|tile| tile.max(0));
    let within = |reach: i64| {
        first.zip_map(&last, |first, last| last.min(reach) - first.max(-reach) + 1).product()
    };
    let center = |rank: i64| {
        let reach = (0..).find(|&reach| within(reach) > rank).unwrap_or(0);
        let rank = if reach == 0 { 0 } else { rank - within(reach - 1) };
        let in_frame = |tile: &Vector2<i64>| first <= *tile && *tile <= last;
        let tile = ring(reach).filter(in_frame).nth(rank as usize).unwrap_or_default();
        origin + tile.map(|tile| tile as f32).component_mul(&step)
    };
    let (turn, near, all) = (i64::from(turn), within(NEAR), within(i64::MAX));
    (center(turn % near), turn.checked_rem(all - near).map(|rank| center(near + rank)))
}

/// The tiles that are `reach` from the origin along one axis, and no farther along the other.
fn ring(reach: i64) -> impl Iterator<Item = Vector2<i64>> {
    (-reach..reach).flat_map(move |at| {
        [[at, -reach], [reach, at], [-at, reach], [-reach, -at]].map(Vector2::from)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tiles_come_near_every_point_of_the_frame_and_stay_near_it() {
        let (frame, step) = (BoundingBox::new(0.0, 0.0, 1280.0, 720.0), Vector2::new(60.0, 90.0));
        for origin in [[640.0, 360.0], [-20.0, 5.0], [1279.0, 750.0]].map(Point2::from) {
            let tiles: Vec<_> = (0..225)
                .map(|turn| centers(turn, origin, step, frame))
                .flat_map(|(near, far)| [near, far.unwrap()])
                .map(|center| BoundingBox::from_center(center, step * 1.01))
                .collect();
            assert!(tiles.iter().all(|tile| tile.intersection_area(&frame) > 0.0));
            for point in (0..65 * 37).map(|at| [at % 65, at / 65].map(|index| index as f32 * 20.0))
            {
                let spot = BoundingBox::from_center(point, [0.1, 0.1]);
                assert!(
                    tiles.iter().any(|tile| tile.intersection_area(&spot) > 0.0),
                    "{point:?} from {origin}"
                );
            }
        }
    }
}
