//! A decoded frame.

use anyhow::Result;
use image::imageops::FilterType;
use image::{DynamicImage, RgbImage};
use rcacf::Frame;
use yuv::{YuvPlanarImage, YuvRange, YuvStandardMatrix};

/// The share of a 16-bit picture's values that is shown as plain black, and as plain white.
const CLIPPED: f32 = 0.001;

#[derive(Clone)]
pub enum Picture {
    Image(DynamicImage),
    /// Ordinary video stays in YUV unless it is drawn on, since the tracker reads little of it.
    Yuv(Yuv),
    /// A frame of video with more than 8 bits, and the levels at which a player shows it.
    Deep(DynamicImage, Levels),
}

#[derive(Clone, Copy)]
pub struct Levels {
    pub black: u16,
    pub white: u16,
}

/// Three unpadded planes of bytes.
#[derive(Clone)]
pub struct Yuv {
    pub bytes: Vec<u8>,
    pub size: (u32, u32),
    pub chroma: Chroma,
    pub range: YuvRange,
    pub matrix: YuvStandardMatrix,
}

/// How finely colour is sampled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chroma {
    Quarter,
    Half,
    Full,
}

impl Chroma {
    /// The pixels across and down that share a sample.
    pub fn steps(self) -> (u32, u32) {
        match self {
            Self::Quarter => (2, 2),
            Self::Half => (2, 1),
            Self::Full => (1, 1),
        }
    }

    pub fn plane_size(self, (width, height): (u32, u32)) -> (u32, u32) {
        (width.div_ceil(self.steps().0), height.div_ceil(self.steps().1))
    }
}

impl Picture {
    pub fn new(image: DynamicImage, levels: Option<Levels>) -> Self {
        match levels {
            Some(levels) => Self::Deep(image, levels),
            None => Self::Image(image),
        }
    }

    pub fn from_yuv(yuv: Yuv) -> Result<Self> {
        let can_be_borrowed = yuv.chroma == Chroma::Quarter && yuv.range == YuvRange::Limited;
        Ok(if can_be_borrowed { Self::Yuv(yuv) } else { Self::Image(yuv.to_rgb()?.into()) })
    }

    pub fn frame(&self) -> rcacf::Result<Frame<'_>> {
        match self {
            Self::Image(image) | Self::Deep(image, _) => image.try_into(),
            Self::Yuv(yuv) => Frame::i420(&yuv.bytes, yuv.size.0, yuv.size.1),
        }
    }

    pub fn size(&self) -> (u32, u32) {
        match self {
            Self::Image(image) | Self::Deep(image, _) => (image.width(), image.height()),
            Self::Yuv(yuv) => yuv.size,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Image(image) | Self::Deep(image, _) => image.as_bytes(),
            Self::Yuv(yuv) => &yuv.bytes,
        }
    }

    pub fn into_image(self) -> Result<DynamicImage> {
        match self {
            Self::Image(image) | Self::Deep(image, _) => Ok(image),
            Self::Yuv(yuv) => Ok(yuv.to_rgb()?.into()),
        }
    }

    pub fn levels(&self) -> Option<Levels> {
        if let Self::Deep(_, levels) = self { Some(*levels) } else { None }
    }

    pub fn resized(self, width: u32, height: u32) -> Result<Self> {
        let levels = self.levels();
        Ok(Self::new(self.into_image()?.resize_exact(width, height, FilterType::Triangle), levels))
    }

    /// For the eye. Sixteen-bit values with no levels may fill any part of their range, so they are
    /// stretched.
    pub fn into_rgb(self) -> Result<RgbImage> {
        let (levels, image) = (self.levels(), self.into_image()?);
        let Some(deep) = image.as_flat_samples_u16() else { return Ok(image.into_rgb8()) };
        let Levels { black, white } = levels.unwrap_or_else(|| Levels::spanning(deep.samples));
        let gain = 255.0 / f32::from((white - black).max(1));
        let deep = image.into_rgb16();
        Ok(RgbImage::from_fn(deep.width(), deep.height(), |x, y| {
            deep[(x, y)].0.map(|value| (f32::from(value.saturating_sub(black)) * gain) as u8).into()
        }))
    }
}

impl Levels {
    fn spanning(values: &[u16]) -> Self {
        let mut values = values.to_vec();
        let (last, clipped) = (values.len() - 1, (values.len() as f32 * CLIPPED) as usize);
        let [black, white] =
            [clipped, last - clipped].map(|rank| *values.select_nth_unstable(rank).1);
        Self { black, white }
    }
}

impl Yuv {
    fn to_rgb(&self) -> Result<RgbImage> {
        let ((width, height), (chroma_width, _)) = (self.size, self.chroma.plane_size(self.size));
        let (y_plane, chroma) = self.bytes.split_at(width as usize * height as usize);
        let (u_plane, v_plane) = chroma.split_at(chroma.len() / 2);
        let (y_stride, u_stride, v_stride) = (width, chroma_width, chroma_width);
        let planes = YuvPlanarImage {
            y_plane,
            y_stride,
            u_plane,
            u_stride,
            v_plane,
            v_stride,
            width,
            height,
        };
        let convert = match self.chroma {
            Chroma::Quarter => yuv::yuv420_to_rgb,
            Chroma::Half => yuv::yuv422_to_rgb,
            Chroma::Full => yuv::yuv444_to_rgb,
        };
        let mut rgb = RgbImage::new(width, height);
        convert(&planes, &mut rgb, 3 * width, self.range, self.matrix)?;
        Ok(rgb)
    }
}
