//! MOTChallenge's files, which have a row for each object in each frame, and its layout: `img1/` and
//! `gt/gt.txt`.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::Target;
use super::box_file::{BoxFormat, parse_table, read_text};
use super::error::{EvalError, Result};
use super::folder::list_images;
use super::target::Wanted;
use crate::limits::{MAX_BOX_SIDE, MAX_DETECTIONS};
use crate::{BoundingBox, Detection};

pub(super) const TRUTH: &str = "gt/gt.txt";
/// The most frames that a sequence's targets may span in total, each counted from its first frame to its last.
const MOST_FRAMES: usize = 20_000_000;
/// Up to here, a 32-bit float holds every whole number.
const LARGEST_WHOLE: f32 = (1 << 24) as f32;

/// A detector's boxes, by the number of their frame from 1. The detector did not run on a frame that is missing.
pub type DetectionsByFrame = BTreeMap<usize, Vec<Detection>>;

pub(super) struct Row {
    pub line: usize,
    /// From 1.
    pub frame: usize,
    /// It is −1 for a detection.
    id: i64,
    /// With pixels counted from 0.
    pub bbox: BoundingBox,
    /// A detection's score. In the truth this column is a flag, and 0 marks a row that is not scored.
    pub score: Option<f32>,
    pub class: Option<f32>,
}

impl Row {
    fn parse(line: usize, numbers: &[f32]) -> std::result::Result<Self, String> {
        let [frame, id, x, y, width, height, ref rest @ ..] = *numbers else {
            return Err("expected frame, id, x, y, width and height".into());
        };
        let is_whole =
            |number: f32, least| (least..=LARGEST_WHOLE).contains(&number) && number.fract() == 0.0;
        if !is_whole(frame, 1.0) || !is_whole(id, -1.0) {
            return Err(format!(
                "frame {frame} and id {id} must be whole, and frames count from 1"
            ));
        }
        let bbox = BoundingBox::new(x - 1.0, y - 1.0, width, height);
        let (score, class) = (rest.first().copied(), rest.get(1).copied());
        Ok(Self { line, frame: frame as usize, id: id as i64, bbox, score, class })
    }

    pub fn id(&self) -> u64 {
        self.id as u64
    }

    pub fn has_box(&self) -> bool {
        self.bbox.width > 0.0 && self.bbox.height > 0.0 && !(self.bbox.x + self.bbox.y).is_nan()
    }

    pub fn is_scored(&self) -> bool {
        self.score != Some(0.0) && self.has_box()
    }

    pub fn refusal(&self, path: &Path, problem: String) -> EvalError {
        EvalError::content(path, format!("line {}: {problem}", self.line))
    }
}

fn parse_rows(path: &Path, text: &str) -> Result<Vec<Row>> {
    let table = parse_table(text).map_err(|problem| EvalError::content(path, problem))?;
    let parse = |(line, numbers): &(usize, Vec<f32>)| {
        Row::parse(*line, numbers)
            .map_err(|problem| EvalError::content(path, format!("line {line}: {problem}")))
    };
    table.iter().map(parse).collect()
}

/// The rows of the truth, or of a tracker's results. No id is in a frame twice.
pub(super) fn read_tracks(path: &Path) -> Result<Vec<Row>> {
    let (rows, mut seen) = (parse_rows(path, &read_text(path)?)?, HashSet::new());
    for row @ &Row { frame, id, .. } in &rows {
        if id < 0 {
            return Err(row.refusal(path, format!("the id is {id}, as a detection's is")));
        }
        if row.is_scored() && !seen.insert((frame, id)) {
            return Err(row.refusal(path, format!("id {id} is in frame {frame} twice")));
        }
    }
    Ok(rows)
}

/// The detections in the `text` of a MOTChallenge `det.txt`, whose `path` is for the errors. Its columns are
/// the frame, an id that is ignored, x and y from 1, the width, the height and the score.
pub fn parse_detections(path: &Path, text: &str) -> Result<DetectionsByFrame> {
    let mut frames = DetectionsByFrame::new();
    for row @ &Row { bbox, .. } in &parse_rows(path, text)? {
        let score = row.score.ok_or_else(|| {
            row.refusal(path, "expected frame, id, x, y, width, height and score".into())
        })?;
        let is_size = |side| (0.0..=MAX_BOX_SIDE).contains(&side);
        if (bbox.x + bbox.y + score).is_nan() || !is_size(bbox.width) || !is_size(bbox.height) {
            let problem = format!("every number must be finite, and the sides 0 to {MAX_BOX_SIDE}");
            return Err(row.refusal(path, problem));
        }
        let frame = frames.entry(row.frame).or_default();
        if frame.len() == MAX_DETECTIONS {
            return Err(
                row.refusal(path, format!("a frame may have at most {MAX_DETECTIONS} detections"))
            );
        }
        frame.push(Detection::new(bbox, score));
    }
    Ok(frames)
}

pub(super) fn is_sequence(folder: &Path) -> bool {
    folder.join(TRUTH).is_file()
}

/// A target for each id, from its first frame to its last.
pub(super) fn targets(folder: &Path, sequence: &str, is_wanted: Wanted) -> Result<Vec<Target>> {
    let (truth_file, frames) = (folder.join(TRUTH), list_images(folder.join("img1"))?);
    let mut tracks = BTreeMap::<u64, BTreeMap<usize, BoundingBox>>::new();
    for row in read_tracks(&truth_file)? {
        if row.frame > frames.len() {
            let problem =
                format!("it is for frame {}, but there are {} frames", row.frame, frames.len());
            return Err(row.refusal(&truth_file, problem));
        }
        if row.is_scored() {
            tracks.entry(row.id()).or_default().insert(row.frame - 1, row.bbox);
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
