//! The paper's steps 3, 5 and 6: the patches around the target, and the power of the selected ones.

use nalgebra::{Point2, Vector2};

use super::{BackgroundSource, Dcf, Params, Provisional, SearchRegion};
use crate::background::{Candidate, Origin};
use crate::features::FeatureMap;
use crate::fft::{Fft, Spectrum, WindowFunction};
use crate::limits::{MAX_CANDIDATES, MAX_GRID_SIDE};
use crate::sampling::Effort;
use crate::simd::*;
use crate::{BoundingBox, Frame, Result};

/// Above, below, left and right, in target sizes.
const SIDES: [[f32; 2]; 4] = [[0.0, -1.0], [0.0, 1.0], [-1.0, 0.0], [1.0, 0.0]];

/// The patches that were selected in one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Selection {
    boxes: [BoundingBox; MAX_CANDIDATES],
    count: usize,
}

impl Selection {
    pub fn boxes(&self) -> &[BoundingBox] {
        &self.boxes[..self.count]
    }
}

#[derive(Clone)]
pub(crate) struct Background {
    pub(super) selection: Selection,
    /// B, with these patches blended in.
    pub(super) power: Buffer,
    /// Room for a patch that is sampled, or for the weights that cut one from the search region.
    features: Option<FeatureMap>,
    cut: WindowFunction,
    channel: Spectrum,
}

impl Background {
    pub fn new(params: &Params, region: &SearchRegion, fft: &Fft) -> Self {
        Self {
            selection: Selection::default(),
            power: Buffer::zeros(fft.bins() * region.channel_count()),
            features: (params.background_source == BackgroundSource::Sampled)
                .then(|| region.features.clone()),
            cut: WindowFunction::new(fft.side(), |_| 0.0),
            channel: Spectrum::zeros(fft, 1),
        }
    }
}

impl Dcf {
    /// Offers the selector the patches beside the middle of the search region, the rival peak and
    /// `others`, and blends its choice into a copy of B.
    pub fn select_background<'s>(
        &self,
        frame: &Frame,
        provisional: &Provisional,
        others: impl Iterator<Item = (Point2<f32>, Origin)>,
        fft: &mut Fft,
        background: &'s mut Background,
    ) -> Result<&'s mut Background> {
        let Provisional { region, response, target, .. } = provisional;
        let (mut candidates, mut count) = ([Candidate::default(); MAX_CANDIDATES], 0);
        let places = self
            .places(provisional, others)
            .map(|(offset, origin)| (offset, region.target_at(offset).bbox(), origin));
        let in_frame = places.filter(|(_, bbox, _)| bbox.intersection_area(&frame.bounds()) > 0.0);
        for (slot, (offset, bbox, origin)) in candidates.iter_mut().zip(in_frame) {
            let interior = self.grid.target_cells * self.params.candidate_interior;
            let response = response.highest_within(BoundingBox::from_center(offset, interior));
            (*slot, count) = (Candidate { bbox, response, origin }, count + 1);
        }
        let mut selected = [false; MAX_CANDIDATES];
        self.strategies.selector.select(
            &candidates[..count],
            target.bbox(),
            &mut selected[..count],
        );

        let rate = if self.is_solved { self.params.background_rate } else { 1.0 };
        background.power.copy_from_slice(&self.background);
        fade(&mut background.power, rate);
        background.selection.count = 0;
        for index in (0..count).filter(|&index| selected[index]) {
            self.add_patch(frame, region, candidates[index].bbox, rate, fft, background)?;
        }
        Ok(background)
    }

    /// In cells. The paper has the four neighbours alone.
    fn places(
        &self,
        &Provisional { region, target, rival: (rival, strength), .. }: &Provisional,
        others: impl Iterator<Item = (Point2<f32>, Origin)>,
    ) -> impl Iterator<Item = (Vector2<f32>, Origin)> {
        let (size, reach) = (self.grid.target_cells, self.grid.side as f32 / 2.0);
        let neighbors =
            SIDES.map(|side| (size.component_mul(&Vector2::from(side)), Origin::Neighbor));
        let rival = (strength > self.params.least_rival).then_some((rival, Origin::Rival));
        let is_cut = self.params.background_source == BackgroundSource::Cut;
        let others = rival.into_iter().chain(others).filter(move |&(center, _)| {
            is_cut && 2.0 * target.offset_of(center).amax() > self.params.peak_extent
        });
        let others = others.map(|(center, origin)| (region.offset_of(center), origin));
        neighbors.into_iter().chain(others.filter(move |(offset, _)| offset.amax() < reach))
    }

    fn add_patch(
        &self,
        frame: &Frame,
        region: &SearchRegion,
        bbox: BoundingBox,
        rate: f32,
        fft: &mut Fft,
        background: &mut Background,
    ) -> Result<()> {
        let Background { selection: Selection { boxes, count }, power, features, cut, channel } =
            background;
        boxes[*count] = bbox;
        *count += 1;
        let (features, window) = match features {
            Some(features) => {
                features.describe(
                    frame,
                    &region.bounds().moved_to(bbox.center()),
                    Effort::QUICK,
                )?;
                (&*features, &self.window)
            }
            None => {
                cut.refill(|weights| self.cut(region.offset_of(bbox.center()), weights));
                (&region.features, &*cut)
            }
        };
        for ((grid, level), power) in features.channels().zip(power.chunks_exact_mut(fft.bins())) {
            fft.forward(grid, level, window, channel.blocks_mut());
            channel.add_power(rate, power);
        }
        Ok(())
    }

    /// A bell around `offset`, without the target in the middle of the grid.
    fn cut(&self, offset: Vector2<f32>, weights: &mut [f32]) {
        let (side, size) = (self.grid.side, self.grid.target_cells);
        let along = |axis: usize, index: usize| {
            let cell = index as f32 + 0.5 - side as f32 / 2.0;
            let bell = WindowFunction::bell(
                cell - offset[axis],
                self.params.background_reach * size[axis],
            );
            (bell, bell * WindowFunction::overlap(cell, size[axis]))
        };
        let [mut bells, mut holes] = [[0.0; MAX_GRID_SIDE]; 2];
        (0..side).for_each(|column| (bells[column], holes[column]) = along(0, column));
        for (row, weights) in weights.chunks_exact_mut(side).enumerate() {
            let (row_bell, row_hole) = along(1, row);
            for ((weight, bell), hole) in weights.iter_mut().zip(&bells).zip(&holes) {
                *weight = bell * row_bell - hole * row_hole;
            }
        }
    }
}
