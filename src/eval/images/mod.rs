//! Image files, decoded to pixels that a [`Frame`](crate::Frame) can borrow.

mod jpeg;
mod tiff;
mod tiff_pages;

use std::error::Error;
use std::fmt;
use std::path::{Path, PathBuf};

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::error::{EvalError, Result};
use crate::limits::MAX_FRAME_SIDE;
use tiff_pages::Pages;

/// The most bytes that one decoded image may take.
pub const MAX_IMAGE_BYTES: u64 = 1 << 30;

type Decoded<T> = std::result::Result<T, Box<dyn Error>>;

/// Decodes an image, or the first page of several, as [`ImageFile::read`] does.
///
/// A cut or corrupt image is an error.
pub fn read_image(path: impl AsRef<Path>) -> Result<DynamicImage> {
    let file = ImageFile::open(path)?;
    match file.read(0)? {
        (_, Some(Damage::Pixels(cause))) => Err(refusal(&file.path, cause.into())),
        (image, _) => Ok(image),
    }
}

/// An image file with one page or, if it is a TIFF, with any number.
pub struct ImageFile {
    path: PathBuf,
    kind: Kind,
}

enum Kind {
    Jpeg,
    Tiff(Box<Pages>),
    Other,
}

/// A fault in an image that a viewer would show all the same.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Damage {
    /// All of a JPEG's pixels are there, but not the marker after them.
    #[error("the image has no end marker")]
    NoEndMarker,
    /// Some pixels are wrong. This is the decoder's reason.
    #[error("{0}")]
    Pixels(String),
}

impl ImageFile {
    /// Finds the file's format and its pages, and decodes nothing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let reader = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
        let kind = match reader.map_err(EvalError::io(path))?.format() {
            Some(ImageFormat::Jpeg) => Kind::Jpeg,
            Some(ImageFormat::Tiff) => {
                Kind::Tiff(Box::new(Pages::open(path).map_err(|cause| refusal(path, cause))?))
            }
            _ => Kind::Other,
        };
        Ok(Self { path: path.to_owned(), kind })
    }

    /// The text of a TIFF's first `ImageDescription`, where ImageJ and OME say what the pages are.
    pub fn description(&self) -> Option<&str> {
        match &self.kind {
            Kind::Tiff(pages) => pages.description(),
            Kind::Jpeg | Kind::Other => None,
        }
    }

    /// At least 1. Thumbnails and masks do not count. In a file that is cut short, the last pages
    /// are those that cannot be read.
    pub fn page_count(&self) -> usize {
        match &self.kind {
            Kind::Tiff(pages) => pages.count(),
            Kind::Jpeg | Kind::Other => 1,
        }
    }

    /// Decodes a page, counted from 0, and turns it as its Exif tag says. It has 8 or 16 bits as
    /// the file has; signed, wider and floating-point samples are brought to 16.
    ///
    /// An image that is cut short is an error. One with a side above [`MAX_FRAME_SIDE`], or above
    /// [`MAX_IMAGE_BYTES`] in all, is refused from its header.
    pub fn read(&self, page: usize) -> Result<(DynamicImage, Option<Damage>)> {
        let decoded = match &self.kind {
            _ if page >= self.page_count() => Err(format!("it has no page {page}").into()),
            Kind::Jpeg => jpeg::decode(&self.path),
            Kind::Tiff(pages) => tiff::decode(pages, page).map(|image| (image, None)),
            Kind::Other => decode(&self.path).map(|image| (image, None)),
        };
        let (image, damage) = decoded.map_err(|cause| refusal(&self.path, cause))?;
        let image = match image.color() {
            ColorType::La8 => image.into_luma8().into(),
            ColorType::La16 => image.into_luma16().into(),
            ColorType::Rgba16 => image.into_rgb16().into(),
            _ => image,
        };
        Ok((image, damage))
    }
}

impl fmt::Debug for ImageFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ImageFile").field("path", &self.path).finish_non_exhaustive()
    }
}

fn refusal(path: &Path, cause: Box<dyn Error>) -> EvalError {
    EvalError::content(path, format!("cannot decode the image: {}", cause.to_string().trim()))
}

fn decode(path: &Path) -> Decoded<DynamicImage> {
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    check_size(decoder.dimensions(), decoder.color_type())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

pub(super) fn check_size((width, height): (u32, u32), color: ColorType) -> Decoded<()> {
    let pixels = u64::from(width) * u64::from(height);
    let most_pixels = MAX_IMAGE_BYTES / u64::from(color.bytes_per_pixel());
    if pixels == 0 || pixels > most_pixels || width.max(height) > MAX_FRAME_SIDE {
        let limits = format!("1 to {MAX_FRAME_SIDE} a side and {most_pixels} in all");
        return Err(format!("it has {width} x {height} pixels, and the limits are {limits}").into());
    }
    Ok(())
}
