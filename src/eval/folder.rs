//! Folders of frames.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::error::{EvalError, Result};

const EXTENSIONS: [&str; 10] =
    ["bmp", "jpeg", "jpg", "pgm", "png", "pnm", "ppm", "tif", "tiff", "webp"];

/// The frames in a folder, in natural order: `frame2` comes before `Frame10`.
///
/// Hidden files and files of other kinds are left out. So is a lone image, such as `preview.png` or
/// `cam1_background.jpg`, among a series whose names differ only in their numbers. It is an error
/// if the folder has no images, or two series, as with frames and their masks.
pub fn list_images(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let folder = folder.as_ref();
    let mut images = list_folder(folder)?;
    images.retain(|path| {
        let extension = path.extension().unwrap_or_default();
        EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !path.is_dir()
    });
    if images.iter().any(|path| frame_number(path).is_some()) {
        images.retain(|path| frame_number(path).is_some());
    }
    if images.is_empty() {
        let problem = format!(
            "the folder holds no images ({}); subfolders are not read",
            EXTENSIONS.join(", ")
        );
        return Err(EvalError::content(folder, problem));
    }
    only_series(images).map_err(|pair| {
        let [a, b] = pair.map(|path| path.file_name().unwrap_or_default().to_owned());
        let problem =
            format!("{a:?} and {b:?} are of two series: keep the frames in a folder alone");
        EvalError::content(folder, problem)
    })
}

/// The one series among `images`, or else an image from each of two.
fn only_series(images: Vec<PathBuf>) -> std::result::Result<Vec<PathBuf>, [PathBuf; 2]> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for path in &images {
        groups.entry(series_name(path)).or_default().push(path.clone());
    }
    let (mut series, lone): (Vec<_>, Vec<_>) =
        groups.into_values().partition(|group| group.len() > 1);
    let Some(frames) = series.pop() else { return Ok(images) };
    let rival = series.pop().or_else(|| lone.get(frames.len()).cloned());
    let twins = frames.windows(2).find(|pair| stem(&pair[0]) == stem(&pair[1]));
    match (rival, twins) {
        (Some(rival), _) => Err([rival[0].clone(), frames[0].clone()]),
        (None, Some(twins)) => Err([twins[0].clone(), twins[1].clone()]),
        (None, None) => Ok(frames),
    }
}

/// A name without the numbers that count frames or tell the time. That in `cam1_0007` stays.
fn series_name(path: &Path) -> String {
    let stem = stem(path);
    let after_word = stem.trim_start_matches(char::is_alphabetic);
    let rest = after_word.trim_start_matches(|c: char| c.is_ascii_digit());
    let names_camera = after_word.len() < stem.len()
        && after_word.len() - rest.len() <= 2
        && rest.contains(|c: char| c.is_ascii_digit());
    let (kept, rest) = stem.split_at(if names_camera { stem.len() - rest.len() } else { 0 });
    kept.to_owned() + &rest.replace(|c: char| c.is_ascii_digit(), "")
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A folder's entries that are not hidden, in natural order.
pub(super) fn list_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut named = Vec::new();
    for entry in fs::read_dir(folder).map_err(EvalError::io(folder))? {
        let path = entry.map_err(EvalError::io(folder))?.path();
        let name = lowercase_name(&path);
        if !name.starts_with('.') && name != "__macosx" {
            named.push((name, path));
        }
    }
    named.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0).then_with(|| a.1.cmp(&b.1)));
    Ok(named.into_iter().map(|(_, path)| path).collect())
}

pub(super) fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The last run of digits in a file's name.
pub(super) fn frame_number(path: &Path) -> Option<usize> {
    let stem = path.file_stem()?.to_string_lossy();
    let digits = stem.rsplit(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty())?;
    Some(digits.parse().unwrap_or(usize::MAX))
}
