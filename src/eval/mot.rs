//! MOTChallenge's layout: `img1/`, and `gt/gt.txt` with a row for each object in each frame.

use std::collections::BTreeMap;
use std::path::Path;

use super::Target;
use super::box_file::{BoxFormat, read_table};
use super::error::{EvalError, Result};
use super::folder::list_images;
use super::target::Wanted;
use crate::BoundingBox;

const TRUTH: &str = "gt/gt.txt";
/// In all of a sequence's targets together, each from its first frame to its last.
const MOST_FRAMES: usize = 20_000_000;

pub(super) fn is_sequence(folder: &Path) -> bool {
    folder.join(TRUTH).is_file()
}

/// One for each id, from its first frame to its last.
pub(super) fn targets(folder: &Path, sequence: &str, is_wanted: Wanted) -> Result<Vec<Target>> {
    let (truth_file, frames) = (folder.join(TRUTH), list_images(folder.join("img1"))?);
    let mut tracks = BTreeMap::<u32, BTreeMap<usize, BoundingBox>>::new();
    for (line, numbers) in read_table(&truth_file)? {
        let refusal =
            |problem: String| EvalError::content(&truth_file, format!("line {line}: {problem}"));
        let [frame, id, x, y, width, height, ref rest @ ..] = numbers[..] else {
            return Err(refusal("expected frame, id, x, y, width and height".into()));
        };
        if !(1.0..=frames.len() as f32).contains(&frame)
            || frame.fract() != 0.0
            || id < 0.0
            || id.fract() != 0.0
        {
            return Err(refusal(format!(
                "frame {frame} and id {id} must be whole, and there are {} frames",
                frames.len()
            )));
        }
        // A 0 after the box marks what is not to be scored.
        let is_scored =
            rest.first() != Some(&0.0) && width > 0.0 && height > 0.0 && !(x + y).is_nan();
        let bbox = BoundingBox::new(x - 1.0, y - 1.0, width, height);
        if is_scored
            && tracks.entry(id as u32).or_default().insert(frame as usize - 1, bbox).is_some()
        {
            return Err(refusal(format!("id {id} is in frame {frame} twice")));
        }
    }
    let span = |track: &BTreeMap<usize, _>| {
        track.keys().next().map_or(0, |&first| first)
            ..track.keys().next_back().map_or(0, |last| last + 1)
    };
    if tracks.values().map(|track| span(track).len()).sum::<usize>() > MOST_FRAMES {
        return Err(EvalError::content(
            &truth_file,
            format!("its tracks span more than {MOST_FRAMES} frames in all"),
        ));
    }
    let named = tracks.iter().map(|(id, track)| (format!("{sequence}_id{id}"), track));
    let target = |(name, track): (String, &BTreeMap<_, _>)| {
        let truth = span(track).map(|index| track.get(&index).copied()).collect();
        Target::new(name, frames[span(track)].to_vec(), truth, BoxFormat::FromOne)
    };
    Ok(named.filter(|(name, _)| is_wanted(name)).map(target).collect())
}
