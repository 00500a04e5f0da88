//! `rcacf track` on folders and Y4M streams, which need no ffmpeg.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Rgb};
use rcacf::Config;
use rcacf::background::{AllPatches, NoBackground, StrongestResponse};
use rcacf::restoration::{ConstrainedLeastSquares, Ridge};
use tempfile::{TempDir, tempdir};

use crate::footage;
use crate::footage::command::{Ended, Run, closed_pipe, rcacf, track};
use crate::footage::{HEIGHT, WIDTH, assert_holds, write, write_frames};

/// A folder that holds the folder `clip`.
fn with_clip(frame_count: u32) -> TempDir {
    let root = tempdir().unwrap();
    write_frames(&root.path().join("clip"), frame_count);
    root
}

/// The generated clip as Y4M, without colour.
fn y4m(frame_count: u32, colorspace: &str, chroma_len: u32, bit_depth: u32) -> Vec<u8> {
    let mut stream = format!("YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 C{colorspace}\n").into_bytes();
    for index in 0..frame_count {
        stream.extend(b"FRAME\n");
        let luma = image::imageops::grayscale(&footage::frame(index)).into_raw();
        for sample in luma.into_iter().chain(vec![128; 2 * chroma_len as usize]) {
            let bytes = (u16::from(sample) << (bit_depth - 8)).to_le_bytes();
            stream.extend(&bytes[..bit_depth.div_ceil(8) as usize]);
        }
    }
    stream
}

fn track_stream(stream: &[u8]) -> Ended {
    let root = tempdir().unwrap();
    write(root.path().join("stream"), stream);
    track(root.path(), "-", &[]).stdin(File::open(root.path().join("stream")).unwrap()).run()
}

#[test]
fn a_folder_gives_a_row_for_each_frame_and_no_progress_in_a_pipe() {
    let root = with_clip(12);
    for preset in ["default", "fast", "paper"] {
        let ended =
            track(root.path(), "clip", &["--preset", preset]).run().succeeds().follows(1..=12);
        assert_holds(
            ended.stdout,
            "frame,x,y,width,height,confidence,status,time,angle,velocity_x,velocity_y\n\
             1,30.0,40.0,24.0,24.0,1.0,tracking,0.0,0.0,0.0,0.0\n2,",
        );
    }
}

#[test]
fn each_setting_gives_the_librarys_track() {
    let root = with_clip(8);
    for (options, config) in [
        ("--preset=fast", Config::fast()),
        (
            "--restoration=cls",
            Config::default().with_restoration(ConstrainedLeastSquares::default()),
        ),
        ("--restoration=ridge", Config::default().with_restoration(Ridge)),
        ("--preset=paper --selector=all", Config::paper().with_selector(AllPatches)),
        ("--preset=paper --selector=none", Config::paper().with_selector(NoBackground)),
        ("--preset=paper --selector=strongest", Config::paper().with_selector(StrongestResponse)),
    ] {
        let rows = track(root.path(), "clip", &[]).args(options.split(' ')).run().succeeds().rows();
        footage::assert_is_track_of(&config, &Vec::from_iter(rows.iter().map(|row| row.1)));
    }
}

#[test]
fn a_config_file_gives_the_librarys_track_or_names_its_fault() {
    let root = with_clip(8);
    let run = |text: &str| {
        write(root.path().join("my.toml"), text);
        track(root.path(), "clip", &["--config", "my.toml", "--selector", "all"]).run()
    };
    let rows = run("\u{feff}preset = 'fast'\r\npadding = 3\r\n[restoration]\r\nname = 'ridge'")
        .succeeds()
        .rows();
    let config = Config::fast().with_padding(3.0).with_restoration(Ridge).with_selector(AllPatches);
    footage::assert_is_track_of(&config, &Vec::from_iter(rows.iter().map(|row| row.1)));
    run("padding = 99").fails_with(&["my.toml", "`padding` is 99"]);
    run("\npading = 3").fails_with(&["my.toml", "line 2", "pading"]);
}

#[test]
fn several_boxes_add_a_target_column_in_either_format() {
    let root = with_clip(2);
    let run =
        |format| track(root.path(), "clip", &["--box", "-5,60,30,30", "--format", format]).run();
    assert_holds(run("csv").succeeds().stdout, "frame,target,x,");
    let lines = run("jsonl").succeeds().stdout;
    let rows: Vec<serde_json::Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    let keys = rows.iter().map(|row| [&row["frame"], &row["target"]].map(|n| n.as_u64().unwrap()));
    assert_eq!(Vec::from_iter(keys), [[1, 1], [1, 2], [2, 1], [2, 2]]);
    assert_eq!((&rows[1]["x"], &rows[2]["status"]), (&(-5.0).into(), &"tracking".into()));
}

