//! From a frame's pixels to a square patch of a fixed size.

mod blank;
mod lattice;
mod region;
mod taps;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use blank::is_blank;
pub(crate) use lattice::Effort;
pub(crate) use region::Region;

use crate::frame::{Frame, PixelFormat, Pixels, Plane};
use crate::simd::*;
use lattice::Lattice;
use taps::{Source, Taps};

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
    /// `side` is a multiple of 32.
    pub(crate) fn new(side: usize) -> Self {
        Self { side, planes: Buffer::zeros(3 * side * side), taps: Taps::new() }
    }

    /// The pixels of a square frame, as they are.
    #[cfg(test)]
    pub(crate) fn of_whole(frame: &Frame) -> Self {
        let (mut patch, bounds) = (Self::new(frame.width() as usize), frame.bounds());
        let whole = Region { center: bounds.center(), size: bounds.size(), angle: 0.0 };
        patch.sample(frame, &whole, Effort::Full);
        patch
    }

    /// The width and height in pixels: a multiple of the extractor's cell size.
    #[inline]
    pub fn side(&self) -> usize {
        self.side
    }

    /// The red, green and blue planes.
    #[inline]
    pub fn planes(&self) -> [&[f32]; 3] {
        let area = self.side * self.side;
        [&self.planes[..area], &self.planes[area..2 * area], &self.planes[2 * area..]]
    }

    /// Fills the patch with `region`. Past the frame's edge, the border pixels repeat.
    pub(crate) fn sample(&mut self, frame: &Frame, region: &Region, effort: Effort) {
        let (red, rest) = self.planes.split_at_mut(self.side * self.side);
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
            Pixels::Yuv420 { y, u, v, chroma_step } => {
                let luma = Source { plane: y, step: 1, range: (16.0, 235.0) };
                let chroma = |plane| Source { plane, step: chroma_step, range: (128.0, 352.0) };
                taps.sample(luma, lattice, [(0xff, green)]);
                taps.sample(chroma(u), lattice.halved(), [(0xff, blue)]);
                taps.sample(chroma(v), lattice.halved(), [(0xff, red)]);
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
