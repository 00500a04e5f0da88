//! From a frame's pixels to a square patch of a fixed size.

mod blank;
mod lattice;
mod taps;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use blank::is_blank;
pub(crate) use lattice::Effort;

use crate::frame::{Frame, PixelFormat, Pixels, Plane};
use crate::limits::{MAX_CELL_SIZE, MAX_GRID_SIDE};
use crate::parameters::check;
use crate::simd::*;
use crate::{BoundingBox, Result, RotatedBox};
use lattice::Lattice;
use taps::{BATCH, Source, Taps};

/// The square of pixels that a [`FeatureExtractor`](crate::features::FeatureExtractor) describes.
///
/// Each plane is row-major, with values from 0 to 1, which the outliers of a 16-bit frame may pass.
/// A grey frame gives three equal planes.
#[derive(Clone)]
pub struct Patch {
    side: usize,
    planes: Buffer,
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
        let mut patch = Self::zeros(cells.next_multiple_of(LANES) * cell_size);
        patch.sample(frame, &bbox.into(), Effort::Full);
        Ok(patch)
    }

    /// `side` is a multiple of [`LANES`].
    pub(crate) fn zeros(side: usize) -> Self {
        let planes = Buffer::zeros(3 * (side * side).next_multiple_of(BATCH));
        Self { side, planes, taps: Taps::new() }
    }

    /// The width and height in pixels: a multiple of the extractor's cell size.
    #[inline]
    pub fn side(&self) -> usize {
        self.side
    }

    /// The red, green and blue planes.
    #[inline]
    pub fn planes(&self) -> [&[f32]; 3] {
        let (area, stride) = (self.side * self.side, self.planes.len() / 3);
        [0, 1, 2].map(|plane| &self.planes[plane * stride..][..area])
    }

    /// Fills the patch with planes of bytes. Its area is a multiple of [`BATCH`].
    pub(crate) fn fill(&mut self, bytes: &[u8]) -> &Self {
        self.planes.iter_mut().zip(bytes).for_each(|(slot, &byte)| *slot = f32::from(byte) / 255.0);
        self
    }

    /// Fills the patch with `region`. Past the frame's edge, the border pixels repeat.
    pub(crate) fn sample(&mut self, frame: &Frame, region: &RotatedBox, effort: Effort) {
        let stride = self.planes.len() / 3;
        let (red, rest) = self.planes.split_at_mut(stride);
        let (green, blue) = rest.split_at_mut(red.len());
        let (taps, lattice) = (&mut self.taps, Lattice::new(region, self.side, frame, effort));
        match frame.pixels {
            Pixels::Packed { plane, format: PixelFormat::Gray8 } => {
                taps.sample(Source { plane, step: 1, range: (0.0, 255.0) }, lattice, [(0xff, red)]);
                green.copy_from_slice(red);
                blue.copy_from_slice(red);
            }
            Pixels::Packed { plane, format } => {
                let blue_first = matches!(format, PixelFormat::Bgr8 | PixelFormat::Bgra8);
                let (first, third) = if blue_first { (blue, red) } else { (red, blue) };
                let source = Source { plane, step: format.bytes_per_pixel(), range: (0.0, 255.0) };
                taps.sample(source, lattice, [(0xff, first), (0xff00, green), (0xff_0000, third)]);
            }
            Pixels::Deep { plane, channels: 1, black, white } => {
                let source = Source { plane, step: 1, range: (black, white) };
                taps.sample(source, lattice, [(0xffff, red)]);
                green.copy_from_slice(red);
                blue.copy_from_slice(red);
            }
            Pixels::Deep { plane, channels: step, black, white } => {
                for (channel, output) in [red, green, blue].into_iter().enumerate() {
                    let plane = Plane::new(&plane.values[channel..], plane.stride);
                    let source = Source { plane, step, range: (black, white) };
                    taps.sample(source, lattice, [(0xffff, output)]);
                }
            }
            Pixels::Yuv { y, u, v, steps: (luma_step, chroma_step), chroma_height } => {
                let luma = Source { plane: y, step: luma_step, range: (16.0, 235.0) };
                let chroma = |plane| Source { plane, step: chroma_step, range: (128.0, 352.0) };
                taps.sample(luma, lattice, [(0xff, green)]);
                taps.sample(chroma(u), lattice.subsampled(chroma_height), [(0xff, blue)]);
                taps.sample(chroma(v), lattice.subsampled(chroma_height), [(0xff, red)]);
                yuv_to_rgb(green, blue, red);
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
fn yuv_to_rgb(luma: &mut [f32], u: &mut [f32], v: &mut [f32]) {
    vectorized!(_simd => {
        for ((luma, u), v) in luma.iter_mut().zip(u).zip(v) {
            let green = *luma - 0.344_136 * *u - 0.714_136 * *v;
            *v = (*luma + 1.402 * *v).clamp(0.0, 1.0);
            *u = (*luma + 1.772 * *u).clamp(0.0, 1.0);
            *luma = green.clamp(0.0, 1.0);
        }
    })
}
