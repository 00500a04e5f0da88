//! Folders of frames.

use std::error::Error;
use std::fs;
use std::io::{BufRead, Seek};
use std::path::{Path, PathBuf};

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::error::{EvalError, Result};
use crate::limits::MAX_FRAME_SIDE;

/// The most bytes that one decoded image may take.
pub const MAX_IMAGE_BYTES: u64 = 1 << 30;

const EXTENSIONS: [&str; 10] =
    ["bmp", "jpeg", "jpg", "pgm", "png", "pnm", "ppm", "tif", "tiff", "webp"];

type Decoded<T> = std::result::Result<T, Box<dyn Error>>;

/// The images in a folder, in natural order: `frame2` comes before `Frame10`.
///
/// Hidden files and files of other kinds are left out. So is an image with no digit in its name,
/// such as `preview.png`, that lies among numbered ones. A folder without images is an error.
pub fn list_images(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let folder = folder.as_ref();
    let mut images = list_folder(folder)?;
    images.retain(|path| {
        let extension = path.extension().unwrap_or_default();
        EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !path.is_dir()
    });
    if images.iter().any(|path| frame_number(path).is_some()) {
        images.retain(|path| frame_number(path).is_some());
    }
    if images.is_empty() {
        let problem = format!(
            "the folder holds no images ({}); subfolders are not read",
            EXTENSIONS.join(", ")
        );
        return Err(EvalError::content(folder, problem));
    }
    Ok(images)
}

/// A folder's entries that are not hidden, in natural order.
pub(super) fn list_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut named = Vec::new();
    for entry in fs::read_dir(folder).map_err(EvalError::io(folder))? {
        let path = entry.map_err(EvalError::io(folder))?.path();
        let name = lowercase_name(&path);
        if !name.starts_with('.') && name != "__macosx" {
            named.push((name, path));
        }
    }
    named.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0).then_with(|| a.1.cmp(&b.1)));
    Ok(named.into_iter().map(|(_, path)| path).collect())
}

pub(super) fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The last run of digits in a file's name.
pub(super) fn frame_number(path: &Path) -> Option<usize> {
    let stem = path.file_stem()?.to_string_lossy();
    let digits = stem.rsplit(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty())?;
    Some(digits.parse().unwrap_or(usize::MAX))
}

/// Decodes an image, turned as its Exif tag says, to pixels that a [`Frame`](crate::Frame) can
/// borrow.
///
/// A cut or corrupt image is an error. One with a side above [`MAX_FRAME_SIDE`], or above
/// [`MAX_IMAGE_BYTES`] in all, is refused from its header.
pub fn read_image(path: impl AsRef<Path>) -> Result<DynamicImage> {
    let path = path.as_ref();
    let reader = ImageReader::open(path)
        .and_then(ImageReader::with_guessed_format)
        .map_err(EvalError::io(path))?;
    let decoded = match reader.format() {
        Some(ImageFormat::Jpeg) => decode_jpeg(reader.into_inner()),
        _ => decode(reader),
    };
    let (mut image, orientation) = decoded.map_err(|cause| {
        let cause = cause.to_string();
        EvalError::content(path, format!("cannot decode the image: {}", cause.trim()))
    })?;
    image.apply_orientation(orientation);
    Ok(match image.color() {
        ColorType::L8 | ColorType::L16 | ColorType::Rgb8 | ColorType::Rgba8 => image,
        _ => image.into_rgb8().into(),
    })
}

fn decode(reader: ImageReader<impl BufRead + Seek>) -> Decoded<(DynamicImage, Orientation)> {
    let mut decoder = reader.into_decoder()?;
    check_size(decoder.dimensions(), decoder.color_type())?;
    let orientation = decoder.orientation()?;
    Ok((DynamicImage::from_decoder(decoder)?, orientation))
}

/// `image` fills what is missing from a JPEG with grey and reports nothing, so its decoder is
/// called directly: lenient on headers, where cameras take liberties, and strict on pixels.
fn decode_jpeg(reader: impl BufRead + Seek) -> Decoded<(DynamicImage, Orientation)> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(reader, options.set_strict_mode(false));
    decoder.decode_headers()?;
    let header = decoder.info().ok_or("it has no header")?;
    let (width, height) = (header.width.into(), header.height.into());
    check_size((width, height), ColorType::Rgb8)?;
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));

    decoder.set_options(options.set_strict_mode(true));
    let image = RgbImage::from_raw(width, height, decoder.decode()?).ok_or("it is cut short")?;
    Ok((image.into(), orientation.unwrap_or(Orientation::NoTransforms)))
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