#[test]
fn a_frame_range_keeps_the_clips_numbers() {
    let root = with_clip(9);
    let run = |start, end| {
        rcacf(root.path(), &["track", "clip", "--box=36,43,24,24", "--start", start, "--end", end])
            .run()
    };
    run("4", "7").succeeds().follows(4..=7);
    run("4", "99").succeeds().follows(4..=9);
    run("10", "99").fails_with(&["clip: there is no frame 10 in its 9 frames"]);
    run("20", "99").fails_with(&["clip: there is no frame 20 in its 9 frames"]);
    run("5", "4").fails_with(&["--start 5 is after --end 4"]);
}

#[test]
fn bad_boxes_and_missing_inputs_are_named() {
    let root = with_clip(1);
    let run = |input, bbox| rcacf(root.path(), &["track", input, "--box", bbox]).run();
    run("clip", "1,2,3").fails_with(&["1,2,3", "four numbers"]);
    run("clip", "1,2,nan,4").fails_with(&["(1, 2, NaN, 4)"]);
    run("clip", "500,2,30,40").fails_with(&["0001.png", "outside the 160 x 120 frame"]);
    run("nothing.mp4", "1,2,30,40").fails_with(&["nothing.mp4: ", "os error 2"]);
    run(".", "1,2,30,40").fails_with(&["holds no images"]);
}

#[test]
fn a_bad_frame_is_named_and_the_rows_before_it_are_kept() {
    let root = with_clip(3);
    let path = root.path().join("clip/0004.jpg");
    footage::frame(3).save(&path).unwrap();
    let jpeg = fs::read(&path).unwrap();
    for (content, cause) in [
        (&jpeg[..jpeg.len() * 2 / 3], "cannot decode the image"),
        (b"not an image", "cannot decode the image"),
        (b"P5 30000 90000 255 ", "30000 x 90000 pixels"),
        (b"P5 2 1 255 ab", "the frame is 2 x 1 pixels, but tracking began on 160 x 120"),
    ] {
        write(&path, content);
        track(root.path(), "clip", &[]).run().fails_with(&["0004.jpg", cause]).follows(1..=3);
    }
}

#[test]
fn y4m_gives_one_track_at_any_subsampling_and_depth() {
    let pixels = WIDTH * HEIGHT;
    let expected = track_stream(&y4m(6, "420jpeg", pixels / 4, 8)).succeeds().follows(1..=6).rows();
    for (colorspace, chroma_len, bit_depth) in
        [("mono", 0, 8), ("422", pixels / 2, 8), ("444", pixels, 8), ("420p10", pixels / 4, 10)]
    {
        let ended = track_stream(&y4m(6, colorspace, chroma_len, bit_depth)).succeeds();
        // Each reaches the tracker with its own levels, so the tracks are close but not equal.
        for ((_, bbox), (_, expected)) in ended.follows(1..=6).rows().iter().zip(&expected) {
            assert!(bbox.iou(expected) > 0.98, "{colorspace}: {bbox}, not {expected}");
        }
    }
}

#[test]
fn a_cut_or_absurd_stream_is_refused() {
    let stream = y4m(4, "mono", 0, 8);
    let cut = track_stream(&stream[..stream.len() - 1]);
    cut.fails_with(&["standard input: frame 4: the stream is cut short"]).follows(1..=3);
    track_stream(b"YUV4MPEG2 W90000 H2\n").fails_with(&["90000 x 2 pixels"]);
    track_stream(b"YUV4MPEG2 W99999999999 H99999999999\n").fails_with(&["limit"]);
    track_stream(b"YUV4MPEG2 W8 H8 C411\n").fails_with(&["-pix_fmt yuv420p"]);
    track_stream(b"1,2,3,4\n").fails_with(&["not valid Y4M"]);
}

