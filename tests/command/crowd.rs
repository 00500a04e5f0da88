//! `rcacf track --detections` and `rcacf eval --crowd`.

use std::fs;
use std::path::Path;

use tempfile::{TempDir, tempdir};

use crate::footage::command::{Ended, Run, rcacf};
use crate::footage::{assert_holds, true_box, write, write_frames};

const FRAMES: u32 = 21;

/// A sequence in MOTChallenge's layout, whose detector ran on every fifth frame.
fn sequence() -> TempDir {
    let root = tempdir().unwrap();
    write_frames(&root.path().join("walk/img1"), FRAMES);
    write(root.path().join("walk/gt/gt.txt"), mot_rows(1, 4, "1,1,1"));
    write(root.path().join("walk/det/det.txt"), mot_rows(5, -1, "0.9,-1,-1,-1"));
    root
}

fn mot_rows(period: usize, id: i32, ending: &str) -> String {
    let row = |index| {
        format!(
            "{},{id},{},{},24,24,{ending}\n",
            index + 1,
            true_box(index).x + 1.0,
            true_box(index).y + 1.0
        )
    };
    (0..FRAMES).step_by(period).map(row).collect()
}

fn own_rows(label: &str) -> String {
    let row = |index| {
        format!("{},{}.0,{},24,24,0.9,{label}\n", index + 1, true_box(index).x, true_box(index).y)
    };
    format!(
        "frame,x,y,width,height,score,label\n{}",
        String::from_iter((0..FRAMES).step_by(5).map(row))
    )
}

fn track(root: &Path, detections: &str, options: &[&str]) -> Ended {
    write(root.join("found.txt"), detections);
    rcacf(root, &[&["track", "walk/img1", "--detections", "found.txt"], options].concat()).run()
}

