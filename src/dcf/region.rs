use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::Grid;
use crate::features::{FeatureExtractor, FeatureMap, Patch};
use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::sampling::Effort;
use crate::{Frame, Result, RotatedBox};

/// The surroundings of where the target is expected, as features and as their spectrum.
#[derive(Clone)]
pub(crate) struct SearchRegion {
    pub(super) grid: Grid,
    /// Where the target would be if it were in the middle.
    pub(super) middle: RotatedBox,
    pub(super) features: FeatureMap,
    pub(super) spectrum: Spectrum,
}

impl SearchRegion {
    pub fn new(extractor: Arc<dyn FeatureExtractor>, fft: &Fft) -> Result<Self> {
        let features = FeatureMap::new(extractor, fft.side())?;
        let grid = Grid { side: fft.side(), target_cells: Vector2::repeat(1.0) };
        let spectrum = Spectrum::zeros(fft, features.channel_count());
        Ok(Self { grid, middle: RotatedBox::default(), features, spectrum })
    }

    /// Samples, describes and transforms the surroundings of `middle`.
    pub(super) fn sample(
        &mut self,
        frame: &Frame,
        (grid, middle): (Grid, RotatedBox),
        (window, effort): (&WindowFunction, Effort),
        fft: &mut Fft,
    ) -> Result<&Self> {
        (self.grid, self.middle) = (grid, middle);
        self.features.describe(frame, &self.bounds(), effort)?;
        self.features.transform(fft, window, &mut self.spectrum);
        Ok(self)
    }

    /// What its extractor's cells call for.
    pub(super) fn effort(&self) -> Effort {
        Effort::pooled(self.pixels().side() / self.grid.side)
    }

    pub fn channel_count(&self) -> usize {
        self.features.channel_count()
    }

    pub fn pixels(&self) -> &Patch {
        self.features.patch()
    }

    /// The part of the frame that it covers.
    pub fn bounds(&self) -> RotatedBox {
        self.grid.region(&self.middle.roughly())
    }

    /// The target, if it is `offset` cells from the middle.
    pub fn target_at(&self, offset: Vector2<f32>) -> RotatedBox {
        self.middle.moved_to(self.grid.moved(&self.middle.roughly(), offset).center)
    }

    /// The cells from the middle to `point`.
    pub fn offset_of(&self, point: Point2<f32>) -> Vector2<f32> {
        self.grid.offset(&self.middle.roughly(), point)
    }
}
