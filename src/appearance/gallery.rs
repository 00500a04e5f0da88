use std::ops::Range;

use super::{CloseUp, normalize};
use crate::simd::*;

const VIEWS: usize = 8;
/// The likeness from which a close-up refines its nearest view, and the rate at which it does.
const FAMILIAR: f32 = 0.4;
const RATE: f32 = 0.03;
/// The likeness of a close-up that is surely the target, yet differs enough to be a view of its
/// own.
const NOVEL: Range<f32> = 0.5..0.7;
/// The lessons between two new views, so that one short event cannot fill the gallery.
const PAUSE: u32 = 10;

/// The looks by which the target is recognised. The first is the first frame's, and never changes.
///
/// Only a close-up that is already recognised may change a view or become one. So the gallery
/// follows a target that turns, but not a box that drops onto something else.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gallery {
    pub views: [View; VIEWS],
    /// The lessons since a view was last added.
    settled_for: u32,
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct View {
    pub signature: Buffer,
    /// The lessons since this view was last the nearest.
    idle_for: u32,
}

/// How much a close-up resembles the nearest view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Likeness {
    /// A correlation: 1 for the same look, and about 0 for an unrelated one.
    pub score: f32,
    view: usize,
}

impl Gallery {
    pub fn new(first: &CloseUp) -> Self {
        let view = |_| View { signature: first.signature.clone(), idle_for: 0 };
        Self { views: std::array::from_fn(view), settled_for: 0 }
    }

    pub fn compare(&self, close_up: &CloseUp) -> Likeness {
        let likeness = |view: usize| Likeness {
            score: dot(&self.views[view].signature, &close_up.signature),
            view,
        };
        // Ties go to the later view, so that one which may change is preferred to the first.
        (1..VIEWS)
            .map(likeness)
            .fold(likeness(0), |best, next| if next.score >= best.score { next } else { best })
    }

    pub fn learn(&mut self, close_up: &CloseUp, likeness: Likeness) {
        if likeness.score < FAMILIAR {
            return;
        }
        self.settled_for = self.settled_for.saturating_add(1);
        for view in &mut self.views {
            view.idle_for = view.idle_for.saturating_add(1);
        }
        let nearest = &mut self.views[likeness.view];
        nearest.idle_for = 0;
        if likeness.view > 0 {
            blend(&mut nearest.signature, &close_up.signature, RATE);
            normalize(&mut nearest.signature);
        }
        if NOVEL.contains(&likeness.score) && self.settled_for >= PAUSE {
            self.add(close_up);
        }
    }

    /// Replaces the view that has been of no use for longest.
    pub fn add(&mut self, close_up: &CloseUp) {
        if let Some(view) = self.views[1..].iter_mut().max_by_key(|view| view.idle_for) {
            view.signature.copy_from_slice(&close_up.signature);
            (view.idle_for, self.settled_for) = (0, 0);
        }
    }
}
