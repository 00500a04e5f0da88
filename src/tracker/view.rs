//! What a user can see of a tracker's insides.

use std::fmt;

use num_complex::Complex32;
use rustfft::FftDirection;

use super::{Scratch, Stages, Tracker};
use crate::BoundingBox;
use crate::fft::ComplexFft;

/// How well the target matched at each place of the last search region. See [`Tracker::response_map`].
#[derive(Clone, Copy, Debug)]
pub struct ResponseMap<'a> {
    values: &'a [f32],
    window: BoundingBox,
}

impl<'a> ResponseMap<'a> {
    /// The values along a side of the square map.
    pub fn side(&self) -> usize {
        self.values.len().isqrt()
    }

    /// The responses, row by row. That at `side / 2` on both axes is for the middle of the region.
    pub fn values(&self) -> &'a [f32] {
        self.values
    }

    /// The part of the frame that the map covers, before it is turned about its centre to the
    /// target's angle.
    pub fn window(&self) -> BoundingBox {
        self.window
    }
}

impl Scratch {
    fn response_map(&self) -> ResponseMap<'_> {
        let window = self.buffers.region.bounds();
        ResponseMap {
            values: self.buffers.response.values(),
            window: BoundingBox::from_center(window.center, window.size),
        }
    }
}

/// A copy of a response map, for a target that shares its scratch memory.
#[derive(Clone)]
pub(crate) struct KeptResponse {
    values: Vec<f32>,
    window: BoundingBox,
}

impl KeptResponse {
    pub fn new(scratch: &Scratch) -> Self {
        let ResponseMap { values, window } = scratch.response_map();
        Self { values: values.to_vec(), window }
    }

    pub fn copy_from(&mut self, scratch: &Scratch) {
        let ResponseMap { values, window } = scratch.response_map();
        self.values.copy_from_slice(values);
        self.window = window;
    }

    pub fn get(&self) -> ResponseMap<'_> {
        ResponseMap { values: &self.values, window: self.window }
    }
}

/// Views for debugging. They are in no snapshot.
impl Tracker {
    /// The response from which the position was taken at the filter's
    /// [last look](crate::Config::with_filter_period), colour cue included.
    pub fn response_map(&self) -> ResponseMap<'_> {
        self.scratch.response_map()
    }

    /// The background patches that were selected and suppressed when the filter was
    /// [last solved](crate::Config::with_solve_after).
    pub fn background_patches(&self) -> &[BoundingBox] {
        self.stages.dcf.suppressed.boxes()
    }
}

/// The correlation filter in the frequency domain. See [`Tracker::filter`].
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    side: usize,
    bins: Vec<Complex32>,
}

impl Filter {
    /// The bins along a side of each channel, which is also the cells along a side of the grid.
    pub fn side(&self) -> usize {
        self.side
    }

    /// For each of the extractor's channels, the ordinary, unscaled DFT of the filter's weights, row by
    /// row in natural order: the bin at `v * side + u` has `u` cycles across the grid and `v` down it.
    ///
    /// The weights are those of a template, with the target in the middle of the grid.
    pub fn channels(&self) -> impl ExactSizeIterator<Item = &[Complex32]> {
        self.bins.chunks_exact(self.side * self.side)
    }
}

impl Tracker {
    /// A copy of the filter as it was last solved.
    pub fn filter(&self) -> Filter {
        self.stages.filter(&self.scratch)
    }
}

impl Stages {
    pub(crate) fn filter(&self, scratch: &Scratch) -> Filter {
        let (mut fft, mut spectrum) = (scratch.fft.clone(), self.dcf.filter.clone());
        let side = fft.side();
        let (mut dft, mut weights) =
            (ComplexFft::new(side, side, FftDirection::Forward), vec![0.0; side * side]);
        let bins = spectrum.channels_mut().flat_map(|channel| {
            fft.inverse(channel, &mut weights);
            let mut bins = Vec::from_iter(weights.iter().map(Complex32::from));
            dft.process(&mut bins);
            bins
        });
        Filter { side, bins: bins.collect() }
    }
}

impl fmt::Debug for Tracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracker")
            .field("estimate", &self.estimate())
            .field("config", &self.config)
            .finish_non_exhaustive()
    }
}
