//! The search for a target that may be elsewhere. What it finds is a hypothesis until it is proved.

use nalgebra::{Point2, Vector2};

use super::evidence::{overlaps, readings};
use super::{Buffers, Expectation, Scene, Stages};
use crate::confidence::{Subject, Trail};
use crate::dcf::{Cues, Detection};
use crate::fft::Fft;
use crate::redetect::Redetector;
use crate::refine::Aligned;
use crate::{Frame, Result, RotatedBox};

/// A place that may be the target, which is followed from frame to frame while proof adds up.
#[derive(Clone, Copy)]
pub(crate) struct Find {
    pub target: RotatedBox,
    /// Its velocity, if it can only have got here by darting.
    pub step: Vector2<f32>,
    pub trail: Trail,
    pub age: u32,
}

/// The logarithm of a ratio of sizes that the alignment bridges by itself.
const SAME_SIZE: f32 = 0.15;

impl Stages {
    pub(super) fn search(
        &self,
        scene: Scene,
        fft: &mut Fft,
        buffers: &mut Buffers,
    ) -> Result<Expectation> {
        let is_needed =
            |redetector: &&Redetector| redetector.is_searching || redetector.probation.is_some();
        let Some(redetector) = self.redetector.as_ref().filter(is_needed) else {
            return Ok(Expectation::Predicted(None));
        };
        let lead = match (self.find, self.probation()) {
            (Some(find), _) => {
                let expected = find.target.moved_to(find.target.center + find.step + scene.camera);
                Some((self.glance(scene.frame, expected, false, fft, buffers)?, expected.center))
            }
            (None, Some(left)) if !redetector.is_searching => {
                Some((self.glance(scene.frame, left, false, fft, buffers)?, left.center))
            }
            (None, _) => self
                .propose(scene, redetector, fft, buffers)?
                .map(|best| (best, best.target.center)),
        };
        let is_promising = |(found, _): &(Detection, _)| {
            self.confidence.relative(found.peak) > redetector.params.promising_peak
                && !self.is_taken(scene, &found.target)
        };
        let find = match lead.filter(is_promising) {
            Some((found, expected)) => {
                self.examine(scene, redetector, (&found, expected), buffers)?
            }
            None => None,
        };
        let Some(find) = find else { return Ok(Expectation::Predicted(None)) };
        let share = find.trail.proof / self.needed_proof(redetector, &find);
        let is_hopeful = share > redetector.params.hopeful && find.age < redetector.params.patience;
        Ok(if share >= 1.0 {
            Expectation::Found(find)
        } else {
            Expectation::Predicted(is_hopeful.then_some(find))
        })
    }

    pub(super) fn end_search(&mut self) {
        self.find = None;
        self.redetector.iter_mut().for_each(Redetector::stop);
    }

    /// Where the target should be by its course.
    pub(super) fn home(&self) -> RotatedBox {
        self.motion.target.moved_to(self.motion.course.place)
    }

    /// The box that a jump left, while the jump may still be undone.
    pub(super) fn probation(&self) -> Option<RotatedBox> {
        self.redetector.as_ref()?.probation.map(|(left, _)| left)
    }

    /// What a search starts from, and a find's distance is measured from.
    fn origin(&self) -> RotatedBox {
        self.probation().unwrap_or(self.home())
    }

    /// The filter's best place: in one tile, and around the best of the sweeps.
    fn propose(
        &self,
        scene: Scene,
        redetector: &Redetector,
        fft: &mut Fft,
        buffers: &mut Buffers,
    ) -> Result<Option<Detection>> {
        let (home, sketch) = (self.origin(), &self.confidence.gallery.sketch);
        let is_taken = |place: &RotatedBox| self.is_taken(scene, place);
        let swept = buffers
            .sweep
            .as_mut()
            .map(|sweep| redetector.sweep(scene.frame, (&home, sketch), is_taken, sweep));
        let tile = redetector.tile(&home, self.dcf.grid.region(&home).size, scene.frame.bounds());
        let mut best = None::<Detection>;
        for (place, is_tile) in swept
            .into_iter()
            .flatten()
            .flatten()
            .map(|place| (place, false))
            .chain(tile.map(|tile| (tile, true)))
        {
            let found = self.glance(scene.frame, place, is_tile, fft, buffers)?;
            if !is_taken(&found.target) && best.is_none_or(|best| found.score > best.score) {
                best = Some(found);
            }
        }
        Ok(best)
    }

