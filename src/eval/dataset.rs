//! The folder layouts of OTB, Temple Color, VOT, GOT-10k, LaSOT, UAV123 and MOTChallenge.

use std::path::{Path, PathBuf};

use super::box_file::{BoxFormat, read_numbers};
use super::error::{EvalError, Result};
use super::folder::{frame_number, list_folder, list_images, lowercase_name};
use super::otb::Entry;
use super::target::{Wanted, is_same_name};
use super::{Target, mot, uav123};

/// LaSOT needs two levels, and an unpacked archive often adds one.
const MAX_DEPTH: usize = 3;

const FRAME_FOLDERS: [&str; 2] = ["img", "color"];
const ABSENCE_FILES: [&str; 3] = ["absence.label", "full_occlusion.txt", "out_of_view.txt"];

/// All the targets in `folder` or up to three levels below it, in natural order of their names.
///
/// A sequence's folder is known by its truth file:
///
/// | Truth | Data set | Also read |
/// |---|---|---|
/// | `groundtruth_rect.txt`, or `.1.txt` and `.2.txt` | OTB | the ranges in [`otb`](super::otb) |
/// | `NAME_gt.txt` | Temple Color | `NAME_frames.txt` |
/// | `groundtruth.txt` | VOT, GOT-10k, LaSOT | `absence.label`, `full_occlusion.txt`, `out_of_view.txt` |
///
/// Its frames are in `img`, in `color`, or beside the truth. UAV123 is known by its folders `anno`
/// and `data_seq`, and MOTChallenge by `gt/gt.txt`, which gives a target for each id. It is an error if there is no
/// target, if two targets have the same name, or if a sequence's frames and rows do not pair up.
pub fn find_targets(folder: impl AsRef<Path>) -> Result<Vec<Target>> {
    let targets = find_wanted(folder.as_ref(), &|_| true)?;
    if targets.is_empty() {
        let problem = "no folder here holds groundtruth_rect.txt, groundtruth.txt or NAME_gt.txt, \
            or has the layout of UAV123 or MOTChallenge";
        return Err(EvalError::content(folder.as_ref(), problem));
    }
    Ok(targets)
}

/// Like [`find_targets`], for the targets that [have these names](Target::is_named). No other
/// sequence is read, so none can cause an error. It is an error if no target has one of the names.
pub fn find_named_targets(
    folder: impl AsRef<Path>,
    names: &[impl AsRef<str>],
) -> Result<Vec<Target>> {
    let (folder, mut names) = (folder.as_ref(), names.iter().map(AsRef::as_ref));
    let targets =
        find_wanted(folder, &|found| names.clone().any(|name| is_same_name(name, found)))?;
    match names.find(|name| !targets.iter().any(|target| target.is_named(name))) {
        Some(name) => Err(EvalError::content(folder, format!("no target is named {name:?}"))),
        None => Ok(targets),
    }
}

fn find_wanted(folder: &Path, is_wanted: Wanted) -> Result<Vec<Target>> {
    let mut targets = collect_targets(folder, MAX_DEPTH, is_wanted)?;
    let key = |target: &Target| target.name.to_lowercase();
    targets.sort_by(|a, b| alphanumeric_sort::compare_str(key(a), key(b)));
    if let Some([a, b]) = targets.windows(2).find(|pair| key(&pair[0]) == key(&pair[1])) {
        let (name, first, second) = (&a.name, a.frames[0].display(), b.frames[0].display());
        let problem = format!("two targets are named {name}: see {first} and {second}");
        return Err(EvalError::content(folder, problem));
    }
    Ok(targets)
}

fn collect_targets(folder: &Path, depth_left: usize, is_wanted: Wanted) -> Result<Vec<Target>> {
    if uav123::is_root(folder) {
        return uav123::targets(folder, is_wanted);
    }
    let sequence = Sequence { folder, entries: list_folder(folder)? };
    if mot::is_sequence(folder) {
        return mot::targets(folder, &sequence.name()?, is_wanted);
    }
    let mut targets = Vec::new();
    if sequence.truth_files().next().is_some() || sequence.frame_folder().is_some() {
        let name = sequence.name()?;
        for (truth_file, layout) in sequence.truth_files() {
            let name = match layout {
                Layout::Otb(Some(number)) => format!("{name}-{number}"),
                _ => name.clone(),
            };
            if is_wanted(&name) {
                targets.extend(sequence.target(name, truth_file, layout)?);
            }
        }
        if targets.is_empty() && is_wanted(&name) {
            return Err(EvalError::content(
                folder,
                "the folder holds frames, but no truth with rows",
            ));
        }
    } else if depth_left > 0 {
        for entry in sequence.entries.iter().filter(|entry| entry.is_dir()) {
            targets.extend(collect_targets(entry, depth_left - 1, is_wanted)?);
        }
    }
    Ok(targets)
}

