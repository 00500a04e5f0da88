use nalgebra::SVector;

use super::TargetPatch;

const CELLS: usize = Sketch::SIDE * Sketch::SIDE;

/// A target in so few cells of [`Color`](super::Color) that a whole frame can be searched for it.
/// One grid after another, grey first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sketch(pub SVector<f32, { Sketch::LEN }>);

impl Sketch {
    pub const SIDE: usize = 6;
    pub const LEN: usize = 3 * CELLS;
    /// The cells along a side of the target itself.
    pub const TARGET_CELLS: f32 = TargetPatch::SIDE as f32 / TargetPatch::PADDING / 2.0;
    pub const BLANK: Self =
        Self(SVector::from_array_storage(nalgebra::ArrayStorage([[0.0; Self::LEN]])));

    /// Pools the middle of a target patch's colour grids.
    pub fn of<'a>(grids: impl Iterator<Item = &'a [f32]>) -> Self {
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
}
