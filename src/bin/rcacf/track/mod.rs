//! `rcacf track`.

mod clip;
mod ffmpeg;
mod follow;
mod label;
mod output;
mod picture;
mod probe;
mod render;

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rcacf::files::{Cast, DetectionFile, Format, Mark, Stamp};
use rcacf::{BoundingBox, MultiTracker};

use crate::messages::{complain, is_closed_pipe};
use crate::settings::{Preset, Strategies, read_config};
use clip::{Clip, Reading};
use output::Output;
use picture::Picture;
use render::{FRAME_RATES, Painter, Renderer};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of images, a video or TIFF file, or - for a Y4M stream on standard input
    #[arg(allow_hyphen_values = true)]
    input: PathBuf,

    /// A target's box in the first tracked frame, in pixels from 0. Repeat it for several targets
    #[arg(long = "box", value_name = "X,Y,W,H", required_unless_present_any = ["keyframes", "detections"])]
    #[arg(allow_hyphen_values = true, value_parser = parse_box)]
    boxes: Vec<BoundingBox>,

    /// A CSV file of frame,target,x,y,width,height. Each box is tracked forwards and backwards
    #[arg(long, value_name = "FILE", conflicts_with_all = ["boxes", "debug"])]
    keyframes: Option<PathBuf>,

    /// A detector's boxes, which start, correct and end tracks: MOTChallenge's det.txt, or a CSV file of
    /// frame,x,y,width,height,score,label
    #[arg(long, value_name = "FILE", conflicts_with = "keyframes")]
    detections: Option<PathBuf>,

    /// The tracker's settings
    #[arg(long, default_value = "default", ignore_case = true)]
    preset: Preset,

    /// A TOML file with the settings, instead of a preset
    #[arg(long, value_name = "FILE", conflicts_with = "preset")]
    config: Option<PathBuf>,

    #[command(flatten)]
    strategies: Strategies,

    #[command(flatten)]
    reading: Reading,

    /// The first frame to track, counted from 1
    #[arg(long, value_name = "FRAME", default_value = "1", value_parser = parse_frame_number)]
    start: NonZeroUsize,

    /// The last frame to track [default: the clip's last]
    #[arg(long, value_name = "FRAME", value_parser = parse_frame_number)]
    end: Option<NonZeroUsize>,

    /// How the tracks are written
    #[arg(long, default_value = "csv", ignore_case = true)]
    format: Format,

    /// The new or empty folder for --format yolo or mot-gt
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Draw the boxes into a video (.mp4, .mov, .mkv, .webm, .avi), a .gif, or a folder of PNGs
    #[arg(long, value_name = "PATH")]
    render: Option<PathBuf>,

    /// Also draw the search window, the background patch and the response map
    #[arg(long, requires = "render")]
    debug: bool,

    /// Also draw where each target has lately been
    #[arg(long, requires = "render")]
    trail: bool,

    /// The rendering's frames a second, for slow or fast motion [default: the clip's times]
    #[arg(long, value_name = "RATE", requires = "render", value_parser = frame_rate_in(FRAME_RATES))]
    render_fps: Option<f64>,

    /// Replace an earlier rendering
    #[arg(long, requires = "render")]
    overwrite: bool,
}

/// Where each frame's marks go.
struct Sink {
    cast: Cast,
    /// None once its reader has gone.
    output: Option<Output>,
    rendering: Option<(Painter, Renderer)>,
}

pub fn run(args: &Args) -> Result<()> {
    if let Some(end) = args.end {
        ensure!(args.start <= end, "--start {} is after --end {end}", args.start);
    }
    let chosen = args.config.as_deref().map_or(Ok(args.preset.contender()), read_config)?;
    let config = args.strategies.apply_to(chosen).config;
    let keyframes = args.keyframes.as_deref().map(label::read_keyframes).transpose()?;
    let detections = args.detections.as_deref().map(follow::read_detections).transpose()?;
    let cast = match (&keyframes, &detections) {
        (Some(keyframes), _) => Cast::of(keyframes),
        (_, Some(DetectionFile { by_frame, labels })) => {
            let has_unlabelled =
                by_frame.values().flatten().any(|detection| detection.class.is_none());
            Cast::detected(labels, has_unlabelled || !args.boxes.is_empty())
        }
        (None, None) => Cast::numbered(args.boxes.len()),
    };
    let mut clip = Clip::open(&args.input, &args.reading)?;
    let renderer = (args.render.as_deref())
        .map(|path| Renderer::new(path, &args.input, args.render_fps, args.overwrite))
        .transpose()?;
    let shows_times = matches!(args.format, Format::Csv | Format::Jsonl)
        || renderer.as_ref().is_some_and(Renderer::has_times);
    let rendering = renderer.map(|renderer| (Painter::new(args.trail), renderer));
    let output = Some(Output::new(args.format, args.out.as_deref(), &cast)?);
    let mut sink = Sink { cast, output, rendering };

    let tracked = match &keyframes {
        Some(keyframes) => label::run(args, keyframes, &config, &mut clip, &mut sink),
        None => follow::run(
            args,
            &detections.unwrap_or_default().by_frame,
            &config,
            &mut clip,
            &mut sink,
        )
        .map(|()| Vec::new()),
    };
    clip.assumed_times().filter(|_| shows_times).iter().chain(&clip.damage).for_each(complain);
    let written = sink.output.map_or(Ok(()), |output| output.finish(&mut clip, &sink.cast));
    let is_whole = tracked.is_ok() && written.as_ref().err().is_none_or(is_closed_pipe);
    let rendered = sink.rendering.map_or(Ok(()), |(_, renderer)| renderer.finish(is_whole));
    let tracks = tracked?;
    rendered.and(written)?;
    label::list_reviews(&keyframes.unwrap_or_default(), &tracks);
    Ok(())
}

impl Sink {
    /// A rendering goes on to its end, even if nobody reads the rows any more.
    fn write(&mut self, stamp: &Stamp, marks: &[Mark]) -> Result<()> {
        let written =
            self.output.as_mut().map_or(Ok(()), |output| output.write(stamp, marks, &self.cast));
        if self.is_rendering() && written.as_ref().is_err_and(is_closed_pipe) {
            self.output = None;
            return Ok(());
        }
        written
    }

    fn is_rendering(&self) -> bool {
        self.rendering.is_some()
    }

    /// With the views of a tracker that is being `debugged`.
    fn render(
        &mut self,
        picture: Picture,
        stamp: &Stamp,
        marks: &[Mark],
        debugged: Option<&MultiTracker>,
    ) -> Result<()> {
        let Some((painter, renderer)) = &mut self.rendering else { return Ok(()) };
        let mut image = picture.into_rgb()?;
        painter.paint(&mut image, stamp.number, marks, &self.cast, debugged)?;
        renderer.add(stamp.number, image, stamp.seconds)
    }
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

fn frame_rate_in(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64> + Clone {
    move |text| {
        let (rate, (least, most)) = (text.parse().ok(), range.clone().into_inner());
        rate.filter(|rate| range.contains(rate))
            .with_context(|| format!("expected a number from {least} to {most}, such as 29.97"))
    }
}
