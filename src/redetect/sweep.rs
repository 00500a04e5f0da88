//! The coarse step of a search: where a wide tile is most like the target's sketch.

use nalgebra::Vector2;

use crate::features::{Color, FeatureExtractor, Patch, Sketch};
use crate::sampling::Effort;
use crate::simd::*;
use crate::{Frame, RotatedBox};

/// The cells along a side of a tile, and the pixels along a cell.
const SIDE: usize = 3 * LANES;
const CELL_SIZE: usize = 2;
/// The places of a sketch along a side.
const PLACES: usize = SIDE - Sketch::SIDE + 1;
/// The sides of the target that a tile's places span.
pub(super) const REACH: f32 = (PLACES - 1) as f32 / Sketch::TARGET_CELLS;
/// A place with much less than this share of the sketch's power is flat, whatever its pattern.
const LEAST_POWER_SHARE: f32 = 0.2;

/// A place that is like a sketch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    pub place: RotatedBox,
    pub correlation: f32,
}

/// Room for one tile.
#[derive(Clone)]
pub(crate) struct Sweep {
    pixels: Patch,
    /// Three grids, and room for a vector to read past the last.
    cells: Buffer,
    /// The sums of the grey and of the power along each run of a sketch's width.
    runs: [Buffer; 2],
    scores: Buffer,
}

impl Sweep {
    pub fn new() -> Self {
        Self {
            pixels: Patch::zeros(SIDE * CELL_SIZE),
            cells: Buffer::zeros(3 * SIDE * SIDE + LANES),
            runs: [(); 2].map(|()| Buffer::zeros(SIDE * SIDE)),
            scores: Buffer::zeros(PLACES * SIDE),
        }
    }

    /// The best box around `middle`, of its size and angle, by its normalised correlation. A box that
    /// is outside the frame or `is_taken` does not count.
    pub fn best(
        &mut self,
        frame: &Frame,
        middle: &RotatedBox,
        sketch: &Sketch,
        is_taken: impl Fn(&Lead) -> bool,
    ) -> Option<Lead> {
        /// The peaks that are tried in turn.
        const TRIES: usize = 4;
        let tile = middle.roughly().scaled(Vector2::repeat(SIDE as f32 / Sketch::TARGET_CELLS));
        self.pixels.sample(frame, &tile, Effort::ROUGH);
        Color::with_cell_size(CELL_SIZE).extract(
            &self.pixels,
            &mut self.cells[..3 * SIDE * SIDE],
            &mut [],
        );
        self.sum_runs();
        self.correlate(sketch);
        let mut peaks = (0..TRIES).map_while(|_| {
            let (index, score) = Some(highest(&self.scores)).filter(|peak| peak.1 > 0.0)?;
            let (column, row) = (index % SIDE, index / SIDE);
            let between = |at: usize, step: usize| match (1..PLACES - 1).contains(&at) {
                true => vertex([self.scores[index - step], score, self.scores[index + step]]),
                false => 0.0,
            };
            let place =
                Vector2::new(column as f32 + between(column, 1), row as f32 + between(row, SIDE));
            let around = |at: usize| {
                at.saturating_sub(Sketch::SIDE / 2)..PLACES.min(at + Sketch::SIDE / 2 + 1)
            };
            around(row).for_each(|row| self.scores[row * SIDE..][around(column)].fill(0.0));
            let cells = place.add_scalar((1.0 - PLACES as f32) / 2.0);
            Some(Lead {
                place: middle.moved_to(tile.point_at(cells / SIDE as f32)),
                correlation: score,
            })
        });
        peaks.find(|lead| lead.place.visibility(frame.bounds()) > 0.5 && !is_taken(lead))
    }

    fn sum_runs(&mut self) {
        let (cells, [greys, powers]) = (&self.cells[..], &mut self.runs);
        vectorized!(simd => {
            for at in (0..SIDE * SIDE).step_by(LANES) {
                let [mut grey, mut power] = [splat(simd, 0.0); 2];
                for tap in at..at + Sketch::SIDE {
                    grey += load(simd, cells, tap);
                    for channel in 0..3 {
                        let value = load(simd, cells, channel * SIDE * SIDE + tap);
                        power = value.mul_add(value, power);
                    }
                }
                store(grey, greys, at);
                store(power, powers, at);
            }
        })
    }

    fn correlate(&mut self, sketch: &Sketch) {
        const VECTORS: usize = SIDE / LANES;
        let pattern = sketch.pattern();
        let (own_power, rows) = (
            pattern.norm_squared() + f32::EPSILON,
            pattern.as_slice().as_chunks::<{ Sketch::SIDE }>().0,
        );
        let (cells, [greys, powers], scores) = (&self.cells[..], &self.runs, &mut self.scores[..]);
        vectorized!(simd => {
            for row in 0..PLACES {
                let mut products = [splat(simd, 0.0); VECTORS];
                for (index, weights) in rows.iter().enumerate() {
                    let start = (index / Sketch::SIDE * SIDE + row + index % Sketch::SIDE) * SIDE;
                    let run = &cells[start..start + SIDE + Sketch::SIDE];
                    for (tap, &weight) in weights.iter().enumerate() {
                        for (vector, product) in products.iter_mut().enumerate() {
                            *product = load(simd, run, vector * LANES + tap).mul_add(weight, *product);
                        }
                    }
                }
                for (vector, product) in products.into_iter().enumerate() {
                    let at = row * SIDE + vector * LANES;
                    let [mut grey, mut power] = [splat(simd, 0.0); 2];
                    for below in 0..Sketch::SIDE {
                        grey += load(simd, greys, at + below * SIDE);
                        power += load(simd, powers, at + below * SIDE);
                    }
                    let power = (power - grey * grey / (Sketch::SIDE * Sketch::SIDE) as f32).max(0.0);
                    store(product / ((power + LEAST_POWER_SHARE * own_power) * own_power).sqrt(), scores, at);
                }
                scores[row * SIDE + PLACES..][..SIDE - PLACES].fill(0.0);
            }
        })
    }
}
