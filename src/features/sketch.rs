use nalgebra::SVector;

use super::TargetPatch;

const CELLS: usize = Sketch::SIDE * Sketch::SIDE;
/// The power of a pattern too faint to be like anything.
const LEAST_POWER: f32 = 1e-3;

/// A target in so few cells of [`Color`](super::Color) that a whole frame can be searched for it.
/// One grid after another, grey first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sketch(pub SVector<f32, { Sketch::LEN }>);

#[derive(Clone, Copy, Debug)]
pub(crate) struct SketchMatch {
    /// The normalised correlation of the two patterns.
    pub similarity: f32,
    /// Root mean square differences.
    pub grey_distance: f32,
    pub chroma_distance: f32,
}

impl Sketch {
    pub const SIDE: usize = 6;
    pub const LEN: usize = 3 * CELLS;
    /// The cells along a side of the target itself.
    pub const TARGET_CELLS: f32 = TargetPatch::SIDE as f32 / TargetPatch::PADDING / 2.0;
    pub const BLANK: Self =
        Self(SVector::from_array_storage(nalgebra::ArrayStorage([[0.0; Self::LEN]])));

    /// Pools the middle of a target patch's colour grids.
    pub(super) fn of<'a>(grids: impl Iterator<Item = &'a [f32]>) -> Self {
        let (mut sketch, row, margin) =
            (Self::BLANK, TargetPatch::SIDE, TargetPatch::SIDE / 2 - Self::SIDE);
        for (cells, grid) in sketch.0.as_mut_slice().chunks_exact_mut(CELLS).zip(grids) {
            for (index, cell) in cells.iter_mut().enumerate() {
                let at = (margin + index / Self::SIDE * 2) * row + margin + index % Self::SIDE * 2;
                *cell = (grid[at] + grid[at + 1] + grid[at + row] + grid[at + row + 1]) / 4.0;
            }
        }
        sketch
    }

    /// Without the mean grey, which the light decides.
    pub fn pattern(mut self) -> SVector<f32, { Self::LEN }> {
        let mut grey = self.0.fixed_rows_mut::<CELLS>(0);
        grey.add_scalar_mut(-grey.mean());
        self.0
    }

    pub fn compare(&self, other: &Self) -> SketchMatch {
        let (a, b, gaps) =
            (self.pattern(), other.pattern(), (self.0 - other.0) / Self::SIDE as f32);
        SketchMatch {
            similarity: a.dot(&b)
                / ((a.norm_squared() + LEAST_POWER) * (b.norm_squared() + LEAST_POWER)).sqrt(),
            grey_distance: gaps.fixed_rows::<CELLS>(0).norm(),
            chroma_distance: gaps.fixed_rows::<{ 2 * CELLS }>(CELLS).norm(),
        }
    }
}
