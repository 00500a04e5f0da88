use nalgebra::{Point2, Vector2};

use super::*;
use crate::simd::testing::{bytes, on_each_level, relative_error};

const SIDE: usize = 32;

/// Shrinking, enlarging, turned, and past every edge of a frame of 37 × 23 pixels.
fn regions() -> [RotatedBox; 4] {
    [
        (18.2, 11.6, 90.0, 70.0, 0.0),
        (9.3, 7.1, 11.0, 6.5, 0.0),
        (20.0, 12.0, 30.0, 18.0, 0.7),
        (36.0, 22.5, 9.0, 9.0, -2.0),
    ]
    .map(|(x, y, width, height, angle)| RotatedBox {
        center: Point2::new(x, y),
        size: Vector2::new(width, height),
        angle,
    })
}

/// Bilinear interpolation, one point at a time, in a plane that is `shrink` times smaller than the
/// frame.
fn slow_sample(
    region: &RotatedBox,
    frame: &Frame,
    shrink: u32,
    pixel: impl Fn(usize, usize) -> f64,
) -> Vec<f64> {
    let last = [frame.width(), frame.height()].map(|side| f64::from(side.div_ceil(shrink) - 1));
    let value = |index: usize| {
        let share = Vector2::new(index % SIDE, index / SIDE)
            .map(|at| (at as f32 + 0.5) / SIDE as f32 - 0.5);
        let point = region.point_at(share) / shrink as f32;
        let [x, y] = [0, 1].map(|axis| (f64::from(point[axis]) - 0.5).clamp(0.0, last[axis]));
        let row = |y: f64| {
            let (left, right) =
                (pixel(x as usize, y as usize), pixel(x.ceil() as usize, y as usize));
            left + (right - left) * x.fract()
        };
        row(y) + (row(y.ceil()) - row(y)) * y.fract()
    };
    (0..SIDE * SIDE).map(value).collect()
}

fn assert_samples(frame: &Frame, expected: impl Fn(&RotatedBox) -> Vec<f64>) {
    assert_samples_in(&regions(), frame, expected);
}

fn assert_samples_in(
    regions: &[RotatedBox],
    frame: &Frame,
    expected: impl Fn(&RotatedBox) -> Vec<f64>,
) {
    for &region in regions {
        let sample = || {
            let mut patch = Patch::zeros(SIDE).with_planes();
            patch.sample(frame, &region, Effort::QUICK);
            patch.planes().concat()
        };
        for (level, planes) in on_each_level(sample) {
            let gaps = planes.iter().zip(expected(&region)).map(|(&a, b)| (f64::from(a) - b).abs());
            let error = gaps.fold(0.0, f64::max) * f64::from(WHITE);
            // Luma and chroma are each rounded before they are mixed.
            let levels = if matches!(frame.pixels, Pixels::Yuv { .. }) { 2.0 } else { 0.6 };
            assert!(error < levels, "{level:?} is off by {error} in {region:?} of {frame:?}");
        }
    }
}

#[test]
fn packed_frames_are_interpolated_bilinearly() {
    use PixelFormat::*;
    let formats = [
        (Gray8, [0; 3]),
        (Rgb8, [0, 1, 2]),
        (Bgr8, [2, 1, 0]),
        (Rgba8, [0, 1, 2]),
        (Bgra8, [2, 1, 0]),
    ];
    for (format, order) in formats {
        for (width, height) in [(37, 23), (1, 1), (1, 5), (5, 1)] {
            let (step, stride) = (format.bytes_per_pixel(), 160);
            let pixels = bytes(1, stride * (height - 1) + width * step);
            let frame =
                Frame::with_stride(&pixels, width as u32, height as u32, stride, format).unwrap();
            let plane = |region: &RotatedBox, byte: usize| {
                slow_sample(region, &frame, 1, |x, y| {
                    f64::from(pixels[y * stride + x * step + byte]) / 255.0
                })
            };
            assert_samples(&frame, |region| order.map(|byte| plane(region, byte)).concat());
        }
    }
}

/// The spacing decides how many windows a shuffle takes, and the last row is too short for any.
#[test]
fn columns_are_interpolated_alike_at_every_spacing() {
    let (width, height) = (1024, 6);
    for format in [PixelFormat::Gray8, PixelFormat::Rgb8, PixelFormat::Rgba8] {
        let step = format.bytes_per_pixel();
        let pixels = bytes(7, width * height * step);
        let frame = Frame::new(&pixels, width as u32, height as u32, format).unwrap();
        let regions = (1..=160u8).map(|quarters| {
            let size = Vector2::new(SIDE as f32 * f32::from(quarters) / 4.0, 8.0);
            RotatedBox { center: Point2::new(1030.0 - size.x / 2.0, 3.0), size, angle: 0.0 }
        });
        assert_samples_in(&Vec::from_iter(regions), &frame, |region| {
            let plane = |color: usize| {
                slow_sample(region, &frame, 1, |x, y| {
                    f64::from(pixels[(y * width + x) * step + color % step]) / 255.0
                })
            };
            [0, 1, 2].map(plane).concat()
        });
    }
}

