//! Where a rendering goes, and what it replaces.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, bail, ensure};
use tempfile::TempDir;

const VIDEO_EXTENSIONS: [&str; 5] = ["mp4", "mov", "mkv", "webm", "avi"];
const FRAME_PREFIX: &str = "rcacf-";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Video,
    Gif,
    Folder,
}

pub struct Destination {
    pub path: PathBuf,
    pub kind: Kind,
    /// The files of an earlier rendering.
    earlier: Vec<PathBuf>,
    /// While there are any, the new one is written here, on the same file system.
    staging: Option<TempDir>,
}

impl Destination {
    pub fn new(path: &Path, input: &Path, overwrite: bool) -> Result<Self> {
        let kind = Kind::of(path)?;
        let earlier = match kind {
            Kind::Folder if path.is_dir() => {
                entries(path)?.into_iter().filter(|path| is_rendered_frame(path)).collect()
            }
            Kind::Folder => Vec::new(),
            _ => Vec::from_iter(path.exists().then(|| path.to_owned())),
        };
        refuse_input(path, &earlier, input)?;
        ensure!(overwrite || earlier.is_empty(), "it exists: pass --overwrite to replace it");
        let stage = |folder| TempDir::with_prefix_in("rcacf-unfinished-", folder);
        let staging = earlier.first().and_then(|file| file.parent()).map(stage).transpose()?;
        Ok(Self { path: path.to_owned(), kind, earlier, staging })
    }

    /// The file to write, if the rendering is one file.
    pub fn file(&self) -> PathBuf {
        match &self.staging {
            Some(staging) => staging.path().join(self.path.file_name().unwrap_or_default()),
            None => self.path.clone(),
        }
    }

    /// The file to write for one frame, if the rendering is a folder.
    pub fn frame_file(&self, number: usize) -> Result<PathBuf> {
        let folder = self.staging.as_ref().map_or(self.path.as_path(), TempDir::path);
        fs::create_dir_all(folder)?;
        Ok(folder.join(format!("{FRAME_PREFIX}{number:06}.png")))
    }

    /// Puts the new rendering in the earlier one's place.
    pub fn replace_earlier(&self) -> Result<()> {
        let Some(staging) = &self.staging else { return Ok(()) };
        let mut stale: HashSet<_> = self.earlier.iter().collect();
        let files = entries(staging.path())?;
        // Some file systems tell of a full disk only now.
        files.iter().try_for_each(|file| File::options().write(true).open(file)?.sync_all())?;
        for file in files {
            let home = self.earlier[0].with_file_name(file.file_name().unwrap_or_default());
            fs::rename(file, &home)?;
            stale.remove(&home);
        }
        Ok(stale.into_iter().try_for_each(fs::remove_file)?)
    }
}

impl Kind {
    fn of(path: &Path) -> Result<Self> {
        let names_folder = path.is_dir() || path.to_string_lossy().ends_with(is_separator);
        let extension = path.extension().filter(|_| !names_folder);
        Ok(match extension.map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            None => Self::Folder,
            Some("gif") => Self::Gif,
            Some(extension) if VIDEO_EXTENSIONS.contains(&extension) => Self::Video,
            Some(_) => bail!("use gif, {}, or end a folder with /", VIDEO_EXTENSIONS.join(", ")),
        })
    }
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn is_rendered_frame(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let number = name.strip_prefix(FRAME_PREFIX).and_then(|rest| rest.strip_suffix(".png"));
    number.is_some_and(|number| number.parse::<usize>().is_ok())
}

/// Refuses to write over the input, or among its frames, under whatever name.
fn refuse_input(path: &Path, earlier: &[PathBuf], input: &Path) -> Result<()> {
    let resolved = |path: &Path| path.canonicalize().ok();
    let outputs = earlier.iter().map(PathBuf::as_path).chain([path]);
    let outputs: HashSet<_> = outputs.filter_map(resolved).collect();
    let frames = rcacf::eval::list_chosen_images(input, |_| true).unwrap_or_default();
    let mut inputs = frames.iter().map(PathBuf::as_path).chain([input]).filter_map(resolved);
    ensure!(outputs.is_empty() || !inputs.any(|input| outputs.contains(&input)), "it is the input");
    Ok(())
}
