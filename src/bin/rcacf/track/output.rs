//! Where the tracks go: to standard output, or into a folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rcacf::files::{Cast, Exporter, Format, Mark, Piece, Stamp};

use super::clip::Clip;
use crate::folder;

pub struct Output {
    exporter: Exporter,
    /// Empty if all goes to standard output.
    folder: PathBuf,
}

impl Output {
    pub fn new(format: Format, folder: Option<&Path>, cast: &Cast) -> Result<Self> {
        match (format, folder) {
            (Format::Yolo | Format::MotGt, Some(folder)) => folder::prepare(folder)?,
            (Format::Yolo, None) => bail!("--format yolo needs --out with a folder"),
            (_, Some(_)) => {
                bail!("--out is for --format yolo and mot-gt; the others go to standard output")
            }
            (_, None) => {}
        }
        let (exporter, pieces) = Exporter::new(format, folder.is_some(), cast);
        let folder = folder.map(Path::to_owned).unwrap_or_default();
        put(pieces, &folder)?;
        Ok(Self { exporter, folder })
    }

    /// Rows are printed without delay.
    pub fn write(&mut self, stamp: &Stamp, marks: &[Mark], cast: &Cast) -> Result<()> {
        put(self.exporter.add(stamp, marks, cast)?, &self.folder)
    }

    pub fn finish(self, clip: &mut Clip, cast: &Cast) -> Result<()> {
        put(self.exporter.finish(cast, |number| clip.goes_on_after(number)), &self.folder)
    }
}

fn put(pieces: Vec<Piece>, folder: &Path) -> Result<()> {
    pieces.into_iter().try_for_each(|Piece { path, text }| match path {
        Some(path) => {
            let path = folder.join(path);
            append(&path, &text).with_context(|| path.display().to_string())
        }
        None => io::stdout().write_all(text.as_bytes()).context("standard output"),
    })
}

fn append(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::options().create(true).append(true).open(path)?.write_all(text.as_bytes())
}
