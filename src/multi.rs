//! Many targets in one frame.

use std::fmt;

#[cfg(feature = "rayon")]
use rayon::prelude::*;

use crate::limits::MAX_TARGETS;
use crate::motion::{Camera, Mode};
use crate::tracker::{CameraScratch, KeptResponse, Scene, Scratch, Stages, check_interval};
use crate::{
    BoundingBox, CameraChange, Config, Correction, Error, Estimate, Frame, ResponseMap, Result,
    Status, TargetId,
};

/// Follows several targets, which may be added and removed at any frame.
///
/// They share their scratch memory and the camera's motion. Each is a background candidate for the
/// others, a lost one is not found on a tracked one, and of two that come to one object, the less sure
/// is [lost](Status::Lost). With the feature `rayon` they are updated in parallel on the current pool,
/// to the same results.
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
    /// The confidence and the index of each target that is tracked, the surest first.
    pub(crate) claims: Vec<(f32, usize)>,
    /// The boxes that those are expected in.
    pub(crate) claimed: Vec<BoundingBox>,
}

#[derive(Clone)]
pub(crate) struct Target {
    pub id: TargetId,
    pub stages: Stages,
    /// Its place among the claims, if it has one.
    rank: Option<usize>,
    response: KeptResponse,
}

impl MultiTracker {
    /// One with no targets yet.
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
            claims: Vec::new(),
            claimed: Vec::new(),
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
        let mut stages = Stages::start(frame, bbox, &self.config, &mut self.scratches[0])?;
        stages.history.frame_number = self.frame_number;
        if self.targets.is_empty() {
            self.camera_scratch.skip_to(&mut self.camera, frame);
        }
        self.last_id += 1;
        self.push(TargetId(self.last_id), stages);
        Ok(TargetId(self.last_id))
    }

    /// With room for its claim, so that no update allocates.
    pub(crate) fn push(&mut self, id: TargetId, stages: Stages) {
        let response = KeptResponse::new(&self.scratches[0]);
        self.targets.push(Target { id, stages, rank: None, response });
        self.claims.resize(self.targets.len(), (0.0, 0));
        self.claimed.resize(self.targets.len(), BoundingBox::default());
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
    /// If the frame's size has changed, and then nothing is updated. If a strategy breaks its contract
    /// for a target, that one is unchanged, and the others are updated.
    pub fn update(&mut self, frame: &Frame) -> Result<()> {
        self.check_size(frame)?;
        let camera = self.camera_scratch.observe(&self.camera, frame);
        self.rank_claims(camera);
        let threads = if self.targets.len() > 1 { threads().min(self.targets.len()) } else { 1 };
        while self.scratches.len() < threads {
            self.scratches.push(self.scratches[0].clone());
        }
        let claimed = &self.claimed[..];
        let update = |(targets, scratch): (&mut [Target], &mut Scratch)| {
            let results = targets.iter_mut().map(|Target { stages, rank, response, .. }| {
                let (claimed, others) = rank
                    .map_or((claimed, &[][..]), |rank| (&claimed[..rank], &claimed[rank + 1..]));
                stages.update(Scene { frame, camera, hint: None, others, claimed }, scratch)?;
                if stages.shortcut.skipped == 0 {
                    response.copy_from(scratch);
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
        result
    }

    /// Each target's latest estimate, in the order in which they were added.
    pub fn estimates(&self) -> impl ExactSizeIterator<Item = (TargetId, Estimate)> {
        self.targets.iter().map(|target| (target.id, target.stages.estimate()))
    }

    /// One target's latest estimate, if there is such a target.
    pub fn estimate(&self, id: TargetId) -> Option<Estimate> {
        Some(self.targets[self.index_of(id).ok()?].stages.estimate())
    }

    /// A target's [response map](crate::Tracker::response_map) and
    /// [background patches](crate::Tracker::background_patches), if there is such a target.
    pub fn views(&self, id: TargetId) -> Option<(ResponseMap<'_>, &[BoundingBox])> {
        let Target { response, stages, .. } = &self.targets[self.index_of(id).ok()?];
        Some((response.get(), stages.dcf.suppressed.boxes()))
    }

    /// The updates so far, by which a [late correction](Correction::for_frame) names its frame.
    pub fn frame_number(&self) -> u64 {
        self.frame_number
    }

    /// As [`Tracker::correct_with`](crate::Tracker::correct_with), after the frame's update.
    ///
    /// # Errors
    ///
    /// As for that, or if there is no such target.
    pub fn correct(
        &mut self,
        id: TargetId,
        frame: &Frame,
        correction: impl Into<Correction>,
    ) -> Result<Estimate> {
        let index = self.index_of(id)?;
        let stages = &mut self.targets[index].stages;
        stages.correct(frame, correction.into(), false, &mut self.scratches[0])?;
        Ok(stages.estimate())
    }

    /// As [`Tracker::report_camera_change`](crate::Tracker::report_camera_change), for every target.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn report_camera_change(&mut self, change: CameraChange) -> Result<()> {
        let (map, frame_size) =
            change.map(self.targets.first().map_or((1, 1), |target| target.stages.frame_size))?;
        self.targets.iter_mut().for_each(|target| target.stages.map(&map, frame_size));
        self.camera.iter_mut().for_each(Camera::forget);
        Ok(())
    }

    /// As [`Tracker::set_next_interval`](crate::Tracker::set_next_interval), for every target.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn set_next_interval(&mut self, intervals: f32) -> Result<()> {
        let interval = check_interval(intervals)?;
        self.targets.iter_mut().for_each(|target| target.stages.motion.interval = interval);
        Ok(())
    }

    /// Ranks the tracked targets by their confidence, with the boxes that they are expected in.
    fn rank_claims(&mut self, camera: nalgebra::Vector2<f32>) {
        let confidences = self.targets.iter().map(|target| target.stages.lifecycle.confidence());
        self.claims.clear();
        self.claims
            .extend(confidences.zip(0..).filter(|claim| Status::of(claim.0) == Status::Tracking));
        self.claims.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.targets.iter_mut().for_each(|target| target.rank = None);
        self.claimed.clear();
        for &(_, index) in &self.claims {
            let Target { stages, rank, .. } = &mut self.targets[index];
            *rank = Some(self.claimed.len());
            // Also in a crossing, where the course may lie far from the box.
            let center = stages.motion.predict(Mode::Following, camera).center;
            let expected = stages.motion.target.moved_to(center);
            self.claimed.push(stages.refiner.outline.around(&expected).bbox());
        }
    }

    fn index_of(&self, id: TargetId) -> Result<usize> {
        self.targets
            .binary_search_by_key(&id, |target| target.id)
            .map_err(|_| Error::UnknownTarget(id))
    }

    fn check_size(&self, frame: &Frame) -> Result<()> {
        self.targets.first().map_or(Ok(()), |target| target.stages.check_size(frame))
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
