use std::ops::Deref;

use fastrand::Rng;
use image::{Rgb, RgbImage, imageops};
use rcacf::nalgebra::{Point2, Rotation2, Vector2};
use rcacf::{BoundingBox, Frame, PixelFormat, RotatedBox};

use super::texture::{Shade, Texture};

/// The finest details along a side of an object, whatever its size.
const OBJECT_DETAILS: f32 = 6.0;

/// One generated frame.
#[derive(Clone)]
pub struct Picture(RgbImage);

impl Picture {
    /// Shades each pixel by its centre.
    pub fn from_fn(width: u32, height: u32, mut shade: impl FnMut(Point2<f32>) -> Shade) -> Self {
        Self(RgbImage::from_fn(width, height, |x, y| quantized(shade(pixel_box(x, y).center()))))
    }

    pub fn flat(width: u32, height: u32, color: [u8; 3]) -> Self {
        Self(RgbImage::from_pixel(width, height, Rgb(color)))
    }

    /// Every byte random.
    pub fn snow(width: u32, height: u32, rng: &mut Rng) -> Self {
        let mut image = RgbImage::new(width, height);
        rng.fill(&mut image);
        Self(image)
    }

    /// Draws an object. A pixel on its edge is blended by the share that the box covers.
    pub fn with(mut self, texture: &Texture, bbox: BoundingBox) -> Self {
        let end = bbox.bottom_right();
        for y in bbox.y as u32..self.height().min(end.y.ceil() as u32) {
            for x in bbox.x as u32..self.width().min(end.x.ceil() as u32) {
                let pixel = pixel_box(x, y);
                let within = (pixel.center() - bbox.top_left()).component_div(&bbox.size());
                let object = texture.at((OBJECT_DETAILS * within).into());
                let behind = Shade::from(self.0[(x, y)].0.map(f32::from));
                self.0[(x, y)] = quantized(behind.lerp(&object, pixel.intersection_area(&bbox)));
            }
        }
        self
    }

    /// Draws the ellipse that fills `place`, in one shade.
    pub fn with_blob(self, shade: Shade, place: RotatedBox) -> Self {
        self.with_shape(place, |within| (shade, (0.5 - within.norm()) * place.size.min()))
    }

    /// Like [`with`](Self::with), at any angle.
    pub fn with_turned(self, texture: &Texture, place: RotatedBox) -> Self {
        self.with_shape(place, |within| {
            let depth = within.map(|at| 0.5 - at.abs()).component_mul(&place.size).min();
            (texture.at((OBJECT_DETAILS * within.add_scalar(0.5)).into()), depth)
        })
    }

    /// Draws a disc of the texture, at this share of its light.
    pub fn with_disc(self, texture: &Texture, light: f32, place: RotatedBox) -> Self {
        self.with_shape(place, |within| {
            let shade = texture.at((OBJECT_DETAILS * within.add_scalar(0.5)).into());
            (light * shade, (0.5 - within.norm()) * place.size.min())
        })
    }

    /// Draws four by four black and white squares.
    pub fn with_checks(self, place: RotatedBox) -> Self {
        const TURNS: f32 = 2.0 * std::f32::consts::TAU;
        self.with_shape(place, |within| {
            // Near an edge, this is the distance from it in pixels.
            let sides = within.map(|at| (TURNS * at).sin() / TURNS).component_mul(&place.size);
            let sign = sides.map(|pixels| (2.0 * pixels).clamp(-1.0, 1.0)).product();
            (
                Shade::repeat(128.0 + 110.0 * sign),
                within.map(|at| 0.5 - at.abs()).component_mul(&place.size).min(),
            )
        })
    }

    /// `shape` gives a point's shade, and how many pixels inside it is, from its offset in sides.
    fn with_shape(
        mut self,
        place: RotatedBox,
        shape: impl Fn(Vector2<f32>) -> (Shade, f32),
    ) -> Self {
        let reach =
            BoundingBox::from_center(place.center, Vector2::repeat(place.size.norm() + 2.0));
        let (end, turn) = (reach.bottom_right(), Rotation2::new(-place.angle));
        for y in reach.y as u32..self.height().min(end.y as u32) {
            for x in reach.x as u32..self.width().min(end.x as u32) {
                let within =
                    (turn * (pixel_box(x, y).center() - place.center)).component_div(&place.size);
                let ((object, depth), behind) =
                    (shape(within), Shade::from(self.0[(x, y)].0.map(f32::from)));
                self.0[(x, y)] = quantized(behind.lerp(&object, (depth + 0.5).clamp(0.0, 1.0)));
            }
        }
        self
    }

    pub fn grey(mut self) -> Self {
        self.0.pixels_mut().for_each(|pixel| *pixel = Rgb([pixel[1]; 3]));
        self
    }

