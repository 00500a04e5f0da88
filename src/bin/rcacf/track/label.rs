//! `--keyframes`: the library's labeller gets the frames that it asks for, and its rows are written at the end.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rcacf::Config;
use rcacf::eval::read_text;
use rcacf::files::{KeyframeFile, Mark};
use rcacf::label::{Labeller, Target, Track};

use super::clip::{Clip, Replay};
use super::{Args, Sink};
use crate::messages::complain;
use crate::progress;

/// More would scroll the worst ones off the screen.
const MAX_LISTED_REVIEWS: usize = 20;

pub fn read_keyframes(path: &Path) -> Result<Vec<Target>> {
    let file = KeyframeFile::parse(&read_text(path)?).context(path.display().to_string())?;
    for note in &file.notes {
        complain(format_args!("{}: {note}", path.display()));
    }
    Ok(file.targets)
}

pub fn run(
    args: &Args,
    targets: &[Target],
    config: &Config,
    clip: &mut Clip,
    sink: &mut Sink,
) -> Result<Vec<Track>> {
    let last = args.end.map_or(usize::MAX, NonZeroUsize::get);
    let range = args.start.get()..last.saturating_add(1);
    let mut labeller = Labeller::new(config, 1..usize::MAX);
    labeller.set_range(range.clone());
    labeller.set_targets(targets.to_vec())?;

    let last_box = targets.iter().filter_map(Target::last_box).max().unwrap_or(0);
    let progress = progress::frame_counter(clip.frame_count().map(|count| count + last_box));
    let mut replay = Replay::new(clip, if sink.is_rendering() { usize::MAX } else { last_box });
    track_forwards(&mut labeller, &mut replay, &range, &progress)?;
    let (name, frames) = (args.input.display(), replay.frames_passed());
    ensure!(
        range.start <= frames,
        "{name}: there is no frame {} in its {frames} frames",
        range.start
    );
    while let Some(number) = labeller.next_frame() {
        let picture = replay.going_backwards(number)?;
        labeller.feed(&picture.frame()?).with_context(|| format!("{name}: frame {number}"))?;
        progress.inc(1);
    }
    drop(progress);

    let tracks = labeller.tracks();
    for number in range.start..range.end.min(frames + 1) {
        let (stamp, marks) = (replay.stamp(number).clone(), Mark::all_in(&tracks, number));
        sink.write(&stamp, &marks)?;
        if sink.is_rendering() {
            sink.render(replay.going_forwards(number)?.clone(), &stamp, &marks, None)?;
        }
    }
    Ok(tracks)
}

/// Reads the frames that get rows, and any around them that a pass needs.
fn track_forwards(
    labeller: &mut Labeller,
    replay: &mut Replay,
    range: &Range<usize>,
    progress: &ProgressBar,
) -> Result<()> {
    let needed = Some(labeller.needed_frames()).filter(|needed| !needed.is_empty());
    let needed = needed.unwrap_or(range.clone());
    replay.skip_to(needed.start.min(range.start))?;
    while replay.frames_passed() + 1 < needed.end.max(range.end) {
        let is_read = replay.read_next(|number, picture| {
            if labeller.next_frame() == Some(number) {
                labeller.feed(&picture.frame()?)?;
            }
            Ok(())
        })?;
        if !is_read {
            return Ok(labeller.end_clip(replay.frames_passed() + 1)?);
        }
        progress.inc(1);
    }
    Ok(())
}

/// Lists the spans to review, the worst first.
pub fn list_reviews(targets: &[Target], tracks: &[Track]) {
    let of_target = targets
        .iter()
        .zip(tracks)
        .map(|(target, track)| track.reviews.iter().map(move |review| (&target.name, review)));
    let mut reviews = Vec::from_iter(of_target.flatten());
    reviews.sort_by(|(_, a), (_, b)| b.doubt.total_cmp(&a.doubt));
    for (name, review) in reviews.iter().take(MAX_LISTED_REVIEWS) {
        let (first, last, best) = (review.frames.start(), review.frames.end(), review.best_frame);
        let frames = if first == last {
            format!("frame {first}")
        } else {
            format!("frames {first} to {last}")
        };
        complain(format_args!("review {name:?} in {frames}; a keyframe at {best} would help most"));
    }
    if let more @ 1.. = reviews.len().saturating_sub(MAX_LISTED_REVIEWS) {
        complain(format_args!("{more} lesser spans are not listed; their status is not tracking"));
    }
}
