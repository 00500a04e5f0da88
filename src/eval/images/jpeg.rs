//! Decodes JPEGs with `zune_jpeg` directly, because the `image` crate fills the missing part of a JPEG with grey
//! and reports nothing.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Damage, Decoded, MAX_IMAGE_BYTES, check_size};

const START_OF_SCAN: &[u8] = b"\xff\xda";
const END_OF_IMAGE: &[u8] = b"\xff\xd9";

pub(super) fn decode(path: &Path) -> Decoded<(DynamicImage, Option<Damage>)> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_IMAGE_BYTES).read_to_end(&mut bytes)?;
    let fault = match decode_bytes(&bytes, true) {
        Ok(image) => return Ok((image, None)),
        Err(fault) => fault,
    };
    let last = |marker: &[u8]| bytes.windows(2).rposition(|pair| pair == marker);
    if last(END_OF_IMAGE) > last(START_OF_SCAN) {
        Ok((decode_bytes(&bytes, false)?, Some(Damage::Pixels(fault.to_string()))))
    } else {
        // The end marker is missing. If one is appended, the decoder makes up any missing pixels. So decode twice,
        // with and without filler bytes before the marker: if the pictures are equal, no pixel is missing.
        let ended =
            |filler: &[u8]| decode_bytes(&[&bytes, filler, END_OF_IMAGE].concat(), true).ok();
        let image = ended(&[]).filter(|image| ended(&[0x5a; 2]).as_ref() == Some(image));
        Ok((image.ok_or(fault)?, Some(Damage::NoEndMarker)))
    }
}

/// `is_strict` applies only to the pixels. Headers are always read leniently, since cameras often break the
/// standard there.
fn decode_bytes(bytes: &[u8], is_strict: bool) -> Decoded<DynamicImage> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder =
        JpegDecoder::new_with_options(Cursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers()?;
    let header = decoder.info().ok_or("it has no header")?;
    let (width, height) = (header.width.into(), header.height.into());
    check_size((width, height), ColorType::Rgb8)?;
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));

    decoder.set_options(options.set_strict_mode(is_strict));
    let pixels = RgbImage::from_raw(width, height, decoder.decode()?).ok_or("it is cut short")?;
    let mut image = DynamicImage::from(pixels);
    image.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    Ok(image)
}
