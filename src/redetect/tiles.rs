//! The order in which the frame is searched for a lost target, one tile at a time.

use nalgebra::{Point2, Vector2};

use crate::BoundingBox;

/// The tiles that touch a frame, on a lattice of `step` pixels around `origin`.
struct Lattice {
    origin: Point2<f32>,
    step: Vector2<f32>,
    first: Vector2<i64>,
    last: Vector2<i64>,
}

/// The centre of the tile of this `rank`, ring by ring from `origin`, and then over again.
pub(super) fn outwards(
    rank: u32,
    origin: Point2<f32>,
    step: Vector2<f32>,
    frame: BoundingBox,
) -> Point2<f32> {
    let lattice = Lattice::new(origin, step, frame);
    lattice.center(i64::from(rank) % lattice.within(i64::MAX))
}

impl Lattice {
    fn new(origin: Point2<f32>, step: Vector2<f32>, frame: BoundingBox) -> Self {
        let index = |point: Point2<f32>| {
            (point - origin).component_div(&step).map(|tiles| tiles.round() as i64)
        };
        // The origin may lie just outside the frame, and its own tile always counts.
        let first = index(frame.top_left()).map(|tile| tile.min(0));
        Self { origin, step, first, last: index(frame.bottom_right()).map(|tile| tile.max(0)) }
    }

    /// The number of tiles in the rings up to `reach`.
    fn within(&self, reach: i64) -> i64 {
        self.first
            .zip_map(&self.last, |first, last| last.min(reach) - first.max(-reach) + 1)
            .product()
    }

    fn center(&self, rank: i64) -> Point2<f32> {
        let reach = (0..).find(|&reach| self.within(reach) > rank).unwrap_or(0);
        let rank = if reach == 0 { 0 } else { rank - self.within(reach - 1) };
        let in_frame = |tile: &Vector2<i64>| self.first <= *tile && *tile <= self.last;
        let tile = ring(reach).filter(in_frame).nth(rank as usize).unwrap_or_default();
        self.origin + tile.map(|tile| tile as f32).component_mul(&self.step)
    }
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
        let origins = [[640.0, 360.0], [-20.0, 5.0], [1279.0, 750.0]].map(Point2::from);
        for origin in origins {
            let tiles: Vec<_> = (0..225)
                .map(|turn| {
                    BoundingBox::from_center(outwards(turn, origin, step, frame), step * 1.01)
                })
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
