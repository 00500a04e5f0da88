//! From a frame's pixels to a square patch of a fixed size.

mod blank;
mod lattice;
mod shuffle;
mod source;
mod taps;
#[cfg(test)]
mod tests;
mod upright;

use std::fmt;

pub(crate) use blank::is_blank;
pub(crate) use lattice::Effort;

use crate::frame::{Frame, PixelFormat, Pixels, Plane};
use crate::limits::{MAX_CELL_SIZE, MAX_GRID_SIDE};
use crate::parameters::check;
use crate::simd::*;
use crate::{BoundingBox, Result, RotatedBox};
use lattice::Lattice;
use source::{Outputs, Source, Value};
use taps::{BATCH, Taps};
use upright::Rows;

/// The level that stands for 1. Two bytes a value halve the cache that a patch takes, and double the
/// lanes that read it.
pub(crate) const WHITE: f32 = 4096.0;

/// The square of pixels that a [`FeatureExtractor`](crate::features::FeatureExtractor) describes.
///
/// Each plane is row-major, with values from 0 to 1 in steps of 1/4096. The outliers of a 16-bit frame
/// may reach ±8. A grey frame gives three equal planes.
#[derive(Clone)]
pub struct Patch {
    side: usize,
    levels: Buffer<i16>,
    /// The same as floats, if a user's extractor is to read them.
    planes: Buffer,
    sampler: Sampler,
}

/// Room for either way to sample. The cost of neither grows with the region.
#[derive(Clone)]
struct Sampler {
    rows: Rows,
    taps: Box<Taps>,
}

impl Patch {
    /// What `bbox` holds in `frame`, for trying an extractor by itself: on a grid of `cells` a side,
    /// raised to a multiple of 16, of `cell_size` pixels each.
    ///
    /// ```
    /// use rcacf::features::{Color, FeatureExtractor, Patch};
    /// use rcacf::{Frame, PixelFormat};
    ///
    /// let pixels = [255; 100 * 100];
    /// let frame = Frame::new(&pixels, 100, 100, PixelFormat::Gray8)?;
    /// let extractor = Color::default();
    /// let patch = Patch::new(&frame, frame.bounds(), 16, extractor.cell_size())?;
    /// let mut channels = vec![0.0; 3 * 16 * 16];
    /// extractor.extract(&patch, &mut channels, &mut vec![0.0; extractor.scratch_len(patch.side())]);
    /// assert!((channels[0] - 1.0).abs() < 1e-4);
    /// # Ok::<(), rcacf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a size is outside the [`limits`](crate::limits), or the box misses the frame.
    pub fn new(frame: &Frame, bbox: BoundingBox, cells: usize, cell_size: usize) -> Result<Self> {
        frame.check_box(bbox)?;
        check("cells", cells as f32, 1.0..=MAX_GRID_SIDE as f32)?;
        check("cell_size", cell_size as f32, 1.0..=MAX_CELL_SIZE as f32)?;
        let mut patch = Self::zeros(cells.next_multiple_of(LANES) * cell_size).with_planes();
        patch.sample(frame, &bbox.into(), Effort::FULL);
        Ok(patch)
    }

    /// `side` is a multiple of [`LANES`].
    pub(crate) fn zeros(side: usize) -> Self {
        let levels = Buffer::zeros(3 * (side * side).next_multiple_of(BATCH));
        let sampler = Sampler { rows: Rows::new(side), taps: Taps::new() };
        Self { side, levels, planes: Buffer::zeros(0), sampler }
    }

    /// One whose [`planes`](Self::planes) are filled too.
    pub(crate) fn with_planes(self) -> Self {
        Self { planes: Buffer::zeros(self.levels.len()), ..self }
    }

    /// The width and height in pixels: a multiple of the extractor's cell size.
    #[inline]
    pub fn side(&self) -> usize {
        self.side
    }

    /// The red, green and blue planes.
    #[inline]
    pub fn planes(&self) -> [&[f32]; 3] {
        self.split(&self.planes)
    }

    /// The red, green and blue planes, from 0 to [`WHITE`].
    #[inline]
    pub(crate) fn levels(&self) -> [&[i16]; 3] {
        self.split(&self.levels)
    }

