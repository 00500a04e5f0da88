//! From the network's cells to boxes in the frame.

use nalgebra::{Vector2, Vector4};

use super::APART;
use super::inference::{CellOutput, Extent};
use crate::RotatedBox;
use crate::simd::sigmoid;

/// What the network says of one crop.
#[derive(Clone, Copy)]
pub(crate) struct ScoreMap<'s> {
    cells: &'s [CellOutput],
    extent: Extent,
    around: RotatedBox,
}

/// A place where the network sees the target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peak {
    pub target: RotatedBox,
    /// Of the target being here, against its being nowhere in the crop.
    pub log_odds: f32,
    /// The IoU to expect of the box, if it is.
    pub quality: f32,
}

impl<'s> ScoreMap<'s> {
    pub(super) fn new(cells: &'s [CellOutput], extent: Extent, around: RotatedBox) -> Self {
        Self { cells, extent, around }
    }

    /// The best place in the whole crop.
    pub fn peak(&self) -> Peak {
        self.peak_within(f32::INFINITY)
    }

    /// The best place whose centre is within `reach` box sides of the crop's middle, on both axes.
    pub fn peak_within(&self, reach: f32) -> Peak {
        self.pool(self.best_of(|cell| self.extent.cell_center(cell).amax() < reach).unwrap_or(0))
    }

    /// The best peak that is on something else than `other`.
    pub fn peak_apart_from(&self, other: &Peak) -> Option<Peak> {
        let center = self.around.offset_of(other.target.center);
        let best = self.best_of(|cell| {
            (self.extent.cell_center(cell) - center).amax() > APART
                && self.neighbors(cell).all(|neighbor| self.score(neighbor) <= self.score(cell))
        });
        Some(self.pool(best?))
            .filter(|peak| other.target.offset_of(peak.target.center).amax() > APART)
    }

    fn score(&self, cell: usize) -> f32 {
        self.cells[cell][0]
    }

    fn best_of(&self, is_allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let allowed = (0..self.cells.len()).filter(|&cell| is_allowed(cell));
        allowed.max_by(|&a, &b| self.score(a).total_cmp(&self.score(b)))
    }

    /// A target scores in all the cells around its centre.
    fn pool(&self, best: usize) -> Peak {
        let (mut total, mut edges, mut quality) = (0.0, Vector4::zeros(), 0.0);
        for cell in self.neighbors(best) {
            let [score, left, top, right, bottom, logit, ..] = self.cells[cell];
            let weight = (score - self.score(best)).min(20.0).exp();
            let reach =
                Vector4::new(left, top, right, bottom).map(|log| 0.5 * log.clamp(-3.0, 2.0).exp());
            let center = self.extent.cell_center(cell);
            let own = Vector4::new(
                center.x - reach.x,
                center.y - reach.y,
                center.x + reach.z,
                center.y + reach.w,
            );
            (total, edges, quality) =
                (total + weight, edges + own * weight, quality + logit * weight);
        }
        let (start, end) = (edges.xy() / total, Vector2::new(edges.z, edges.w) / total);
        Peak {
            target: self
                .around
                .scaled(end - start)
                .moved_to(self.around.point_at((start + end) / 2.0)),
            log_odds: self.score(best) + total.ln() + self.extent.log_odds_offset(),
            quality: sigmoid(quality / total),
        }
    }

    /// The cell itself and those that touch it.
    fn neighbors(&self, cell: usize) -> impl Iterator<Item = usize> {
        let side = self.extent.cells();
        let span = move |at: usize| at.saturating_sub(1)..side.min(at + 2);
        span(cell / side)
            .flat_map(move |row| span(cell % side).map(move |column| row * side + column))
    }
}
