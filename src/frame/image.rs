//! Frames that borrow the `image` crate's buffers.

use std::ops::Deref;

use image::{DynamicImage, ImageBuffer, Luma, Rgb, Rgba};

use crate::{Error, Frame, PixelFormat, Result};

macro_rules! borrow_as {
    ($pixel:ty, $format:expr) => {
        impl<'a, C: Deref<Target = [u8]>> TryFrom<&'a ImageBuffer<$pixel, C>> for Frame<'a> {
            type Error = Error;

            fn try_from(image: &'a ImageBuffer<$pixel, C>) -> Result<Self> {
                let stride = image.sample_layout().height_stride;
                Frame::with_stride(image, image.width(), image.height(), stride, $format)
            }
        }
    };
}

borrow_as!(Luma<u8>, PixelFormat::Gray8);
borrow_as!(Rgb<u8>, PixelFormat::Rgb8);
borrow_as!(Rgba<u8>, PixelFormat::Rgba8);

impl<'a, C: Deref<Target = [u16]>> TryFrom<&'a ImageBuffer<Luma<u16>, C>> for Frame<'a> {
    type Error = Error;

    fn try_from(image: &'a ImageBuffer<Luma<u16>, C>) -> Result<Self> {
        Frame::gray16_with_stride(image, image.width(), image.height(), image.width() as usize)
    }
}

impl<'a, C: Deref<Target = [u16]>> TryFrom<&'a ImageBuffer<Rgb<u16>, C>> for Frame<'a> {
    type Error = Error;

    fn try_from(image: &'a ImageBuffer<Rgb<u16>, C>) -> Result<Self> {
        Frame::rgb16_with_stride(image, image.width(), image.height(), 3 * image.width() as usize)
    }
}

impl<'a> TryFrom<&'a DynamicImage> for Frame<'a> {
    type Error = Error;

    fn try_from(image: &'a DynamicImage) -> Result<Self> {
        match image {
            DynamicImage::ImageLuma8(buffer) => buffer.try_into(),
            DynamicImage::ImageLuma16(buffer) => buffer.try_into(),
            DynamicImage::ImageRgb8(buffer) => buffer.try_into(),
            DynamicImage::ImageRgb16(buffer) => buffer.try_into(),
            DynamicImage::ImageRgba8(buffer) => buffer.try_into(),
            other => Err(Error::UnsupportedPixels(format!("{:?}", other.color()))),
        }
    }
}
