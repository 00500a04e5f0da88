//! The tracker, which hands values from stage to stage. `docs/architecture.md` has the rules.

mod camera_change;
mod correction;
mod evidence;
mod guidance;
mod learning;
mod recall;
mod scratch;
mod search;
mod skipping;
#[cfg(test)]
mod tests;
mod view;

use nalgebra::{Point2, Vector2};

pub use camera_change::CameraChange;
pub use correction::Correction;
pub(crate) use guidance::check_interval;
pub(crate) use scratch::{Buffers, CameraScratch, Scratch};
pub(crate) use search::Find;
pub(crate) use view::KeptResponse;
pub use view::{Filter, ResponseMap};

use crate::color::{ColorCue, Likelihood};
use crate::confidence::{ConfidenceEstimator, Readings, Verdict};
use crate::dcf::{Cues, Dcf, Solved, TrainingSample};
use crate::fft::Fft;
use crate::motion::{Camera, History, Measurement, Motion};
use crate::redetect::Redetector;
use crate::refine::{Outline, Refinement, Refiner};
use crate::shortcut::Shortcut;
use crate::{BoundingBox, Config, Error, Estimate, Frame, Result, RotatedBox, Status};
use evidence::readings;
use recall::Recall;

/// Follows one target from frame to frame.
///
/// A tracker owns all that it has learned and all its scratch memory, so [`update`](Self::update)
/// never allocates, and a clone goes on exactly as the original would. A call that returns an error
/// leaves the tracker unchanged.
#[derive(Clone)]
pub struct Tracker {
    pub(crate) config: Config,
    pub(crate) stages: Stages,
    pub(crate) camera: Option<Camera>,
    pub(crate) scratch: Scratch,
    pub(crate) camera_scratch: CameraScratch,
}

/// All that is known of one target. It is observed through `&self`, which may fail, and then committed
/// to through `&mut self`, which cannot.
#[derive(Clone)]
pub(crate) struct Stages {
    pub frame_size: (u32, u32),
    pub motion: Motion,
    pub history: History,
    pub dcf: Dcf,
    pub color: Option<ColorCue>,
    pub refiner: Refiner,
    pub confidence: ConfidenceEstimator,
    pub redetector: Option<Redetector>,
    pub shortcut: Shortcut,
    /// What a search has found and not yet proved.
    pub find: Option<Find>,
    /// Whether a snapshot left some stages without their first view.
    pub awaits_first_view: bool,
}

/// A frame, and what is known of it beside the target.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub frame: &'a Frame<'a>,
    /// How far the scene has moved in the picture since the last frame, in pixels.
    pub camera: Vector2<f32>,
    /// Objects that are not the target.
    pub others: &'a [BoundingBox],
    /// More of them, which are other targets with a better claim to where they are.
    pub claimed: &'a [BoundingBox],
}

/// Where to look for the target.
#[derive(Clone, Copy)]
enum Expectation {
    /// Where its own motion takes it. A search may have found another place that is not yet proved.
    Predicted(Option<Find>),
    /// Where a search has proved it to be.
    Found(Find),
    /// Where the caller says.
    Hinted(Point2<f32>),
}

/// What came of a frame.
#[expect(clippy::large_enum_variant, reason = "an update may not allocate")]
enum Outcome<'s> {
    /// The filter looked for the target.
    Observed(Observation<'s>),
    /// The alignment alone followed it.
    Aligned(Motion),
    /// It is gone, and the filter's time went to the search, which may have a find.
    Coasted(Motion, Option<Find>),
    /// It was found as it first looked.
    Recalled(Recall),
}

/// What the filter's look showed. Its larger parts are borrowed from the scratch memory.
struct Observation<'s> {
    expectation: Expectation,
    motion: Motion,
    verdict: Verdict,
    rival: (Point2<f32>, f32),
    /// None if the target is lost.
    samples: Option<(TrainingSample<'s>, Option<&'s Likelihood>, Refinement<'s>)>,
}

