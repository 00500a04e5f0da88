//! One clip gives one track, however its pixels are laid out.

use rcacf::PixelFormat::{self, Bgr8, Bgra8, Gray8, Rgb8, Rgba8};
use rcacf::{Estimate, Frame, Plane, Result, Tracker};

use crate::cases::*;
use crate::scene::{Palette, Picture, START, Scene, stroll};

const WIDTH: u32 = 161;
const HEIGHT: u32 = 121;
const FRAMES: usize = 20;

/// A clip with odd sides. The target is near enough to the edges for the window to cross them.
struct Clip<'a> {
    case: &'a Case<'a>,
    pictures: Vec<Picture>,
}

impl<'a> Clip<'a> {
    fn new(case: &'a Case, palette: Palette) -> Self {
        Self { case, pictures: Scene::with_size(case.seed, palette, WIDTH, HEIGHT).clip(FRAMES) }
    }

    /// The track when each picture is encoded to a buffer, which a frame then borrows.
    fn track<B>(
        &self,
        encode: impl FnMut(&Picture) -> B,
        borrow: impl Fn(&B) -> Result<Frame<'_>>,
    ) -> Vec<Estimate> {
        let buffers: Vec<B> = self.pictures.iter().map(encode).collect();
        let frames: Vec<_> = buffers.iter().map(|buffer| borrow(buffer).unwrap()).collect();
        let mut tracker = Tracker::init(&frames[0], START, &self.case.config).unwrap();
        let track = frames[1..].iter().map(|frame| tracker.update(frame).unwrap()).collect();
        assert_holds(tracker.estimate(), stroll(FRAMES - 1));
        track
    }

    fn packed_track(&self, format: PixelFormat) -> Vec<Estimate> {
        self.track(|picture| picture.packed(format), |b| Frame::new(b, WIDTH, HEIGHT, format))
    }

    fn thermal_track(&self) -> Vec<Estimate> {
        self.track(Picture::thermal, |counts| Frame::gray16(counts, WIDTH, HEIGHT))
    }

    fn nv12_track(&self) -> Vec<Estimate> {
        self.track(Picture::nv12, |bytes| Frame::nv12(bytes, WIDTH, HEIGHT))
    }
}

/// Puts junk between the rows, and none after the last.
fn padded<T: Copy>(values: &[T], row_len: usize, stride: usize, junk: T) -> Vec<T> {
    values.chunks(row_len).collect::<Vec<_>>().join(&vec![junk; stride - row_len][..])
}

#[track_caller]
fn assert_close(track: &[Estimate], reference: &[Estimate], pixels: f32) {
    let pairs = || track.iter().zip(reference);
    let worst = pairs().map(|(a, b)| difference(a.bbox, b.bbox)).fold(0.0, f32::max);
    assert!(worst < pixels, "the boxes differ by up to {worst:.3} px");
    assert!(pairs().all(|(a, b)| a.status == b.status), "the statuses differ");
}

#[test]
fn grey_tracks_as_three_equal_channels_do() {
    on_many_scenes(|case| {
        let clip = Clip::new(case, Palette::Grey);
        assert_close(&clip.packed_track(Gray8), &clip.packed_track(Rgb8), 0.1);
    });
}

#[test]
fn channel_order_and_alpha_change_nothing() {
    on_two_scenes(|case| {
        let clip = Clip::new(case, case.palette);
        let reference = clip.packed_track(Rgb8);
        for format in [Bgr8, Rgba8, Bgra8] {
            assert_eq!(clip.packed_track(format), reference, "{format:?}");
        }
    });
}

#[test]
fn the_format_may_change_between_frames() {
    in_each_preset(|case| {
        let clip = Clip::new(case, case.palette);
        let mut formats = [Bgra8, Rgb8, Bgr8, Rgba8].into_iter().cycle();
        let mixed = clip.track(
            |picture| formats.next().map(|format| (picture.packed(format), format)).unwrap(),
            |(bytes, format)| Frame::new(bytes, WIDTH, HEIGHT, *format),
        );
        assert_eq!(mixed, clip.packed_track(Rgb8));
    });
}

#[test]
fn row_padding_changes_nothing() {
    in_each_preset(|case| {
        let clip = Clip::new(case, case.palette);
        for format in [Gray8, Rgb8, Bgr8, Rgba8, Bgra8] {
            let [row_len, stride] = [161, 192].map(|pixels| pixels * format.bytes_per_pixel());
            let track = clip.track(
                |picture| padded(&picture.packed(format), row_len, stride, 0xA5),
                |bytes| Frame::with_stride(bytes, WIDTH, HEIGHT, stride, format),
            );
            assert_eq!(track, clip.packed_track(format), "{format:?}");
        }
        let thermal = clip.track(
            |picture| padded(&picture.thermal(), 161, 192, u16::MAX),
            |counts| Frame::gray16_with_stride(counts, WIDTH, HEIGHT, 192),
        );
        assert_eq!(thermal, clip.thermal_track());
    });
}

