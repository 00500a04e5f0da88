//! The tracker, which hands values from stage to stage. `docs/architecture.md` has the rules.

mod guidance;
mod scratch;
mod search;
#[cfg(test)]
mod tests;
mod view;

use nalgebra::Point2;

pub(crate) use scratch::{Buffers, Scratch};
pub use view::{Filter, ResponseMap};

use crate::color::{ColorCue, Likelihood};
use crate::confidence::{ConfidenceEstimator, Readings, Verdict};
use crate::dcf::{Cue, Dcf, Detection, Grid, TrainingSample};
use crate::features::TargetPatch;
use crate::fft::Fft;
use crate::motion::Motion;
use crate::redetect::Redetector;
use crate::refine::{Refinement, Refiner};
use crate::sampling::is_blank;
use crate::{BoundingBox, Config, Error, Estimate, Frame, Result, RotatedBox, Status};

/// Follows one target from frame to frame.
///
/// A tracker owns all that it has learned and all its scratch memory, so [`update`](Self::update)
/// never allocates, and a clone goes on exactly as the original would. A call that returns an error
/// leaves the tracker unchanged.
#[derive(Clone)]
pub struct Tracker {
    pub(crate) config: Config,
    pub(crate) stages: Stages,
    pub(crate) scratch: Scratch,
}

/// All that a tracker knows. It is observed through `&self`, which may fail, and then committed to
/// through `&mut self`, which cannot.
#[derive(Clone)]
pub(crate) struct Stages {
    pub frame_size: (u32, u32),
    pub motion: Motion,
    pub dcf: Dcf,
    pub color: Option<ColorCue>,
    pub refiner: Refiner,
    pub confidence: ConfidenceEstimator,
    pub redetector: Option<Redetector>,
}

/// What a frame showed. Its larger parts are borrowed from the scratch memory.
struct Observation<'s> {
    motion: Motion,
    verdict: Verdict<'s>,
    /// None if the target is lost.
    samples: Option<(TrainingSample<'s>, Option<&'s Likelihood>, Refinement<'s>)>,
}

/// Where to look for the target.
#[derive(Clone, Copy)]
enum Expectation {
    /// Where its own motion takes it.
    Predicted(Point2<f32>),
    /// Where a search or a hint puts it. The way there is no motion of the target's.
    Proposed(Point2<f32>),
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
        let mut scratch =
            Scratch::new(config, config.dcf.grid_side(&*config.strategies.features)?)?;
        let stages = Stages::start(frame, bbox, config, &mut scratch)?;
        Ok(Self { config: config.clone(), stages, scratch })
    }

    /// Finds the target in the next frame, and learns from it unless it is
    /// [lost](crate::Status::Lost).
    ///
    /// # Errors
    ///
    /// If the frame's size is not the first frame's, or if a strategy breaks its contract.
    pub fn update(&mut self, frame: &Frame) -> Result<Estimate> {
        let (stages, Scratch { fft, buffers }) = (&mut self.stages, &mut self.scratch);
        stages.check_size(frame)?;
        let expectation = stages.expect(frame, fft, buffers)?;
        let observation = stages.observe(frame, expectation, fft, buffers)?;
        stages.commit(observation, fft);
        stages.advance_search();
        Ok(self.estimate())
    }

    /// The latest estimate. After [`init`](Self::init), that is the first box.
    pub fn estimate(&self) -> Estimate {
        self.stages.estimate(&self.stages.motion, self.stages.confidence.state.confidence)
    }

    /// The config in force, swapped strategies included.
    pub fn config(&self) -> &Config {
        &self.config
    }
}

impl Stages {
    /// Each stage, having learned the first frame.
    fn start(
        frame: &Frame,
        bbox: BoundingBox,
        config: &Config,
        Scratch { fft, buffers }: &mut Scratch,
    ) -> Result<Self> {
        let motion = Motion::new(config.motion, bbox);
        if is_blank(frame, motion.target.bbox()) {
            return Err(Error::BlankBox(bbox));
        }
        let grid = Grid::new(&config.dcf, fft.side(), motion.target.size);
        let mut dcf = Dcf::new(
            config.dcf,
            config.strategies.clone(),
            grid,
            buffers.region.channel_count(),
            fft,
        );
        let region = dcf.sample(frame, motion.target, fft, &mut buffers.region)?;
        let provisional = dcf.anchor_on(region, &buffers.response);
        let background =
            dcf.select_background(frame, &provisional, fft, &mut buffers.background)?;
        let solution = dcf.solve(&provisional, background, fft, &mut buffers.solution)?;
        let own = dcf.detect((&solution.filter, region), None, None, fft, &mut buffers.response);
        dcf.keep(solution, background);

        let color = buffers.likelihood.as_mut().map(|likelihood| {
            let mut color = ColorCue::new(config.color, grid.target_cells, fft);
            color.learn(color.observe(region.pixels(), fft, likelihood), Default::default(), 1.0);
            color
        });
        let patch = buffers.patch.sample(frame, &motion.target)?;
        Ok(Self {
            frame_size: (frame.width(), frame.height()),
            motion,
            dcf,
            color,
            refiner: Refiner::new(config.refine, patch),
            confidence: ConfidenceEstimator::new(config.confidence, patch, own.peak),
            redetector: Redetector::new(config.redetect),
        })
    }

