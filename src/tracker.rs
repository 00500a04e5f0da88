//! The tracker, which hands values from stage to stage. `docs/architecture.md` has the rules.

mod camera_change;
mod context;
mod correction;
mod detections;
mod guidance;
mod learning;
mod matching;
mod outcome;
mod propose;
mod scene;
mod scratch;
#[cfg(test)]
mod tests;
mod verify;
mod view;

pub use camera_change::CameraChange;
pub use correction::Correction;
pub(crate) use guidance::{check_guidance, check_interval};
pub(crate) use matching::{Run, best_pairs};
pub(crate) use scene::Scene;
pub(crate) use scratch::{Buffers, CameraScratch, Scratch};
pub(crate) use view::KeptResponse;
pub use view::{Filter, ResponseMap};

use crate::association::Association;
use crate::color::ColorCue;
use crate::dcf::Dcf;
use crate::distractors::Distractors;
use crate::fft::Fft;
use crate::lifecycle::Lifecycle;
use crate::motion::{Camera, History, Motion};
use crate::network::{Crop, Network};
use crate::redetect::{Redetector, Sweep};
use crate::refine::Refiner;
use crate::schedule::Schedule;
use crate::shortcut::Shortcut;
use crate::verifier::Verifier;
use crate::{BoundingBox, Config, Error, Estimate, Frame, Result, RotatedBox};
use outcome::{Outcome, Way};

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
    /// Of the latest frame, by which `correct` tells whether it is given a new one.
    pub(crate) fingerprint: Option<u32>,
}

/// All that is known of one target. It is observed through `&self`, which may fail, and then committed
/// to through `&mut self`, which cannot.
#[derive(Clone)]
pub(crate) struct Stages {
    pub frame_size: (u32, u32),
    pub lifecycle: Lifecycle,
    pub motion: Motion,
    pub history: History,
    pub dcf: Dcf,
    pub color: Option<ColorCue>,
    pub refiner: Refiner,
    pub network: Option<Network>,
    pub verifier: Verifier,
    pub schedule: Schedule,
    pub distractors: Distractors,
    pub redetector: Option<Redetector>,
    pub shortcut: Shortcut,
    pub association: Association,
    /// A snapshot of version 1 has none, so it is taken from the next frame in which the target is clear.
    pub awaits_initial_template: bool,
    /// Whether a correction was taken since the last update.
    pub is_corrected: bool,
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
        let stages = Stages::start(frame, bbox, config, 0, &mut scratch)?;
        let mut camera_scratch = CameraScratch::new(config);
        let mut camera = camera_scratch.new_camera();
        camera_scratch.skip_to(&mut camera, frame);
        let fingerprint = Some(scratch.fingerprint(frame, &stages.outlined()));
        Ok(Self { config: config.clone(), stages, camera, scratch, camera_scratch, fingerprint })
    }

    /// Finds the target in the next frame, and learns from it unless it is
    /// [lost](crate::Status::Lost).
    ///
    /// # Errors
    ///
    /// If the frame's size is not the first frame's, or if a strategy breaks its contract.
    pub fn update(&mut self, frame: &Frame) -> Result<Estimate> {
        self.step(Scene::of(frame))
    }

    /// The latest estimate. After [`init`](Self::init), that is the first box.
    pub fn estimate(&self) -> Estimate {
        self.stages.estimate()
    }

    /// The config in force, swapped strategies included.
    pub fn config(&self) -> &Config {
        &self.config
    }

    fn step(&mut self, scene @ Scene { frame, .. }: Scene) -> Result<Estimate> {
        self.stages.check_size(frame)?;
        let camera = self.camera_scratch.observe(&self.camera, frame);
        let estimate = self.stages.update(Scene { camera, ..scene }, &mut self.scratch)?;
        self.camera_scratch.commit(&mut self.camera, frame, camera);
        self.fingerprint = Some(self.scratch.fingerprint(frame, &self.stages.outlined()));
        Ok(estimate)
    }
}

impl Stages {
    pub fn update(&mut self, scene: Scene, scratch: &mut Scratch) -> Result<Estimate> {
        let Scratch { fft, buffers, crop, sweep, .. } = scratch;
        let (outcome, way) = self.observe(scene, fft, buffers, crop.as_mut(), sweep.as_mut())?;
        let is_followed = matches!(way, Way::Followed(_) | Way::Shortcut);
        match way {
            Way::Followed(observation) => self.learn(observation, &outcome, fft),
            Way::Shortcut => self.shortcut.skipped += 1,
            Way::Coasted => self.interrupt(),
            Way::Jumped => self.restart(scene.frame, &outcome.motion.target, false, scratch)?,
        }
        self.end_frame(outcome, scene, is_followed);
        if self.awaits_initial_template && self.lifecycle.is_clear() {
            self.take_initial_template(scene.frame, &self.outlined(), false, scratch)?;
        }
        Ok(self.estimate())
    }

    /// What `update` would return.
    pub fn locate(&self, scene: Scene, scratch: &mut Scratch) -> Result<Estimate> {
        let Scratch { fft, buffers, crop, sweep, .. } = scratch;
        let (outcome, _) = self.observe(scene, fft, buffers, crop.as_mut(), sweep.as_mut())?;
        Ok(self.report(&outcome))
    }

    /// Proposes, verifies and decides. It changes nothing.
    fn observe<'s>(
        &self,
        scene: Scene,
        fft: &mut Fft,
        buffers: &'s mut Buffers,
        mut crop: Option<&'s mut Crop>,
        sweep: Option<&mut Sweep>,
    ) -> Result<(Outcome, Way<'s>)> {
        if let Some(motion) = self.align_alone(scene, &mut buffers.patch)? {
            return Ok((Outcome { motion, ..self.carried_over(scene) }, Way::Shortcut));
        }
        // The search comes first, since the filter's sample must stay in `buffers` to be learned from.
        let lead = self.search(scene, sweep);
        let found = lead
            .map(|lead| {
                self.verify_near(scene.frame, lead.place, fft, buffers, crop.as_deref_mut())
            })
            .transpose()?;
        let proposal = self.follow(scene, fft, buffers)?;
        let verified = self.verify_own(scene, &proposal, found, crop);
        let (outcome, action) = self.decide(scene, &proposal, &verified);
        Ok(self.act(action, scene, Outcome { lead, ..outcome }, proposal, verified))
    }

    /// The target's box. It is the reported one, unless that is very thin.
    pub fn outlined(&self) -> RotatedBox {
        self.refiner.outline.around(&self.motion.target)
    }

    pub fn estimate(&self) -> Estimate {
        Estimate { is_corrected: self.is_corrected, ..self.report(&self.outcome()) }
    }

    pub fn check_size(&self, frame: &Frame) -> Result<()> {
        let (expected, actual) = (self.frame_size, (frame.width(), frame.height()));
        if actual == expected { Ok(()) } else { Err(Error::FrameSizeChanged { expected, actual }) }
    }
}
