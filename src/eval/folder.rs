//! Folders of frames.

use std::fs;
use std::path::{Path, PathBuf};

use super::error::{EvalError, Result};
use super::series::Series;

const EXTENSIONS: [&str; 13] =
    ["bmp", "jfif", "jpe", "jpeg", "jpg", "pbm", "pgm", "png", "pnm", "ppm", "tif", "tiff", "webp"];

/// All images in a folder, in the order of the numbers in their names: `frame2` comes before
/// `Frame10`, and `17.067` before `17.1`. Hidden files and files of other kinds are left out.
///
/// It is an error if there are none, or if their names are not those of one series, as with frames
/// and their masks, two cameras, or a `preview.png` among numbered frames.
pub fn list_images(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let series = Series::new(images_in(folder.as_ref())?);
    match series.misfits() {
        Some(names) => Err(EvalError::MixedImages { folder: folder.as_ref().to_owned(), names }),
        None => Ok(series.into_paths()),
    }
}

/// As [`list_images`], but lists only the images whose file names `is_frame` accepts. They need not form one
/// series, and the list may be empty.
pub fn list_chosen_images(
    folder: impl AsRef<Path>,
    is_frame: impl Fn(&str) -> bool,
) -> Result<Vec<PathBuf>> {
    let mut images = images_in(folder.as_ref())?;
    images.retain(|path| is_frame(&path.file_name().unwrap_or_default().to_string_lossy()));
    Ok(Series::new(images).into_paths())
}

fn images_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut images = list_folder(folder)?;
    images.retain(|path| {
        let extension = path.extension().unwrap_or_default();
        EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !path.is_dir()
    });
    if images.is_empty() {
        let problem = format!(
            "the folder holds no images ({}); subfolders are not read",
            EXTENSIONS.join(", ")
        );
        return Err(EvalError::content(folder, problem));
    }
    Ok(images)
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

/// A folder's own name. `.` and `..` take that of the folder that they stand for.
pub(super) fn name_of(folder: &Path) -> Result<String> {
    let resolved = folder.canonicalize().map_err(EvalError::io(folder))?;
    let name = folder.file_name().or(resolved.file_name()).unwrap_or_default();
    Ok(name.to_string_lossy().into_owned())
}
