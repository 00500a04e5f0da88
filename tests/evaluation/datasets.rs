//! Data sets, as they are shipped, are read into the right frames and boxes.

use std::ops::RangeInclusive;
use std::path::Path;

use rcacf::BoundingBox;
use rcacf::eval::otb::{Attribute, Subset};
use rcacf::eval::{
    MAX_TEXT_BYTES, Target, find_named_targets, find_targets, list_images, read_image,
};
use tempfile::tempdir;

use crate::footage;
use crate::footage::{assert_holds, write};

/// Empty files serve, since finding targets decodes nothing.
fn touch_frames(folder: impl AsRef<Path>, numbers: RangeInclusive<usize>) {
    numbers.for_each(|number| write(folder.as_ref().join(format!("{number:04}.jpg")), ""));
}

/// Rows whose x is their number.
fn numbered_rows(numbers: RangeInclusive<usize>) -> String {
    numbers.map(|number| format!("{number}\t5\t10\t20\r\n")).collect()
}

fn otb_sequence(folder: &Path, frames: RangeInclusive<usize>, rows: RangeInclusive<usize>) {
    touch_frames(folder.join("img"), frames);
    write(folder.join("groundtruth_rect.txt"), numbered_rows(rows));
}

/// The name, the first frame's file, the number of frames, and the first box's x.
fn outline(target: &Target) -> (&str, &str, usize, f32) {
    let first = target.frames()[0].file_name().unwrap().to_str().unwrap();
    (target.name(), first, target.frames().len(), target.truth()[0].unwrap().x)
}

#[test]
fn the_official_otb_download_is_cut_to_its_scored_frames() {
    let root = tempdir().unwrap();
    let folder = |name| root.path().join(name);
    otb_sequence(&folder("David"), 1..=770, 300..=770);
    otb_sequence(&folder("Tiger1"), 1..=354, 1..=354);
    otb_sequence(&folder("Football1"), 1..=81, 1..=74);
    otb_sequence(&folder("BlurCar3"), 3..=359, 3..=359);
    otb_sequence(&folder("__MACOSX/David"), 1..=2, 1..=1);
    touch_frames(folder("Human4/img"), 1..=667);
    write(folder("Human4/groundtruth_rect.1.txt"), "");
    write(folder("Human4/groundtruth_rect.2.txt"), numbered_rows(1..=667));
    touch_frames(folder("Jogging/img"), 1..=307);
    write(folder("Jogging/groundtruth_rect.1.txt"), numbered_rows(1..=307));
    write(folder("Jogging/groundtruth_rect.2.txt"), numbered_rows(11..=317));

    let targets = find_targets(root.path()).unwrap();
    let expected = [
        ("BlurCar3", "0003.jpg", 357, 2.0),
        ("David", "0300.jpg", 471, 299.0),
        ("Football1", "0001.jpg", 74, 0.0),
        ("Human4-2", "0001.jpg", 667, 0.0),
        ("Jogging-1", "0001.jpg", 307, 0.0),
        ("Jogging-2", "0001.jpg", 307, 10.0),
        ("Tiger1", "0006.jpg", 349, 5.0),
    ];
    assert_eq!(Vec::from_iter(targets.iter().map(outline)), expected);
    assert_eq!(Subset::Otb100.missing_from(&targets).len(), 93);
    assert!(targets[3].is_named("human4") && targets[5].is_named("Jogging.2"));
    assert!(Attribute::Occlusion.applies_to(&targets[1]));
    assert!(!Attribute::Occlusion.applies_to(&targets[0]));
}

#[test]
fn a_copy_that_is_already_cut_is_not_cut_again() {
    let root = tempdir().unwrap();
    otb_sequence(&root.path().join("david"), 1..=471, 300..=770);
    otb_sequence(&root.path().join("Tiger1"), 1..=349, 6..=354);
    let targets = find_targets(root.path()).unwrap();
    let expected = [("David", "0001.jpg", 471, 299.0), ("Tiger1", "0001.jpg", 349, 5.0)];
    assert_eq!(Vec::from_iter(targets.iter().map(outline)), expected);
}

#[test]
fn part_of_a_sequence_does_not_count_towards_a_subset() {
    let root = tempdir().unwrap();
    otb_sequence(&root.path().join("Deer"), 1..=70, 1..=70);
    let targets = find_targets(root.path()).unwrap();
    assert!(Subset::Tb50.missing_from(&targets).contains(&"Deer"));
    let sizes = [Subset::Otb2013, Subset::Tb50, Subset::Otb100].map(|set| set.entries().count());
    assert_eq!(sizes, [51, 50, 100]);
}

