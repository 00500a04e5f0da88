//! `rcacf track` on the stacks of microscopes, whose pages are channels and slices as well as moments.

use std::fs::File;
use std::io::Cursor;

use tempfile::{TempDir, tempdir};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::footage::command::{Ended, Run, track};
use crate::footage::{HEIGHT, WIDTH, counts, write};

const FRAMES: u32 = 8;

/// A frame's index, or None for a blank page.
type Page = Option<u32>;

fn pixels(page: Page) -> Vec<u16> {
    page.map_or(vec![0; (WIDTH * HEIGHT) as usize], |index| counts(index, 8000).into_raw())
}

fn stack(description: &str, pages: impl IntoIterator<Item = Page>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut file = TiffEncoder::new(&mut bytes).unwrap();
    for page in pages {
        let mut image = file.new_image::<colortype::Gray16>(WIDTH, HEIGHT).unwrap();
        image.encoder().write_tag(Tag::ImageDescription, description).unwrap();
        image.write_data(&pixels(page)).unwrap();
    }
    bytes.into_inner()
}

fn run(stack: &[u8], options: &[&str]) -> Ended {
    let root = tempdir().unwrap();
    write(root.path().join("stack.tif"), stack);
    track(root.path(), "stack.tif", options).run()
}

/// Each moment has `count` pages, of which only one shows the scene.
fn interleaved(count: u32, shown: u32) -> impl Iterator<Item = Page> {
    (0..FRAMES * count).map(move |page| (page % count == shown).then_some(page / count))
}

fn ome(images: &[String]) -> String {
    let images = String::from_iter(images.iter().map(|pixels| format!("<Image>{pixels}</Image>")));
    format!(
        r#"<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="a">{images}</OME>"#
    )
}

#[test]
fn an_imagej_hyperstack_asks_for_a_channel_and_a_slice_and_has_its_own_times() {
    let description =
        "ImageJ=1.54\nimages=48\nchannels=2\nslices=3\nframes=8\nfinterval=250\ntunit=ms";
    let file = stack(description, interleaved(6, 3));
    assert_eq!(run(&file, &[]).fails_with(&["3 slices", "--slice"]).stdout, "");
    run(&file, &["--slice=2"]).fails_with(&["2 channels", "--channel"]);
    run(&file, &["--slice=2", "--channel=3"]).fails_with(&["no channel 3"]);
    run(&file, &["--slice=2", "--channel=2"]).succeeds().has_interval(0.25).follows(1..=FRAMES);
    run(&file, &["--slice=2", "--channel=2", "--fps=2"]).succeeds().has_interval(0.5);
}

#[test]
fn the_slices_of_a_lone_moment_are_frames_with_a_message() {
    let file = stack("ImageJ=1.54\nimages=8\nslices=8", interleaved(1, 0));
    run(&file, &[]).warns_of("8 slices are taken for frames").follows(1..=FRAMES);
}

