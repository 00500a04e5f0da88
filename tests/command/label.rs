//! `rcacf track --keyframes`, and the formats that labelling tools read.

use std::fs;
use std::process::{Command, Stdio};

use crate::footage::command::{Ended, Run, on_full_disk, rcacf, track};
use crate::footage::{self, assert_holds, write, write_frames};
use tempfile::TempDir;

const HEADER: &str = "frame,target,x,y,width,height\n";

fn clip() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_frames(&folder.path().join("clip"), 20);
    folder
}

fn label(folder: &TempDir, keyframes: impl AsRef<[u8]>, options: &[&str]) -> Ended {
    write(folder.path().join("keys.csv"), keyframes);
    rcacf(folder.path(), &[&["track", "clip", "--keyframes", "keys.csv"], options].concat()).run()
}

#[test]
fn a_target_is_tracked_both_ways_and_its_keyframes_come_out_as_given() {
    let ended =
        label(&clip(), format!("{HEADER}15,car,58,54,24,24\n6,car,40.12345,45,24.5,24\n"), &[]);
    let text = ended.succeeds().follows(1..=20).stdout;
    assert_holds(&text, "\n6,car,40.12345,45.0,24.5,24.0,1.0,tracking,");
    for row in [2, 10, 19].map(|frame| Vec::from_iter(text.lines().nth(frame).unwrap().split(',')))
    {
        assert!((row[10].parse::<f32>().unwrap() - 2.0).abs() < 0.5, "the velocity in {row:?}");
    }
}

#[test]
fn a_row_with_no_box_ends_a_track_either_way() {
    label(
        &clip(),
        format!("{HEADER}3,a,,,,\n6,a,40,45,24,24\n9,a,,,,\n14,a\n17,a,62,56,24,24\n"),
        &[],
    )
    .succeeds()
    .follows((4..=8).chain(15..=20));
}

