//! `rcacf track` on video files.
#![cfg(feature = "cli")]

mod footage;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use footage::command::{Run, rcacf, track};
use footage::{write, write_counts, write_frames};
use tempfile::{TempDir, tempdir};

const FRAMES: u32 = 30;

/// The test files come from one ffmpeg, so that the command can be tried with any other.
fn tool(name: &str, folder: &Path, args: &str) -> String {
    let tools = std::env::var_os("RCACF_FFMPEG_TOOLS").map(PathBuf::from).unwrap_or_default();
    let mut command = Command::new(tools.join(name));
    command.current_dir(folder).args(["-v", "error"]).args(args.split(' ')).run().succeeds().stdout
}

fn ffmpeg(folder: &Path, args: &str) {
    tool("ffmpeg", folder, args);
}

fn duration(folder: &Path, name: &str) -> f64 {
    let query = format!("-show_entries format=duration -of default=nk=1:nw=1 {name}");
    tool("ffprobe", folder, &query).trim().parse().unwrap()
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
fn a_variable_frame_rate_gives_one_row_for_each_frame_and_is_rendered_in_time() {
    // Bursts of frames a millisecond apart, with half a second between bursts.
    let timing =
        "-vf settb=1/1000,setpts=N+500*trunc(N/7) -fps_mode passthrough -enc_time_base 1:1000";
    for name in ["clip.mp4", "clip.mkv"] {
        let root = with_video(&format!("{timing} {name}"));
        track(root.path(), name, &["--render", "out.mkv"]).run().succeeds().follows(1..=FRAMES);
        track(root.path(), "out.mkv", &[]).run().succeeds().follows(1..=FRAMES);
        let seconds = duration(root.path(), "out.mkv");
        assert!((2.0..2.1).contains(&seconds), "{name} is rendered in {seconds} s");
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
    for (options, name) in
        [("-movflags faststart", "clip.mp4"), ("-bf 0", "clip.mkv"), ("-c:v libx264", "clip.avi")]
    {
        let root = with_video(&format!("{options} -g 1 {name}"));
        let video = fs::read(root.path().join(name)).unwrap();
        write(root.path().join(name), &video[..video.len() * 3 / 4]);
        let ended = track(root.path(), name, &[]).run().fails_with(&[name, "ffmpeg reports"]);
        let kept = ended.rows().len() as u32;
        assert!((5..FRAMES).contains(&kept), "{name}: {kept} rows");
        ended.fails_with(&[&format!("frame {}: ", kept + 1)]).follows(1..=kept);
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

#[test]
#[ignore = "needs ffmpeg"]
fn sixteen_bit_video_gives_the_track_of_its_frames() {
    let root = tempdir().unwrap();
    write_counts(&root.path().join("clip"), FRAMES);
    ffmpeg(root.path(), "-i clip/%d.png -c:v ffv1 clip.mkv");
    let run = |input| track(root.path(), input, &[]).run().succeeds().follows(1..=FRAMES).rows();
    assert_eq!(run("clip.mkv"), run("clip"));
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_kind_of_pixel_is_read() {
    for format in ["yuv420p10le", "yuv422p", "yuv444p12le", "yuv410p", "gray", "bgra", "gbrp16le"] {
        let root = with_video("clip.mp4");
        ffmpeg(root.path(), &format!("-i clip/%04d.png -c:v ffv1 -pix_fmt {format} clip.mkv"));
        track(root.path(), "clip.mkv", &[]).run().succeeds().follows(1..=FRAMES);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_change_of_size_is_an_error_that_names_both() {
    let root = with_video("first.h264");
    ffmpeg(root.path(), "-i first.h264 -s 120x120 -aspect 1 second.h264");
    let parts = ["first.h264", "second.h264"].map(|name| fs::read(root.path().join(name)).unwrap());
    write(root.path().join("clip.h264"), parts.concat());
    let ended = track(root.path(), "clip.h264", &[]).run();
    ended.fails_with(&["frame 31", "120 x 120", "160 x 120"]).follows(1..=FRAMES);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_transport_stream_that_starts_between_keyframes_gives_the_frames_that_play() {
    const PACKET: usize = 188;
    let root = with_video("-g 10 -bf 0 -sc_threshold 0 whole.ts");
    let query = "-show_entries packet=pos -of default=nk=1:nw=1 whole.ts";
    let fifth: usize = tool("ffprobe", root.path(), query).lines().nth(4).unwrap().parse().unwrap();
    let whole = fs::read(root.path().join("whole.ts")).unwrap();
    write(root.path().join("late.ts"), &whole[fifth / PACKET * PACKET..]);
    let ended = rcacf(root.path(), &["track", "late.ts", "--box=50,50,24,24"]).run();
    assert!(ended.code == Some(0) && ended.stderr.lines().count() <= 1, "{}", ended.stderr);
    let rows = ended.rows();
    assert_eq!(rows.len(), 20);
    assert!(rows[19].1.iou(&footage::true_box(29)) > 0.7);
}

#[test]
#[ignore = "needs ffmpeg"]
fn damage_that_is_decoded_past_is_reported_once() {
    let root = with_video("-g 1 -coder 0 clip.mp4");
    let query = "-show_entries packet=pos -of default=nk=1:nw=1 clip.mp4";
    let mut video = fs::read(root.path().join("clip.mp4")).unwrap();
    for start in tool("ffprobe", root.path(), query).lines().skip(10).step_by(10) {
        video[start.parse::<usize>().unwrap() + 200..][..16].copy_from_slice(&[0, 1].repeat(8));
    }
    write(root.path().join("clip.mp4"), video);
    let ended = track(root.path(), "clip.mp4", &[]).run().warns_of("clip.mp4: read past damage");
    assert_eq!(ended.rows().len(), FRAMES as usize);
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_default_video_stream_is_read() {
    let root = with_video("clip.mp4");
    let streams = "-map 0 -map 1 -disposition:v:0 0 -disposition:v:1 default -pix_fmt yuv420p";
    ffmpeg(root.path(), &format!("-f lavfi -i testsrc=d=1 -i clip.mp4 {streams} two.mkv"));
    track(root.path(), "two.mkv", &[]).run().succeeds().follows(1..=FRAMES);
}

#[test]
#[ignore = "needs ffmpeg"]
fn each_container_is_rendered_in_time_and_as_clearly_as_mp4() {
    let root = with_video("-vf scale=320:240,noise=alls=12:allf=t clip.mp4");
    let errors = ["out.mp4", "out.mov", "out.avi", "out.webm"].map(|name| {
        track(root.path(), "clip.mp4", &["--render", name, "--box=60,80,48,48"]).run().succeeds();
        let seconds = duration(root.path(), name);
        assert!((seconds - 1.2).abs() < 0.045, "{name} lasts {seconds} s");
        let [shown, source] = [name, "clip.mp4"].map(|name| {
            ffmpeg(root.path(), &format!("-y -ss 1 -i {name} -frames:v 1 still.png"));
            image::open(root.path().join("still.png")).unwrap().into_rgb8()
        });
        shown.iter().zip(source.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
    });
    assert!(errors.iter().all(|error| *error < 1.2 * errors[0]), "{errors:?}");
}
