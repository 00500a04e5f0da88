//! Borrowed views of a camera's or decoder's pixels.

#[cfg(feature = "image")]
mod image;
mod plane;

pub use plane::Plane;

use crate::limits::{MAX_BOX_SIDE, MAX_FRAME_SIDE, MIN_BOX_SIDE};
use crate::{BoundingBox, Error, Result};

/// The order of a packed pixel's bytes. Alpha is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PixelFormat {
    /// One byte of grey.
    Gray8,
    /// Red, green, blue.
    Rgb8,
    /// Blue, green, red, as OpenCV has them.
    Bgr8,
    /// Red, green, blue, alpha.
    Rgba8,
    /// Blue, green, red, alpha.
    Bgra8,
}

impl PixelFormat {
    /// The bytes that a pixel takes.
    pub const fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Gray8 => 1,
            Self::Rgb8 | Self::Bgr8 => 3,
            Self::Rgba8 | Self::Bgra8 => 4,
        }
    }
}

/// One video frame, borrowed. Nothing is copied or converted: the tracker reads only the pixels
/// around its target.
///
/// Every constructor refuses a size outside the [`limits`](crate::limits), a stride shorter than a
/// row, and a buffer shorter than the frame. The last row needs no padding. Those that take no stride
/// refuse a longer buffer too, since that is the sign of a wrong format or of padded rows.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    width: u32,
    height: u32,
    pub(crate) pixels: Pixels<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pixels<'a> {
    Packed {
        plane: Plane<'a>,
        format: PixelFormat,
    },
    /// Grey, or interleaved red, green and blue.
    Deep {
        plane: Plane<'a, u16>,
        channels: usize,
        black: f32,
        white: f32,
    },
    /// `steps` are the distances between two samples of `y`, and of `u` or `v`. Chroma has half the
    /// width, and this share of the height.
    Yuv {
        y: Plane<'a>,
        u: Plane<'a>,
        v: Plane<'a>,
        steps: (usize, usize),
        chroma_height: f32,
    },
}

impl<'a> Frame<'a> {
    /// A frame whose rows follow each other without padding.
    pub fn new(bytes: &'a [u8], width: u32, height: u32, format: PixelFormat) -> Result<Self> {
        let (columns, rows) = checked_size(width, height)?;
        let stride = columns * format.bytes_per_pixel();
        let frame = Self::with_stride(bytes, width, height, stride, format)?;
        check_no_surplus(bytes, stride * rows).map(|()| frame)
    }

    /// A frame whose rows start `stride` bytes apart.
    pub fn with_stride(
        bytes: &'a [u8],
        width: u32,
        height: u32,
        stride: usize,
        format: PixelFormat,
    ) -> Result<Self> {
        let (columns, rows) = checked_size(width, height)?;
        let plane = Plane::new(bytes, stride).cut(columns * format.bytes_per_pixel(), rows)?;
        Ok(Self { width, height, pixels: Pixels::Packed { plane, format } })
    }

    /// A frame of 16-bit grey without padding, as thermal and scientific cameras give.
    ///
    /// The values may fill any part of the range. Their contrast is stretched by what a sparse
    /// lattice of the frame's pixels holds.
    pub fn gray16(values: &'a [u16], width: u32, height: u32) -> Result<Self> {
        let frame = Self::gray16_with_stride(values, width, height, width as usize)?;
        check_no_surplus(values, width as usize * height as usize).map(|()| frame)
    }

    /// Like [`gray16`](Self::gray16), with rows that start `stride` values (not bytes) apart.
    pub fn gray16_with_stride(
        values: &'a [u16],
        width: u32,
        height: u32,
        stride: usize,
    ) -> Result<Self> {
        Self::deep(Plane::new(values, stride), width, height, 1)
    }

    /// A frame of 16-bit red, green and blue without padding. Its contrast is stretched as that of
    /// [`gray16`](Self::gray16) is, all colours alike.
    pub fn rgb16(values: &'a [u16], width: u32, height: u32) -> Result<Self> {
        let stride = (width as usize).saturating_mul(3);
        let frame = Self::rgb16_with_stride(values, width, height, stride)?;
        check_no_surplus(values, stride * height as usize).map(|()| frame)
    }

    /// Like [`rgb16`](Self::rgb16), with rows that start `stride` values (not bytes) apart.
    pub fn rgb16_with_stride(
        values: &'a [u16],
        width: u32,
        height: u32,
        stride: usize,
    ) -> Result<Self> {
        Self::deep(Plane::new(values, stride), width, height, 3)
    }

    fn deep(plane: Plane<'a, u16>, width: u32, height: u32, channels: usize) -> Result<Self> {
        let (columns, rows) = checked_size(width, height)?;
        let plane = plane.cut(columns * channels, rows)?;
        let (black, white) = plane.usual_range(columns, rows, channels);
        Ok(Self { width, height, pixels: Pixels::Deep { plane, channels, black, white } })
    }

    /// An NV12 frame in one buffer without padding: luma, then interleaved U and V.
    ///
    /// Chroma has half the width and height, rounded up. Colours are read as limited-range BT.601.
    /// Another matrix or range tints all frames alike, which does not matter to the tracker.
    pub fn nv12(bytes: &'a [u8], width: u32, height: u32) -> Result<Self> {
        let (y, chroma) = split_luma(bytes, width, height)?;
        Self::nv12_planes(y, Plane::new(chroma, 2 * y.stride.div_ceil(2)), width, height)
    }

