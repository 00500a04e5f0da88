use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use image::GenericImageView;

use super::box_file::BoxFormat;
use super::error::{EvalError, Result};
use super::otb::Entry;
use super::{Alteration, read_image};
use crate::BoundingBox;

/// One annotated object and the frames that show it. There is a row of truth for every frame, and
/// the first row has a box.
#[derive(Clone, Debug)]
pub struct Target {
    pub(super) name: String,
    pub(super) frames: Vec<PathBuf>,
    pub(super) truth: Vec<Option<BoundingBox>>,
    pub(super) box_format: BoxFormat,
    pub(super) otb_entry: Option<&'static Entry>,
    /// What is still to be done to each frame once it is decoded.
    pub(super) alterations: Vec<Alteration>,
    frame_size: OnceLock<Option<(u32, u32)>>,
}

pub(super) fn is_same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
        || Entry::find(a).is_some_and(|entry| Entry::find(b) == Some(entry))
}

impl Target {
    pub(super) fn new(
        name: String,
        frames: Vec<PathBuf>,
        truth: Vec<Option<BoundingBox>>,
        box_format: BoxFormat,
    ) -> Self {
        let (alterations, frame_size) = Default::default();
        Self { name, frames, truth, box_format, otb_entry: None, alterations, frame_size }
    }

    /// Refuses a target whose frames and rows do not pair up, or that has no box to start from.
    pub(super) fn checked(self, truth_file: &Path) -> Result<Self> {
        let (rows, frames) = (self.truth.len(), self.frames.len());
        if rows != frames {
            let problem = format!("{rows} rows of truth, but {frames} frames");
            return Err(EvalError::content(truth_file, problem));
        }
        if !matches!(self.truth.first(), Some(Some(_))) {
            return Err(EvalError::content(truth_file, "the first row has no box to start from"));
        }
        Ok(self)
    }

    /// The first frame's width and height, if it can be decoded.
    pub(super) fn frame_size(&self) -> Option<(u32, u32)> {
        *self.frame_size.get_or_init(|| Some(read_image(&self.frames[0]).ok()?.dimensions()))
    }

    /// The name of its folder, with `-1` or `-2` where a folder holds two targets.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether `name` means this target, in any letter case and any spelling that
    /// [`Entry::find`] knows.
    pub fn is_named(&self, name: &str) -> bool {
        is_same_name(&self.name, name)
    }

    /// The image files that are scored, in order.
    pub fn frames(&self) -> &[PathBuf] {
        &self.frames
    }

    /// The true box in each frame, or `None` where the target is absent. Pixels count from 0,
    /// whatever the data set's files do.
    pub fn truth(&self) -> &[Option<BoundingBox>] {
        &self.truth
    }

    /// What OTB says of the target, if it is one of OTB's and has all its scored frames.
    pub fn otb_entry(&self) -> Option<&'static Entry> {
        self.otb_entry
    }

    /// The target as [`run`](super::run) will show it after `alteration`. Alterations add up.
    ///
    /// Boxes are mapped back before they are scored, so the truth, the results and the 20 pixels
    /// of the precision stay in the coordinates of the original footage.
    #[must_use]
    pub fn altered(mut self, alteration: Alteration) -> Self {
        if alteration == Alteration::DropFrames {
            self.frames = self.frames.into_iter().step_by(2).collect();
            self.truth = self.truth.into_iter().step_by(2).collect();
        } else {
            self.alterations.push(alteration);
        }
        self
    }
}

/// Tells by its name whether a target is to be read.
pub(super) type Wanted<'a> = &'a dyn Fn(&str) -> bool;
