//! Where drawn frames go.

use std::collections::HashSet;
use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf, is_separator};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, ImageFormat, RgbImage};
use rcacf::eval::list_images;

use super::ffmpeg::Ffmpeg;

pub const FRAME_RATES: RangeInclusive<f64> = 0.01..=1000.0;

const VIDEO_EXTENSIONS: [&str; 5] = ["mp4", "mov", "mkv", "webm", "avi"];
const FRAME_PREFIX: &str = "rcacf-";

/// From 1 to 30. Higher is quicker, with a coarser palette.
const GIF_SPEED: i32 = 20;
/// Browsers play a shorter delay as a tenth of a second.
const SHORTEST_GIF_DELAY: Duration = Duration::from_millis(20);

/// Touches nothing until the first frame comes, so that a mistyped box costs no earlier rendering.
pub struct Renderer {
    path: PathBuf,
    frame_rate: f64,
    /// The files of an earlier rendering.
    to_replace: Vec<PathBuf>,
    sink: Sink,
}

enum Sink {
    Video(Option<Ffmpeg>),
    Gif(Option<GifEncoder<File>>),
    Folder,
}

impl Renderer {
    pub fn new(path: &Path, input: &Path, frame_rate: f64, overwrite: bool) -> Result<Self> {
        let prepare = || {
            let sink = Sink::for_path(path)?;
            let to_replace = match sink {
                Sink::Folder => rendered_frames(path),
                _ => Vec::from_iter(path.exists().then(|| path.to_owned())),
            };
            refuse_input(path, &to_replace, input)?;
            ensure!(
                overwrite || to_replace.is_empty(),
                "it exists: pass --overwrite to replace it"
            );
            let frame_rate = frame_rate.clamp(*FRAME_RATES.start(), *FRAME_RATES.end());
            Ok(Self { path: path.to_owned(), frame_rate, to_replace, sink })
        };
        prepare().with_context(|| failure(path))
    }

    pub fn add(&mut self, number: usize, image: RgbImage) -> Result<()> {
        self.write(number, image).with_context(|| failure(&self.path))
    }

    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Video(Some(mut ffmpeg)) => ffmpeg.finish().with_context(|| failure(&self.path)),
            _ => Ok(()),
        }
    }

    fn write(&mut self, number: usize, image: RgbImage) -> Result<()> {
        self.to_replace.drain(..).try_for_each(fs::remove_file)?;
        match &mut self.sink {
            Sink::Video(slot) => {
                let ffmpeg = match slot {
                    Some(ffmpeg) => ffmpeg,
                    None => slot.insert(Ffmpeg::encode(
                        &self.path,
                        image.dimensions(),
                        self.frame_rate,
                    )?),
                };
                ffmpeg.feed(&image)
            }
            Sink::Gif(slot) => {
                let encoder = match slot {
                    Some(encoder) => encoder,
                    None => slot.insert(looping_gif(&self.path)?),
                };
                let delay =
                    Duration::from_secs_f64(self.frame_rate.recip()).max(SHORTEST_GIF_DELAY);
                let (pixels, delay) = (
                    DynamicImage::from(image).into_rgba8(),
                    Delay::from_saturating_duration(delay),
                );
                Ok(encoder.encode_frame(image::Frame::from_parts(pixels, 0, 0, delay))?)
            }
            Sink::Folder => {
                fs::create_dir_all(&self.path)?;
                let path = self.path.join(format!("{FRAME_PREFIX}{number:06}.png"));
                Ok(image.save_with_format(path, ImageFormat::Png)?)
            }
        }
    }
}

impl Sink {
    fn for_path(path: &Path) -> Result<Self> {
        let names_folder = path.is_dir() || path.to_string_lossy().ends_with(is_separator);
        let extension = path.extension().filter(|_| !names_folder);
        Ok(match extension.map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            None => Self::Folder,
            Some("gif") => Self::Gif(None),
            Some(extension) if VIDEO_EXTENSIONS.contains(&extension) => Self::Video(None),
            Some(_) => bail!("use gif, {}, or end a folder with /", VIDEO_EXTENSIONS.join(", ")),
        })
    }
}

fn failure(path: &Path) -> String {
    format!("cannot render to {}", path.display())
}

fn looping_gif(path: &Path) -> Result<GifEncoder<File>> {
    let mut encoder = GifEncoder::new_with_speed(File::create_new(path)?, GIF_SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    Ok(encoder)
}

fn rendered_frames(folder: &Path) -> Vec<PathBuf> {
    let is_rendered = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let number = name.strip_prefix(FRAME_PREFIX).and_then(|rest| rest.strip_suffix(".png"));
        number.is_some_and(|number| number.parse::<usize>().is_ok())
    };
    list_images(folder).unwrap_or_default().into_iter().filter(is_rendered).collect()
}

/// Refuses to write over the input, or among its frames, under whatever name.
fn refuse_input(path: &Path, to_replace: &[PathBuf], input: &Path) -> Result<()> {
    let resolved = |path: &Path| path.canonicalize().ok();
    let outputs = to_replace.iter().map(PathBuf::as_path).chain([path]);
    let outputs: HashSet<_> = outputs.filter_map(resolved).collect();
    let frames = list_images(input).unwrap_or_default();
    let mut inputs = frames.iter().map(PathBuf::as_path).chain([input]).filter_map(resolved);
    ensure!(outputs.is_empty() || !inputs.any(|input| outputs.contains(&input)), "it is the input");
    Ok(())
}
