//! Uncompressed frames, as ffmpeg and Y4M lay them out.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageBuffer, Luma, Rgb};
use rcacf::eval::MAX_IMAGE_BYTES;
use rcacf::limits::MAX_FRAME_SIDE;
use yuv::{YuvRange, YuvStandardMatrix};

use crate::track::picture::{Chroma, Levels, Picture, Yuv};

#[derive(Debug, thiserror::Error)]
#[error("the stream is cut short")]
pub struct CutShort;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Colors {
    Gray,
    Rgb,
    Yuv(Chroma),
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: (u32, u32),
    pub colors: Colors,
    /// From 8 to 16. A sample of more than 8 takes two bytes, the low one first.
    pub bits: u32,
    pub range: YuvRange,
    /// If it is stated.
    pub matrix: Option<YuvStandardMatrix>,
}

impl Layout {
    pub fn new((width, height): (u64, u64), (colors, bits): (Colors, u32)) -> Result<Self> {
        let is_allowed = |side| (1..=u64::from(MAX_FRAME_SIDE)).contains(&side);
        ensure!(
            is_allowed(width) && is_allowed(height),
            "a frame has {width} x {height} pixels, and the limit is 1 to {MAX_FRAME_SIDE} a side"
        );
        let (range, matrix) = (YuvRange::Limited, None);
        let layout = Self { size: (width as u32, height as u32), colors, bits, range, matrix };
        ensure!(
            layout.byte_count() <= MAX_IMAGE_BYTES,
            "a frame is above the limit of {MAX_IMAGE_BYTES} bytes"
        );
        Ok(layout)
    }

    pub fn byte_count(&self) -> u64 {
        let area = |(width, height)| u64::from(width) * u64::from(height);
        let samples = match self.colors {
            Colors::Gray => area(self.size),
            Colors::Rgb => 3 * area(self.size),
            Colors::Yuv(chroma) => area(self.size) + 2 * area(chroma.plane_size(self.size)),
        };
        samples * u64::from(self.bits.div_ceil(8))
    }

    pub fn read(&self, stream: impl Read) -> Result<Picture> {
        let mut bytes = Vec::with_capacity(self.byte_count() as usize);
        let count = stream.take(self.byte_count()).read_to_end(&mut bytes)?;
        ensure!(count as u64 == self.byte_count(), CutShort);

        let Self { size: size @ (width, height), range, .. } = *self;
        let matrix = self.matrix.unwrap_or(YuvStandardMatrix::Bt601);
        let deep = || Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes));
        let image: Option<DynamicImage> = match (self.colors, self.bits) {
            (Colors::Yuv(chroma), 8) => {
                return Picture::from_yuv(Yuv { bytes, size, chroma, range, matrix });
            }
            (Colors::Gray, 8) => {
                ImageBuffer::<Luma<u8>, _>::from_raw(width, height, bytes).map(Into::into)
            }
            (Colors::Rgb, 8) => {
                ImageBuffer::<Rgb<u8>, _>::from_raw(width, height, bytes).map(Into::into)
            }
            (Colors::Gray, _) => {
                ImageBuffer::<Luma<u16>, _>::from_raw(width, height, deep()).map(Into::into)
            }
            (Colors::Rgb, _) => {
                ImageBuffer::<Rgb<u16>, _>::from_raw(width, height, deep()).map(Into::into)
            }
            (Colors::Yuv(chroma), _) => return Ok(self.deep_picture(&deep(), chroma, matrix)),
        };
        image.map(Picture::Image).context(CutShort)
    }

    /// The colours about the luma as it stands. Expanding a limited range would clip a sensor's
    /// counts, and the tracker stretches the contrast anyway.
    fn deep_picture(&self, samples: &[u16], chroma: Chroma, matrix: YuvStandardMatrix) -> Picture {
        let ((width, height), (across, down)) = (self.size, chroma.steps());
        let (luma, planes) = samples.split_at(width as usize * height as usize);
        let (stride, neutral) = (chroma.plane_size(self.size).0, 1 << (self.bits - 1));
        let (levels, chroma_gain) = match self.range {
            YuvRange::Limited => ([16, 235].map(|level| level << (self.bits - 8)), 219.0 / 224.0),
            YuvRange::Full => ([0, u16::MAX >> (16 - self.bits)], 1.0),
        };
        let weights = matrix.get_kr_kb();
        let image = ImageBuffer::from_fn(width, height, |x, y| {
            let at = (y / down * stride + x / across) as usize;
            let [u, v] = [at, at + planes.len() / 2]
                .map(|at| (f32::from(planes[at]) - f32::from(neutral)) * chroma_gain);
            let (red, blue) = (2.0 * (1.0 - weights.kr) * v, 2.0 * (1.0 - weights.kb) * u);
            let green = -(weights.kr * red + weights.kb * blue) / (1.0 - weights.kr - weights.kb);
            let luma = f32::from(luma[(y * width + x) as usize]);
            Rgb([red, green, blue].map(|tint| (luma + tint) as u16))
        });
        // A sensor's counts have no colour, and nothing says how to show them.
        let is_video = self.matrix.is_some() || planes.iter().any(|&sample| sample != neutral);
        Picture::new(
            image.into(),
            is_video.then_some(Levels { black: levels[0], white: levels[1] }),
        )
    }
}

/// A positive number, from one such as `30000:1001`.
pub fn parse_ratio(text: &str, separator: char) -> Option<f64> {
    let (above, below) = text.split_once(separator)?;
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
        .filter(|ratio| ratio.is_normal() && *ratio > 0.0)
}

/// The colours and depth that a name such as `420p10` or `mono16` gives, in Y4M's spelling.
pub fn parse_format(name: &str) -> Option<(Colors, u32)> {
    let prefixes = [
        ("mono", Colors::Gray),
        ("420", Colors::Yuv(Chroma::Quarter)),
        ("422", Colors::Yuv(Chroma::Half)),
        ("444", Colors::Yuv(Chroma::Full)),
    ];
    let (rest, colors) = prefixes
        .into_iter()
        .find_map(|(prefix, colors)| Some((name.strip_prefix(prefix)?, colors)))?;
    let bits = match rest {
        "" | "p" | "jpeg" | "mpeg2" | "paldv" => 8,
        _ => rest.trim_start_matches('p').parse().ok().filter(|bits| (8..=16).contains(bits))?,
    };
    Some((colors, bits))
}