    /// Like [`nv12`](Self::nv12), from planes with strides of their own.
    pub fn nv12_planes(y: Plane<'a>, uv: Plane<'a>, width: u32, height: u32) -> Result<Self> {
        let (columns, rows) = checked_size(width, height)?;
        let y = y.cut(columns, rows)?;
        let u = uv.cut(2 * columns.div_ceil(2), rows.div_ceil(2))?;
        let v = Plane::new(&u.values[1..], u.stride);
        Ok(Self {
            width,
            height,
            pixels: Pixels::Yuv { y, u, v, steps: (1, 2), chroma_height: 0.5 },
        })
    }

    /// An I420 frame in one buffer without padding: luma, then U, then V.
    ///
    /// Sizes and colours are those of [`nv12`](Self::nv12).
    pub fn i420(bytes: &'a [u8], width: u32, height: u32) -> Result<Self> {
        let (y, chroma) = split_luma(bytes, width, height)?;
        let (u, v) = chroma.split_at(chroma.len() / 2);
        let stride = y.stride.div_ceil(2);
        Self::i420_planes(y, Plane::new(u, stride), Plane::new(v, stride), width, height)
    }

    /// Like [`i420`](Self::i420), from planes with strides of their own.
    pub fn i420_planes(
        y: Plane<'a>,
        u: Plane<'a>,
        v: Plane<'a>,
        width: u32,
        height: u32,
    ) -> Result<Self> {
        let (columns, rows) = checked_size(width, height)?;
        let y = y.cut(columns, rows)?;
        let u = u.cut(columns.div_ceil(2), rows.div_ceil(2))?;
        let v = v.cut(columns.div_ceil(2), rows.div_ceil(2))?;
        Ok(Self {
            width,
            height,
            pixels: Pixels::Yuv { y, u, v, steps: (1, 1), chroma_height: 0.5 },
        })
    }

    /// A YUYV (YUY2) frame, as webcams give: four bytes for each pair of pixels, in rows that start
    /// `stride` bytes apart. Without padding, that is twice the width, rounded up to a multiple of 4.
    ///
    /// Colours are those of [`nv12`](Self::nv12).
    pub fn yuyv(bytes: &'a [u8], width: u32, height: u32, stride: usize) -> Result<Self> {
        Self::packed_yuv(Plane::new(bytes, stride), width, height, [0, 1, 3])
    }

    /// Like [`yuyv`](Self::yuyv), with the bytes in the order U, Y, V, Y.
    pub fn uyvy(bytes: &'a [u8], width: u32, height: u32, stride: usize) -> Result<Self> {
        Self::packed_yuv(Plane::new(bytes, stride), width, height, [1, 0, 2])
    }

    /// `firsts` are where the first Y, U and V are.
    fn packed_yuv(plane: Plane<'a>, width: u32, height: u32, firsts: [usize; 3]) -> Result<Self> {
        let (columns, rows) = checked_size(width, height)?;
        let plane = plane.cut(4 * columns.div_ceil(2), rows)?;
        let [y, u, v] = firsts.map(|first| Plane::new(&plane.values[first..], plane.stride));
        Ok(Self {
            width,
            height,
            pixels: Pixels::Yuv { y, u, v, steps: (2, 4), chroma_height: 1.0 },
        })
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The box that the frame fills.
    pub fn bounds(&self) -> BoundingBox {
        BoundingBox::new(0.0, 0.0, self.width as f32, self.height as f32)
    }

    /// The frame with each of its values a byte's step from the next, so that no patch rounds two
    /// together. For 16 bits, what was at `level` on a scale of 0 to 1 is then black.
    pub(crate) fn magnified_at(mut self, level: f32) -> Self {
        if let Pixels::Deep { black, white, .. } = &mut self.pixels {
            *black += level * (*white - *black);
            *white = *black + 255.0;
        }
        self
    }

    /// Refuses a box that cannot be a target in this frame.
    pub(crate) fn check_box(&self, bbox: BoundingBox) -> Result<()> {
        let sides_fit = bbox.size().iter().all(|side| (MIN_BOX_SIDE..=MAX_BOX_SIDE).contains(side));
        if !(sides_fit && bbox.x.is_finite() && bbox.y.is_finite()) {
            return Err(Error::InvalidBox(bbox));
        }
        if bbox.intersection_area(&self.bounds()) == 0.0 {
            return Err(Error::BoxOutsideFrame { bbox, width: self.width, height: self.height });
        }
        Ok(())
    }
}

pub(crate) fn checked_size(width: u32, height: u32) -> Result<(usize, usize)> {
    if [width, height].iter().all(|side| (1..=MAX_FRAME_SIDE).contains(side)) {
        Ok((width as usize, height as usize))
    } else {
        Err(Error::FrameSize { width, height })
    }
}

fn check_no_surplus<T>(values: &[T], needed: usize) -> Result<()> {
    let actual = values.len();
    if actual > needed { Err(Error::BufferTooLong { needed, actual }) } else { Ok(()) }
}

/// Splits an unpadded 4:2:0 buffer into its luma plane and its chroma bytes.
fn split_luma(bytes: &[u8], width: u32, height: u32) -> Result<(Plane<'_>, &[u8])> {
    let (columns, rows) = checked_size(width, height)?;
    let needed = columns * rows + 2 * columns.div_ceil(2) * rows.div_ceil(2);
    check_no_surplus(bytes, needed)?;
    let bytes = bytes.get(..needed).ok_or(Error::BufferTooShort { needed, actual: bytes.len() })?;
    let (luma, chroma) = bytes.split_at(columns * rows);
    Ok((Plane::new(luma, columns), chroma))
}