#[test]
fn rows_come_before_the_stream_ends_and_a_closed_pipe_ends_quietly() {
    let mut command = track(Path::new("."), "-", &[]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (one, two) = (y4m(1, "mono", 0, 8), y4m(2, "mono", 0, 8));
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(&one).unwrap();
    let row = BufReader::new(child.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    assert_holds(row, "1,30.0,40.0");

    stdin.write_all(&two[one.len()..]).unwrap();
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_missing_ffmpeg_is_named() {
    let root = with_clip(1);
    write(root.path().join("clip.mp4"), "");
    let run = |input, options| track(root.path(), input, options).env("PATH", root.path()).run();
    run("clip.mp4", &[]).fails_with(&["clip.mp4", "need ffmpeg"]);
    run("clip", &["--render", "out.mp4"]).fails_with(&["out.mp4", "need ffmpeg"]);
}

#[test]
fn rendered_boxes_are_coloured_by_status() {
    let root = with_clip(6);
    for number in 7..=14 {
        let blank = image::RgbImage::from_pixel(WIDTH, HEIGHT, Rgb([60; 3]));
        blank.save(root.path().join(format!("clip/{number:04}.png"))).unwrap();
    }
    track(root.path(), "clip", &["--render", "plain"]).run().succeeds();
    track(root.path(), "clip", &["--render", "debug", "--debug"]).run().succeeds();
    let shows = |name: &str, color| {
        image::open(root.path().join(name)).unwrap().into_rgb8().pixels().any(|p| p.0 == color)
    };
    let (green, red, blue) = ([0, 230, 60], [255, 30, 30], [40, 140, 255]);
    assert_eq!(
        [green, red, blue].map(|c| shows("plain/rcacf-000005.png", c)),
        [true, false, false]
    );
    assert_eq!([green, red].map(|c| shows("plain/rcacf-000014.png", c)), [false, true]);
    assert!(shows("debug/rcacf-000005.png", blue));
}

#[test]
fn a_gif_keeps_the_frames_before_an_error() {
    let root = with_clip(3);
    write(root.path().join("clip/0004.png"), "");
    track(root.path(), "clip", &["--render", "out.GIF", "--fps", "10"]).run().fails_with(&["0004"]);
    assert_eq!(gif_delays(&root.path().join("out.GIF")), [100; 3]);
}

#[test]
fn nothing_is_overwritten_unasked_and_an_input_never() {
    let root = with_clip(3);
    let run = |options| track(root.path(), "clip", options).run();
    write(root.path().join("out.gif"), "precious");
    run(&["--render", "out.gif"]).fails_with(&["out.gif", "--overwrite"]);
    run(&["--render", "out.gif", "--overwrite", "--box", "0,0,0,0"]).fails_with(&["the box"]);
    assert_eq!(fs::read(root.path().join("out.gif")).unwrap(), b"precious");
    run(&["--render", "clip/../clip", "--overwrite"]).fails_with(&["it is the input"]);
    run(&["--render", "out.txt"]).fails_with(&["use gif, mp4"]);

    write(root.path().join("out/0001.png"), "precious");
    run(&["--render", "out"]).succeeds();
    run(&["--render", "out"]).fails_with(&["--overwrite"]);
    run(&["--render", "out", "--overwrite", "--end", "1"]).succeeds();
    assert_eq!(names_in(&root.path().join("out")), ["0001.png", "rcacf-000001.png"]);
}

#[test]
fn an_earlier_rendering_stays_until_a_whole_new_one_replaces_it() {
    let root = with_clip(3);
    let run = |name| track(root.path(), "clip", &["--overwrite", "--render", name]);
    let earlier = ["old.gif", "old.mp4", "old/rcacf-000001.png"].map(|name| root.path().join(name));
    earlier.iter().for_each(|path| write(path, "precious"));
    run("old.mp4").env("PATH", root.path()).run().fails_with(&["need ffmpeg"]);
    write(root.path().join("clip/0004.png"), "");
    for name in ["old.gif", "old"] {
        run(name).run().fails_with(&["0004.png"]);
    }
    assert!(earlier.iter().all(|path| fs::read(path).unwrap() == b"precious"));

    run("old.gif").args(["--end", "3"]).run().succeeds();
    assert!(fs::read(&earlier[0]).unwrap().starts_with(b"GIF"));
    assert_eq!(names_in(root.path()), ["clip", "old", "old.gif", "old.mp4"]);
}

fn names_in(folder: &Path) -> Vec<String> {
    let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
    let mut names = Vec::from_iter(fs::read_dir(folder).unwrap().flatten().map(name));
    names.sort();
    names
}

#[test]
fn a_gif_keeps_time_at_any_frame_rate() {
    let root = with_clip(30);
    for (rate, milliseconds) in [(30, 1000), (120, 250), (24, 1250)] {
        let name = format!("{rate}.gif");
        let ended =
            track(root.path(), "clip", &["--render", &name, "--fps", &rate.to_string()]).run();
        let delays = gif_delays(&root.path().join(name));
        match 30 - delays.len() {
            0 => ended.succeeds(),
            left_out => ended.warns_of(&format!("{left_out} frames come too fast")),
        };
        assert!(delays.iter().all(|&delay| delay >= 20), "{delays:?}");
        assert!(delays.iter().sum::<u32>().abs_diff(milliseconds) <= 20, "{delays:?}");
    }
}

fn gif_delays(path: &Path) -> Vec<u32> {
    let frames = GifDecoder::new(BufReader::new(File::open(path).unwrap())).unwrap().into_frames();
    frames.map(|frame| frame.unwrap().delay().numer_denom_ms().0).collect()
}

#[test]
fn a_blank_first_frame_points_to_the_start_option() {
    let root = with_clip(3);
    image::RgbImage::new(WIDTH, HEIGHT).save(root.path().join("clip/0000.png")).unwrap();
    let ended = track(root.path(), "clip", &[]).run().fails_with(&["0000.png", "blank", "--start"]);
    assert_eq!(ended.stdout, "");
    assert_eq!(track(root.path(), "clip", &["--start", "2"]).run().succeeds().rows().len(), 3);
}

#[test]
fn wide_pixels_in_y4m_are_stretched() {
    let mut stream = format!("YUV4MPEG2 W{} H{HEIGHT} A2:1 Cmono\n", WIDTH / 2).into_bytes();
    for index in 0..8 {
        let luma = image::imageops::grayscale(&footage::frame(index));
        stream.extend(b"FRAME\n".iter().chain(luma.iter().step_by(2)));
    }
    let ended = track_stream(&stream).succeeds().follows(1..=8);
    assert!(ended.assumed_times.is_some(), "the header has no rate");
}

#[test]
fn fps_sets_the_rows_times_and_render_fps_only_the_renderings() {
    let root = tempdir().unwrap();
    write(root.path().join("clip.y4m"), y4m(3, "mono", 0, 8));
    let run = |options| track(root.path(), "clip.y4m", options).run().succeeds();
    run(&["--fps", "90"]).has_interval(1.0 / 90.0);
    run(&["--render", "out.gif", "--render-fps", "5"]).has_interval(0.04);
    assert_eq!(gif_delays(&root.path().join("out.gif")), [200; 3]);
}

#[test]
fn an_address_is_answered_with_the_pipe_to_use() {
    let root = tempdir().unwrap();
    let mut command = track(root.path(), "rtsp://camera.invalid/a?b=1&c=2", &[]);
    let pipe =
        "-i 'rtsp://camera.invalid/a?b=1&c=2' -pix_fmt yuv420p -f yuv4mpegpipe - | rcacf track -";
    command.env("PATH", root.path()).run().fails_with(&[pipe]);
}

#[test]
fn a_rendering_is_finished_after_the_rows_reader_has_gone() {
    let root = with_clip(6);
    for format in ["csv", "mot", "cvat"] {
        write(root.path().join("old.gif"), "precious");
        let options = ["--render", "old.gif", "--overwrite", "--format", format];
        track(root.path(), "clip", &options).stdout(closed_pipe()).run().succeeds();
        assert_eq!(gif_delays(&root.path().join("old.gif")).len(), 6);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn rows_that_cannot_be_written_are_an_error_that_keeps_the_earlier_rendering() {
    let root = with_clip(3);
    write(root.path().join("old.gif"), "precious");
    for format in ["csv", "jsonl", "mot", "mot-gt", "cvat"] {
        let options = ["--render", "old.gif", "--overwrite", "--format", format];
        let full = File::options().write(true).open("/dev/full").unwrap();
        let ended = track(root.path(), "clip", &options).stdout(full).run();
        assert_eq!(ended.fails_with(&["standard output", "No space"]).code, Some(1));
        assert_eq!(fs::read(root.path().join("old.gif")).unwrap(), b"precious");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_disk_that_fills_at_the_last_byte_is_an_error_that_keeps_the_earlier_rendering() {
    let root = with_clip(1);
    for (name, file) in [("old.gif", "old.gif"), ("old", "old/rcacf-000001.png")] {
        let mut command = track(root.path(), "clip", &["--render", name, "--overwrite"]);
        command.run().succeeds();
        let (file, failure) = (root.path().join(file), ["cannot render to", "too large"]);
        let bytes = file.metadata().unwrap().len();
        write(&file, "precious");
        footage::command::on_full_disk(&command, bytes - 1).run().fails_with(&failure);
        assert_eq!(fs::read(file).unwrap(), b"precious");
    }
    for format in ["yolo", "mot-gt"] {
        let command = track(root.path(), "clip", &["--format", format, "--out", format]);
        footage::command::on_full_disk(&command, 20).run().fails_with(&[format, "too large"]);
    }
}
