//! `rcacf track` on video files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use image::{RgbImage, imageops};
use tempfile::{TempDir, tempdir};

use crate::footage;
use crate::footage::command::{Run, closed_pipe, rcacf, track};
use crate::footage::{assert_holds, write, write_counts, write_frames};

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
    set_matrix(&root.path().join("clip.mp4"), [0, -1, 1, 0]);
    track(root.path(), "clip.mp4", &[]).run().succeeds().follows(1..=FRAMES);
}

/// Sets the part of the track header's matrix that turns and mirrors.
fn set_matrix(path: &Path, [a, b, c, d]: [i32; 4]) {
    let mut video = fs::read(path).unwrap();
    let matrix = video.windows(4).position(|bytes| bytes == b"tkhd").unwrap() + 44;
    let numbers = [a, b, 0, c, d].map(|number| (number << 16).to_be_bytes());
    video[matrix..][..20].copy_from_slice(numbers.as_flattened());
    write(path, video);
}

#[test]
#[ignore = "needs ffmpeg"]
fn turned_mirrored_and_wide_pixels_are_shown_as_by_a_player_and_exported_as_stored() {
    // What undoes the matrix, the matrix, and the first box and size in CVAT, which only turns.
    for (undoing, matrix, edges, (width, height)) in [
        ("null", [1, 0, 0, 1], [15, 40, 27, 64], (80, 120)),
        ("hflip,vflip", [-1, 0, 0, -1], [15, 40, 27, 64], (80, 120)),
        ("hflip", [-1, 0, 0, 1], [15, 56, 27, 80], (80, 120)),
        ("vflip", [1, 0, 0, -1], [15, 56, 27, 80], (80, 120)),
        ("transpose=clock", [0, -1, 1, 0], [30, 20, 54, 32], (160, 60)),
        ("transpose=cclock", [0, 1, -1, 0], [30, 20, 54, 32], (160, 60)),
        ("transpose=cclock_flip", [0, 1, 1, 0], [106, 20, 130, 32], (160, 60)),
        ("transpose=clock_flip", [0, -1, -1, 0], [106, 20, 130, 32], (160, 60)),
    ] {
        let root =
            with_video(&format!("-vf {undoing},scale=iw/2:ih,setsar=2 -frames:v 10 clip.mp4"));
        set_matrix(&root.path().join("clip.mp4"), matrix);
        let run = |options| track(root.path(), "clip.mp4", options).run().succeeds();
        run(&["--render", "out"]).follows(1..=10);
        let shown = image::image_dimensions(root.path().join("out/rcacf-000001.png")).unwrap();
        assert_eq!(shown, (160, 120), "{undoing}");

        let (cvat, [left, top, right, bottom]) = (run(&["--format=cvat", "--end=9"]).stdout, edges);
        assert_holds(&cvat, &format!("<width>{width}</width><height>{height}</height>"));
        assert_holds(
            &cvat,
            &format!(r#"xtl="{left}.000" ytl="{top}.000" xbr="{right}.000" ybr="{bottom}.000""#),
        );
        assert_holds(&cvat, r#"frame="9" keyframe="1" outside="1""#);
        assert!(!run(&["--format=cvat", "--end=10"]).stdout.contains(r#"frame="10""#));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn colours_are_rendered_as_a_player_shows_them_at_any_depth() {
    let (root, color) = (tempdir().unwrap(), [40, 180, 90]);
    let mut frame = footage::frame(0);
    imageops::replace(&mut frame, &RgbImage::from_pixel(40, 40, color.into()), 110, 10);
    frame.save(root.path().join("still.png")).unwrap();
    write(root.path().join("keys.csv"), "frame,x,y,width,height\n1,30,40,24,24");
    for (matrix, tag, range, format) in [
        ("bt709", "bt709", "tv", "yuv420p10le"),
        ("bt709", "bt709", "pc", "yuv444p12le"),
        ("bt2020", "bt2020nc", "tv", "yuv420p10le"),
        ("bt2020", "bt2020nc", "tv", "yuv420p"),
        ("bt601", "unknown", "tv", "yuv422p10le"),
    ] {
        let convert = format!("scale=out_color_matrix={matrix}:out_range={range},format={format}");
        let tags = format!("-colorspace {tag} -color_range {range}");
        ffmpeg(root.path(), &format!("-y -i still.png -vf {convert} {tags} -c:v ffv1 clip.mkv"));
        for start in ["--box=30,40,24,24", "--keyframes=keys.csv"] {
            let args = ["track", "clip.mkv", start, "--render=out", "--overwrite"];
            rcacf(root.path(), &args).run().succeeds();
            let shown = image::open(root.path().join("out/rcacf-000001.png")).unwrap().into_rgb8();
            let shown = shown[(130, 30)].0;
            let is_close = shown.iter().zip(color).all(|(shown, color)| shown.abs_diff(color) <= 3);
            assert!(is_close, "{tag} {format} {start}: {shown:?}");
        }
    }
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

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_that_is_cut_between_two_frames_is_an_error() {
    // An AVI's packet starts after its chunk's header.
    for (options, name, header) in
        [("-movflags faststart", "clip.mp4", 0), ("-c:v libx264", "clip.avi", 8)]
    {
        for kept in [15, FRAMES - 1] {
            let root = with_video(&format!("{options} -g 1 {name}"));
            let query = format!("-show_entries packet=pos -of default=nk=1:nw=1 {name}");
            let starts = tool("ffprobe", root.path(), &query);
            let cut: usize = starts.lines().nth(kept as usize).unwrap().parse().unwrap();
            let video = fs::read(root.path().join(name)).unwrap();
            write(root.path().join(name), &video[..cut - header]);
            track(root.path(), name, &[]).run().fails_with(&[name, "ends early"]).follows(1..=kept);
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_whole_video_is_not_taken_for_a_cut_or_damaged_one() {
    let root = with_video("-bf 0 clip.mp4");
    for (options, frames) in [
        ("-ss 0.4 -i clip.mp4 -c copy edited.mp4", FRAMES - 10),
        ("-i clip.mp4 -c copy ticks.avi", FRAMES),
        ("-i clip.mp4 -vf select=gt(abs(n-9)\\,1) -fps_mode vfr -q:v 1 gaps.avi", FRAMES - 3),
    ] {
        ffmpeg(root.path(), options);
        let ended = track(root.path(), options.rsplit(' ').next().unwrap(), &[]).run();
        assert_eq!(ended.succeeds().rows().len(), frames as usize, "{options}");
    }
    // ffmpeg logs a file's name and its title alike.
    fs::rename(root.path().join("clip.mp4"), root.path().join("[error] partial file.mp4")).unwrap();
    track(root.path(), "[error] partial file.mp4", &[]).run().succeeds().follows(1..=FRAMES);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_bare_stream_has_its_stated_rate_or_a_message_and_fps_sets_any_times() {
    let root = with_video("clip.mp4");
    let run = |input, options| track(root.path(), input, options).run().succeeds();
    ffmpeg(root.path(), "-framerate 90 -i clip/%04d.png -pix_fmt yuv420p stated.h264");
    run("stated.h264", &[]).has_interval(1.0 / 90.0);
    run("clip.mp4", &[]).has_interval(0.04);
    run("clip.mp4", &["--fps", "90"]).has_interval(1.0 / 90.0);
    for (options, name) in [
        ("-q:v 1", "bare.mjpeg"),
        ("-pix_fmt yuv420p -x265-params vui-timing-info=0:log-level=none", "bare.hevc"),
    ] {
        ffmpeg(root.path(), &format!("-framerate 90 -i clip/%04d.png {options} {name}"));
        assert_holds(run(name, &[]).assumed_times.unwrap(), "states no frame rate");
        run(name, &["--fps", "90"]).has_interval(1.0 / 90.0).follows(1..=FRAMES);
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs ffmpeg"]
fn an_earlier_video_is_replaced_only_by_a_whole_one() {
    let root = with_video("clip.mp4");
    for name in ["old.mp4", "old.mkv", "old.avi"] {
        let command = || track(root.path(), "clip.mp4", &["--render", name, "--overwrite"]);
        let path = root.path().join(name);
        write(&path, "precious");
        command().stdout(closed_pipe()).run().succeeds();
        track(root.path(), name, &[]).run().succeeds().follows(1..=FRAMES);

        let bytes = path.metadata().unwrap().len();
        write(&path, "precious");
        let ended = footage::command::on_full_disk(&command(), bytes - 10).run();
        assert_eq!(ended.fails_with(&["cannot render to", "too large"]).code, Some(1));
        assert_eq!(fs::read(&path).unwrap(), b"precious");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_burst_that_avi_thins_is_reported_and_the_manuals_command_extracts_all_of_it() {
    let timing = "-vf settb=1/1000,setpts=if(lt(N\\,20)\\,40*N\\,760+N) -fps_mode passthrough";
    let root = with_video(&format!("{timing} -enc_time_base 1:1000 clip.mp4"));
    let ended = track(root.path(), "clip.mp4", &["--render", "out.avi"]).run();
    let left_out = FRAMES as usize - track(root.path(), "out.avi", &[]).run().rows().len();
    ended.warns_of(&format!("{left_out} frames come too fast"));

    let manual = include_str!("../../docs/jobs.md");
    let extraction = manual.lines().find_map(|line| line.strip_prefix("ffmpeg ")).unwrap();
    track(root.path(), "clip.mp4", &["--format", "yolo", "--out", "labels"]).run().succeeds();
    let mut command = Command::new("ffmpeg");
    assert_eq!(command.current_dir(&root).args(extraction.split(' ')).run().code, Some(0));
    let listed = fs::read_to_string(root.path().join("labels/train.txt")).unwrap();
    assert!(listed.lines().all(|image| root.path().join("labels").join(image).is_file()));
    track(root.path(), "labels/obj_train_data", &[]).run().succeeds().follows(1..=FRAMES);
}

#[test]
#[ignore = "needs ffmpeg"]
fn frames_before_the_first_keyframe_are_not_left_out_in_silence() {
    let root = with_video("-g 10 -bf 0 -sc_threshold 0 whole.mp4");
    ffmpeg(root.path(), "-i whole.mp4 -ss 0.2 -c copy -copyinkf late.mp4");
    let ended = rcacf(root.path(), &["track", "late.mp4", "--box=50,50,24,24"]).run();
    assert_eq!(ended.warns_of("5 frames cannot be decoded").rows().len(), 20);
}
