//! A TIFF's pixels, as microscopes and thermal cameras write them: palettes, and samples of any type.

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageBuffer, Luma, Primitive, Rgb};

use super::tiff_pages::{Pages, tag};
use super::{Decoded, check_size};

const ORIENTATION: u16 = 274;
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;

pub(super) fn decode(pages: &Pages, page: usize) -> Decoded<DynamicImage> {
    let (file, ifd) = &pages.get(page)?;
    let (layout, size) = (ifd.decoded_raster_layout()?, (ifd.width(), ifd.height()));
    check_size(size, ColorType::L8)?;
    let bytes = file.read_decoded_image_bytes_from_ifd(ifd)?;
    let channels = layout.samples_per_pixel;
    let deep = |samples| assemble(size, channels, samples);
    let image = match (layout.sample_format, layout.bytes_per_sample) {
        (UNSIGNED, 1) => assemble(size, channels, bytes),
        (UNSIGNED, 2) => deep(each(&bytes, u16::from_ne_bytes)),
        (SIGNED, 1) => deep(each(&bytes, |[byte]| (byte ^ 0x80).into())),
        (SIGNED, 2) => deep(each(&bytes, |pair| u16::from_ne_bytes(pair) ^ 0x8000)),
        (UNSIGNED, 4) => deep(narrowed(each(&bytes, |b| u32::from_ne_bytes(b).into()))),
        (SIGNED, 4) => deep(narrowed(each(&bytes, |b| i32::from_ne_bytes(b).into()))),
        (FLOAT, 4) => deep(narrowed(each(&bytes, |b| f32::from_ne_bytes(b).into()))),
        (FLOAT, 8) => deep(narrowed(each(&bytes, f64::from_ne_bytes))),
        (format, bytes) => {
            return Err(format!("samples of format {format} in {bytes} bytes are not read").into());
        }
    };
    let mut image = image.ok_or("it is cut short")?;
    let orientation = Orientation::from_exif(tag(ifd, ORIENTATION) as u8);
    image.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    Ok(image)
}

fn each<const N: usize, T>(bytes: &[u8], sample: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(sample).collect()
}

/// Grey or RGB, without any further channels.
fn assemble<T: Primitive>(
    (width, height): (u32, u32),
    channels: usize,
    samples: Vec<T>,
) -> Option<DynamicImage>
where
    Rgb<T>: image::Pixel<Subpixel = T>,
    DynamicImage: From<ImageBuffer<Luma<T>, Vec<T>>> + From<ImageBuffer<Rgb<T>, Vec<T>>>,
{
    let first =
        |kept| samples.chunks_exact(channels).flat_map(|pixel| &pixel[..kept]).copied().collect();
    match channels {
        0 => None,
        1 | 2 => ImageBuffer::<Luma<T>, Vec<T>>::from_raw(width, height, first(1)).map(Into::into),
        _ => ImageBuffer::<Rgb<T>, Vec<T>>::from_raw(width, height, first(3)).map(Into::into),
    }
}

/// Scales samples of any range to 16 bits. Outliers, such as a value that stands for "no data", are clipped so that
/// the other samples keep their contrast.
fn narrowed(samples: Vec<f64>) -> Vec<u16> {
    /// One sample in this many, at each end, lies outside the usual range.
    const OUTLIER_PERIOD: usize = 100;
    /// Outliers are kept up to this many usual ranges beyond each end.
    const HEADROOM: f64 = 8.0;
    let mut finite: Vec<_> = samples.iter().copied().filter(|sample| sample.is_finite()).collect();
    let Some(last) = finite.len().checked_sub(1) else { return vec![0; samples.len()] };
    let mut ranked = |rank| *finite.select_nth_unstable_by(rank, f64::total_cmp).1;
    let (mut low, mut high) = (ranked(last / OUTLIER_PERIOD), ranked(last - last / OUTLIER_PERIOD));
    if low == high {
        (low, high) = (ranked(0), ranked(last));
    }
    let gain = f64::from(u16::MAX) / (2.0 * HEADROOM + 1.0);
    samples
        .iter()
        .map(|sample| (((sample - low) / (high - low) + HEADROOM) * gain) as u16)
        .collect()
}
