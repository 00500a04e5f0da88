//! Records what `confidence.py` fits: one file for each clip, of little-endian floats row by row.

mod episode;
mod generated;
mod rows;
#[path = "../../../tests/scene/mod.rs"]
mod scene;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use episode::Clip;
use fastrand::Rng;
use image::buffer::ConvertBuffer;
use image::{RgbImage, imageops};
use rcacf::{BoundingBox, Config, eval};

/// More of a clip would only take memory.
const MOST_FRAMES: usize = 450;
/// The pixels along a side of a shrunk clip's first box.
const SMALL_SIDES: std::ops::Range<u8> = 12..26;

#[derive(Parser)]
struct Arguments {
    /// Holds the targets of otb_targets.txt
    #[arg(long)]
    otb: PathBuf,
    /// Holds the targets of wild_targets.txt
    #[arg(long)]
    wild: PathBuf,
    /// The folder for the rows
    #[arg(long)]
    out: PathBuf,
    /// For each wild target. An OTB target gets half as many, and a generated one a quarter
    #[arg(long, default_value_t = 24)]
    episodes: usize,
    /// Of each of the three kinds
    #[arg(long, default_value_t = 40)]
    most_clips: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<()> {
    let Arguments { otb, wild, out, episodes, most_clips, seed } = Arguments::parse();
    let (mut rng, configs) = (Rng::with_seed(seed), [Config::default(), Config::fast()]);
    let generate = |rng: &mut Rng| {
        let (frames, truth) = generated::clip(rng);
        Clip { frames, truth }
    };
    fs::create_dir_all(&out)?;
    let mut other = generate(&mut rng);
    let mut save = |name: String, clip: Clip, episodes: usize, rng: &mut Rng| {
        let rows = rows::record(&clip, &other, episodes, &configs, rng)?;
        other = clip;
        let bytes = Vec::from_iter(rows.iter().flatten().flat_map(|value| value.to_le_bytes()));
        anyhow::Ok(fs::write(out.join(format!("{name}.{seed}.rows")), bytes)?)
    };
    for index in 0..most_clips {
        save(format!("generated.{index}"), generate(&mut rng), episodes / 4, &mut rng)?;
    }
    for (set, folder, list, episodes) in [
        ("otb", otb, include_str!("../../otb_targets.txt"), episodes / 2),
        ("wild", wild, include_str!("../../wild_targets.txt"), episodes),
    ] {
        let mut names = Vec::from_iter(list.lines());
        rng.shuffle(&mut names);
        for name in names.into_iter().take(most_clips) {
            let clip = read(&folder.join(name))?;
            save(format!("{set}.{name}.shrunk"), shrunk(&clip, &mut rng), episodes / 2, &mut rng)?;
            save(format!("{set}.{name}"), clip, episodes, &mut rng)?;
        }
    }
    Ok(())
}

fn read(folder: &Path) -> Result<Clip> {
    let target = eval::find_targets(folder)?.pop().context("no target")?;
    let frames = target
        .frames()
        .iter()
        .take(MOST_FRAMES)
        .map(|path| Ok(eval::read_image(path)?.into_rgb8()));
    let frames: Vec<_> = frames.collect::<Result<_>>()?;
    Ok(Clip { truth: target.truth()[..frames.len()].to_vec(), frames })
}

/// The clip as a far camera would show it, maybe in grey. The tracker then makes more mistakes of its own.
fn shrunk(Clip { frames, truth }: &Clip, rng: &mut Rng) -> Clip {
    let first_side = truth[0].unwrap_or_default().area().sqrt();
    let (scale, is_grey) = ((f32::from(rng.u8(SMALL_SIDES)) / first_side).min(1.0), rng.bool());
    let shrink = |frame: &RgbImage| {
        let [width, height] =
            [frame.width(), frame.height()].map(|side| (side as f32 * scale).round() as u32);
        let small = imageops::thumbnail(frame, width, height);
        if is_grey { imageops::grayscale(&small).convert() } else { small }
    };
    let scaled =
        |bbox: BoundingBox| BoundingBox::from_center(bbox.center() * scale, bbox.size() * scale);
    Clip {
        frames: frames.iter().map(shrink).collect(),
        truth: truth.iter().map(|row| row.map(scaled)).collect(),
    }
}