#[test]
fn an_ome_stack_is_read_in_its_own_order() {
    let pixels = |order, more: &str| {
        format!(r#"<Pixels DimensionOrder="{order}" SizeC="2" SizeZ="1" SizeT="8" {more}</Pixels>"#)
    };
    let timed = pixels("XYCZT", r#"TimeIncrement="2" TimeIncrementUnit="min"><TiffData/>"#);
    let file = stack(&ome(std::slice::from_ref(&timed)), interleaved(2, 1));
    run(&file, &[]).fails_with(&["2 channels", "--channel"]);
    run(&file, &["--channel=2"]).succeeds().has_interval(120.0).follows(1..=FRAMES);

    let by_channel = (0..2 * FRAMES).map(|page| page.checked_sub(FRAMES));
    let file = stack(&ome(&[pixels("XYTZC", "><TiffData/>")]), by_channel);
    assert!(run(&file, &["--channel=2"]).succeeds().follows(1..=FRAMES).assumed_times.is_some());

    // The pages run backwards, and the first channel is in another file.
    let listed = (0..FRAMES).map(|t| {
        format!(
            r#"<TiffData IFD="{t}" FirstT="{t}"><UUID>b</UUID></TiffData>
            <TiffData IFD="{}" FirstC="1" FirstT="{t}"><UUID>a</UUID></TiffData>
            <Plane TheC="1" TheZ="0" TheT="{t}" DeltaT="{}"/>"#,
            FRAMES - 1 - t,
            3 * t
        )
    });
    let description = ome(&[pixels("XYCZT", &format!(">{}", String::from_iter(listed)))]);
    let file = stack(&description, (0..FRAMES).rev().map(Some));
    run(&file, &[]).succeeds().has_interval(3.0).follows(1..=FRAMES);

    let second = timed.replace("<TiffData/>", r#"<TiffData IFD="16" PlaneCount="16"/>"#);
    let file = stack(&ome(&[timed, second]), interleaved(2, 2).chain(interleaved(2, 0)));
    run(&file, &["--channel=1"]).fails_with(&["2 series", "--series"]);
    run(&file, &["--channel=1", "--series=2"]).succeeds().follows(1..=FRAMES);
}

fn folder_of(files: impl Fn(u32) -> Vec<(String, Vec<u8>)>) -> TempDir {
    let root = tempdir().unwrap();
    (0..FRAMES).flat_map(files).for_each(|(name, bytes)| write(root.path().join(name), bytes));
    root
}

#[test]
fn a_folder_gives_a_row_for_each_moment() {
    let root = folder_of(|t| {
        let file = |channel, page| (format!("t{t:03}_c{channel}.tif"), stack("", [page]));
        vec![file(1, None), file(2, Some(t))]
    });
    track(root.path(), ".", &[]).run().fails_with(&["t000_c2.tif", "channel", "--pattern"]);
    track(root.path(), ".", &["--pattern=*_c2.tif"]).run().succeeds().follows(1..=FRAMES);

    let description = "ImageJ=1.54\nimages=2\nslices=2\nfinterval=5";
    let root = folder_of(|t| vec![(format!("t{t}.tif"), stack(description, [None, Some(t)]))]);
    track(root.path(), ".", &[]).run().fails_with(&["t0.tif", "--slice"]);
    track(root.path(), ".", &["--slice=2"]).run().succeeds().has_interval(5.0).follows(1..=FRAMES);
}

#[test]
fn imagejs_layout_for_large_files_gives_every_plane_that_is_there() {
    let mut bytes = Cursor::new(Vec::new());
    let mut file = TiffEncoder::new(&mut bytes).unwrap();
    let mut directory = file.image_directory().unwrap();
    let start = 1000;
    for (tag, value) in [
        (Tag::ImageWidth, WIDTH),
        (Tag::ImageLength, HEIGHT),
        (Tag::StripOffsets, start),
        (Tag::StripByteCounts, 2 * WIDTH * HEIGHT),
    ] {
        directory.write_tag(tag, value).unwrap();
    }
    directory.write_tag(Tag::BitsPerSample, 16u16).unwrap();
    directory.write_tag(Tag::PhotometricInterpretation, 1u16).unwrap();
    directory.write_tag(Tag::ImageDescription, "ImageJ=1.54\nimages=8\nframes=8").unwrap();
    directory.finish().unwrap();
    let mut bytes = bytes.into_inner();
    bytes.resize(start as usize, 0);
    bytes.extend(interleaved(1, 0).flat_map(pixels).flat_map(u16::to_ne_bytes));

    run(&bytes, &[]).succeeds().follows(1..=FRAMES);
    run(&bytes[..bytes.len() * 7 / 10], &[])
        .fails_with(&["page 6", "stack.tif", "cut short"])
        .follows(1..=5);
}

#[test]
fn a_cut_stack_is_an_error_that_keeps_its_rows() {
    for description in ["", "ImageJ=1.54\nimages=8\nframes=8"] {
        let file = stack(description, interleaved(1, 0));
        run(&file[..file.len() * 7 / 10], &[])
            .fails_with(&["page 6", "stack.tif", "cut short"])
            .follows(1..=5);
    }
}

#[test]
fn a_mask_is_no_frame() {
    let root = tempdir().unwrap();
    let mut file = TiffEncoder::new(File::create(root.path().join("masked.tif")).unwrap()).unwrap();
    for (page, kind) in interleaved(2, 0).zip([0u32, 4].into_iter().cycle()) {
        let mut image = file.new_image::<colortype::Gray16>(WIDTH, HEIGHT).unwrap();
        image.encoder().write_tag(Tag::NewSubfileType, kind).unwrap();
        image.write_data(&pixels(page)).unwrap();
    }
    track(root.path(), "masked.tif", &[]).run().succeeds().follows(1..=FRAMES);
}