    #[inline]
    fn split<'a, T>(&self, values: &'a [T]) -> [&'a [T]; 3] {
        let (area, stride) = (self.side * self.side, values.len() / 3);
        [0, 1, 2].map(|plane| &values[plane * stride..][..area])
    }

    /// Fills the patch with `region`. Past the frame's edge, the border pixels repeat.
    pub(crate) fn sample(&mut self, frame: &Frame, region: &RotatedBox, effort: Effort) {
        self.sample_levels(frame, region, effort);
        vectorized!(_simd => {
            for (value, &level) in self.planes.iter_mut().zip(self.levels.iter()) {
                *value = f32::from(level) / WHITE;
            }
        })
    }

    fn sample_levels(&mut self, frame: &Frame, region: &RotatedBox, effort: Effort) {
        let stride = self.levels.len() / 3;
        let (red, rest) = self.levels.split_at_mut(stride);
        let (green, blue) = rest.split_at_mut(red.len());
        let (sampler, lattice) =
            (&mut self.sampler, Lattice::new(region, self.side, frame, effort));
        match frame.pixels {
            Pixels::Packed { plane, format: PixelFormat::Gray8 } => {
                sampler.sample(
                    Source { plane, step: 1, range: (0.0, 255.0) },
                    lattice,
                    [(0xff, red)],
                );
                green.copy_from_slice(red);
                blue.copy_from_slice(red);
            }
            Pixels::Packed { plane, format } => {
                let blue_first = matches!(format, PixelFormat::Bgr8 | PixelFormat::Bgra8);
                let (first, third) = if blue_first { (blue, red) } else { (red, blue) };
                let source = Source { plane, step: format.bytes_per_pixel(), range: (0.0, 255.0) };
                sampler.sample(
                    source,
                    lattice,
                    [(0xff, first), (0xff00, green), (0xff_0000, third)],
                );
            }
            Pixels::Deep { plane, channels: 1, black, white } => {
                let source = Source { plane, step: 1, range: (black, white) };
                sampler.sample(source, lattice, [(0xffff, red)]);
                green.copy_from_slice(red);
                blue.copy_from_slice(red);
            }
            Pixels::Deep { plane, channels: step, black, white } => {
                for (channel, output) in [red, green, blue].into_iter().enumerate() {
                    let plane = Plane::new(&plane.values[channel..], plane.stride);
                    let source = Source { plane, step, range: (black, white) };
                    sampler.sample(source, lattice, [(0xffff, output)]);
                }
            }
            Pixels::Yuv { y, u, v, steps: (luma_step, chroma_step), chroma_height } => {
                let luma = Source { plane: y, step: luma_step, range: (16.0, 235.0) };
                let chroma = |plane| Source { plane, step: chroma_step, range: (128.0, 352.0) };
                sampler.sample(luma, lattice, [(0xff, green)]);
                sampler.sample(chroma(u), lattice.subsampled(chroma_height), [(0xff, blue)]);
                sampler.sample(chroma(v), lattice.subsampled(chroma_height), [(0xff, red)]);
                yuv_to_rgb(green, blue, red);
            }
        }
    }
}

impl Sampler {
    fn sample<T: Value, const N: usize>(
        &mut self,
        source: Source<T>,
        lattice: Lattice,
        mut outputs: Outputs<N>,
    ) {
        for (pass, &point) in lattice.points.iter().enumerate() {
            let pass = (lattice.shifted(point), source.scale(pass, lattice.points.len()));
            let outputs = outputs.each_mut().map(|(mask, output)| (*mask, &mut **output));
            match lattice.is_upright() {
                true => self.rows.sample(source, pass, outputs),
                false => self.taps.sample(source, pass, outputs),
            }
        }
    }
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Patch").field("side", &self.side).finish_non_exhaustive()
    }
}

/// BT.601, in place: Y becomes green, U blue and V red.
fn yuv_to_rgb(luma: &mut [i16], u: &mut [i16], v: &mut [i16]) {
    const BITS: u32 = 14;
    let [red_by_v, green_by_u, green_by_v, blue_by_u] = [1.402, -0.344_136, -0.714_136, 1.772]
        .map(|weight| (weight * f32::from(1i16 << BITS)) as i16);
    vectorized!(_simd => {
        for ((luma, u), v) in luma.iter_mut().zip(u).zip(v) {
            let mixed = |by_u: i16, by_v: i16| {
                let chroma = i32::from(*u) * i32::from(by_u) + i32::from(*v) * i32::from(by_v);
                (*luma + ((chroma + (1 << (BITS - 1))) >> BITS) as i16).clamp(0, WHITE as i16)
            };
            (*v, *luma, *u) = (mixed(0, red_by_v), mixed(green_by_u, green_by_v), mixed(blue_by_u, 0));
        }
    })
}
