//! `--keyframes`: each target is tracked forwards and backwards from each of its keyframes.

mod keyframes;
mod pass;
mod spool;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rcacf::Config;
use rcacf::eval::read_text;

pub use keyframes::Keyframes;

use super::Sink;
use super::clip::Clip;
use crate::messages::complain;
use crate::progress;
use pass::{Pass, join};
use spool::Spool;

pub fn read_keyframes(path: &Path) -> Result<Keyframes> {
    let keyframes = Keyframes::parse(&read_text(path)?).context(path.display().to_string())?;
    for note in &keyframes.notes {
        complain(format_args!("{}: {note}", path.display()));
    }
    Ok(keyframes)
}

pub fn run(keyframes: &Keyframes, config: &Config, clip: &mut Clip, sink: &mut Sink) -> Result<()> {
    let last_with_box = keyframes
        .boxes
        .iter()
        .rfind(|(_, bbox)| bbox.is_some())
        .map_or(0, |(&(frame, _), _)| frame);
    let (mut pass, mut spool, mut frames) = (Pass::new(config, 1)?, Spool::new()?, Vec::new());
    let progress = progress::frame_counter(clip.frame_count().map(|count| count + last_with_box));
    while let Some((picture, stamp)) = clip.next_stamped()? {
        let opinions = pass
            .step(&picture.frame()?, stamp.number, keyframes)
            .with_context(|| clip.position())?;
        if stamp.number <= last_with_box || sink.is_rendering() {
            spool.push(picture)?;
        }
        frames.push((stamp, opinions, Vec::new()));
        progress.inc(1);
    }
    ensure!(
        last_with_box <= frames.len(),
        "there is a keyframe for frame {last_with_box}, but the clip has {} frames",
        frames.len()
    );

    let mut pass = Pass::new(config, -1)?;
    for (stamp, _, backwards) in frames[..last_with_box].iter_mut().rev() {
        let picture = spool.read(stamp.number)?;
        *backwards = pass
            .step(&picture.frame()?, stamp.number, keyframes)
            .with_context(|| format!("frame {}", stamp.number))?;
        progress.inc(1);
    }
    drop(progress);
    for (stamp, forwards, backwards) in &frames {
        let marks = join(forwards, backwards);
        sink.write(stamp, &marks)?;
        if sink.is_rendering() {
            sink.render(spool.read(stamp.number)?, stamp, &marks, None)?;
        }
    }
    Ok(())
}
