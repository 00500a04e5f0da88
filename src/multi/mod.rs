//! Many targets in one frame.

mod claims;
mod guidance;
mod tracks;

use std::fmt;

use nalgebra::Point2;
#[cfg(feature = "rayon")]
use rayon::prelude::*;

use crate::association::{Association, Track};
use crate::limits::MAX_TARGETS;
use crate::motion::Camera;
use crate::tracker::{CameraScratch, KeptResponse, Scene, Scratch, Stages, check_guidance};
use crate::{BoundingBox, Config, Error, Estimate, Frame, Result, TargetId};
use claims::Claims;

/// Follows several targets. You [add](Self::add) and remove them at any frame, or give it a
/// [detector's boxes](Self::match_detections), from which it starts and ends tracks itself.
///
/// The targets share scratch memory and one estimate of the camera's motion. Each target is a candidate background
/// patch for the others. A lost target is not re-detected on top of a tracked one. If two targets move onto the
/// same object, the less confident one becomes [lost](crate::Status::Lost). With the feature `rayon` the targets
/// are updated in parallel on the current pool, and the results are the same.
///
/// ```
/// # use rcacf::{BoundingBox, Config, Frame, MultiTracker, PixelFormat};
/// # let pixels: Vec<u8> = (0..128 * 64).map(|i| (i * i % 251) as u8).collect();
/// # let frame = Frame::new(&pixels, 128, 64, PixelFormat::Gray8)?;
/// let mut tracker = MultiTracker::new(&Config::fast())?;
/// let left = tracker.add(&frame, BoundingBox::new(10.0, 20.0, 24.0, 24.0))?;
/// tracker.add(&frame, BoundingBox::new(80.0, 20.0, 24.0, 24.0))?;
/// tracker.update(&frame)?;
/// for (id, estimate) in tracker.estimates() {
///     println!("{id}: {} at {:.1}", estimate.status, estimate.bbox);
/// }
/// tracker.remove(left)?;
/// # Ok::<(), rcacf::Error>(())
/// ```
#[derive(Clone)]
pub struct MultiTracker {
    pub(crate) config: Config,
    /// In the order of their ids.
    pub(crate) targets: Vec<Target>,
    pub(crate) last_id: u64,
    pub(crate) frame_number: u64,
    pub(crate) camera: Option<Camera>,
    pub(crate) camera_scratch: CameraScratch,
    /// One for each thread.
    pub(crate) scratches: Vec<Scratch>,
    pub(crate) claims: Claims,
    /// How urgently the detector is needed. It is 0 just after a run of the detector, and 1 when the next is due.
    pub(crate) need: f32,
}

#[derive(Clone)]
pub(crate) struct Target {
    pub id: TargetId,
    pub stages: Stages,
    /// The target's position in the ranking of [`Claims`], or `None` if its status was not `Tracking`.
    rank: Option<usize>,
    response: KeptResponse,
}