    /// The best place around `middle` by the filter in hand. It costs half an update.
    pub(super) fn glance(
        &self,
        frame: &Frame,
        middle: RotatedBox,
        is_tile: bool,
        fft: &mut Fft,
        buffers: &mut Buffers,
    ) -> Result<Detection> {
        let (dcf, Buffers { region, likelihood, response, .. }) = (&self.dcf, buffers);
        let region = match is_tile {
            true => dcf.sample_tile(frame, middle, fft, region)?,
            false => dcf.sample(frame, middle, fft, region)?,
        };
        let avoided = is_tile.then_some(self.motion.target.center);
        let cues = Cues { avoided, ..self.cues(self.colors(region, fft, likelihood)) };
        Ok(dcf.detect((Some(&dcf.filter), region), cues, fft, response))
    }

    /// Judges a detection as the find in hand, or as a new one. What speaks for a distractor, another
    /// size or the tracked box is taken off its proof.
    fn examine(
        &self,
        Scene { frame, .. }: Scene,
        Redetector { params, distractors, .. }: &Redetector,
        (found, expected): (&Detection, Point2<f32>),
        buffers: &mut Buffers,
    ) -> Result<Option<Find>> {
        let read = |aligned: &Aligned| {
            (
                readings(frame, found, aligned, expected),
                self.confidence.gallery.compare(aligned.patch),
            )
        };
        let mut aligned = self.refiner.align(frame, found.target, &mut buffers.patch)?;
        let (mut readings, mut known) = read(&aligned);
        if !self.confidence.is_promising(&readings, &known) {
            return Ok(None);
        }
        if self.find.is_none() {
            let place = self.refiner.recentered(frame, &aligned, buffers.crop.as_mut());
            aligned = self.refiner.align_anew(frame, place, &mut buffers.patch)?;
            (readings, known) = read(&aligned);
        }
        let subject = Subject::Find(self.find.map(|find| find.trail));
        let (verdict, answer) =
            self.verify(frame, subject, &aligned, (readings, known), buffers.crop.as_mut());
        buffers.judged[1] =
            Some((verdict.inputs, self.refiner.outline.around(&aligned.target).bbox()));
        let target = self.refiner.refine_find(&aligned, answer.as_ref());
        let toll = distractors.toll(&params.distractors, &target, aligned.patch, known.similarity)
            + params.resize_toll * (target.side() / self.motion.target.side()).ln().abs()
            + (self.confidence.log_odds() - params.hopeless).max(0.0);
        let telling_similarity = self.confidence.telling_similarity(distractors.ambiguity());
        let trail =
            Trail { proof: verdict.trail.proof - toll, telling_similarity, ..verdict.trail };
        Ok(Some(Find {
            target,
            step: self.motion.dart_to(target.center).unwrap_or_default(),
            trail,
            age: self.find.map_or(0, |find| find.age.saturating_add(1)),
        }))
    }

    fn needed_proof(&self, redetector: &Redetector, find: &Find) -> f32 {
        let home = self.origin();
        let distance = (find.target.center - home.center).norm() / home.side();
        self.confidence.needed_proof(distance, redetector.distractors.ambiguity())
    }

    /// Whether `place` is the tracked box, which is judged anyway, or another object's.
    fn is_taken(&self, scene: Scene, place: &RotatedBox) -> bool {
        let own = self.motion.target;
        let is_own =
            overlaps(place, &[own.bbox()]) && (place.side() / own.side()).ln().abs() < SAME_SIZE;
        is_own || scene.has_other_at(place)
    }
}
