//! `rcacf track` on video files.
#![cfg(feature = "cli")]

mod footage;

use std::fs;
use std::path::Path;
use std::process::Command;

use footage::command::{Run, track};
use footage::{write, write_frames};
use tempfile::{TempDir, tempdir};

const FRAMES: u32 = 30;

fn ffmpeg(folder: &Path, args: &str) {
    let mut command = Command::new("ffmpeg");
    command.current_dir(folder).args(["-v", "error"]).args(args.split(' ')).run().succeeds();
}

/// A folder that holds the generated clip, encoded with these options and this file name.
fn with_video(options_and_name: &str) -> TempDir {
    let root = tempdir().unwrap();
    write_frames(&root.path().join("clip"), FRAMES);
    ffmpeg(root.path(), &format!("-i clip/%04d.png -pix_fmt yuv420p -crf 12 {options_and_name}"));
    root
}

#[test]
#[ignore = "needs ffmpeg"]
fn awkward_names_work_for_input_and_rendering() {
    let root = with_video("clip.mp4");
    for name in ["my clip; $x.mp4", "-clip.mp4", "take:1.mp4", "100%d.mp4"] {
        fs::copy(root.path().join("clip.mp4"), root.path().join(name)).unwrap();
        let render = format!("--render={name}.MKV");
        track(root.path(), name, &[&render]).run().succeeds().follows(1..=FRAMES);
        track(root.path(), &format!("{name}.MKV"), &[]).run().succeeds().follows(1..=FRAMES);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_variable_frame_rate_gives_one_row_for_each_frame() {
    // Bursts of frames a millisecond apart, with half a second between bursts.
    let timing =
        "-vf settb=1/1000,setpts=N+500*trunc(N/7) -fps_mode passthrough -enc_time_base 1:1000";
    for name in ["clip.mp4", "clip.mkv"] {
        let root = with_video(&format!("{timing} {name}"));
        track(root.path(), name, &[]).run().succeeds().follows(1..=FRAMES);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_rotated_video_is_tracked_as_a_player_shows_it() {
    let root = with_video("-vf transpose=clock clip.mp4");
    // The track header's matrix, set to a quarter turn anticlockwise.
    let mut video = fs::read(root.path().join("clip.mp4")).unwrap();
    let matrix = video.windows(4).position(|bytes| bytes == b"tkhd").unwrap() + 44;
    let turn = [0, -0x10000, 0, 0x10000, 0].map(i32::to_be_bytes);
    video[matrix..][..20].copy_from_slice(turn.as_flattened());
    write(root.path().join("clip.mp4"), video);
    track(root.path(), "clip.mp4", &[]).run().succeeds().follows(1..=FRAMES);
}

#[test]
#[ignore = "needs ffmpeg"]
fn wide_pixels_are_tracked_as_a_player_shows_them() {
    let root = with_video("-vf scale=80:120,setsar=2 clip.mp4");
    track(root.path(), "clip.mp4", &[]).run().succeeds().follows(1..=FRAMES);
}

#[test]
#[ignore = "needs ffmpeg"]
fn odd_sides_are_read_and_rendered() {
    let root = with_video("-vf format=rgb24,crop=159:119:0:0 -c:v libvpx-vp9 clip.webm");
    track(root.path(), "clip.webm", &["--render", "out.mp4"]).run().succeeds().follows(1..=FRAMES);
    track(root.path(), "out.mp4", &[]).run().succeeds().follows(1..=FRAMES);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_cut_video_is_an_error_that_keeps_its_rows() {
    for (options, name) in [("-movflags faststart -g 1", "clip.mp4"), ("-g 1", "clip.mkv")] {
        let root = with_video(&format!("{options} {name}"));
        let video = fs::read(root.path().join(name)).unwrap();
        write(root.path().join(name), &video[..video.len() * 3 / 4]);
        let ended = track(root.path(), name, &[]).run().fails_with(&[name, "ffmpeg reports"]);
        let kept = ended.rows().len() as u32;
        assert!((5..FRAMES).contains(&kept), "{name}: {kept} rows");
        ended.follows(1..=kept);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn failures_to_read_or_write_a_video_are_named() {
    let root = with_video("clip.mp4");
    let run = |input, options| track(root.path(), input, options).run();
    write(root.path().join("text.mp4"), "not a video");
    run("text.mp4", &[]).fails_with(&["text.mp4", "Invalid data"]);
    write(root.path().join("truth.txt"), "1,2,3,4\n".repeat(100));
    run("truth.txt", &[]).fails_with(&["truth.txt", "text file"]);
    run("clip.mp4", &["--render", "none/out.mp4"]).fails_with(&["none/out.mp4", "No such file"]);
    run("clip.mp4", &["--render", "./clip.mp4", "--overwrite"]).fails_with(&["it is the input"]);
    run("clip.mp4", &["--end", "3"]).succeeds().follows(1..=3);
}
