//! From a frame's pixels to a square patch of a fixed size.

mod taps;

use nalgebra::{Point2, Rotation2, Vector2};

use crate::BoundingBox;
use crate::frame::{Frame, PixelFormat, Pixels};
use crate::simd::*;
use taps::{Lattice, Taps};

/// A box that may be turned, in frame pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Region {
    pub center: Point2<f32>,
    pub size: Vector2<f32>,
    /// Clockwise on the screen, in radians.
    pub angle: f32,
}

impl Region {
    /// Moved as little as it takes not to be clear of `frame`.
    pub fn touching(self, frame: BoundingBox) -> Self {
        let (least, most) =
            (frame.top_left() - self.size / 2.0, frame.bottom_right() + self.size / 2.0);
        self.moved_to(self.center.sup(&least).inf(&most))
    }

    /// The point at `offset` from the centre, measured in the region's own width and height.
    pub fn point_at(&self, offset: Vector2<f32>) -> Point2<f32> {
        self.center + Rotation2::new(self.angle) * offset.component_mul(&self.size)
    }

    pub fn moved_to(self, center: Point2<f32>) -> Self {
        Self { center, ..self }
    }

    pub fn scaled(self, factors: Vector2<f32>) -> Self {
        Self { size: self.size.component_mul(&factors), ..self }
    }

    /// The upright box around the ellipse that fills the region. Objects seldom fill their corners,
    /// so the box around the corners would be too large.
    pub fn bbox(&self) -> BoundingBox {
        let (sin, cos) = self.angle.sin_cos();
        let (width, height) = (self.size.x, self.size.y);
        let size = [(width * cos).hypot(height * sin), (width * sin).hypot(height * cos)];
        BoundingBox::from_center(self.center, size)
    }
}

/// The square of pixels that a [`FeatureExtractor`](crate::features::FeatureExtractor) describes.
///
/// Each plane is row-major, with values from 0 to 1, which the outliers of a 16-bit frame may pass.
/// A grey frame gives three equal planes.
#[derive(Clone, Debug)]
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
    pub(crate) fn sample(&mut self, frame: &Frame, region: &Region) {
        let side = self.side;
        let (red, rest) = self.planes.split_at_mut(side * side);
        let (green, blue) = rest.split_at_mut(side * side);
        let lattice = Lattice::new(region, side, frame.width(), frame.height());
        match frame.pixels {
            Pixels::Packed { plane, format: PixelFormat::Gray8 } => {
                self.taps.sample((plane, 1), &lattice, (0.0, 255.0), [(0xff, red)]);
                green.copy_from_slice(red);
                blue.copy_from_slice(red);
            }
            Pixels::Packed { plane, format } => {
                let blue_first = matches!(format, PixelFormat::Bgr8 | PixelFormat::Bgra8);
                let (red_bits, blue_bits) =
                    if blue_first { (0xff_0000, 0xff) } else { (0xff, 0xff_0000) };
                let outputs = [(red_bits, red), (0xff00, green), (blue_bits, blue)];
                self.taps.sample(
                    (plane, format.bytes_per_pixel()),
                    &lattice,
                    (0.0, 255.0),
                    outputs,
                );
            }
            Pixels::Gray16 { plane, black, white } => {
                self.taps.sample((plane, 1), &lattice, (black, white), [(0xffff, red)]);
                green.copy_from_slice(red);
                blue.copy_from_slice(red);
            }
            Pixels::Yuv420 { y, u, v, chroma_step } => {
                let halved =
                    Region { center: region.center / 2.0, size: region.size / 2.0, ..*region };
                let chroma = Lattice::new(
                    &halved,
                    side,
                    frame.width().div_ceil(2),
                    frame.height().div_ceil(2),
                );
                self.taps.sample((y, 1), &lattice, (16.0, 235.0), [(0xff, green)]);
                self.taps.sample((u, chroma_step), &chroma, (128.0, 352.0), [(0xff, blue)]);
                self.taps.sample((v, chroma_step), &chroma, (128.0, 352.0), [(0xff, red)]);
                yuv_to_rgb(green, blue, red);
            }
        }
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