#[test]
fn a_large_region_is_the_mean_of_two_samples_for_each_pixel() {
    [0.0, 0.2].into_iter().for_each(assert_doubled);
}

fn assert_doubled(angle: f32) {
    let pixels = bytes(6, 3 * 400 * 300);
    let frame = Frame::new(&pixels, 400, 300, PixelFormat::Rgb8).unwrap();
    let region =
        RotatedBox { center: Point2::new(210.3, 140.8), size: Vector2::new(330.0, 260.0), angle };
    let sample = |side: usize, effort| {
        let mut patch = Patch::zeros(side).with_planes();
        patch.sample(&frame, &region, effort);
        patch.planes().concat()
    };
    let fine = sample(2 * SIDE, Effort::QUICK);
    let mean = |at: usize| {
        let corner = at / SIDE * 4 * SIDE + at % SIDE * 2;
        [0, 2 * SIDE + 1].map(|step| f64::from(fine[corner + step]) / 2.0).iter().sum()
    };
    let expected: Vec<f64> = (0..3 * SIDE * SIDE).map(mean).collect();
    for (level, planes) in on_each_level(|| sample(SIDE, Effort::FULL)) {
        assert!(relative_error(&planes, &expected) < 1e-3, "{level:?}");
    }
}

#[test]
fn sixteen_bit_frames_are_stretched_to_their_usual_range() {
    let values: Vec<u16> =
        bytes(2, 37 * 23).into_iter().map(|byte| 40_000 + 7 * u16::from(byte)).collect();
    let frame = Frame::gray16(&values, 37, 23).unwrap();
    let Pixels::Deep { black, white, .. } = frame.pixels else { unreachable!() };
    assert!((40_000.0..40_100.0).contains(&black) && (41_700.0..41_800.0).contains(&white));
    let stretched =
        |x: usize, y: usize| f64::from((f32::from(values[y * 37 + x]) - black) / (white - black));
    assert_samples(&frame, |region| slow_sample(region, &frame, 1, stretched).repeat(3));
}

#[test]
fn the_colours_of_a_sixteen_bit_frame_share_one_stretch() {
    let values: Vec<u16> = bytes(7, 3 * 37 * 23).into_iter().map(u16::from).collect();
    let frame = Frame::rgb16(&values, 37, 23).unwrap();
    let Pixels::Deep { black, white, .. } = frame.pixels else { unreachable!() };
    let plane = |region: &RotatedBox, channel: usize| {
        slow_sample(region, &frame, 1, |x, y| {
            f64::from((f32::from(values[3 * (y * 37 + x) + channel]) - black) / (white - black))
        })
    };
    assert_samples(&frame, |region| [0, 1, 2].map(|channel| plane(region, channel)).concat());
}

#[test]
fn planar_frames_are_converted_as_bt601_says() {
    let (luma, u, v) = (bytes(3, 37 * 23), bytes(4, 19 * 12), bytes(5, 19 * 12));
    let interleaved: Vec<u8> = u.iter().zip(&v).flat_map(|(&u, &v)| [u, v]).collect();
    let (i420, nv12) = ([&luma[..], &u, &v].concat(), [luma.clone(), interleaved].concat());
    for frame in [Frame::i420(&i420, 37, 23).unwrap(), Frame::nv12(&nv12, 37, 23).unwrap()] {
        assert_samples(&frame, |region| {
            let luma =
                slow_sample(region, &frame, 1, |x, y| (f64::from(luma[y * 37 + x]) - 16.0) / 219.0);
            let [u, v] = [&u, &v].map(|plane| {
                slow_sample(region, &frame, 2, |x, y| {
                    (f64::from(plane[y * 19 + x]) - 128.0) / 224.0
                })
            });
            let plane = |(of_u, of_v): (f64, f64)| -> Vec<f64> {
                (0..luma.len())
                    .map(|at| (luma[at] + of_u * u[at] + of_v * v[at]).clamp(0.0, 1.0))
                    .collect()
            };
            [(0.0, 1.402), (-0.344_136, -0.714_136), (1.772, 0.0)].map(plane).concat()
        });
    }
}

#[test]
fn a_rough_patch_of_a_large_region_holds_the_nearest_pixels() {
    let pixels = bytes(8, 3 * 96 * 96);
    let frame = Frame::new(&pixels, 96, 96, PixelFormat::Rgb8).unwrap();
    let middle = |at: usize| {
        let (color, row, column) = (at / (SIDE * SIDE), at / SIDE % SIDE, at % SIDE);
        f64::from(pixels[3 * ((3 * row + 1) * 96 + 3 * column + 1) + color]) / 255.0
    };
    let expected = Vec::from_iter((0..3 * SIDE * SIDE).map(middle));
    let sample = || {
        let mut patch = Patch::zeros(SIDE).with_planes();
        patch.sample(&frame, &BoundingBox::new(0.4, -0.4, 96.0, 96.0).into(), Effort::ROUGH);
        patch.planes().concat()
    };
    for (level, planes) in on_each_level(sample) {
        assert!(relative_error(&planes, &expected) < 1.0 / f64::from(WHITE), "{level:?}");
    }
}
