//! `rcacf track` on the files of thermal cameras and microscopes, and on untidy folders.

use std::fs::{self, File};
use std::path::Path;

use image::DynamicImage;
use tempfile::tempdir;
use tiff::encoder::colortype::{self, ColorType};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::footage;
use crate::footage::command::{Run, track};
use crate::footage::{HEIGHT, WIDTH, counts, write, write_counts, write_frames};

const FRAMES: u32 = 8;

#[test]
fn deep_counts_give_the_track_of_sixteen_bit_grey_in_any_container() {
    let root = tempdir().unwrap();
    write_counts(&root.path().join("grey"), FRAMES);
    let run = |input| track(root.path(), input, &[]).run().succeeds().follows(1..=FRAMES).rows();
    let expected = run("grey");

    fs::create_dir(root.path().join("rgb")).unwrap();
    for index in 0..FRAMES {
        let rgb = DynamicImage::from(counts(index, 8000)).into_rgb16();
        rgb.save(root.path().join(format!("rgb/{index}.png"))).unwrap();
    }
    assert_eq!(run("rgb"), expected);

    for (colors, chroma_share) in [("mono", 0), ("420p", 2), ("444p", 8)] {
        for bits in [9, 10, 12, 14, 16] {
            let mut stream = format!("YUV4MPEG2 W{WIDTH} H{HEIGHT} C{colors}{bits}\n").into_bytes();
            let chroma = vec![1 << (bits - 1); (WIDTH * HEIGHT * chroma_share / 4) as usize];
            for index in 0..FRAMES {
                let luma = counts(index, if bits < 14 { 300 } else { 8000 });
                stream.extend(b"FRAME\n");
                stream.extend(luma.iter().chain(&chroma).flat_map(|count| count.to_le_bytes()));
            }
            write(root.path().join("clip.y4m"), stream);
            for ((_, bbox), (_, expected)) in run("clip.y4m").iter().zip(&expected) {
                assert!(bbox.iou(expected) > 0.999, "{colors}{bits}: {bbox}, not {expected}");
            }
        }
    }
}

#[test]
fn deep_counts_are_stretched_in_the_rendering() {
    let root = tempdir().unwrap();
    write_counts(&root.path().join("clip"), 1);
    track(root.path(), "clip", &["--render", "out"]).run().succeeds();
    let shown = image::open(root.path().join("out/rcacf-000001.png")).unwrap().into_rgb8();
    let greys = shown.pixels().filter(|pixel| pixel[0] == pixel[1]).map(|pixel| pixel[0]);
    assert!(greys.clone().max().unwrap() - greys.min().unwrap() > 200);
}

/// A page for each frame, with a thumbnail after the first.
fn write_tiff<C: ColorType>(path: &Path, sample: impl Fn(u16) -> C::Inner, palette: Option<&[u16]>)
where
    [C::Inner]: TiffValue,
{
    let mut file = TiffEncoder::new(File::create(path).unwrap()).unwrap();
    for index in 0..FRAMES {
        let mut page = file.new_image::<C>(WIDTH, HEIGHT).unwrap();
        if let Some(palette) = palette {
            page.encoder().write_tag(Tag::PhotometricInterpretation, 3u16).unwrap();
            page.encoder().write_tag(Tag::ColorMap, palette).unwrap();
        }
        page.write_data(&Vec::from_iter(counts(index, 0).iter().map(|&count| sample(count))))
            .unwrap();
        if index == 0 {
            let mut thumbnail = file.new_image::<C>(1, 1).unwrap();
            thumbnail.encoder().write_tag(Tag::NewSubfileType, 1u32).unwrap();
            thumbnail.write_data(&[sample(0)]).unwrap();
        }
    }
}

#[test]
fn a_tiff_gives_a_row_for_each_page_whatever_its_samples() {
    let root = tempdir().unwrap();
    let path = &root.path().join("stack.TIF");
    let check = || {
        for input in ["stack.TIF", "."] {
            track(root.path(), input, &[]).run().succeeds().follows(1..=FRAMES);
        }
    };
    write_tiff::<colortype::Gray16>(path, |count| 8000 + count, None);
    check();
    write_tiff::<colortype::GrayI16>(path, |count| count as i16 - 40, None);
    check();
    write_tiff::<colortype::GrayI32>(path, |count| i32::from(count) - 1_000_000, None);
    check();
    write_tiff::<colortype::Gray32Float>(path, |count| 293.0 + f32::from(count) / 50.0, None);
    check();
    // The indices are scrambled, so only their colours show the target.
    let palette =
        Vec::from_iter((0..768).map(|index| index % 256 * 171 % 256 * 257_u32).map(|v| v as u16));
    write_tiff::<colortype::Gray8>(path, |count| (count * 3) as u8, Some(&palette));
    check();
    let shown = rcacf::eval::read_image(path).unwrap().into_rgb8();
    assert_eq!(u16::from(shown[(35, 45)][0]), counts(0, 0)[(35, 45)][0]);

    let late = ["track", "stack.TIF", "--box=36,43,24,24", "--start=4"];
    footage::command::rcacf(root.path(), &late).run().succeeds().follows(4..=FRAMES);
}

#[test]
fn a_jpeg_that_a_viewer_shows_gets_its_row_and_one_warning() {
    let root = tempdir().unwrap();
    let path = |number: u32| root.path().join(format!("{number}.jpg"));
    (0..FRAMES).for_each(|index| footage::frame(index).save(path(index + 1)).unwrap());
    for number in [3, 5] {
        let jpeg = fs::read(path(number)).unwrap();
        write(path(number), &jpeg[..jpeg.len() - 2]);
    }
    let run = || track(root.path(), ".", &[]).run();
    run().warns_of("3.jpg: read past damage: the image has no end marker").follows(1..=FRAMES);

    let mut jpeg = fs::read(path(2)).unwrap();
    let near_end = jpeg.len() * 9 / 10;
    jpeg[near_end..][..16].copy_from_slice(&b"\xff\0".repeat(8));
    write(path(2), jpeg);
    run().warns_of("2.jpg: read past damage").follows(1..=FRAMES);
}

#[test]
fn a_folder_with_more_than_its_frames_asks_for_a_pattern() {
    let root = tempdir().unwrap();
    write_frames(root.path(), FRAMES);
    let run = |options| track(root.path(), ".", options).run();
    for strays in [
        &["cam1_background.jpg"][..],
        &["0001.jpg", "0002.jpg"],
        &["0001_mask.png", "0002_mask.png"],
        &["cam2_0001.png", "cam2_0002.png"],
    ] {
        strays.iter().for_each(|name| write(root.path().join(name), ""));
        assert_eq!(run(&[]).fails_with(&["one series", strays[0], "--pattern"]).stdout, "");
        run(&["--pattern", "????.PNG"]).succeeds().follows(1..=FRAMES);
        strays.iter().for_each(|name| fs::remove_file(root.path().join(name)).unwrap());
    }
    run(&["--pattern", "*.tif"]).fails_with(&["no image matches \"*.tif\""]);
}

#[test]
fn the_times_of_images_are_set_by_fps_or_said_to_be_assumed() {
    let root = tempdir().unwrap();
    write_frames(root.path(), FRAMES);
    let run = |options| track(root.path(), ".", options).run().succeeds();
    footage::assert_holds(run(&[]).assumed_times.unwrap(), "assume 30 a second; --fps");
    run(&["--fps", "90"]).has_interval(1.0 / 90.0);
    run(&["--fps", "0.001"]).has_interval(1000.0);
    assert_eq!(run(&["--format", "mot"]).assumed_times, None);
}
