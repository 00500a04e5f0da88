use std::ffi::c_void;

use rcacf::limits::{MAX_FRAME_SIDE, MAX_PLANE_BYTES};
use rcacf::{PixelFormat, Plane};

use crate::boundary::{Failure, Outcome, required, slice};

/// How a frame's pixels are stored. Alpha is ignored, and 16-bit values may fill any part of their range.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Format {
    Gray8 = 1,
    Rgb8,
    /// As OpenCV's CV_8UC3.
    Bgr8,
    Rgba8,
    Bgra8,
    Gray16,
    /// Blue and red may be swapped.
    Rgb16,
    /// Two planes: luma, and interleaved U and V.
    Nv12,
    /// Three planes: luma, U and V.
    I420,
    Yuyv,
    Uyvy,
}

/// Pixels that are borrowed for one call.
#[repr(C)]
pub struct Frame {
    /// An RcacfFormat.
    pub format: u32,
    pub width: u32,
    pub height: u32,
    /// Most formats have only the first.
    pub planes: [*const c_void; 3],
    /// The bytes from one row's start to the next, or 0 for rows without padding.
    pub strides: [usize; 3],
}

impl Frame {
    /// Each plane that the format has must hold its rows.
    pub unsafe fn borrow(frame: Option<&Self>) -> Result<rcacf::Frame<'_>, Failure> {
        use Format::*;
        let frame @ &Self { width, height, .. } = required(frame, "frame")?;
        let formats = [Gray8, Rgb8, Bgr8, Rgba8, Bgra8, Gray16, Rgb16, Nv12, I420, Yuyv, Uyvy];
        let format = formats.into_iter().find(|&format| format as u32 == frame.format);
        let format =
            format.ok_or_else(|| bad_frame(format!("there is no format {}", frame.format)))?;
        if ![width, height].iter().all(|side| (1..=MAX_FRAME_SIDE).contains(side)) {
            return Err(rcacf::Error::FrameSize { width, height }.into());
        }
        let (columns, rows) = (width as usize, height as usize);
        let (pairs, chroma_rows) = (columns.div_ceil(2), rows.div_ceil(2));
        // SAFETY: for both, the caller vouches for the planes.
        let bytes = |index, row_len, rows| unsafe { frame.plane::<u8>(index, row_len, rows) };
        let words = |row_len| unsafe { frame.plane::<u16>(0, row_len, rows) };
        let plane = |index, row_len, rows| {
            bytes(index, row_len, rows).map(|(values, stride)| Plane::new(values, stride))
        };
        let packed = |format: PixelFormat| {
            let (values, stride) = bytes(0, columns * format.bytes_per_pixel(), rows)?;
            Ok::<_, Failure>(rcacf::Frame::with_stride(values, width, height, stride, format))
        };
        Ok(match format {
            Gray8 => packed(PixelFormat::Gray8)?,
            Rgb8 => packed(PixelFormat::Rgb8)?,
            Bgr8 => packed(PixelFormat::Bgr8)?,
            Rgba8 => packed(PixelFormat::Rgba8)?,
            Bgra8 => packed(PixelFormat::Bgra8)?,
            Gray16 => words(columns).map(|(values, stride)| {
                rcacf::Frame::gray16_with_stride(values, width, height, stride)
            })?,
            Rgb16 => words(3 * columns).map(|(values, stride)| {
                rcacf::Frame::rgb16_with_stride(values, width, height, stride)
            })?,
            Nv12 => rcacf::Frame::nv12_planes(
                plane(0, columns, rows)?,
                plane(1, 2 * pairs, chroma_rows)?,
                width,
                height,
            ),
            I420 => {
                let (u, v) = (plane(1, pairs, chroma_rows)?, plane(2, pairs, chroma_rows)?);
                rcacf::Frame::i420_planes(plane(0, columns, rows)?, u, v, width, height)
            }
            Yuyv => bytes(0, 4 * pairs, rows)
                .map(|(values, stride)| rcacf::Frame::yuyv(values, width, height, stride))?,
            Uyvy => bytes(0, 4 * pairs, rows)
                .map(|(values, stride)| rcacf::Frame::uyvy(values, width, height, stride))?,
        }?)
    }

    /// Its values, and its stride in values. The last row needs no padding.
    unsafe fn plane<T>(
        &self,
        index: usize,
        row_len: usize,
        rows: usize,
    ) -> Result<(&[T], usize), Failure> {
        let (given, row_bytes) = (self.strides[index], row_len * size_of::<T>());
        let bytes = if given == 0 { row_bytes } else { given };
        if !(row_bytes..=MAX_PLANE_BYTES / rows).contains(&bytes) || bytes % size_of::<T>() != 0 {
            return Err(bad_frame(format!(
                "a stride of {bytes} does not suit {rows} rows of {row_bytes} bytes"
            )));
        }
        let (stride, name) =
            (bytes / size_of::<T>(), ["planes[0]", "planes[1]", "planes[2]"][index]);
        // SAFETY: the caller vouches for these rows.
        Ok((
            unsafe { slice(self.planes[index].cast(), stride * (rows - 1) + row_len, name) }?,
            stride,
        ))
    }
}

fn bad_frame(message: String) -> Failure {
    Failure(Outcome::BadFrame, message)
}
