//! Sequences of many objects in MOTChallenge's layout, followed by a [`MultiTracker`] with their detections.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::box_file::read_text;
use super::crowd_score::{CrowdCounts, IdentifiedBoxes, MIN_IOU, matched, overlaps};
use super::error::{EvalError, Result};
use super::folder::{list_folder, list_images};
use super::mot::{Row, parse_detections, read_tracks};
use super::{Contender, read_image};
use crate::{BoundingBox, Frame, MultiTracker, Status};

/// How many folder levels are searched: a data set holds splits, and a split holds sequences.
const MAX_DEPTH: usize = 2;
/// MOT17's people on vehicles, static people, other distractors and reflections. A box on one of them is
/// neither right nor wrong.
const DISTRACTOR_CLASSES: [f32; 4] = [2.0, 7.0, 8.0, 12.0];

/// A tracker's boxes, by the number of their frame from 1.
pub type CrowdResults = BTreeMap<usize, IdentifiedBoxes>;

/// A sequence in which every object of some kind is annotated.
pub struct Crowd {
    name: String,
    folder: PathBuf,
    truth: BTreeMap<usize, Vec<Row>>,
}

/// The result of running a [`MultiTracker`] on a [`Crowd`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CrowdRun {
    /// The boxes that were not lost, clipped to the frame.
    pub results: CrowdResults,
    /// The time spent in the tracker's calls, without decoding.
    pub time: Duration,
}

/// The sequences in `folder` or up to two levels below it. Each is a folder with `gt/gt.txt`.
pub fn find_crowds(folder: impl AsRef<Path>) -> Result<Vec<Crowd>> {
    let crowds = collect_crowds(folder.as_ref(), MAX_DEPTH)?;
    let mut names = HashSet::new();
    match crowds.iter().find(|crowd| !names.insert(&crowd.name)) {
        Some(repeat) => Err(EvalError::content(
            folder.as_ref(),
            format!("two sequences are named {}", repeat.name),
        )),
        None if crowds.is_empty() => {
            Err(EvalError::content(folder.as_ref(), "no folder here holds gt/gt.txt"))
        }
        None => Ok(crowds),
    }
}

fn collect_crowds(folder: &Path, depth_left: usize) -> Result<Vec<Crowd>> {
    if super::mot::is_sequence(folder) {
        return Ok(vec![Crowd::read(folder)?]);
    }
    let mut crowds = Vec::new();
    for entry in list_folder(folder)?.iter().filter(|entry| depth_left > 0 && entry.is_dir()) {
        crowds.extend(collect_crowds(entry, depth_left - 1)?);
    }
    Ok(crowds)
}

impl Crowd {
    fn read(folder: &Path) -> Result<Self> {
        let mut truth = BTreeMap::<_, Vec<_>>::new();
        for row in read_tracks(&folder.join(super::mot::TRUTH))?.into_iter().filter(Row::has_box) {
            truth.entry(row.frame).or_default().push(row);
        }
        Ok(Self { name: super::folder::name_of(folder)?, folder: folder.to_owned(), truth })
    }

    /// The name of its folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The image files in `img1`, in order.
    pub fn frames(&self) -> Result<Vec<PathBuf>> {
        list_images(self.folder.join("img1"))
    }

    /// Follows the sequence with the boxes of `det/det.txt` on the first frame and on every `period`th after it.
    pub fn run(&self, contender: &Contender, period: NonZeroUsize) -> Result<CrowdRun> {
        let path = self.folder.join("det/det.txt");
        let detections = parse_detections(&path, &read_text(&path)?)?;
        let refusal = |path: &Path, cause| EvalError::Tracker {
            path: path.to_owned(),
            label: contender.label.clone(),
            cause,
        };
        let mut tracker =
            MultiTracker::new(&contender.config).map_err(|cause| refusal(&self.folder, cause))?;
        let mut run = CrowdRun::default();
        for (index, path) in self.frames()?.iter().enumerate() {
            let image = read_image(path)?;
            let frame = Frame::try_from(&image).map_err(|cause| refusal(path, cause))?;
            let began = Instant::now();
            tracker.update(&frame).map_err(|cause| refusal(path, cause))?;
            if let Some(found) = detections.get(&(index + 1)).filter(|_| index % period == 0) {
                tracker.match_detections(&frame, found).map_err(|cause| refusal(path, cause))?;
            }
            run.time += began.elapsed();
            run.results.insert(index + 1, visible_boxes(&tracker, frame.bounds()));
        }
        Ok(run)
    }

