//! YOLO's folder, as Darknet, CVAT and Datumaro lay it out, without the images.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::folder;
use crate::track::cast::{Cast, Classes};
use crate::track::mark::{Mark, Stamp};

const LABELS: &str = "obj_train_data";

pub struct Yolo {
    folder: PathBuf,
    classes: Classes,
    /// The lists of the images' paths, and of their sizes.
    lists: [File; 2],
}

impl Yolo {
    pub fn new(path: &Path, cast: &Cast) -> Result<Self> {
        folder::prepare(path)?;
        let classes = cast.classes();
        let names = &classes.names;
        let create = || {
            fs::create_dir(path.join(LABELS))?;
            fs::write(path.join("obj.names"), names.join("\n") + "\n")?;
            fs::write(
                path.join("obj.data"),
                format!("classes = {}\ntrain = train.txt\nnames = obj.names\n", names.len()),
            )?;
            anyhow::Ok([
                File::create(path.join("train.txt"))?,
                File::create(path.join("images.meta"))?,
            ])
        };
        let lists = create().context(path.display().to_string())?;
        Ok(Self { folder: path.to_owned(), classes, lists })
    }

    pub fn write(&mut self, stamp: &Stamp, marks: &[Mark], cast: &Cast) -> Result<()> {
        let (width, height) = (f64::from(stamp.size.0), f64::from(stamp.size.1));
        let line = |mark: &Mark| {
            let [left, top, right, bottom] = mark.visible_edges(stamp.size)?;
            let (x, y) = ((left + right) / 2.0 / width, (top + bottom) / 2.0 / height);
            let (class, across, down) = (
                self.classes.index_of(cast, mark.target),
                (right - left) / width,
                (bottom - top) / height,
            );
            Some(format!("{class} {x:.7} {y:.7} {across:.7} {down:.7}\n"))
        };
        let image =
            stamp.file_name.clone().unwrap_or_else(|| format!("frame_{:06}.png", stamp.number - 1));
        let (labels, path) = (
            String::from_iter(marks.iter().filter_map(line)),
            self.folder.join(LABELS).join(&image).with_extension("txt"),
        );
        ensure!(!image.contains(['\n', '\r']), "YOLO's lists cannot hold the name {image:?}");
        // Datumaro splits a line of `images.meta` as a shell does.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = shlex::try_quote(&stem)?;
        (File::create_new(&path).and_then(|mut file| file.write_all(labels.as_bytes())))
            .and_then(|()| writeln!(self.lists[0], "{LABELS}/{image}"))
            .and_then(|()| writeln!(self.lists[1], "{stem} {height} {width}"))
            .context(path.display().to_string())
    }
}