#[test]
fn the_other_layouts_are_read_with_their_ranges_and_absences() {
    let root = tempdir().unwrap();
    let path = |name| root.path().join(name);
    touch_frames(path("vot/color"), 0..=3);
    write(path("vot/groundtruth.txt"), "5,1,9,4,6,8,2,5\nnan,nan,nan,nan\n1,2,3,4");
    touch_frames(path("got"), 1..=3);
    write(path("got/groundtruth.txt"), numbered_rows(1..=3));
    write(path("got/absence.label"), "0\n0\n1\n");
    touch_frames(path("cat/cat-1/img"), 1..=3);
    write(path("cat/cat-1/groundtruth.txt"), numbered_rows(1..=3));
    write(path("cat/cat-1/full_occlusion.txt"), "0,1,0");
    write(path("cat/cat-1/out_of_view.txt"), "0,0,1");
    touch_frames(path("Temple/img"), 1..=9);
    write(path("Temple/Temple_gt.txt"), numbered_rows(4..=6));
    write(path("Temple/Temple_frames.txt"), "4,6");

    let targets = find_targets(root.path()).unwrap();
    let expected = [
        ("cat-1", "0001.jpg", 3, 0.0),
        ("got", "0001.jpg", 3, 0.0),
        ("Temple", "0004.jpg", 3, 3.0),
        ("vot", "0001.jpg", 3, 2.0),
    ];
    assert_eq!(Vec::from_iter(targets.iter().map(outline)), expected);
    let present = targets.iter().map(|t| Vec::from_iter(t.truth().iter().map(Option::is_some)));
    let expected = [[true, false, false], [true, true, false], [true; 3], [true, false, true]];
    assert_eq!(Vec::from_iter(present), expected);
}

#[test]
fn the_parts_of_a_uav123_video_are_its_ranges_of_frames() {
    for (set, second_starts) in [("UAV123", 415), ("UAV123_10fps", 139)] {
        let root = tempdir().unwrap();
        let path = |part: &str, name: &str| root.path().join(part).join(set).join(name);
        touch_frames(path("data_seq", "car16"), 1..=second_starts + 2);
        touch_frames(path("data_seq", "car1_s"), 1..=2);
        write(path("anno", "car16_1.txt"), numbered_rows(1..=second_starts));
        write(path("anno", "car16_2.txt"), "7,7,7,7\nNaN,NaN,NaN,NaN\n1,1,1,1");
        write(path("anno", "car1_s.txt"), numbered_rows(1..=2));
        write(path("anno", "att/car1_s.txt"), "0,1,0");
        let second = format!("{second_starts:04}.jpg");
        let expected = [
            ("car1_s", "0001.jpg", 2, 0.0),
            ("car16_1", "0001.jpg", second_starts, 0.0),
            ("car16_2", &second, 3, 6.0),
        ];
        let targets = find_targets(root.path()).unwrap();
        assert_eq!(Vec::from_iter(targets.iter().map(outline)), expected);
    }
}

#[test]
fn a_split_without_truth_is_named_and_harms_no_target_that_is_asked_for() {
    let root = tempdir().unwrap();
    touch_frames(root.path().join("test/GOT-10k_Test_000001"), 1..=3);
    write(root.path().join("test/GOT-10k_Test_000001/groundtruth.txt"), "1,2,3,4");
    assert_holds(find_targets(root.path()).unwrap_err(), "no truth after the first frame");

    touch_frames(root.path().join("bare/img"), 1..=3);
    otb_sequence(&root.path().join("Good"), 1..=2, 1..=2);
    let targets = find_named_targets(root.path(), &["good"]).unwrap();
    assert_eq!(Vec::from_iter(targets.iter().map(Target::name)), ["Good"]);
}

