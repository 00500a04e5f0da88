//! YOLO's folder, as Darknet, CVAT and Datumaro lay it out, without the images.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Piece;
use crate::files::cast::{Cast, Classes};
use crate::files::mark::{Mark, Stamp};

const LABELS: &str = "obj_train_data";
/// The lists of the images' paths, and of their sizes.
const LISTS: [&str; 2] = ["train.txt", "images.meta"];

pub struct Yolo {
    classes: Classes,
    /// The file names of the images so far, without their extensions. Two equal stems would share a label file.
    stems: HashSet<String>,
}

impl Yolo {
    pub fn new(cast: &Cast) -> Self {
        Self { classes: cast.classes(), stems: HashSet::new() }
    }

    pub fn start(&self) -> Vec<Piece> {
        let names = &self.classes.names;
        let data = format!("classes = {}\ntrain = train.txt\nnames = obj.names\n", names.len());
        vec![Piece::of_file("obj.names", names.join("\n") + "\n"), Piece::of_file("obj.data", data)]
    }

    pub fn add(&mut self, stamp: &Stamp, marks: &[Mark], cast: &Cast) -> Result<Vec<Piece>> {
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
        // Hidden targets are left out, since a detector should not be trained on objects that are not visible.
        let labels =
            String::from_iter(marks.iter().filter(|mark| !mark.is_hidden).filter_map(line));
        ensure!(!image.contains(['\n', '\r']), "YOLO's lists cannot hold the name {image:?}");
        let stem = Path::new(&image).file_stem().unwrap_or_default().to_string_lossy();
        let is_new = stamp.file_name.is_none() || self.stems.insert(stem.to_string());
        ensure!(is_new, "two images would have the label file {stem}.txt");
        Ok(vec![
            Piece::of_file(&format!("{LABELS}/{stem}.txt"), labels),
            Piece::of_file(LISTS[0], format!("{LABELS}/{image}\n")),
            // Datumaro splits this line as a shell does.
            Piece::of_file(LISTS[1], format!("{} {height} {width}\n", shlex::try_quote(&stem)?)),
        ])
    }
}