    /// A tracker's results for this sequence, from the file `NAME.txt` in `folder`.
    pub fn read_results(&self, folder: &Path) -> Result<CrowdResults> {
        let mut results = CrowdResults::new();
        for row in read_tracks(&self.results_file(folder))?.into_iter().filter(Row::has_box) {
            results.entry(row.frame).or_default().push((row.id(), row.bbox));
        }
        Ok(results)
    }

    /// Writes `results` to the file `NAME.txt` in `folder`, in MOTChallenge's format.
    pub fn write_results(&self, folder: &Path, results: &CrowdResults) -> Result<()> {
        let rows = results.iter().flat_map(|(frame, boxes)| {
            boxes.iter().map(move |(id, BoundingBox { x, y, width, height })| {
                format!(
                    "{frame},{id},{:.3},{:.3},{width:.3},{height:.3},1,-1,-1,-1\n",
                    x + 1.0,
                    y + 1.0
                )
            })
        });
        let path = self.results_file(folder);
        std::fs::write(&path, String::from_iter(rows)).map_err(EvalError::io(&path))
    }

    /// Compares a tracker's results with the truth.
    pub fn score(&self, results: &CrowdResults) -> CrowdCounts {
        let mut numbers = Vec::from_iter(self.truth.keys().chain(results.keys()));
        numbers.sort();
        numbers.dedup();
        let frames = numbers.into_iter().map(|number| {
            let rows = self.truth.get(number).map_or(&[][..], Vec::as_slice);
            let scored = rows.iter().filter(|row| row.is_scored()).map(|row| (row.id(), row.bbox));
            (
                scored.collect(),
                without_distractors(results.get(number).cloned().unwrap_or_default(), rows),
            )
        });
        let (truth, reported): (Vec<_>, Vec<_>) = frames.unzip();
        CrowdCounts::of(&truth, &reported)
    }

    fn results_file(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.txt", self.name))
    }
}

fn visible_boxes(tracker: &MultiTracker, frame: BoundingBox) -> IdentifiedBoxes {
    let found = tracker.estimates().filter(|(_, estimate)| estimate.status != Status::Lost);
    let boxes = found.map(|(id, estimate)| (id.0, estimate.bbox));
    let clipped =
        boxes.filter(|(_, bbox)| bbox.intersection_area(&frame) > 0.0).map(|(id, bbox)| {
            let (start, end) = (
                bbox.top_left().sup(&frame.top_left()),
                bbox.bottom_right().inf(&frame.bottom_right()),
            );
            (id, BoundingBox::from_corners(start, end))
        });
    clipped.collect()
}

fn without_distractors(mut reported: IdentifiedBoxes, truth: &[Row]) -> IdentifiedBoxes {
    let is_distractor = |row: &Row| {
        !row.is_scored() && row.class.is_some_and(|class| DISTRACTOR_CLASSES.contains(&class))
    };
    let by_index = Vec::from_iter((0..).zip(truth.iter().map(|row| row.bbox)));
    let pairs = matched(&overlaps(&by_index, &reported), |edge| {
        f64::from(edge.weight >= MIN_IOU) * edge.weight
    });
    reported.retain(|&(id, _)| {
        !pairs.iter().any(|edge| edge.column as u64 == id && is_distractor(&truth[edge.row]))
    });
    reported
}