    /// The paper's method, and then ours for the exact box and the confidence.
    fn observe<'s>(
        &self,
        frame: &Frame,
        expectation: Expectation,
        fft: &mut Fft,
        buffers: &'s mut Buffers,
    ) -> Result<Observation<'s>> {
        let Buffers { region, response, background, solution, likelihood, patch } = buffers;
        let (Self { dcf, .. }, last) = (self, self.motion.target);
        let (Expectation::Predicted(expected) | Expectation::Proposed(expected)) = expectation;
        // During a search, the time for a second look goes to the tiles.
        let looks = if self.search().is_some() { 1 } else { 2 };

        // Steps 1, 2 and 4: a provisional position, from the restored filter in hand.
        let provisional = dcf.locate(frame, (&last, expected), looks, fft, (region, response))?;
        // Steps 3, 5 and 6: of the four patches around the target, the one that it is moving into.
        let background = dcf.select_background(frame, &provisional, fft, background)?;
        // Step 7: the filter, solved again with that patch and the anchor.
        let solution = dcf.solve(&provisional, background, fft, solution)?;
        // Step 8: the final position, from that filter and the colour cue.
        let region = provisional.region;
        let colors = self.color.as_ref().zip(likelihood.as_mut());
        let colors =
            colors.map(|(color, likelihood)| color.observe(region.pixels(), fft, likelihood));
        let mut detection =
            dcf.detect((&solution.filter, region), self.cue(colors), None, fft, response);
        detection.target = dcf.beyond_bias(last, detection.target);

        let patch = patch.sample(frame, &detection.target)?;
        let verdict = self.confidence.verify(readings(frame, &detection, patch));
        if verdict.state.status() == Status::Lost {
            let peak = verdict.state.relative(detection.peak);
            let motion = self.motion.guessed_at(detection.target.center, peak, frame.bounds());
            return Ok(Observation { motion, verdict, samples: None });
        }
        let refinement = self.refiner.refine(patch, &detection.target, verdict.state.confidence);
        let motion = self.motion.seen_at(&refinement.target, frame.bounds());
        let motion =
            if let Expectation::Proposed(_) = expectation { motion.at_rest() } else { motion };
        let samples = (TrainingSample { region, background, solution }, colors, refinement);
        Ok(Observation { motion, verdict, samples: Some(samples) })
    }

    /// Goes on from an observation and, unless the target is lost, learns what it showed.
    fn commit(&mut self, Observation { motion, verdict, samples }: Observation, fft: &mut Fft) {
        self.motion = motion;
        self.confidence.learn(&verdict);
        let Some((sample, colors, refinement)) = samples else { return };
        let offset = sample.region.offset_of(motion.target.center);
        self.dcf.learn(sample, offset, fft);
        if let Some((color, colors)) = self.color.as_mut().zip(colors) {
            color.learn(colors, offset, self.dcf.params.learning_rate);
        }
        self.refiner.learn(&refinement);
    }

    /// The colour cue's response, weighed against the filter's.
    fn cue<'s>(&self, colors: Option<&'s Likelihood>) -> Option<Cue<'s>> {
        let (color, colors) = self.color.as_ref().zip(colors)?;
        let weight = color.params.weight * self.confidence.state.baseline.peak;
        Some(Cue { spectrum: &colors.response, weight })
    }

    fn estimate(&self, motion: &Motion, confidence: f32) -> Estimate {
        let rotated_box = motion.reported();
        // A turn would change the sides of the upright box.
        let angle = if self.refiner.params.follows_size { rotated_box.angle } else { 0.0 };
        let (bbox, velocity) = (RotatedBox { angle, ..rotated_box }.bbox(), motion.velocity);
        Estimate { bbox, confidence, status: Status::of(confidence), rotated_box, velocity }
    }

    fn check_size(&self, frame: &Frame) -> Result<()> {
        let (expected, actual) = (self.frame_size, (frame.width(), frame.height()));
        if actual == expected { Ok(()) } else { Err(Error::FrameSizeChanged { expected, actual }) }
    }
}

fn readings<'s>(frame: &Frame, detection: &Detection, patch: &'s TargetPatch) -> Readings<'s> {
    let visibility = detection.target.visibility(frame.bounds());
    Readings { patch, peak: detection.peak, color_contrast: detection.cue, visibility }
}