#[test]
fn a_series_is_listed_whole_and_in_order_and_anything_else_is_refused() {
    let listed = |names: &[String]| {
        let root = tempdir().unwrap();
        let paths =
            Vec::from_iter(names.iter().map(|name| root.path().join(format!("{name}.png"))));
        paths.iter().for_each(|path| write(path, ""));
        list_images(root.path()).map(|listed| listed == paths).map_err(|error| error.to_string())
    };
    let counted = |name: fn(u32) -> String| Vec::from_iter((0..250).map(name));
    let split = |names: &str| Vec::from_iter(names.split(' ').map(str::to_owned));
    for names in [
        counted(|n| format!("frame{n}_{:.2}s", f64::from(n) / 30.0)),
        counted(|n| format!("shot{n}_t{}ms", 33 * n)),
        counted(|n| format!("{}", (f64::from(n) / 0.03).round() / 1000.0)),
        counted(|n| format!("cam1_{n}")),
        counted(|n| format!("take1.{n}")),
        counted(|n| format!("2024-01-01 12-{:02}-{:02}", n / 60, n % 60)),
        split("17 17.067 17.1 17.133 100.5"),
        split("20240101T115959_9 20240101T120000_0 20240101T120000_1 20240101T120001_0"),
        split("f1.rf.a9c f2.rf.77b f3.rf.e01 f10.rf.d4f"),
    ] {
        assert_eq!(listed(&names), Ok(true), "{names:?}");
    }
    for (names, named) in [
        ("cam1_1 cam1_2 cam2_1 cam2_2", "cam1_2"),
        ("t000_c1 t000_c2 t001_c1 t001_c2", "t000_c2"),
        ("t01z01c01 t01z02c01 t02z01c01", "t01z02c01"),
        ("1 1_mask 2 2_mask", "1_mask"),
        ("1_rgb 2_depth 3_rgb", "2_depth"),
        ("1 2 preview", "preview"),
        ("01 1 2", "01"),
    ] {
        assert_holds(listed(&split(names)).unwrap_err(), &format!("\"{named}.png\""));
    }
}

#[test]
fn truth_saved_on_windows_gives_the_same_box() {
    let root = tempdir().unwrap();
    touch_frames(root.path().join("IMG"), 1..=1);
    let text = "\u{feff}1;2;3;4\r\n";
    for bytes in
        [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        write(root.path().join("GroundTruth_rect.TXT"), bytes);
        let targets = find_targets(root.path()).unwrap();
        assert_eq!(targets[0].truth(), [Some(BoundingBox::new(0.0, 1.0, 3.0, 4.0))]);
    }
}

#[test]
fn a_damaged_data_set_is_refused_with_the_file_and_the_cause() {
    let root = tempdir().unwrap();
    let refusal = || find_targets(root.path()).unwrap_err();
    assert_holds(refusal(), "no folder here holds");
    touch_frames(root.path().join("a/Ball/img"), 1..=2);
    assert_holds(refusal(), "Ball: the folder holds frames, but no truth");

    let truth = root.path().join("a/Ball/groundtruth_rect.txt");
    for (text, cause) in [
        ("1,2,3,4", "1 rows of truth, but 2 frames"),
        ("0,0,0,0\n1,2,3,4", "the first row has no box"),
        ("1,2,3,4\n1,2,x,4", "line 2: \"x\" is not a number"),
    ] {
        write(&truth, text);
        assert_holds(refusal(), &format!("groundtruth_rect.txt: {cause}"));
    }
    std::fs::File::create(&truth).unwrap().set_len(MAX_TEXT_BYTES + 1).unwrap();
    assert_holds(refusal(), "above the limit");

    write(&truth, numbered_rows(1..=2));
    otb_sequence(&root.path().join("b/ball"), 1..=2, 1..=2);
    assert_holds(refusal(), "two targets are named Ball");
}

#[test]
fn images_are_listed_in_natural_order_without_other_files() {
    let root = tempdir().unwrap();
    let frames = ["frame2.PNG", "Frame09.jpg", "FRAME10.JPEG", "frame100.bmp"];
    for name in frames.iter().chain(&["._frame1.jpg", "notes1.txt", "5.png/x"]) {
        write(root.path().join(name), "");
    }
    assert_eq!(list_images(root.path()).unwrap(), frames.map(|name| root.path().join(name)));
}

#[test]
fn a_jpeg_is_turned_as_its_exif_tag_says() {
    use image::ImageEncoder;

    let root = tempdir().unwrap();
    let path = root.path().join("1.jpg");
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(std::fs::File::create(&path).unwrap());
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    encoder.write_image(&[90; 16 * 8], 16, 8, image::ExtendedColorType::L8).unwrap();
    let image = read_image(path).unwrap();
    assert_eq!((image.width(), image.height()), (8, 16));
}

#[test]
#[ignore = "needs Couple and KiteSurf, as OTB ships them, in RCACF_OTB_ORIGINAL"]
fn sequences_as_otb_ships_them_are_read_whole() {
    let targets = find_targets(footage::real("RCACF_OTB_ORIGINAL")).unwrap();
    for (name, frame_count) in [("Couple", 140), ("KiteSurf", 84)] {
        let target = targets.iter().find(|target| target.name() == name).unwrap();
        assert!(Subset::Otb100.contains(target));
        let widths = Vec::from_iter(target.frames().iter().map(|p| read_image(p).unwrap().width()));
        assert_eq!(widths, vec![widths[0]; frame_count]);
    }
}
