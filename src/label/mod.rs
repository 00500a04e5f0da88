//! Turns a few keyframes into a box for every frame, and says which frames to review.
//!
//! Each target is tracked forwards and backwards from each of its keyframes, and the two passes are joined.
//! A [`Labeller`] reads no video. It asks for one frame at a time: first in rising order, and then in falling order.
//!
//! ```
//! use rcacf::label::{Keyframe, Labeller, Target};
//! use rcacf::{Config, Frame, PixelFormat};
//!
//! // A textured scene that moves right by 2 pixels a frame.
//! let picture = |time: usize| -> Vec<u8> {
//!     let shade = |x: usize, y: usize| ((x / 6 * 31 + y / 6).pow(3) % 251) as u8;
//!     (0..160 * 120).map(|at| shade(at % 160 + 20 - 2 * time, at / 160)).collect()
//! };
//!
//! let mut labeller = Labeller::new(&Config::default(), 0..10);
//! let keyframes = [(5, Keyframe::Box([60.0, 40.0, 32.0, 32.0]))];
//! labeller.set_targets(vec![Target::new("patch", keyframes)])?;
//! while let Some(number) = labeller.next_frame() {
//!     labeller.feed(&Frame::new(&picture(number), 160, 120, PixelFormat::Gray8)?)?;
//! }
//! let track = &labeller.tracks()[0];
//! assert!((track.rows[0].bbox[0] - 50.0).abs() < 2.0 && track.reviews.is_empty());
//! # Ok::<(), rcacf::label::LabelError>(())
//! ```

mod gap;
mod join;
mod passes;
mod path;
mod target;
#[cfg(test)]
mod tests;
mod track;

use std::ops::Range;

#[cfg(feature = "files")]
pub(crate) use target::bounding_box;
pub use target::{Keyframe, Target};
#[cfg(feature = "files")]
pub(crate) use track::rounded;
pub use track::{Origin, Review, Row, Track};

use crate::{Config, Error, Frame};
use gap::Gap;
use passes::Passes;

/// Why labelling cannot go on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LabelError {
    /// A box is given for a frame that the clip does not have.
    #[error("{target:?} has a keyframe for frame {frame}, but the clip has {frames} frames")]
    OutsideClip {
        /// The target's name.
        target: String,
        /// The keyframe's number.
        frame: usize,
        /// The clip's length.
        frames: usize,
    },

    /// No tracker can start from a keyframe's box.
    #[error("the keyframe of {target:?} at frame {frame}: {cause}")]
    Keyframe {
        /// The target's name.
        target: String,
        /// The keyframe's number.
        frame: usize,
        /// Why the box was refused.
        cause: Error,
    },

    /// A tracker refused a frame.
    #[error(transparent)]
    Tracker(#[from] Error),
}

/// Labels one clip.
///
/// A row depends only on its own target's keyframes on either side of it. Finished passes are cached, so after a
/// change to the targets the labeller asks only for the frames that the new passes need.
pub struct Labeller {
    clip: Range<usize>,
    /// The frames that get rows. The range may reach beyond the clip.
    range: Range<usize>,
    targets: Vec<Target>,
    passes: Passes,
}

impl Labeller {
    /// Makes a labeller for a clip whose frames have the numbers in `clip`. If the length is not known yet, let the
    /// range end at `usize::MAX`, and call [`end_clip`](Self::end_clip) once you know it.
    pub fn new(config: &Config, clip: Range<usize>) -> Self {
        Self { range: clip.clone(), clip, targets: Vec::new(), passes: Passes::new(config) }
    }

    /// Replaces all the targets.
    ///
    /// # Errors
    ///
    /// If a box is not finite, is outside the [`limits`](crate::limits), or is for a frame that the clip
    /// does not have. The labeller is then unchanged.
    pub fn set_targets(&mut self, targets: Vec<Target>) -> Result<(), LabelError> {
        targets.iter().try_for_each(|target| target.check(&self.clip))?;
        self.targets = targets;
        self.plan();
        Ok(())
    }

    /// The targets, as they were set.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// Limits the rows to these frames. Keyframes outside the range are still used, so the rows match those of a
    /// full run.
    pub fn set_range(&mut self, range: Range<usize>) {
        self.range = range;
        self.plan();
    }

    /// Says that the clip ends before frame `end`.
    ///
    /// # Errors
    ///
    /// If there is a box for that frame or a later one. The labeller is then unchanged.
    pub fn end_clip(&mut self, end: usize) -> Result<(), LabelError> {
        let clip = self.clip.start..end;
        self.targets.iter().try_for_each(|target| target.check(&clip))?;
        self.clip = clip;
        self.plan();
        Ok(())
    }

    /// The smallest range that holds every frame that is still to be asked for. It is empty when tracking is done.
    pub fn needed_frames(&self) -> Range<usize> {
        self.passes.needed_frames()
    }

    /// The frame to [`feed`](Self::feed) next, or `None` when tracking is done.
    pub fn next_frame(&self) -> Option<usize> {
        self.passes.next_frame()
    }

    /// Takes the frame that [`next_frame`](Self::next_frame) names.
    ///
    /// # Errors
    ///
    /// If a keyframe's box is outside the frame or is blank, or the frame's size has changed. The pass that failed
    /// is dropped until the targets are set again, and the other passes go on.
    pub fn feed(&mut self, frame: &Frame) -> Result<(), LabelError> {
        self.passes.feed(frame, &self.targets)
    }

    /// Skips the frame that [`next_frame`](Self::next_frame) names. Use it if you cannot supply that frame, such as
    /// a past frame of a live camera. The passes that need it are dropped until the targets are set again.
    pub fn skip_frame(&mut self) {
        self.passes.skip_frame();
    }

    /// One track for each target. Until tracking is done, some rows are missing or come from one pass alone.
    pub fn tracks(&self) -> Vec<Track> {
        let (frames, shown) = (self.worked_frames(), overlap(&self.range, &self.clip));
        let track = |target: &Target| {
            let between = self.gaps(target).into_iter().flat_map(|gap| gap.rows(&self.passes));
            let given = target.boxes().map(|anchor| Row::given(anchor.frame, anchor.bbox));
            Track::new(between.chain(given).filter(|row| frames.contains(&row.frame)), &shown)
        };
        self.targets.iter().map(track).collect()
    }

    /// The frames that get rows, plus the frame before them, which is needed for the first row's velocity.
    fn worked_frames(&self) -> Range<usize> {
        overlap(&(self.range.start.saturating_sub(1)..self.range.end), &self.clip)
    }

    fn gaps(&self, target: &Target) -> Vec<Gap> {
        Gap::all_within(target, &self.worked_frames())
    }

    fn plan(&mut self) {
        let of_target = |(index, target)| {
            self.gaps(target).into_iter().flat_map(Gap::passes).map(move |pass| (index, pass))
        };
        let planned = Vec::from_iter(self.targets.iter().enumerate().flat_map(of_target));
        self.passes.plan(planned);
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}
