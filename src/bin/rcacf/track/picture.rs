use anyhow::Result;
use image::{DynamicImage, RgbImage};
use rcacf::{Frame, Plane};
use yuv::{YuvPlanarImage, YuvRange, YuvStandardMatrix};

/// A decoded frame. Video stays in YUV unless it is drawn on, since the tracker reads little of it.
pub enum Picture {
    Image(DynamicImage),
    /// Three unpadded planes. Chroma has half the width and height, rounded up.
    I420 {
        planes: [Vec<u8>; 3],
        width: u32,
        height: u32,
        range: YuvRange,
    },
}

impl Picture {
    pub fn frame(&self) -> rcacf::Result<Frame<'_>> {
        match self {
            Self::Image(image) => image.try_into(),
            Self::I420 { planes: [y, u, v], width, height, .. } => {
                let [u, v] = [u, v].map(|plane| Plane::new(plane, width.div_ceil(2) as usize));
                Frame::i420_planes(Plane::new(y, *width as usize), u, v, *width, *height)
            }
        }
    }

    pub fn into_rgb(self) -> Result<RgbImage> {
        match self {
            Self::Image(image) => Ok(image.into_rgb8()),
            Self::I420 { planes: [y, u, v], width, height, range } => {
                let planar = YuvPlanarImage {
                    y_plane: &y,
                    y_stride: width,
                    u_plane: &u,
                    u_stride: width.div_ceil(2),
                    v_plane: &v,
                    v_stride: width.div_ceil(2),
                    width,
                    height,
                };
                let mut rgb = RgbImage::new(width, height);
                yuv::yuv420_to_rgb(&planar, &mut rgb, 3 * width, range, YuvStandardMatrix::Bt601)?;
                Ok(rgb)
            }
        }
    }
}
