//! Decides which target keeps an object when two targets move onto it: the one with the higher confidence.

use nalgebra::Vector2;

use super::Target;
use crate::motion::Mode;
use crate::tracker::Scene;
use crate::{BoundingBox, Status};

#[derive(Clone, Default)]
pub(crate) struct Claims {
    /// The confidence and the index of each target whose status is `Tracking`, the most confident first.
    ranking: Vec<(f32, usize)>,
    /// The predicted boxes of those targets, in the same order, and then the boxes of the caller's other objects.
    boxes: Vec<BoundingBox>,
}

impl Claims {
    /// Makes room for this many targets, so that no update allocates.
    pub fn reserve(&mut self, targets: usize) {
        self.ranking.resize(targets, (0.0, 0));
        self.boxes.resize(targets, BoundingBox::default());
    }

    /// Ranks the targets and predicts their boxes in the next frame, in which the scene has moved by `camera`.
    pub(super) fn rank(
        &mut self,
        targets: &mut [Target],
        camera: Vector2<f32>,
        others: &[BoundingBox],
    ) {
        let confidences = targets.iter().map(|target| target.stages.lifecycle.confidence());
        self.ranking.clear();
        self.ranking
            .extend(confidences.zip(0..).filter(|claim| Status::of(claim.0) == Status::Tracking));
        self.ranking.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        targets.iter_mut().for_each(|target| target.rank = None);
        self.boxes.clear();
        for &(_, index) in &self.ranking {
            let Target { stages, rank, .. } = &mut targets[index];
            *rank = Some(self.boxes.len());
            // Use the short-term prediction even while the target crosses a similar object. The long-term
            // prediction may then be far from the target's box.
            let center = stages.motion.predict(Mode::Following, camera).center;
            let expected = stages.motion.target.moved_to(center);
            self.boxes.push(stages.refiner.outline.around(&expected).bbox());
        }
        self.boxes.extend(others);
    }

    /// The `scene` for one target. `claimed` gets the boxes of the targets that rank above it, and `others` gets
    /// those of the targets that rank below it and of the caller's other objects.
    pub(super) fn seen_by<'a>(&'a self, target: &Target, scene: Scene<'a>) -> Scene<'a> {
        let (claimed, rest) = self.boxes.split_at(target.rank.unwrap_or(self.ranking.len()));
        Scene { claimed, others: &rest[usize::from(target.rank.is_some())..], ..scene }
    }
}