#[test]
fn a_narrow_thermal_range_tracks_as_the_stretched_clip_does() {
    on_many_scenes(|case| {
        let clip = Clip::new(case, Palette::Grey);
        assert_close(&clip.thermal_track(), &clip.packed_track(Gray8), 0.5);
    });
}

#[test]
fn nv12_with_odd_sides_tracks_as_rgb_does() {
    on_many_scenes(|case| {
        let clip = Clip::new(case, case.palette);
        assert_close(&clip.nv12_track(), &clip.packed_track(Rgb8), 0.5);
    });
}

#[test]
fn yuyv_and_padded_uyvy_track_alike_and_as_rgb_does() {
    const ROW: usize = 2 * (WIDTH as usize + 1);
    on_two_scenes(|case| {
        let clip = Clip::new(case, case.palette);
        let yuyv = clip.track(Picture::yuyv, |bytes| Frame::yuyv(bytes, WIDTH, HEIGHT, ROW));
        assert_close(&yuyv, &clip.packed_track(Rgb8), 0.5);
        let swapped = |picture: &Picture| {
            Vec::from_iter(picture.yuyv().chunks(2).flat_map(|pair| [pair[1], pair[0]]))
        };
        let uyvy = clip.track(
            |picture| padded(&swapped(picture), ROW, 400, 255),
            |bytes| Frame::uyvy(bytes, WIDTH, HEIGHT, 400),
        );
        assert_eq!(uyvy, yuyv);
    });
}

#[test]
fn i420_and_padded_planes_track_exactly_as_nv12_does() {
    in_each_preset(|case| {
        let clip = Clip::new(case, case.palette);
        let whole = clip.track(|p| p.yuv420().concat(), |bytes| Frame::i420(bytes, WIDTH, HEIGHT));
        let three_planes = clip.track(
            |picture| {
                let [y, u, v] = picture.yuv420();
                [padded(&y, 161, 192, 255), padded(&u, 81, 96, 0), padded(&v, 81, 83, 255)]
            },
            |[y, u, v]| {
                let (y, u, v) = (Plane::new(y, 192), Plane::new(u, 96), Plane::new(v, 83));
                Frame::i420_planes(y, u, v, WIDTH, HEIGHT)
            },
        );
        let two_planes = clip.track(
            |picture| {
                let bytes = picture.nv12();
                let (y, uv) = bytes.split_at((WIDTH * HEIGHT) as usize);
                [padded(y, 161, 192, 255), padded(uv, 162, 175, 0)]
            },
            |[y, uv]| Frame::nv12_planes(Plane::new(y, 192), Plane::new(uv, 175), WIDTH, HEIGHT),
        );
        let reference = clip.nv12_track();
        for track in [whole, three_planes, two_planes] {
            assert_eq!(track, reference);
        }
    });
}

#[cfg(feature = "image")]
#[test]
fn image_buffers_track_as_their_bytes_do() {
    use image::{DynamicImage, GrayImage, ImageBuffer, Luma, RgbImage, RgbaImage};

    fn assert_tracks_as<I>(clip: &Clip, reference: &[Estimate], encode: impl Fn(&Picture) -> I)
    where
        I: Into<DynamicImage>,
        for<'a> &'a I: TryInto<Frame<'a>, Error = rcacf::Error>,
    {
        assert_eq!(clip.track(&encode, |buffer| buffer.try_into()), reference);
        let dynamic = |picture: &Picture| -> DynamicImage { encode(picture).into() };
        assert_eq!(clip.track(dynamic, |image| Frame::try_from(image)), reference);
    }

    in_each_preset(|case| {
        let clip = &Clip::new(case, case.palette);
        assert_tracks_as::<RgbImage>(clip, &clip.packed_track(Rgb8), |p| RgbImage::clone(p));
        assert_tracks_as::<RgbaImage>(clip, &clip.packed_track(Rgba8), |picture| {
            RgbaImage::from_raw(WIDTH, HEIGHT, picture.packed(Rgba8)).unwrap()
        });
        assert_tracks_as::<GrayImage>(clip, &clip.packed_track(Gray8), |picture| {
            GrayImage::from_raw(WIDTH, HEIGHT, picture.packed(Gray8)).unwrap()
        });
        assert_tracks_as::<ImageBuffer<Luma<u16>, Vec<u16>>>(clip, &clip.thermal_track(), |p| {
            ImageBuffer::from_raw(WIDTH, HEIGHT, p.thermal()).unwrap()
        });
    });
    assert_mentions(&Frame::try_from(&DynamicImage::new_rgb32f(4, 4)).unwrap_err(), &["Rgb32F"]);
}
