//! The paper's steps 3, 5 and 6: the patches around the target, and the power of the selected ones.

use nalgebra::Vector2;

use super::{BackgroundSource, Dcf, Grid, Params, Provisional, SearchRegion};
use crate::background::Candidate;
use crate::features::FeatureMap;
use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::sampling::Effort;
use crate::simd::*;
use crate::{BoundingBox, Frame, Result};

/// Above, below, left and right, in target sizes.
const SIDES: [Vector2<f32>; 4] = [
    Vector2::new(0.0, -1.0),
    Vector2::new(0.0, 1.0),
    Vector2::new(-1.0, 0.0),
    Vector2::new(1.0, 0.0),
];

/// For each side, the weights that cut its patch from the search region.
pub(super) fn cuts(params: &Params, grid: &Grid) -> Option<[WindowFunction; 4]> {
    let (size, reach) = (grid.target_cells, params.background_reach);
    let cut = |side: Vector2<f32>| {
        WindowFunction::new(grid.side, |cell| {
            let from_middle = cell - side.component_mul(&size);
            let bell =
                from_middle.zip_map(&size, |at, size| WindowFunction::bell(at, reach * size));
            bell.product() * (1.0 - WindowFunction::coverage(cell, size))
        })
    };
    (params.background_source == BackgroundSource::Cut).then(|| SIDES.map(cut))
}

/// The patches that were selected in one frame.
#[derive(Clone)]
pub(crate) struct Background {
    boxes: [BoundingBox; SIDES.len()],
    count: usize,
    /// B, with these patches blended in.
    pub(super) power: Buffer,
    /// Room for a patch that is sampled and not cut.
    features: Option<FeatureMap>,
    channel: Spectrum,
}

impl Background {
    pub fn new(params: &Params, region: &SearchRegion, fft: &Fft) -> Self {
        Self {
            boxes: Default::default(),
            count: 0,
            power: Buffer::zeros(fft.bins() * region.channel_count()),
            features: (params.background_source == BackgroundSource::Sampled)
                .then(|| region.features.clone()),
            channel: Spectrum::zeros(fft, 1),
        }
    }

    pub fn boxes(&self) -> &[BoundingBox] {
        &self.boxes[..self.count]
    }
}

impl Dcf {
    /// Offers the selector the patches beside the middle of the search region, and blends its choice
    /// into a copy of B.
    pub fn select_background<'s>(
        &self,
        frame: &Frame,
        provisional: &Provisional,
        fft: &mut Fft,
        background: &'s mut Background,
    ) -> Result<&'s mut Background> {
        let Provisional { region, response, target, .. } = provisional;
        let (mut candidates, mut sides, mut count) = ([Candidate::default(); 4], [0; 4], 0);
        for (side, direction) in SIDES.iter().enumerate() {
            let offset = direction.component_mul(&self.grid.target_cells);
            let bbox = region.target_at(offset).bbox();
            if bbox.intersection_area(&frame.bounds()) > 0.0 {
                let interior = self.grid.target_cells * self.params.candidate_interior;
                let response = response.highest_within(BoundingBox::from_center(offset, interior));
                (candidates[count], sides[count]) = (Candidate::new(bbox, response), side);
                count += 1;
            }
        }
        let mut selected = [false; 4];
        self.strategies.selector.select(
            &candidates[..count],
            target.bbox(),
            &mut selected[..count],
        );

        let rate = if self.is_solved { self.params.background_rate } else { 1.0 };
        background.power.copy_from_slice(&self.background);
        fade(&mut background.power, rate);
        background.count = 0;
        for index in (0..count).filter(|&index| selected[index]) {
            self.add_patch(
                frame,
                region,
                (sides[index], candidates[index].bbox),
                rate,
                fft,
                background,
            )?;
        }
        Ok(background)
    }

    fn add_patch(
        &self,
        frame: &Frame,
        region: &SearchRegion,
        (side, bbox): (usize, BoundingBox),
        rate: f32,
        fft: &mut Fft,
        background: &mut Background,
    ) -> Result<()> {
        let Background { boxes, count, power, features, channel } = background;
        boxes[*count] = bbox;
        *count += 1;
        if let Some(features) = features {
            features.describe(frame, &region.bounds().moved_to(bbox.center()), Effort::Quick)?;
        }
        let features = features.as_ref().unwrap_or(&region.features);
        let window = self.cuts.as_ref().map_or(&self.window, |cuts| &cuts[side]);
        for ((grid, level), power) in features.channels().zip(power.chunks_exact_mut(fft.bins())) {
            fft.forward(grid, level, window, channel.blocks_mut());
            channel.add_power(rate, power);
        }
        Ok(())
    }
}