#[test]
fn both_kinds_of_file_give_one_track_through_the_frames_between_their_rows() {
    let root = sequence();
    let mot = track(root.path(), &mot_rows(5, -1, "0.9"), &[]).succeeds().follows(1..=FRAMES);
    let own = track(root.path(), &own_rows("=cup"), &[]).succeeds();
    assert_eq!(own.rows(), mot.rows());
    assert_eq!(
        [own.column("target"), own.column("label")],
        ["1", "'=cup"].map(|text| vec![text; FRAMES as usize])
    );
    assert!(!mot.stdout.contains("label"));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_rows() {
    let root = sequence();
    let (own, mot) = (own_rows("cup"), mot_rows(5, -1, "0.9"));
    let clean = track(root.path(), &own, &[]).succeeds().rows();
    for text in [
        format!(
            "My detections\r\n\r\n{}",
            own.replace('\n', "\r\n").replace("score", "Confidence")
        ),
        own.replace(',', ";").replace('.', ","),
        own.replacen("cup", "Cup", 2).replace(',', "\t"),
        format!("\u{feff}frame, id, bb_left, bb_top, bb_width, bb_height, conf\n{mot}\n\n"),
        String::from_iter(mot.lines().rev().map(|line| line.replace(',', " ") + "\n")),
    ] {
        assert_eq!(track(root.path(), &text, &[]).succeeds().rows(), clean, "{text}");
    }
}

#[test]
fn a_malformed_row_is_an_error_that_names_it_before_anything_is_written() {
    let root = sequence();
    let (own, mot) = (own_rows("cup"), mot_rows(5, -1, "0.9"));
    for (text, parts) in [
        (own.clone() + "7,1,2,NaN,4,0.9,cup\n", &["line 7", "width"][..]),
        (own.clone() + "7,1,2,3,4,high,cup\n", &["line 7", "score"]),
        (own.replace("score", "area"), &["\"score\""]),
        (
            own.replace("x,y,width,height", "x1,y1,x2,y2"),
            &["line 1", "must name x, y, width and height"],
        ),
        (mot.clone() + "7,-1,NaN,2,3,4,0.9\n", &["line 6", "finite"]),
        (mot.clone() + "0,-1,1,2,3,4,0.9\n", &["line 6", "count from 1"]),
        (mot.clone() + "7,-1,1,2,3,4\n", &["line 6", "score"]),
        ("7,-1,1,2,3,4,0.9\n".repeat(1001), &["line 1001", "at most 1000"]),
        (String::new(), &["no detections"]),
    ] {
        assert_eq!(
            track(root.path(), &text, &[]).fails_with(parts).fails_with(&["found.txt"]).stdout,
            ""
        );
    }
    track(root.path(), &(mot + "99,-1,1,2,3,4,0.9\n"), &[]).warns_of("frame 99");
}

#[test]
fn a_run_that_found_nothing_ends_a_track_and_a_given_box_goes_on() {
    let root = sequence();
    let text = format!(
        "frame,x,y,width,height,score\n1,110,10,24,24,0.9\n{}",
        String::from_iter((2..=FRAMES).map(|n| format!("{n},,,,,\n")))
    );
    let ended = track(root.path(), &text, &["--box", "30,40,24,24"]).succeeds();
    let count = |name| ended.column("target").iter().filter(|target| *target == name).count();
    assert!(count("1") == FRAMES as usize && (1..10).contains(&count("2")), "{}", ended.stdout);
}

#[test]
fn every_format_and_the_rendering_take_the_tracks() {
    let root = sequence();
    let text = own_rows("cup") + "11,110,10,24,24,0.9,pot\n";
    let run = |options: &[&str]| track(root.path(), &text, options).succeeds().stdout;
    let read = |path| fs::read_to_string(root.path().join(path)).unwrap();
    assert_holds(run(&["--format", "jsonl"]), r#""frame":11,"target":2,"x":110.0"#);
    assert_holds(run(&["--format", "mot"]), "\n11,2,111.000,11.000,24.000,24.000,1,-1,-1,-1\n");
    assert_holds(run(&["--format", "cvat"]), r#"<track id="1" label="pot""#);
    run(&["--format", "mot-gt", "--out", "truth"]);
    assert_holds(read("truth/gt/gt.txt"), "\n11,2,111.000,11.000,24.000,24.000,1,2,1\n");
    run(&["--format", "yolo", "--out", "yolo", "--render", "drawn", "--trail"]);
    assert_eq!(read("yolo/obj.names"), "cup\npot\n");
    assert_holds(read("yolo/obj_train_data/0011.txt"), "\n1 0.7625");
    let drawn = image::open(root.path().join("drawn/rcacf-000011.png")).unwrap().into_rgb8();
    let [first, second] =
        [(true_box(10).x as u32 + 12, true_box(10).y as u32 + 1), (122, 33)].map(|at| drawn[at].0);
    assert!(
        first != second && first.contains(&255) && second.contains(&255),
        "{first:?} {second:?}"
    );
}

#[test]
fn a_crowd_is_run_saved_and_scored_again() {
    let root = sequence();
    let eval = |options: &[&str]| {
        rcacf(root.path(), &[&["eval", "walk", "--crowd"], options].concat()).run()
    };
    let scores = |ended: Ended| {
        let text = ended.succeeds().stdout;
        Vec::from_iter(
            text.lines()
                .last()
                .unwrap()
                .split('|')
                .skip(2)
                .take(6)
                .map(|it| it.trim().parse::<f64>().unwrap()),
        )
    };
    let ours = scores(eval(&["--preset", "fast", "--detector-period", "10", "--out", "saved"]));
    assert!(ours[0] > 0.85 && ours[3..] == [1.0, 1.0, 0.0], "{ours:?}");
    assert_eq!(scores(eval(&["--no-run", "--results", "saved/fast"])), ours);

    // The id changes after 14 of the 21 frames.
    let rows = mot_rows(1, 8, "1");
    let rows = rows
        .lines()
        .zip(0..)
        .map(|(row, index)| row.replacen(",8,", if index < 14 { ",8," } else { ",9," }, 1) + "\n");
    write(root.path().join("split/walk.txt"), String::from_iter(rows));
    let association: f64 = (14.0 * 14.0 + 7.0 * 7.0) / (21.0 * 21.0);
    let expected = [association.sqrt(), 1.0, association, 14.0 / 21.0, 20.0 / 21.0, 1.0];
    let split = scores(eval(&["--no-run", "--results", "split"]));
    assert!(
        split.iter().zip(expected).all(|(score, expected)| (score - expected).abs() < 1e-4),
        "{split:?}"
    );
    eval(&["--no-run", "--results", "walk"]).fails_with(&["walk.txt"]);
}
