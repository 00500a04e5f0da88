use crate::features::{Signature, Sketch, SketchMatch, TargetPatch};
use crate::parameters::parameters;
use crate::simd::DENORMAL_GUARD;

const VIEWS: usize = 8;

parameters! {
    struct Params {
        /// The similarity from which a patch refines its nearest view, and the rate at which it does.
        familiar: f32 = 0.4,
        rate: f32 = 0.03,
        /// The similarities of a patch that is surely the target, yet differs enough to be a view of
        /// its own.
        novel: (f32, f32) = (0.5, 0.7),
        /// The samples between two new views, so that one short event cannot fill the gallery.
        pause: u32 = 10,
        sketch_rate: f32 = 0.04,
    }
}

/// The looks by which the target is recognised. The first is the first frame's, and never changes.
///
/// Only a target patch that is already recognised may change a view or become one. So the gallery
/// follows a target that turns, but not a box that drops onto something else.
#[derive(Clone)]
pub(crate) struct Gallery {
    pub views: [View; VIEWS],
    /// The samples since a view was last added.
    pub settled_for: u32,
    /// The running mean of the sure patches' sketches, and the first one.
    pub sketch: Sketch,
    pub first_sketch: Sketch,
}

#[derive(Clone)]
pub(crate) struct View {
    pub signature: Signature,
    /// The samples since this view was last the nearest.
    pub idle_for: u32,
}

/// How much a target patch resembles the gallery. A similarity is a normalised correlation: 1 for the
/// same look, and about 0 for an unrelated one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recognition {
    /// With the nearest view.
    pub similarity: f32,
    view: usize,
    pub first_similarity: f32,
    /// With the running sketch, and with the first.
    pub sketches: [SketchMatch; 2],
}

impl Gallery {
    pub fn new(first: &TargetPatch) -> Self {
        let view = |_| View { signature: first.signature.clone(), idle_for: 0 };
        Self {
            views: std::array::from_fn(view),
            settled_for: 0,
            sketch: first.sketch,
            first_sketch: first.sketch,
        }
    }

    pub fn compare(&self, patch: &TargetPatch) -> Recognition {
        let similarities =
            self.views.each_ref().map(|view| view.signature.similarity(&patch.signature));
        // Ties go to the later view, so that one which may change is preferred to the first.
        let view =
            (0..VIEWS).max_by(|&a, &b| similarities[a].total_cmp(&similarities[b])).unwrap_or(0);
        Recognition {
            similarity: similarities[view],
            view,
            first_similarity: similarities[0],
            sketches: [&self.sketch, &self.first_sketch]
                .map(|sketch| sketch.compare(&patch.sketch)),
        }
    }

    pub fn learn(&mut self, params: &Params, patch: &TargetPatch, known: &Recognition) {
        self.sketch.0 =
            self.sketch.0.lerp(&patch.sketch.0, params.sketch_rate).add_scalar(DENORMAL_GUARD);
        if known.similarity < params.familiar {
            return;
        }
        self.settled_for = self.settled_for.saturating_add(1);
        for view in &mut self.views {
            view.idle_for = view.idle_for.saturating_add(1);
        }
        let nearest = &mut self.views[known.view];
        nearest.idle_for = 0;
        if known.view > 0 {
            nearest.signature.blend(&patch.signature, params.rate);
        }
        if (params.novel.0..params.novel.1).contains(&known.similarity)
            && self.settled_for >= params.pause
        {
            self.add(patch);
        }
    }

    /// Replaces the view that has been of no use for longest.
    pub fn add(&mut self, patch: &TargetPatch) {
        if let Some(view) = self.views[1..].iter_mut().max_by_key(|view| view.idle_for) {
            view.signature.copy_from(&patch.signature);
            (view.idle_for, self.settled_for) = (0, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Vector2;

    use super::*;
    use crate::features::testing::{TARGET, patch_of};

    fn show(gallery: &mut Gallery, patch: &TargetPatch, times: usize) {
        for _ in 0..times {
            gallery.learn(&Params::default(), patch, &gallery.compare(patch));
        }
    }

    #[test]
    fn a_stranger_is_never_learned() {
        let (first, stranger) = (patch_of(1, &TARGET), patch_of(2, &TARGET));
        let mut gallery = Gallery::new(&first);
        let before = gallery.compare(&stranger).similarity;
        show(&mut gallery, &stranger, 100);
        assert!(before < 0.3 && gallery.compare(&stranger).similarity == before);
    }

    #[test]
    fn a_gradual_change_is_followed_and_the_first_view_is_kept() {
        let view = |step: u8| {
            patch_of(1, &TARGET.moved_to(TARGET.center + Vector2::x() * f32::from(step)))
        };
        let mut gallery = Gallery::new(&view(0));
        assert!(gallery.compare(&view(20)).similarity < 0.3);
        (1..=20).for_each(|step| show(&mut gallery, &view(step), 20));
        assert!(
            gallery.compare(&view(20)).similarity > 0.8
                && gallery.compare(&view(0)).similarity > 0.99
        );
    }

    #[test]
    fn an_added_view_replaces_the_one_that_has_been_idle_longest() {
        let patches = Vec::from_iter((0..=VIEWS as u64).map(|seed| patch_of(seed, &TARGET)));
        let mut gallery = Gallery::new(&patches[0]);
        for patch in &patches[1..] {
            gallery.add(patch);
            show(&mut gallery, patch, 1);
        }
        let known =
            Vec::from_iter(patches.iter().map(|patch| gallery.compare(patch).similarity > 0.9));
        assert_eq!(known, Vec::from_iter((0..=VIEWS).map(|index| index != 1)));
    }
}
