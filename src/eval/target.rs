use std::path::PathBuf;

use super::Alteration;
use super::box_file::BoxFormat;
use super::otb::Entry;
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
}

impl Target {
    /// The name of its folder, with `-1` or `-2` where a folder holds two targets.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether `name` means this target, in any letter case and any spelling that
    /// [`Entry::find`] knows.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.to_lowercase()
            || self.otb_entry.is_some_and(|entry| Entry::find(name) == Some(entry))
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
