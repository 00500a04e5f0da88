use nalgebra::Vector2;

use super::config::Layout;
use super::grid::Grid;
use super::window::Window;
use crate::background::{BackgroundSelector, Candidate};
use crate::filter::Response;
use crate::fourier::{Fourier, Spectrum, Taper};
use crate::sampling::{Effort, Region};
use crate::simd::*;
use crate::{BoundingBox, Frame, Result};

/// Above, below, left and right, in target sizes.
const SIDES: [Vector2<f32>; 4] = [
    Vector2::new(0.0, -1.0),
    Vector2::new(0.0, 1.0),
    Vector2::new(-1.0, 0.0),
    Vector2::new(1.0, 0.0),
];

/// How far a cut patch's weights reach from its middle, in target sizes.
const REACH: f32 = 1.2;
/// The share of a patch's side in which its response is read, clear of the target's own peak.
const INTERIOR: f32 = 0.7;

/// The background patches around the target: their choice, and their power.
#[derive(Clone)]
pub(super) struct Context {
    /// For each side, the weights that cut its patch from the window, if patches are cut from it.
    cuts: Option<[Taper; 4]>,
    /// The sides that were selected, and their boxes in the frame.
    sides: Vec<usize>,
    pub boxes: Vec<BoundingBox>,
    channel: Spectrum,
    /// B with this frame's patches blended in.
    pub power: Buffer,
}

impl Context {
    pub fn new(fourier: &Fourier, grid: &Grid, channels: usize, layout: Layout) -> Self {
        let size = grid.target_cells;
        let cut = |side: Vector2<f32>| {
            Taper::new(grid.side, |cell| {
                let from_middle = cell - side.component_mul(&size);
                let bell = from_middle.zip_map(&size, |at, size| Taper::bell(at, REACH * size));
                bell.product() * (1.0 - Taper::coverage(cell, size))
            })
        };
        Self {
            cuts: (layout == Layout::Shared).then(|| SIDES.map(cut)),
            sides: Vec::with_capacity(SIDES.len()),
            boxes: Vec::with_capacity(SIDES.len()),
            channel: Spectrum::zeros(fourier, 1),
            power: Buffer::zeros(fourier.bins() * channels),
        }
    }

    /// Offers the selector the patches beside the middle of `window` that are in the frame.
    pub fn select(
        &mut self,
        selector: &dyn BackgroundSelector,
        frame: &Frame,
        window: &Window,
        response: &Response,
        provisional: &Region,
    ) {
        let (mut candidates, mut sides, mut count) = ([Candidate::default(); 4], [0; 4], 0);
        for (side, direction) in SIDES.iter().enumerate() {
            let offset = direction.component_mul(&window.grid.target_cells);
            let bbox = window.target_at(offset).bbox();
            if bbox.intersection_area(&frame.bounds()) > 0.0 {
                candidates[count] = Candidate::new(
                    bbox,
                    response.highest_within(BoundingBox::from_center(
                        offset,
                        window.grid.target_cells * INTERIOR,
                    )),
                );
                sides[count] = side;
                count += 1;
            }
        }
        let mut selected = [false; 4];
        selector.select(&candidates[..count], provisional.bbox(), &mut selected[..count]);
        let chosen = (0..count).filter(|&index| selected[index]);
        self.sides.clear();
        self.sides.extend(chosen.clone().map(|index| sides[index]));
        self.boxes.clear();
        self.boxes.extend(chosen.map(|index| candidates[index].bbox));
    }

    /// Blends the selected patches into a copy of `background`. The window keeps its spectrum, but
    /// may lose its features.
    pub fn measure(
        &mut self,
        frame: &Frame,
        window: &mut Window,
        fourier: &mut Fourier,
        background: &[f32],
        rate: f32,
    ) -> Result<()> {
        self.power.copy_from_slice(background);
        fade(&mut self.power, rate);
        for (&side, bbox) in self.sides.iter().zip(&self.boxes) {
            let taper = match &self.cuts {
                Some(cuts) => &cuts[side],
                None => {
                    let patch = window.region().moved_to(bbox.center());
                    window.features.describe(frame, &patch, Effort::Quick)?;
                    &window.taper
                }
            };
            for ((grid, level), power) in
                window.features.channels().zip(self.power.chunks_exact_mut(fourier.bins()))
            {
                fourier.forward(grid, level, taper, self.channel.blocks_mut());
                self.channel.add_power(rate, power);
            }
        }
        Ok(())
    }
}