impl Tracker {
    /// Starts to track what `bbox` holds in `frame`.
    ///
    /// # Errors
    ///
    /// If the box is not finite, is outside the [`limits`](crate::limits), misses the frame or is
    /// [blank](Error::BlankBox), if a number in the config is out of range, or if a strategy breaks
    /// its contract.
    pub fn init(frame: &Frame, bbox: BoundingBox, config: &Config) -> Result<Self> {
        frame.check_box(bbox)?;
        let mut scratch = Scratch::for_config(config)?;
        let stages = Stages::start(frame, bbox, config, &mut scratch)?;
        let mut camera_scratch = CameraScratch::new(config);
        let mut camera = camera_scratch.new_camera();
        camera_scratch.skip_to(&mut camera, frame);
        Ok(Self { config: config.clone(), stages, camera, scratch, camera_scratch })
    }

    /// Finds the target in the next frame, and learns from it unless it is
    /// [lost](crate::Status::Lost).
    ///
    /// # Errors
    ///
    /// If the frame's size is not the first frame's, or if a strategy breaks its contract.
    pub fn update(&mut self, frame: &Frame) -> Result<Estimate> {
        self.step(frame, None, &[])
    }

    /// The latest estimate. After [`init`](Self::init), that is the first box.
    pub fn estimate(&self) -> Estimate {
        self.stages.estimate()
    }

    /// The config in force, swapped strategies included.
    pub fn config(&self) -> &Config {
        &self.config
    }

    fn step(
        &mut self,
        frame: &Frame,
        hint: Option<Point2<f32>>,
        others: &[BoundingBox],
    ) -> Result<Estimate> {
        self.stages.check_size(frame)?;
        let camera = self.camera_scratch.observe(&self.camera, frame);
        let estimate = self.stages.update(
            Scene { frame, camera, others, claimed: &[] },
            hint,
            &mut self.scratch,
        )?;
        self.camera_scratch.commit(&mut self.camera, frame, camera);
        Ok(estimate)
    }
}

impl Stages {
    pub fn update(
        &mut self,
        scene: Scene,
        hint: Option<Point2<f32>>,
        scratch: &mut Scratch,
    ) -> Result<Estimate> {
        match self.look(scene, hint, &mut scratch.fft, &mut scratch.buffers)? {
            Outcome::Observed(observation) => {
                let rival = observation.rival;
                self.commit(observation, scene, &mut scratch.fft);
                self.survey(scene.frame, rival, &mut scratch.buffers);
                self.review_shortcut(rival.1);
            }
            Outcome::Aligned(motion) => self.take_shortcut(motion, scene),
            Outcome::Coasted(motion, find) => self.coast(motion, find, scene),
            Outcome::Recalled(recall) => self.return_to(recall, scene, scratch)?,
        }
        Ok(self.estimate())
    }

