//! What one stage tells another: the cues for the filter, and the readings for the confidence.

use nalgebra::{Point2, Vector2};

use super::{Expectation, Scene, Stages};
use crate::background::Origin;
use crate::color::Likelihood;
use crate::confidence::{HeadReading, Readings, Recognition, Subject, Verdict};
use crate::dcf::{Cues, Detection, Prior, SearchRegion};
use crate::fft::Fft;
use crate::refine::{Aligned, Answer, Crop};
use crate::{BoundingBox, Frame, RotatedBox, Status};

impl<'a> Scene<'a> {
    /// Claimed or not.
    pub(super) fn other_objects(self) -> impl Iterator<Item = &'a BoundingBox> {
        self.claimed.iter().chain(self.others)
    }

    pub(super) fn has_other_at(self, place: &RotatedBox) -> bool {
        overlaps(place, self.others) || overlaps(place, self.claimed)
    }
}

impl Stages {
    /// The box to look around, the prior on the position, and what is to be judged there.
    pub(super) fn expect(
        &self,
        expectation: Expectation,
        camera: Vector2<f32>,
    ) -> (RotatedBox, Option<Prior>, Subject) {
        match expectation {
            Expectation::Predicted(_) => {
                let prediction = self.motion.predict(camera);
                let (height, width) = prediction.prior;
                let prior = Prior {
                    center: prediction.center,
                    height: height * self.confidence.baseline.peak,
                    width,
                };
                (prediction.target, (height > 0.0).then_some(prior), Subject::Tracked)
            }
            Expectation::Found(find) => (find.target, None, Subject::Vouched(Some(find.trail))),
            Expectation::Hinted(hint) => {
                let trail = (!self.confidence.is_gone()).then_some(self.confidence.trail);
                (self.motion.target.moved_to(hint), None, Subject::Vouched(trail))
            }
        }
    }

    /// The confidence in an aligned patch. The box head is asked when it is due, and sooner in doubt.
    pub(super) fn verify<'s>(
        &self,
        frame: &Frame,
        subject: Subject,
        aligned: &Aligned,
        (readings, known): (Readings, Recognition),
        crop: Option<&'s mut Crop>,
    ) -> (Verdict, Option<Answer<'s>>) {
        let (Self { refiner, confidence, .. }, target) = (self, &aligned.target);
        let is_due = match subject {
            Subject::Tracked => {
                let is_doubtful = confidence.is_doubtful(&readings, &known);
                refiner.is_due(
                    confidence.trail.head_age.saturating_add(1),
                    is_doubtful,
                    known.first_similarity,
                )
            }
            Subject::Find(_) | Subject::Vouched(_) => true,
        };
        let answer = refiner.ask(frame, target, crop.filter(|_| is_due));
        let head = answer.map(|Answer { prediction, .. }| HeadReading {
            presence: prediction.presence,
            agreement: prediction.target.bbox().iou(&target.bbox()),
            overlap: prediction.overlap,
        });
        (confidence.judge(subject, Readings { head, ..readings }, known), answer)
    }

    /// A box on a surer target's object is lost, however like this target that is. So is one that is in
    /// doubt and mostly under another object, which it might else leave with.
    pub(super) fn is_overruled(
        &self,
        verdict: &Verdict,
        target: &RotatedBox,
        scene: Scene,
    ) -> bool {
        let (bbox, least) = (target.bbox(), self.confidence.params.covered);
        let covers = |other: &BoundingBox| other.intersection_area(&bbox) > least * bbox.area();
        overlaps(target, scene.claimed)
            || verdict.status() != Status::Tracking && scene.other_objects().any(covers)
    }

    /// The remembered distractors and the caller's boxes, as candidates for the background.
    pub(super) fn bystanders(&self, scene: Scene) -> impl Iterator<Item = (Point2<f32>, Origin)> {
        let distractors =
            self.redetector.iter().flat_map(|redetector| redetector.distractors.known());
        let distractors = distractors
            .map(move |distractor| (distractor.center + scene.camera, Origin::Distractor));
        distractors.chain(scene.other_objects().map(|other| (other.center(), Origin::Other)))
    }

    pub(super) fn colors<'s>(
        &self,
        region: &SearchRegion,
        fft: &mut Fft,
        room: &'s mut Option<Likelihood>,
    ) -> Option<&'s Likelihood> {
        let (color, likelihood) = self.color.as_ref().zip(room.as_mut())?;
        Some(color.observe(region.pixels(), fft, likelihood))
    }

    /// The colour cue's response, weighed against the filter's.
    pub(super) fn cues<'s>(&self, colors: Option<&'s Likelihood>) -> Cues<'s> {
        let weight =
            self.color.as_ref().map(|color| color.params.weight * self.confidence.baseline.peak);
        Cues { color: colors.map(|colors| &colors.response).zip(weight), ..Cues::default() }
    }
}

/// Whether `target` is on the object in one of the `boxes`.
pub(super) fn overlaps(target: &RotatedBox, boxes: &[BoundingBox]) -> bool {
    const SAME_OBJECT: f32 = 0.5;
    let bbox = target.bbox();
    boxes.iter().any(|other| other.iou(&bbox) > SAME_OBJECT)
}

/// All but what a rival, the motion and the box head add.
pub(super) fn readings(
    frame: &Frame,
    detection: &Detection,
    aligned: &Aligned,
    expected: Point2<f32>,
) -> Readings {
    let target = &aligned.target;
    Readings {
        peak: detection.peak,
        rival: 0.0,
        color_contrast: detection.color,
        misfit: aligned.alignment.misfit,
        head: None,
        visibility: target.visibility(frame.bounds()),
        surprise: (target.center - expected).norm() / target.side(),
        speed: 0.0,
        side: target.side(),
    }
}
