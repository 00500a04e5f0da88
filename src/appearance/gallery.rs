use super::{CloseUp, normalize};
use crate::simd::*;

const VIEWS: usize = 8;

/// The looks by which the target is recognised. The first is the first frame's, and never changes.
///
/// Only a close-up that is already recognised may change a view or become one. So the gallery follows
/// a target that turns, but not a box that drops onto something else.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gallery {
    pub views: [View; VIEWS],
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct View {
    pub signature: Buffer,
    /// The lessons since this view was last the nearest.
    idle: u32,
    /// The lessons since this view was taken.
    age: u32,
}

/// How much a close-up resembles the nearest view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Likeness {
    /// A correlation: 1 for the same look, and about 0 for an unrelated one.
    pub score: f32,
    pub first: f32,
    view: usize,
}

impl Gallery {
    pub fn new(first: &CloseUp) -> Self {
        Self {
            views: std::array::from_fn(|_| View {
                signature: first.signature.clone(),
                idle: 0,
                age: 0,
            }),
        }
    }

    pub fn compare(&self, close_up: &CloseUp) -> Likeness {
        let scores = self.views.each_ref().map(|view| dot(&view.signature, &close_up.signature));
        // Ties go to the last view, so that one which may change is preferred to the first.
        let (view, &score) =
            scores.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).unwrap_or((0, &0.0));
        Likeness { score, view, first: scores[0] }
    }

    pub fn learn(&mut self, close_up: &CloseUp, likeness: Likeness) {
        if likeness.score < knob!("vlo", 0.4) {
            return;
        }
        for view in &mut self.views {
            (view.idle, view.age) = (view.idle.saturating_add(1), view.age.saturating_add(1));
        }
        let nearest = &mut self.views[likeness.view];
        nearest.idle = 0;
        if likeness.view > 0 {
            blend(&mut nearest.signature, &close_up.signature, knob!("vrate", 0.03));
            normalize(&mut nearest.signature);
        }
        if (knob!("vadd", 0.5)..knob!("vnew", 0.7)).contains(&likeness.score)
            && self.views.iter().all(|view| view.age >= knob!("vevery", 10.0) as u32)
        {
            self.add(close_up);
        }
    }

    /// Replaces the view that has been of no use for longest.
    pub fn add(&mut self, close_up: &CloseUp) {
        if let Some(view) = self.views[1..].iter_mut().max_by_key(|view| view.idle) {
            view.signature.copy_from_slice(&close_up.signature);
            (view.idle, view.age) = (0, 0);
        }
    }
}
