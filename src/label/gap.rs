//! The frames from one keyframe to the next: which passes they need, and what rows those give.

use std::ops::Range;

use super::join;
use super::passes::{Direction, Pass, Passes};
use super::target::{Anchor, Keyframe, Target, bounding_box};
use super::track::Row;

#[derive(Clone, Copy)]
pub(super) enum Gap {
    /// From frame `start` up to a box.
    Before {
        start: usize,
        to: Anchor,
    },
    /// From a box to just before frame `end`.
    After {
        from: Anchor,
        end: usize,
    },
    Between {
        from: Anchor,
        to: Anchor,
    },
    /// The user says that the target is hidden from frame `hidden` on.
    PartlyHidden {
        from: Anchor,
        hidden: usize,
        to: Anchor,
    },
}

impl Gap {
    /// The target's gaps that overlap `frames`. A gap with no keyframe on one side stops where `frames` does.
    pub fn all_within(target: &Target, frames: &Range<usize>) -> Vec<Self> {
        let after = |from, end: usize| Self::After { from, end: end.min(frames.end) };
        let (mut gaps, mut start) = (Vec::new(), frames.start);
        let (mut last_box, mut hidden) = (None, None);
        for (&frame, keyframe) in &target.keyframes {
            match *keyframe {
                Keyframe::Box(bbox) => {
                    let to = Anchor { frame, bbox };
                    gaps.extend(match (last_box.replace(to), hidden.take()) {
                        (None, None) => Some(Self::Before { start, to }),
                        (None, Some(_)) => None,
                        (Some(from), None) => Some(Self::Between { from, to }),
                        (Some(from), Some(hidden)) => Some(Self::PartlyHidden { from, hidden, to }),
                    });
                }
                Keyframe::Hidden => hidden = hidden.or(Some(frame)),
                Keyframe::End => {
                    let end = hidden.take().unwrap_or(frame);
                    gaps.extend(last_box.take().map(|from| after(from, end)));
                    start = start.max(frame.saturating_add(1));
                }
            }
        }
        gaps.extend(last_box.map(|from| after(from, hidden.unwrap_or(frames.end))));
        gaps.retain(|gap| !super::overlap(&gap.frames(), frames).is_empty());
        gaps
    }

    fn frames(self) -> Range<usize> {
        match self {
            Self::Before { start, to } => start..to.frame,
            Self::After { from, end } => from.frame + 1..end,
            Self::Between { from, to } | Self::PartlyHidden { from, to, .. } => {
                from.frame + 1..to.frame
            }
        }
    }

    /// The passes that this gap needs, the forward pass first.
    pub fn passes(self) -> Vec<Pass> {
        let pass = |anchor: Anchor, direction, last: usize| Pass {
            anchor,
            direction,
            len: anchor.frame.abs_diff(last) + 1,
        };
        match self {
            Self::Before { start, to } => vec![pass(to, Direction::Backward, start)],
            Self::After { from, end } | Self::PartlyHidden { from, hidden: end, .. } => {
                vec![pass(from, Direction::Forward, end - 1)]
            }
            // Each pass runs onto the other's keyframe, whose box shows whether the pass kept the target.
            Self::Between { from, to } => {
                vec![
                    pass(from, Direction::Forward, to.frame),
                    pass(to, Direction::Backward, from.frame),
                ]
            }
        }
    }

    pub fn rows(self, passes: &Passes) -> Vec<Row> {
        let planned = self.passes();
        let is_tracked = planned.iter().all(|pass| passes.is_done(pass));
        let samples = passes.samples(&planned[0]);
        let mut rows = match self {
            Self::Between { from, .. } if is_tracked => {
                join::both_ways(from.frame, samples, passes.samples(&planned[1]))
            }
            _ => join::one_way(&planned[0], samples),
        };
        if let Self::PartlyHidden { from, hidden, to } = self
            && is_tracked
        {
            let last_seen = bounding_box(rows.last().map_or(from.bbox, |row| row.bbox));
            rows.extend(join::hidden(last_seen, hidden..to.frame, bounding_box(to.bbox)));
        }
        rows.retain(|row| self.frames().contains(&row.frame));
        rows
    }
}
