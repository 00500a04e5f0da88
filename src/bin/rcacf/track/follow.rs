//! `--box`: the targets are followed forwards, and each frame's rows are written at once.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;

use anyhow::{Context, Result, bail, ensure};
use rcacf::{BoundingBox, Config, Error, Frame, MultiTracker};

use super::clip::Clip;
use super::mark::Mark;
use super::{Args, Sink};
use crate::progress;

pub fn run(args: &Args, config: &Config, clip: &mut Clip, sink: &mut Sink) -> Result<()> {
    let (start, end) = (args.start.get(), args.end.map_or(usize::MAX, NonZeroUsize::get));
    let progress = progress::frame_counter(clip.frame_count().map(|count| count.min(end)));
    let rows_share_terminal = io::stdout().is_terminal();
    let mut tracker = MultiTracker::new(config)?;

    for number in 1..=end {
        progress.inc(1);
        if number < start && clip.skip()? {
            continue;
        }
        let Some((picture, stamp)) = clip.next_stamped()? else {
            let (name, frames) = (args.input.display(), number - 1);
            ensure!(number > start, "{name}: there is no frame {start} in its {frames} frames");
            break;
        };
        let frame = picture.frame().with_context(|| clip.position())?;
        let followed = if number == start {
            add_all(&mut tracker, &frame, &args.boxes)
        } else {
            tracker.update(&frame).map_err(Into::into)
        };
        followed.with_context(|| clip.position())?;

        let marks = Vec::from_iter(
            tracker
                .estimates()
                .enumerate()
                .map(|(target, (_, estimate))| Mark::new(target, estimate)),
        );
        if rows_share_terminal {
            progress.suspend(|| sink.write(&stamp, &marks))?;
        } else {
            sink.write(&stamp, &marks)?;
        }
        sink.render(picture, &stamp, &marks, args.debug.then_some(&tracker))?;
    }
    Ok(())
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
