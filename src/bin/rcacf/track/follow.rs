//! `--box` and `--detections`: the targets are followed forwards, and each frame's rows are written at once.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rcacf::eval::{DetectionsByFrame, parse_detections, read_text};
use rcacf::files::{Cast, DetectionFile, Mark};
use rcacf::{BoundingBox, Config, Error, Frame, MultiTracker, Status, TargetId};

use super::clip::Clip;
use super::{Args, Sink};
use crate::messages::complain;
use crate::progress;

/// A CSV file with a header, or else MOTChallenge's `det.txt`.
pub fn read_detections(path: &Path) -> Result<DetectionFile> {
    let (text, name) = (read_text(path)?, path.display());
    let file = match DetectionFile::parse(&text).context(name.to_string())? {
        Some(file) => file,
        None => DetectionFile { by_frame: parse_detections(path, &text)?, labels: Vec::new() },
    };
    ensure!(!file.by_frame.is_empty(), "{name}: the file has no detections");
    Ok(file)
}

pub fn run(
    args: &Args,
    detections: &DetectionsByFrame,
    config: &Config,
    clip: &mut Clip,
    sink: &mut Sink,
) -> Result<()> {
    let (start, end) = (args.start.get(), args.end.map_or(usize::MAX, NonZeroUsize::get));
    let progress = progress::frame_counter(clip.frame_count().map(|count| count.min(end)));
    let rows_share_terminal = io::stdout().is_terminal();
    let (mut tracker, mut indices) = (MultiTracker::new(config)?, HashMap::new());

    for number in 1..=end {
        progress.inc(1);
        if number < start && clip.skip()? {
            continue;
        }
        let Some((picture, stamp)) = clip.next_stamped()? else {
            let (name, frames) = (args.input.display(), number - 1);
            ensure!(number > start, "{name}: there is no frame {start} in its {frames} frames");
            if let Some((last, _)) = detections.range(number..).next_back() {
                complain(format_args!(
                    "{name}: it has {frames} frames, but there are detections for frame {last}"
                ));
            }
            break;
        };
        let frame = picture.frame().with_context(|| clip.position())?;
        let followed = if number == start {
            add_all(&mut tracker, &frame, &args.boxes)
        } else {
            tracker.update(&frame).map_err(Into::into)
        };
        followed.with_context(|| clip.position())?;
        if let Some(found) = detections.get(&number) {
            tracker.match_detections(&frame, found).with_context(|| clip.position())?;
        }

        let marks = marks(&tracker, args.boxes.len(), &mut indices, &mut sink.cast);
        if rows_share_terminal {
            progress.suspend(|| sink.write(&stamp, &marks))?;
        } else {
            sink.write(&stamp, &marks)?;
        }
        sink.render(picture, &stamp, &marks, args.debug.then_some(&tracker))?;
    }
    Ok(())
}

/// One for each of the first targets, which are the `given` boxes, and for each track that is not lost.
/// `indices` has the place in the `cast` of each id that has had a mark.
fn marks(
    tracker: &MultiTracker,
    given: usize,
    indices: &mut HashMap<TargetId, usize>,
    cast: &mut Cast,
) -> Vec<Mark> {
    let estimates = tracker.estimates().enumerate();
    let shown = estimates
        .filter(|(place, (_, estimate))| *place < given || estimate.status != Status::Lost);
    let marks = shown.map(|(place, (id, estimate))| {
        let index = || if cast.is_detected() { cast.add(tracker.class_of(id)) } else { place };
        Mark::new(*indices.entry(id).or_insert_with(index), estimate)
    });
    let mut marks = Vec::from_iter(marks);
    marks.sort_by_key(|mark| mark.target);
    marks
}

fn add_all(tracker: &mut MultiTracker, frame: &Frame, boxes: &[BoundingBox]) -> Result<()> {
    for &bbox in boxes {
        match tracker.add(frame, bbox) {
            Err(blank @ Error::BlankBox(_)) => bail!("{blank}; --start begins on a later frame"),
            added => added?,
        };
    }
    Ok(())
}