impl MultiTracker {
    /// Makes a tracker with no targets yet.
    ///
    /// # Errors
    ///
    /// If a number in the config is out of range, or if a strategy breaks its contract.
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self::with_scratch(config.clone(), Scratch::for_config(config)?))
    }

    pub(crate) fn with_scratch(config: Config, scratch: Scratch) -> Self {
        let camera_scratch = CameraScratch::new(&config);
        Self {
            config,
            targets: Vec::new(),
            last_id: 0,
            frame_number: 0,
            camera: camera_scratch.new_camera(),
            camera_scratch,
            scratches: vec![scratch],
            claims: Claims::default(),
            need: 1.0,
        }
    }

    /// The config that all targets are tracked with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Starts to track what `bbox` holds in `frame`. Call it after that frame's update.
    ///
    /// # Errors
    ///
    /// As for [`Tracker::init`](crate::Tracker::init), if the frame's size is not that of the other
    /// targets, or if there are [`MAX_TARGETS`] already.
    pub fn add(&mut self, frame: &Frame, bbox: BoundingBox) -> Result<TargetId> {
        self.check_size(frame)?;
        frame.check_box(bbox)?;
        if self.targets.len() >= MAX_TARGETS {
            return Err(Error::TooManyTargets);
        }
        self.start(frame, bbox, None)
    }

    fn start(
        &mut self,
        frame: &Frame,
        bbox: BoundingBox,
        track: Option<Track>,
    ) -> Result<TargetId> {
        let mut stages =
            Stages::start(frame, bbox, &self.config, self.frame_number, &mut self.scratches[0])?;
        stages.association = Association::new(self.config.association, track, self.frame_number);
        // A track that a detection started needs no re-detection, since the detector searches the whole frame.
        stages.redetector.take_if(|_| track.is_some());
        if self.targets.is_empty() {
            self.camera_scratch.skip_to(&mut self.camera, frame);
        }
        self.last_id += 1;
        self.push(TargetId(self.last_id), stages);
        Ok(TargetId(self.last_id))
    }

    pub(crate) fn push(&mut self, id: TargetId, stages: Stages) {
        let response = KeptResponse::new(&self.scratches[0]);
        self.targets.push(Target { id, stages, rank: None, response });
        self.claims.reserve(self.targets.len());
    }

    /// Stops tracking a target, and returns its last estimate.
    ///
    /// # Errors
    ///
    /// If there is no such target.
    pub fn remove(&mut self, id: TargetId) -> Result<Estimate> {
        Ok(self.targets.remove(self.index_of(id)?).stages.estimate())
    }

    /// Finds every target in the next frame.
    ///
    /// # Errors
    ///
    /// If the frame's size has changed, in which case nothing is updated. Also if a strategy breaks its contract
    /// for a target, in which case that target is unchanged and the others are updated.
    pub fn update(&mut self, frame: &Frame) -> Result<()> {
        self.update_with(frame, &[], &[])
    }

    /// As [`Tracker::update_with`](crate::Tracker::update_with), with `hints` for some of the targets, and
    /// with `others`, the boxes of objects that are not targets.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update), or if a hint or a box is not finite, or a hint names an unknown target.
    pub fn update_with(
        &mut self,
        frame: &Frame,
        hints: &[(TargetId, Point2<f32>)],
        others: &[BoundingBox],
    ) -> Result<()> {
        self.check_size(frame)?;
        check_guidance(hints.iter().map(|&(_, hint)| hint), others)?;
        hints.iter().try_for_each(|&(id, _)| self.index_of(id).map(drop))?;
        let camera = self.camera_scratch.observe(&self.camera, frame);
        self.claims.rank(&mut self.targets, camera, others);
        let threads = if self.targets.len() > 1 { threads().min(self.targets.len()) } else { 1 };
        while self.scratches.len() < threads {
            self.scratches.push(self.scratches[0].clone());
        }
        let claims = &self.claims;
        let update = |(targets, scratch): (&mut [Target], &mut Scratch)| {
            let results = targets.iter_mut().map(|target| {
                let hint = hints.iter().find(|&&(id, _)| id == target.id).map(|&(_, hint)| hint);
                let scene = claims.seen_by(target, Scene { camera, hint, ..Scene::of(frame) });
                target.stages.update(scene, scratch)?;
                if target.stages.shortcut.skipped == 0 {
                    target.response.copy_from(scratch);
                }
                Ok(())
            });
            results.reduce(Result::and).unwrap_or(Ok(()))
        };
        let result = match threads {
            #[cfg(feature = "rayon")]
            2.. => {
                let share = self.targets.len().div_ceil(threads);
                self.targets
                    .par_chunks_mut(share)
                    .zip(&mut self.scratches)
                    .map(update)
                    .reduce(|| Ok(()), Result::and)
            }
            _ => update((&mut self.targets, &mut self.scratches[0])),
        };
        self.camera_scratch.commit(&mut self.camera, frame, camera);
        self.frame_number += 1;
        self.retire();
        self.add_to_need();
        result
    }

    /// Each target's latest estimate, in the order in which they were added.
    pub fn estimates(&self) -> impl ExactSizeIterator<Item = (TargetId, Estimate)> {
        let mut reported = self.targets.iter().filter(|target| target.is_reported());
        (0..reported.clone().count()).map(move |_| {
            let target = reported.next().expect("they were counted");
            (target.id, target.stages.estimate())
        })
    }

    /// One target's latest estimate, if there is such a target.
    pub fn estimate(&self, id: TargetId) -> Option<Estimate> {
        Some(self.targets[self.index_of(id).ok()?].stages.estimate())
    }

    /// The number of updates so far. A [late correction](crate::Correction::for_frame) names its frame by this
    /// number.
    pub fn frame_number(&self) -> u64 {
        self.frame_number
    }

    /// The index in `targets` of the target with this id. A tentative track counts as unknown.
    fn index_of(&self, id: TargetId) -> Result<usize> {
        let index = self.targets.binary_search_by_key(&id, |target| target.id).ok();
        index.filter(|&index| self.targets[index].is_reported()).ok_or(Error::UnknownTarget(id))
    }

    fn check_size(&self, frame: &Frame) -> Result<()> {
        self.targets.first().map_or(Ok(()), |target| target.stages.check_size(frame))
    }
}

impl Target {
    fn is_reported(&self) -> bool {
        !self.stages.association.is_tentative()
    }
}

fn threads() -> usize {
    #[cfg(feature = "rayon")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "rayon"))]
    1
}

impl fmt::Debug for MultiTracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.estimates()).finish()
    }
}

#[cfg(feature = "rayon")]
impl crate::Tracker {
    /// [Updates](Self::update) each of `trackers` with one frame, on the current `rayon` pool. Unlike a
    /// [`MultiTracker`]'s targets, they know nothing of each other.
    ///
    /// The results are in the trackers' order, and are exactly those of updating one after another.
    pub fn update_all(trackers: &mut [Self], frame: &Frame) -> Vec<Result<Estimate>> {
        trackers.par_iter_mut().with_max_len(1).map(|tracker| tracker.update(frame)).collect()
    }
}
