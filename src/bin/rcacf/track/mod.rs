//! `rcacf track`.

mod clip;
mod ffmpeg;
mod picture;
mod render;
mod rows;

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rcacf::{BoundingBox, Config, Error, Frame, Tracker};

use crate::messages::{complain, is_closed_pipe};
use crate::progress;
use crate::settings::{Preset, Strategies, read_config};
use clip::{Clip, Shown};
use render::{FRAME_RATES, Renderer, draw};
use rows::{Format, RowWriter};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of images, a video or TIFF file, or - for a Y4M stream on standard input
    #[arg(allow_hyphen_values = true)]
    input: PathBuf,

    /// A target's box in the first tracked frame, in pixels from 0. Repeat it for several targets
    #[arg(long = "box", value_name = "X,Y,W,H", required = true)]
    #[arg(allow_hyphen_values = true, value_parser = parse_box)]
    boxes: Vec<BoundingBox>,

    /// The tracker's settings
    #[arg(long, default_value = "default", ignore_case = true)]
    preset: Preset,

    /// A TOML file with the settings, instead of a preset
    #[arg(long, value_name = "FILE", conflicts_with = "preset")]
    config: Option<PathBuf>,

    #[command(flatten)]
    strategies: Strategies,

    /// The first frame to track, counted from 1
    #[arg(long, value_name = "FRAME", default_value = "1", value_parser = parse_frame_number)]
    start: NonZeroUsize,

    /// The last frame to track [default: the clip's last]
    #[arg(long, value_name = "FRAME", value_parser = parse_frame_number)]
    end: Option<NonZeroUsize>,

    /// How the rows are printed
    #[arg(long, default_value = "csv", ignore_case = true)]
    format: Format,

    /// Draw the boxes into a video (.mp4, .mov, .mkv, .webm, .avi), a .gif, or a folder of PNGs
    #[arg(long, value_name = "PATH")]
    render: Option<PathBuf>,

    /// Also draw the search window, the background patch and the response map
    #[arg(long, requires = "render")]
    debug: bool,

    /// The rendering's frames a second [default: the video's own timing, or 30 for images]
    #[arg(long, requires = "render", value_parser = parse_frame_rate)]
    fps: Option<f64>,

    /// Replace an earlier rendering
    #[arg(long, requires = "render")]
    overwrite: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if let Some(end) = args.end {
        ensure!(args.start <= end, "--start {} is after --end {end}", args.start);
    }
    let chosen = args.config.as_deref().map_or(Ok(args.preset.contender()), read_config)?;
    let config = args.strategies.apply_to(chosen).config;
    let mut clip = Clip::open(&args.input)?;
    let mut renderer = (args.render.as_deref())
        .map(|path| Renderer::new(path, &args.input, args.fps, args.overwrite))
        .transpose()?;

    let tracked = track(args, &config, &mut clip, renderer.as_mut());
    if let Some(damage) = &clip.damage {
        complain(damage);
    }
    let is_whole = tracked.as_ref().err().is_none_or(is_closed_pipe);
    let rendered = renderer.map_or(Ok(()), |renderer| renderer.finish(is_whole));
    tracked.and(rendered)
}

fn track(
    args: &Args,
    config: &Config,
    clip: &mut Clip,
    mut renderer: Option<&mut Renderer>,
) -> Result<()> {
    let (start, end) = (args.start.get(), args.end.map_or(usize::MAX, NonZeroUsize::get));
    let progress = progress::frame_counter(clip.frame_count().map(|count| count.min(end)));
    let mut rows = RowWriter::new(args.format);
    let rows_share_terminal = io::stdout().is_terminal();
    let mut trackers = Vec::new();

    for number in 1..=end {
        progress.inc(1);
        if number < start && clip.skip()? {
            continue;
        }
        let Some(Shown { picture, seconds }) = clip.next()? else {
            let (name, frames) = (args.input.display(), number - 1);
            ensure!(number > start, "{name}: there is no frame {start} in its {frames} frames");
            break;
        };
        let frame = picture.frame().with_context(|| clip.position())?;
        follow(&args.boxes, config, &mut trackers, &frame).with_context(|| clip.position())?;

        if rows_share_terminal {
            progress.suspend(|| rows.write(number, &trackers))?;
        } else {
            rows.write(number, &trackers)?;
        }
        if let Some(renderer) = &mut renderer {
            let mut image = picture.into_rgb()?;
            draw::annotate(&mut image, &trackers, args.debug)?;
            renderer.add(number, image, seconds)?;
        }
    }
    Ok(())
}

/// Starts the trackers on the first frame, and updates them on the others.
fn follow(
    boxes: &[BoundingBox],
    config: &Config,
    trackers: &mut Vec<Tracker>,
    frame: &Frame,
) -> Result<()> {
    if trackers.is_empty() {
        for &bbox in boxes {
            trackers.push(match Tracker::init(frame, bbox, config) {
                Err(blank @ Error::BlankBox(_)) => {
                    bail!("{blank}; --start begins on a later frame")
                }
                tracker => tracker?,
            });
        }
    } else {
        for tracker in trackers {
            tracker.update(frame)?;
        }
    }
    Ok(())
}

fn parse_box(text: &str) -> Result<BoundingBox> {
    let numbers: Result<Vec<f32>, _> = text.split(',').map(|field| field.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x, y, width, height]) => Ok(BoundingBox::new(x, y, width, height)),
        _ => bail!("expected four numbers with commas between them, such as 128,79,64,78"),
    }
}

fn parse_frame_number(text: &str) -> Result<NonZeroUsize> {
    text.parse().context("expected a frame's number, counted from 1")
}

fn parse_frame_rate(text: &str) -> Result<f64> {
    let rate = text.parse().ok().filter(|rate| FRAME_RATES.contains(rate));
    rate.with_context(|| format!("expected a number in {FRAME_RATES:?}, such as 29.97"))
}
