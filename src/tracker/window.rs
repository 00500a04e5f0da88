use nalgebra::{Point2, Vector2};

use super::Config;
use super::grid::Grid;
use crate::features::FeatureMap;
use crate::fourier::{Fourier, Spectrum, Taper};
use crate::sampling::{Effort, Region};
use crate::{Frame, Result};

/// The share of a search tile's side that is not tapered.
const SEARCH_PLATEAU: f32 = 0.75;

/// The part of a frame that was last looked at, as features and as their spectrum.
#[derive(Clone)]
pub(super) struct Window {
    pub grid: Grid,
    /// Where the target would be if it were in the middle.
    pub middle: Region,
    pub features: FeatureMap,
    pub spectrum: Spectrum,
    /// A Hann window, which also makes a far match count less than a near one.
    pub taper: Taper,
    /// Flat but for its rim, since a search has no favoured place.
    search_taper: Taper,
}

impl Window {
    pub fn new(config: &Config, fourier: &Fourier, grid: Grid, middle: Region) -> Result<Self> {
        let features = FeatureMap::new(config.features.clone(), grid.side)?;
        let half = grid.side as f32 / 2.0;
        Ok(Self {
            grid,
            middle,
            spectrum: Spectrum::zeros(fourier, features.channel_count()),
            features,
            taper: Taper::plateau(grid.side, 0.0, half),
            search_taper: Taper::plateau(grid.side, SEARCH_PLATEAU * half, half),
        })
    }

    /// Samples, describes and transforms the surroundings of where the target is expected.
    pub fn look(&mut self, frame: &Frame, expected: Region, fourier: &mut Fourier) -> Result<()> {
        self.describe(frame, expected, Effort::Full)?;
        self.features.transform(fourier, &self.taper, &mut self.spectrum);
        Ok(())
    }

    /// Like [`look`](Self::look), for one tile of a search.
    pub fn scan(&mut self, frame: &Frame, tile: Region, fourier: &mut Fourier) -> Result<()> {
        self.describe(frame, tile, Effort::Quick)?;
        self.features.transform(fourier, &self.search_taper, &mut self.spectrum);
        Ok(())
    }

    pub fn region(&self) -> Region {
        self.grid.window(&self.middle)
    }

    /// The target, if it is `offset` cells from the middle.
    pub fn target_at(&self, offset: Vector2<f32>) -> Region {
        self.grid.moved(&self.middle, offset)
    }

    /// The cells from the middle to `point`.
    pub fn offset_of(&self, point: Point2<f32>) -> Vector2<f32> {
        self.grid.offset(&self.middle, point)
    }

    fn describe(&mut self, frame: &Frame, middle: Region, effort: Effort) -> Result<()> {
        self.middle = middle;
        self.features.describe(frame, &self.region(), effort)
    }
}