    /// With only the share `contrast` left of its difference from `shade`.
    pub fn faded(mut self, contrast: f32, shade: Shade) -> Self {
        for pixel in self.0.pixels_mut() {
            *pixel = quantized(shade.lerp(&Shade::from(pixel.0.map(f32::from)), contrast));
        }
        self
    }

    /// Adds uniform noise with this standard deviation to each pixel's brightness.
    pub fn noisy(mut self, deviation: f32, rng: &mut Rng) -> Self {
        for pixel in self.0.pixels_mut() {
            let noise = deviation * 12f32.sqrt() * (rng.f32() - 0.5);
            *pixel = quantized(Shade::from(pixel.0.map(f32::from)).add_scalar(noise));
        }
        self
    }

    pub fn blurred(self, sigma: f32) -> Self {
        Self(imageops::fast_blur(&self.0, sigma))
    }

    /// Turned clockwise about `pivot`. What was outside the picture is black.
    pub fn rolled(&self, pivot: Point2<f32>, angle: f32) -> Self {
        Self::from_fn(self.width(), self.height(), |point| {
            let from = pivot + Rotation2::new(-angle) * (point - pivot);
            let pixel = imageops::interpolate_bilinear(&self.0, from.x - 0.5, from.y - 0.5);
            pixel.map_or_else(Shade::zeros, |pixel| Shade::from(pixel.0.map(f32::from)))
        })
    }

    pub fn frame(&self) -> Frame<'_> {
        Frame::new(&self.0, self.width(), self.height(), PixelFormat::Rgb8).unwrap()
    }

    /// The pixels in a packed format. Grey is the green channel, and alpha is junk.
    pub fn packed(&self, format: PixelFormat) -> Vec<u8> {
        let reorder = |&Rgb([red, green, blue]): &Rgb<u8>| match format {
            PixelFormat::Gray8 => [green; 4],
            PixelFormat::Rgb8 | PixelFormat::Rgba8 => [red, green, blue, red ^ blue],
            PixelFormat::Bgr8 | PixelFormat::Bgra8 => [blue, green, red, red ^ green],
        };
        let bytes = |pixel| reorder(pixel).into_iter().take(format.bytes_per_pixel());
        self.pixels().flat_map(bytes).collect()
    }

    /// The green channel as a thermal camera's counts, from 7000 to 7200.
    pub fn thermal(&self) -> Vec<u16> {
        self.pixels().map(|pixel| 7000 + u16::from(pixel[1]) * 200 / 255).collect()
    }

    /// The Y, U and V planes of limited-range BT.601, with chroma averaged over 2 × 2 pixels.
    pub fn yuv420(&self) -> [Vec<u8>; 3] {
        let plane = |step: u32, offset: f32, weights: [f32; 3]| {
            let value = |x: u32, y: u32| {
                let pixel = self.0[(x.min(self.width() - 1), y.min(self.height() - 1))];
                Shade::from(pixel.0.map(f32::from)).dot(&Shade::from(weights))
            };
            let mean = move |x, y| {
                let sum: f32 = (0..step * step).map(|i| value(x + i % step, y + i / step)).sum();
                (offset + sum / (step * step) as f32).round() as u8
            };
            let starts = |side: u32| (0..side).step_by(step as usize);
            starts(self.height())
                .flat_map(|y| starts(self.width()).map(move |x| mean(x, y)))
                .collect()
        };
        [
            plane(1, 16.0, [0.2568, 0.5041, 0.0979]),
            plane(2, 128.0, [-0.1482, -0.2910, 0.4392]),
            plane(2, 128.0, [0.4392, -0.3678, -0.0714]),
        ]
    }

    /// Rows of Y, U, Y, V, with the chroma of [`yuv420`](Self::yuv420).
    pub fn yuyv(&self) -> Vec<u8> {
        let ([y, u, v], width) = (self.yuv420(), self.width() as usize);
        let pair = |row: usize, pair: usize| {
            let (chroma, luma) = (row / 2 * width.div_ceil(2) + pair, &y[row * width..][..width]);
            [luma[2 * pair], u[chroma], luma[(2 * pair + 1).min(width - 1)], v[chroma]]
        };
        (0..self.height() as usize)
            .flat_map(|row| (0..width.div_ceil(2)).flat_map(move |index| pair(row, index)))
            .collect()
    }

    pub fn nv12(&self) -> Vec<u8> {
        let [y, u, v] = self.yuv420();
        y.into_iter().chain(u.into_iter().zip(v).flat_map(<[u8; 2]>::from)).collect()
    }
}

impl Deref for Picture {
    type Target = RgbImage;

    fn deref(&self) -> &RgbImage {
        &self.0
    }
}

fn pixel_box(x: u32, y: u32) -> BoundingBox {
    BoundingBox::new(x as f32, y as f32, 1.0, 1.0)
}

fn quantized(shade: Shade) -> Rgb<u8> {
    Rgb(shade.map(|value| (value + 0.5) as u8).into())
}