/// What a truth file's name says of its data set.
enum Layout {
    /// With the target's number where the folder holds several.
    Otb(Option<u32>),
    TempleColor,
    /// VOT, GOT-10k and LaSOT.
    Vot,
}

impl Layout {
    fn of(truth_file: &Path) -> Option<Self> {
        match lowercase_name(truth_file).strip_suffix(".txt")? {
            "groundtruth" => Some(Self::Vot),
            "groundtruth_rect" => Some(Self::Otb(None)),
            stem if stem.ends_with("_gt") => Some(Self::TempleColor),
            stem => Some(Self::Otb(Some(stem.strip_prefix("groundtruth_rect.")?.parse().ok()?))),
        }
    }
}

/// A folder that may be a sequence.
struct Sequence<'a> {
    folder: &'a Path,
    entries: Vec<PathBuf>,
}

impl Sequence<'_> {
    fn truth_files(&self) -> impl Iterator<Item = (&Path, Layout)> {
        self.entries.iter().filter_map(|path| Some((path.as_path(), Layout::of(path)?)))
    }

    fn target(&self, name: String, truth_file: &Path, layout: Layout) -> Result<Option<Target>> {
        // VOT, GOT-10k and LaSOT all use `groundtruth.txt`, but only VOT has no file of absences.
        let is_vot = matches!(layout, Layout::Vot) && self.absence_files().next().is_none();
        let box_format = if is_vot { BoxFormat::FromZero } else { BoxFormat::FromOne };
        let truth = box_format.read(truth_file)?;
        // OTB ships an empty file for Human4's first target.
        if matches!(layout, Layout::Otb(Some(_))) && truth.is_empty() {
            return Ok(None);
        }
        let frames = list_images(self.frame_folder().unwrap_or(self.folder))?;
        let mut target = Target::new(name, frames, truth, box_format);
        match layout {
            Layout::Otb(_) => cut_to_otb_range(&mut target),
            Layout::TempleColor => self.cut_to_listed_range(&mut target)?,
            Layout::Vot if target.truth.len() == 1 && target.frames.len() > 1 => {
                let problem = "there is no truth after the first frame, as in GOT-10k's test \
                               split: score its val split instead";
                return Err(EvalError::content(truth_file, problem));
            }
            Layout::Vot => {
                // Some copies of VOT have a stray frame 0.
                keep_frames(&mut target, 1, usize::MAX);
                self.mark_absences(&mut target)?;
            }
        }
        target.checked(truth_file).map(Some)
    }

    fn absence_files(&self) -> impl Iterator<Item = &Path> {
        self.entries_named(|name| ABSENCE_FILES.contains(&name))
    }

    fn name(&self) -> Result<String> {
        super::folder::name_of(self.folder)
    }

    fn frame_folder(&self) -> Option<&Path> {
        self.entries_named(|name| FRAME_FOLDERS.contains(&name)).next()
    }

    fn entries_named(&self, matches: impl Fn(&str) -> bool) -> impl Iterator<Item = &Path> {
        self.entries.iter().filter(move |path| matches(&lowercase_name(path))).map(PathBuf::as_path)
    }

    fn cut_to_listed_range(&self, target: &mut Target) -> Result<()> {
        if let Some(path) = self.entries_named(|name| name.ends_with("_frames.txt")).next() {
            let [first, last] = read_numbers(path)?[..] else {
                return Err(EvalError::content(
                    path,
                    "expected the first and last frame's numbers",
                ));
            };
            keep_frames(target, first, last);
        }
        Ok(())
    }

    fn mark_absences(&self, target: &mut Target) -> Result<()> {
        for path in self.absence_files() {
            let flags = read_numbers::<u8>(path)?;
            if flags.len() != target.truth.len() {
                let (flags, rows) = (flags.len(), target.truth.len());
                return Err(EvalError::content(path, format!("{flags} flags, but {rows} rows")));
            }
            for (bbox, absent) in target.truth.iter_mut().zip(flags) {
                bbox.take_if(|_| absent != 0);
            }
        }
        Ok(())
    }
}

/// Drops the rows and images that OTB ships but does not score.
fn cut_to_otb_range(target: &mut Target) {
    let Some(entry) = Entry::find(&target.name) else { return };
    let unscored_rows = entry.first_frame - entry.first_annotated;
    if target.truth.len() == unscored_rows + entry.frame_count() {
        target.truth.drain(..unscored_rows);
    }
    if target.truth.len() == entry.frame_count() {
        keep_frames(target, entry.first_frame, entry.last_frame);
        target.name = entry.name.to_owned();
        target.otb_entry = Some(entry);
    }
}

/// Keeps only the images numbered `first` to `last`. A copy with no more images than rows is left alone, since it
/// is already cut and may have been renumbered.
fn keep_frames(target: &mut Target, first: usize, last: usize) {
    if target.frames.len() > target.truth.len() {
        target
            .frames
            .retain(|path| frame_number(path).is_some_and(|n| (first..=last).contains(&n)));
    }
}