    /// Decides where to look, and how hard.
    fn look<'s>(
        &self,
        scene: Scene,
        hint: Option<Point2<f32>>,
        fft: &mut Fft,
        buffers: &'s mut Buffers,
    ) -> Result<Outcome<'s>> {
        buffers.judged = [None; 2];
        let expectation = if let Some(hint) = hint {
            Expectation::Hinted(hint)
        } else if let Some(motion) = self.align_alone(scene, &mut buffers.patch)? {
            return Ok(Outcome::Aligned(motion));
        } else if let Some(recall) = self.recall(scene, buffers)? {
            return Ok(Outcome::Recalled(recall));
        } else {
            self.search(scene, fft, buffers)?
        };
        match expectation {
            Expectation::Predicted(find) if self.yields_to_search() => {
                Ok(Outcome::Coasted(self.motion.coasted(scene.camera, scene.frame.bounds()), find))
            }
            _ => self.observe(scene, expectation, fft, buffers).map(Outcome::Observed),
        }
    }

    /// The paper's method, and then ours for the exact box and the confidence.
    fn observe<'s>(
        &self,
        scene: Scene,
        expectation: Expectation,
        fft: &mut Fft,
        buffers: &'s mut Buffers,
    ) -> Result<Observation<'s>> {
        let Buffers {
            region, response, background, solution, likelihood, patch, crop, judged, ..
        } = buffers;
        let (Self { dcf, refiner, motion, .. }, Scene { frame, camera, .. }) = (self, scene);
        let (expected, prior, subject) = self.expect(expectation, camera);
        // During a search, the time for a second look goes to the tiles.
        let looks = if self.confidence.is_gone() { 1 } else { 2 };

        // Steps 1, 2 and 4: a provisional position, from the restored filter in hand.
        let provisional =
            dcf.locate(frame, (&motion.target, expected), looks, fft, (region, response))?;
        let solved = if dcf.is_due(self.confidence.is_gone()) {
            // Steps 3, 5 and 6: of the patches around the target, the one that the selector picks.
            let others = self.bystanders(scene);
            let background = dcf.select_background(frame, &provisional, others, fft, background)?;
            // Step 7: the filter, solved again with that patch and the anchor.
            Some(dcf.solve(&provisional, background, fft, solution)?)
        } else {
            None
        };
        // Step 8: the final position, from that filter, the colour cue and the motion.
        let (region, rival) = (provisional.region, provisional.rival);
        let colors = self.colors(region, fft, likelihood);
        let cues = Cues { prior, ..self.cues(colors) };
        let detection =
            dcf.detect((solved.as_ref().map(Solved::filter), region), cues, fft, response);

        // Ours: the alignment, then the box head and the confidence, then the exact box.
        let aligned =
            refiner.align(frame, dcf.beyond_bias(motion.target.center, detection.target), patch)?;
        let expected = prior.map_or(expected.center, |prior| prior.center);
        let readings = Readings {
            rival: rival.1,
            speed: motion.course.velocity.norm() / motion.target.side(),
            ..readings(frame, &detection, &aligned, expected)
        };
        let known = self.confidence.gallery.compare(aligned.patch);
        let (verdict, answer) =
            self.verify(frame, subject, &aligned, (readings, known), crop.as_mut());
        let outlined = refiner.outline.around(&aligned.target);
        let is_overruled = self.is_overruled(&verdict, &outlined, scene);
        let verdict = if is_overruled { self.confidence.overruled(verdict) } else { verdict };
        judged[0] = Some((verdict.inputs, outlined.bbox()));
        if verdict.status() == Status::Lost {
            let peak = if is_overruled { 0.0 } else { self.confidence.relative(detection.peak) };
            let guess = (detection.target.center, peak);
            let motion = motion.guessed_at(guess, camera, frame.bounds());
            return Ok(Observation { expectation, motion, verdict, rival, samples: None });
        }

        let refinement =
            refiner.refine(aligned, answer, (verdict.chance, verdict.known.first_similarity));
        let (target, misfit) = (refinement.target, readings.misfit);
        let seen = Measurement { target, misfit, is_sure: verdict.status() == Status::Tracking };
        let motion = match expectation {
            Expectation::Predicted(_) => motion.seen_at(&seen, camera, frame.bounds()),
            Expectation::Found(_) => motion.found_at(&target, frame.bounds()),
            Expectation::Hinted(_) => motion.placed_at(&target, frame.bounds()),
        };
        let samples = Some((TrainingSample { region, solved }, colors, refinement));
        Ok(Observation { expectation, motion, verdict, rival, samples })
    }

    pub fn estimate(&self) -> Estimate {
        self.report(&self.motion, self.refiner.outline, self.confidence.confidence)
    }

    fn report(&self, motion: &Motion, outline: Outline, confidence: f32) -> Estimate {
        let (sin, cos) = motion.target.angle.sin_cos();
        let rotated_box = RotatedBox {
            angle: sin.atan2(cos),
            ..outline.around(&motion.target).scaled(motion.reported_share)
        };
        // A turn would change the sides of the upright box.
        let angle = if self.refiner.params.follows_size { rotated_box.angle } else { 0.0 };
        let (bbox, velocity) = (RotatedBox { angle, ..rotated_box }.bbox(), motion.velocity);
        Estimate { bbox, confidence, status: Status::of(confidence), rotated_box, velocity }
    }

    pub fn check_size(&self, frame: &Frame) -> Result<()> {
        let (expected, actual) = (self.frame_size, (frame.width(), frame.height()));
        if actual == expected { Ok(()) } else { Err(Error::FrameSizeChanged { expected, actual }) }
    }
}
