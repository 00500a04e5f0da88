//! Changes to footage that show whether a score depends on its orientation, resolution or frame rate.

use std::path::Path;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::{ColorType, DynamicImage, RgbImage};

use super::error::{EvalError, Result};
use super::images::{check_size, read_image};
use crate::BoundingBox;

const ENLARGEMENT: u32 = 3;

/// A change to a target's footage. See [`Target::altered`](super::Target::altered).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alteration {
    /// Swaps left and right.
    Mirror,
    /// Makes each side three times as long, by bilinear interpolation.
    Enlarge,
    /// Drops every second frame, which doubles all motion.
    DropFrames,
}

/// A decoded and altered frame, with the map between its boxes and the original's.
pub(super) struct AlteredImage {
    pub image: DynamicImage,
    scale: f32,
    mirrored: bool,
}

impl AlteredImage {
    pub fn read(path: &Path, alterations: &[Alteration]) -> Result<Self> {
        let mut altered = Self { image: read_image(path)?, scale: 1.0, mirrored: false };
        for alteration in alterations {
            match alteration {
                Alteration::Mirror => {
                    altered.image = altered.image.fliph();
                    altered.mirrored = !altered.mirrored;
                }
                Alteration::Enlarge => {
                    let enlarged = enlarge(&altered.image.into_rgb8()).map_err(|cause| {
                        EvalError::content(path, format!("cannot use the enlarged image: {cause}"))
                    })?;
                    altered.image = enlarged.into();
                    altered.scale *= ENLARGEMENT as f32;
                }
                Alteration::DropFrames => {}
            }
        }
        Ok(altered)
    }

    pub fn to_altered(&self, original: BoundingBox) -> BoundingBox {
        self.mirror(scaled(original, self.scale))
    }

    pub fn to_original(&self, altered: BoundingBox) -> BoundingBox {
        scaled(self.mirror(altered), self.scale.recip())
    }

    fn mirror(&self, mut bbox: BoundingBox) -> BoundingBox {
        if self.mirrored {
            bbox.x = self.image.width() as f32 - bbox.x - bbox.width;
        }
        bbox
    }
}

fn scaled(bbox: BoundingBox, factor: f32) -> BoundingBox {
    (bbox.top_left() * factor, bbox.size() * factor).into()
}

fn enlarge(image: &RgbImage) -> std::result::Result<RgbImage, Box<dyn std::error::Error>> {
    let (width, height) = (image.width() * ENLARGEMENT, image.height() * ENLARGEMENT);
    check_size((width, height), ColorType::Rgb8)?;
    let mut enlarged = RgbImage::new(width, height);
    Resizer::new().resize_typed(
        &TypedImageRef::<U8x3>::from_buffer(image.width(), image.height(), image)?,
        &mut TypedImage::from_buffer(width, height, &mut enlarged)?,
        &ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear)),
    )?;
    Ok(enlarged)
}