#[test]
fn a_hidden_span_is_interpolated_and_comes_back_as_it_went_out() {
    let folder = clip();
    let keyframes = "frame,x,y,width,height,status\n2,32,41,24,24,\n8,,,,,Hidden\n14,56,53,24,24,";
    let first = label(&folder, keyframes, &[]).succeeds().follows(1..=20);
    let statuses = first.column("status");
    assert_eq!(statuses[6..14], [&["tracking"][..], &["hidden"; 6], &["tracking"]].concat());
    let again = label(&folder, &first.stdout, &[]).succeeds();
    assert_eq!((again.rows(), again.column("status")), (first.rows(), statuses));

    let truth = label(&folder, keyframes, &["--format", "mot-gt"]).succeeds().stdout;
    assert_eq!(truth.lines().filter(|row| row.ends_with(",1,1,0")).count(), 6);
    let cvat = label(&folder, keyframes, &["--format", "cvat"]).succeeds().stdout;
    assert_eq!(cvat.matches(r#"occluded="1""#).count(), 6);
    label(&folder, keyframes, &["--format", "yolo", "--out", "yolo"]).succeeds();
    assert_eq!(fs::read(folder.path().join("yolo/obj_train_data/0010.txt")).unwrap(), b"");
}

#[test]
fn keyframes_on_two_objects_give_a_span_to_review_and_velocities_that_fit_the_boxes() {
    let ended = label(&clip(), format!("{HEADER}1,a,30,40,24,24\n20,a,110,10,24,24\n"), &[])
        .warns_of("review \"a\" in frames 2 to 19; a keyframe at 1");
    let (rows, velocities) = (ended.rows(), ended.column("velocity_x"));
    for (pair, velocity) in rows.windows(2).zip(&velocities[1..]) {
        let step = pair[1].1.center().x - pair[0].1.center().x;
        assert!((step - velocity.parse::<f32>().unwrap()).abs() < 0.002);
    }
}

#[test]
fn a_new_keyframe_changes_only_its_own_target_between_its_neighbours() {
    let folder = clip();
    let keyframes = format!("{HEADER}4,a,36,43,24,24\n14,a,56,53,24,24\n6,b,44,47,24,24\n");
    let [before, after] =
        ["", "9,a,47,49,23,23"].map(|added| label(&folder, keyframes.clone() + added, &[]).rows());
    assert_eq!([before.len(), after.len()], [40, 40]);
    let changed = Vec::from_iter((0..40).filter(|&index| before[index] != after[index]));
    assert!(changed.iter().all(|&index| index % 2 == 0 && (5..14).contains(&before[index].0)));
    assert!(changed.len() > 4);
}

#[test]
fn start_and_end_give_their_part_of_the_whole_runs_rows() {
    let (folder, keyframes) = (clip(), format!("{HEADER}6,a,40,45,24,24\n15,a,58,54,24,24\n"));
    let whole = label(&folder, &keyframes, &[]).succeeds().stdout;
    let whole = Vec::from_iter(whole.lines());
    for (start, end) in [(2, 4), (8, 11), (6, 6), (7, 17), (18, 99)] {
        let options = ["--start", &start.to_string(), "--end", &end.to_string()];
        let part = label(&folder, &keyframes, &options).succeeds().stdout;
        assert_eq!(Vec::from_iter(part.lines().skip(1)), whole[start..=end.min(20)]);
    }
    label(&folder, &keyframes, &["--start", "21"]).fails_with(&["no frame 21 in its 20 frames"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_that_does_not_fit_in_memory_is_played_backwards_without_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    write_frames(&folder.path().join("clip"), 30);
    write(folder.path().join("keys.csv"), format!("{HEADER}30,a,88,69,24,24"));
    let ffmpeg = |options: &str| {
        let mut command = Command::new("ffmpeg");
        command.current_dir(folder.path()).args(["-v", "error"]).args(options.split(' '));
        command
    };
    let large = "-vf pad=3840:2160 -pix_fmt yuv420p -preset ultrafast -qp 10 -g 7";
    ffmpeg(&format!("-i clip/%04d.png {large} clip.mp4")).run().succeeds();
    ffmpeg("-i clip.mp4 -c copy clip.ts -c copy clip.h264 clip.y4m").run().succeeds();
    let command = |input| rcacf(folder.path(), &["track", input, "--keyframes", "keys.csv"]);

    let rows = ["clip.mp4", "clip.ts", "clip.h264", "clip.y4m"]
        .map(|input| on_full_disk(&command(input), 0).run().succeeds().follows(1..=30).rows());
    assert!(rows.iter().all(|other| *other == rows[0]));

    let mut feeder =
        ffmpeg("-i clip.mp4 -f yuv4mpegpipe -").stdout(Stdio::piped()).spawn().unwrap();
    command("-").stdin(feeder.stdout.take().unwrap()).run().succeeds().follows(1..=30);
    feeder.wait().unwrap();
}

#[test]
fn the_output_can_be_fed_back_and_names_stay_text() {
    let folder = clip();
    let first = label(
        &folder,
        "frame,target,x,y,width,height,label\n6,=1+1,40,45,24,24,\"a, <b>\"\n6,007,110,80,20,20,\n",
        &[],
    )
    .succeeds();
    assert_holds(&first.stdout, "\n6,'=1+1,40.0,");
    let again = label(&folder, &first.stdout, &[]).succeeds();
    assert_eq!(again.rows(), first.rows());
    let jsonl = label(&folder, &again.stdout, &["--format", "jsonl"]).succeeds().stdout;
    [r#""target":"=1+1""#, r#""target":"007""#, r#""label":"a, <b>""#]
        .iter()
        .for_each(|part| assert_holds(&jsonl, part));
    assert_holds(
        label(&folder, &again.stdout, &["--format", "cvat"]).succeeds().stdout,
        r#"label="a, &lt;b&gt;""#,
    );
}

#[test]
fn a_lost_row_is_tracked_anew() {
    let keyframes = "frame,x,y,width,height,status\n6,40,45,24,24,tracking\n9,0,0,24,24,lost\n";
    label(&clip(), keyframes, &[]).warns_of("1 rows with the status lost").follows(1..=20);
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_files_rows() {
    let folder = clip();
    let clean = label(&folder, format!("{HEADER}6,car,40,45,24,24\n"), &[]).succeeds().stdout;
    for text in [
        "\u{feff}My keyframes\r\n\r\nFrame;Target;X;Y;Width;Height\r\n;;;;;\r\n6;car;40;45;24;24\r\n",
        "height\twidth\ty\tx\tnote\ttarget\tframe\r24\t24\t45\t40\tok\t\"car\"\t6.0",
    ] {
        assert_eq!(label(&folder, text, &[]).succeeds().stdout, clean);
    }
}

#[test]
fn decimal_commas_give_the_clean_files_rows_unless_they_may_mark_thousands() {
    let folder = clip();
    let clean = label(&folder, format!("{HEADER}6,car,40.5,45.125,24,24\n"), &[]).succeeds().stdout;
    let european = |row| label(&folder, format!("{}{row}\r\n", HEADER.replace(',', ";")), &[]);
    assert_eq!(european("6,0;car;40,5;45,125;24;24").succeeds().stdout, clean);
    let quoted = format!("{HEADER}6,car,\"40,5\",\"45,125\",24,24");
    assert_eq!(label(&folder, quoted, &[]).succeeds().stdout, clean);
    european("6;car;40;45,125;24;24").fails_with(&["line 2", "45.125 or 45125"]);
    european("1.000;car;40,5;45;24;24").fails_with(&["\"1.000\" has a point"]);
}

#[test]
fn a_stray_quote_swallows_no_row() {
    let folder = clip();
    let run = |[first, second]: [&str; 2]| {
        let rows = format!("1,30,40,24,24,{first}\n\n6,40,45,24,24,{second}\n9\n");
        label(&folder, format!("frame,x,y,width,height,note\n{rows}"), &[]).follows(1..=8).stdout
    };
    let clean = run(["", ""]);
    for notes in [["\"abc", ""], ["\"abc", "5\" wide"], ["", "\"abc"], ["\"a\n2, or 3\"", ""]] {
        assert_eq!(run(notes), clean, "{notes:?}");
    }
    label(&folder, format!("{HEADER}\n6,\"car,40,45,24,24\n9,car,46,48,24,24"), &[])
        .fails_with(&["line 3", "quote is opened and not closed"]);
}

#[test]
fn two_objects_under_another_heading_are_two_targets_or_the_column_is_named() {
    let folder = clip();
    let run = |heading| {
        let rows = "2,a,32,41,24,24\n6,b,110,80,20,20\n";
        label(&folder, HEADER.replace("target", heading) + rows, &[])
    };
    let clean = run("target").succeeds().stdout;
    for heading in ["id", "Track_ID", "name"] {
        assert_eq!(run(heading).warns_of("is taken for \"target\"").stdout, clean);
    }
    let as_one = run("tier");
    assert_eq!(as_one.code, Some(0));
    assert_holds(as_one.stderr, "if \"tier\" tells several apart");
}

#[test]
fn two_spellings_of_a_name_are_one_target_unless_they_share_a_frame() {
    let folder = clip();
    let run = |first, second| {
        label(&folder, format!("{HEADER}2,{first},32,41,24,24\n6,{second},40,45,24,24\n"), &[])
    };
    let clean = run("café", "café").succeeds().stdout;
    assert_eq!(run("café", "cafe\u{301}").succeeds().stdout, clean);
    assert_eq!(run("café", "CAFÉ").warns_of("are taken for one target").stdout, clean);
    let both = label(&folder, format!("{HEADER}2,a,32,41,24,24\n2,A,110,80,20,20\n"), &[]);
    assert_eq!(both.succeeds().column("target")[..2], ["a", "A"]);
    let labelled = "frame,target,x,y,width,height,label\n2,a,32,41,24,24,ant\n3,A,110,80,20,20,bee";
    assert_eq!(label(&folder, labelled, &[]).succeeds().column("target")[..2], ["a", "A"]);
}

#[test]
fn cvats_tracks_end_with_the_run_but_not_past_the_clip() {
    let folder = clip();
    let run = |end| track(folder.path(), "clip", &["--format", "cvat", "--end", end]).run();
    let ending = r#"frame="10" keyframe="1" outside="1""#;
    assert_holds(run("10").succeeds().stdout, ending);
    assert!(!run("20").succeeds().stdout.contains(r#"frame="20""#));
    write(folder.path().join("clip/0011.png"), "");
    assert_holds(run("20").fails_with(&["0011.png"]).stdout, ending);
}

#[test]
fn a_bad_keyframe_is_refused_by_its_line_and_cause() {
    let folder = clip();
    for (rows, parts) in [
        ("0,a,40,45,24,24", &["line 2", "from 1 up"][..]),
        ("6,a,40,45,24,24\n6,a,41,45,24,24", &["line 3", "another box for frame 6"]),
        ("6,a,40,5,45,5,24,24", &["decimal comma"]),
        ("6,a,40,45,,24", &["width is \"\""]),
        ("6,a,40,45,NaN,24", &["width is \"NaN\""]),
        ("6,a,,,,", &["no row has a box"]),
        ("21,a,40,45,24,24", &["frame 21", "20 frames"]),
        ("6,a,400,45,24,24", &["0006.png", "\"a\"", "outside"]),
    ] {
        assert_eq!(label(&folder, format!("{HEADER}{rows}"), &[]).fails_with(parts).stdout, "");
    }
    label(&folder, "6,a,40,45,24,24", &[]).fails_with(&["no header"]);
}

#[test]
fn the_formats_clip_boxes_count_as_they_should_and_mark_the_end() {
    let (folder, keyframes) = (clip(), format!("{HEADER}4,7\n5,7,-8,30,40,24\n6,7\n"));
    let mot = label(&folder, &keyframes, &["--format", "mot"]).succeeds().stdout;
    assert_eq!(mot, "5,7,1.000,31.000,32.000,24.000,1,-1,-1,-1\n");

    let truth = label(&folder, &keyframes, &["--format", "mot-gt"]).succeeds().stdout;
    assert_eq!(truth, "5,7,1.000,31.000,32.000,24.000,1,1,1\n");

    let cvat = label(&folder, &keyframes, &["--format", "cvat"]).succeeds().stdout;
    assert_holds(
        &cvat,
        r#"frame="4" keyframe="1" outside="0" occluded="0" xtl="0.000" ytl="30.000" xbr="32.000" ybr="54.000""#,
    );
    assert_holds(&cvat, r#"frame="5" keyframe="1" outside="1""#);
    assert_eq!(cvat.matches("<box ").count(), 2);

    label(&folder, &keyframes, &["--format", "yolo", "--out", "yolo"]).succeeds();
    let read = |name: &str| fs::read_to_string(folder.path().join("yolo").join(name)).unwrap();
    assert_eq!(
        ["obj.names", "obj_train_data/0005.txt", "obj_train_data/0006.txt"].map(read),
        ["7\n", "0 0.1000000 0.3500000 0.2000000 0.2000000\n", ""]
    );
    label(&folder, &keyframes, &["--format", "yolo", "--out", "yolo"])
        .fails_with(&["new or empty"]);
    label(&folder, &keyframes, &["--format", "yolo"]).fails_with(&["--out"]);
}

#[test]
fn a_rendering_shows_the_name_the_frame_number_and_the_trail() {
    let folder = clip();
    let [plain, trailed] =
        [&["--render", "plain"][..], &["--render", "trailed", "--trail"]].map(|options| {
            label(&folder, format!("{HEADER}20,car,68,59,24,24"), options).succeeds();
            image::open(folder.path().join(options[1]).join("rcacf-000020.png"))
                .unwrap()
                .into_rgb8()
        });
    let count = |image: &image::RgbImage, (left, top, width, height), color: [u8; 3]| {
        image::imageops::crop_imm(image, left, top, width, height)
            .to_image()
            .pixels()
            .filter(|pixel| pixel.0 == color)
            .count()
    };
    assert!(
        count(&plain, (68, 50, 25, 9), [0; 3]) > 30 && count(&plain, (0, 111, 17, 9), [0; 3]) > 30
    );
    // The target's centre was at these pixels in frames 1 and 10.
    assert!([(42, 52), (60, 61)].iter().all(|&at| trailed[at][1] > plain[at][1] + 50));
}

#[test]
fn eval_reads_a_target_for_each_id_of_motchallenge() {
    let folder = tempfile::tempdir().unwrap();
    write_frames(&folder.path().join("walk/img1"), 12);
    let row = |frame: u32| {
        format!(
            "{frame},4,{},{},24,24,1,1,1\n{frame},9,5,5,9,9,0,7,1\n",
            29 + 2 * frame,
            40 + frame
        )
    };
    write(folder.path().join("walk/gt/gt.txt"), String::from_iter([3, 4, 5, 8, 9].map(row)));
    let targets = rcacf::eval::find_targets(folder.path()).unwrap();
    assert_eq!(Vec::from_iter(targets.iter().map(|target| target.name())), ["walk_id4"]);
    assert!(targets[0].frames()[0].ends_with("0003.png"));
    let truth = (2..9).map(|index| (!(5..7).contains(&index)).then(|| footage::true_box(index)));
    assert_eq!(targets[0].truth(), Vec::from_iter(truth));
    write(folder.path().join("walk/gt/gt.txt"), row(13));
    rcacf(folder.path(), &["eval", "walk"]).run().fails_with(&["line 1", "12 frames"]);
}
