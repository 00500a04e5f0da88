//! The trackers as JavaScript classes. A call that throws changes nothing.

mod label;
mod values;

use rcacf::{Error, TargetId};
use values::{Config, Detections, Estimate, Pixels, Rect, Result, estimate};
use wasm_bindgen::prelude::*;

/// Follows one target. Call `free` when done with it.
#[wasm_bindgen]
pub struct Tracker(rcacf::Tracker);

#[wasm_bindgen]
impl Tracker {
    /// Starts to track what `bbox` holds in `image`.
    #[wasm_bindgen(constructor)]
    pub fn new(image: &Pixels, bbox: Rect, config: Option<Config>) -> Result<Self> {
        let (bbox, config) = (bbox.read()?, values::config(config)?);
        image.lend(|frame| rcacf::Tracker::init(frame, bbox, &config)).map(Self)
    }

    /// Finds the target in the next image, and learns from it unless it is lost.
    pub fn update(&mut self, image: &Pixels) -> Result<Estimate> {
        estimate(image.lend(|frame| self.0.update(frame))?)
    }

    /// Like `update`, but looks around a point, which may be off by the target's size.
    #[wasm_bindgen(js_name = updateNear)]
    pub fn update_near(&mut self, image: &Pixels, x: f32, y: f32) -> Result<Estimate> {
        estimate(image.lend(|frame| self.0.update_near(frame, [x, y]))?)
    }

    /// Says that the target is in `bbox`, or was when `frameNumber` was `then`. `image` is the latest.
    pub fn correct(&mut self, image: &Pixels, bbox: Rect, then: Option<u32>) -> Result<Estimate> {
        let correction = bbox.correction(then)?;
        estimate(image.lend(|frame| self.0.correct_with(frame, correction))?)
    }

    /// Takes all that a detector found in `image`, after its `update`, or found when `frameNumber` was `then`.
    /// Returns the index of the detection that is of the target, if any is.
    #[wasm_bindgen(js_name = matchDetections)]
    pub fn match_detections(
        &mut self,
        image: &Pixels,
        detections: Detections,
        then: Option<u32>,
    ) -> Result<Option<usize>> {
        let (detections, then) =
            (detections.read()?, then.map_or(self.0.frame_number(), u64::from));
        image.lend(|frame| self.0.match_late_detections(frame, &detections, then))
    }

    /// How like the target the content of `bbox` is, from 0 to 1. Nothing is learned.
    pub fn likeness(&mut self, image: &Pixels, bbox: Rect) -> Result<f32> {
        let bbox = bbox.read()?;
        image.lend(|frame| self.0.likeness(frame, bbox))
    }

    /// The updates so far.
    #[wasm_bindgen(getter, js_name = frameNumber)]
    pub fn frame_number(&self) -> f64 {
        self.0.frame_number() as f64
    }

    /// All that was learned, and the settings. Later releases will read it, in any language.
    pub fn snapshot(&self) -> Vec<u8> {
        self.0.snapshot()
    }

    /// The tracker that took `snapshot`.
    pub fn resume(snapshot: &[u8]) -> Result<Self> {
        Ok(Self(rcacf::Tracker::resume(snapshot, &rcacf::Config::default())?))
    }
}

/// Follows several targets, and keeps them off each other. Call `free` when done with it.
#[wasm_bindgen]
pub struct MultiTracker(rcacf::MultiTracker);

#[wasm_bindgen]
impl MultiTracker {
    /// One with no targets yet.
    #[wasm_bindgen(constructor)]
    pub fn new(config: Option<Config>) -> Result<Self> {
        Ok(Self(rcacf::MultiTracker::new(&values::config(config)?)?))
    }

    /// Starts to track what `bbox` holds, after that image's `update`. Returns the target's id.
    pub fn add(&mut self, image: &Pixels, bbox: Rect) -> Result<f64> {
        let bbox = bbox.read()?;
        Ok(image.lend(|frame| self.0.add(frame, bbox))?.0 as f64)
    }

    /// Stops tracking a target, and returns its last estimate.
    pub fn remove(&mut self, id: f64) -> Result<Estimate> {
        estimate(self.0.remove(TargetId(id as u64))?)
    }

    /// Finds every target in the next image.
    pub fn update(&mut self, image: &Pixels) -> Result<()> {
        image.lend(|frame| self.0.update(frame))
    }

    /// Takes all that a detector found in `image`, after its `update`, or found when `frameNumber` was `then`.
    /// Tracks are started, corrected and ended. Returns the id that each detection now has, or 0.
    #[wasm_bindgen(js_name = matchDetections)]
    pub fn match_detections(
        &mut self,
        image: &Pixels,
        detections: Detections,
        then: Option<u32>,
    ) -> Result<Vec<f64>> {
        let (detections, then) =
            (detections.read()?, then.map_or(self.0.frame_number(), u64::from));
        let ids = image.lend(|frame| self.0.match_late_detections(frame, &detections, then))?;
        Ok(ids.into_iter().map(|id| id.map_or(0.0, |id| id.0 as f64)).collect())
    }

    /// Whether a run of the detector on the latest image is worth its time.
    #[wasm_bindgen(getter, js_name = needsDetections)]
    pub fn needs_detections(&self) -> bool {
        self.0.needs_detections()
    }

    /// The ids of the targets, from the oldest to the newest.
    #[wasm_bindgen(getter)]
    pub fn ids(&self) -> Vec<f64> {
        self.0.estimates().map(|(id, _)| id.0 as f64).collect()
    }

    /// The class of the detection that started a track, if that had one.
    #[wasm_bindgen(js_name = classOf)]
    pub fn class_of(&self, id: f64) -> Option<u32> {
        self.0.class_of(TargetId(id as u64))
    }

    /// One target's latest estimate.
    pub fn estimate(&self, id: f64) -> Result<Estimate> {
        let id = TargetId(id as u64);
        estimate(self.0.estimate(id).ok_or(Error::UnknownTarget(id))?)
    }

    /// As `Tracker.correct`, after the image's `update`.
    pub fn correct(
        &mut self,
        id: f64,
        image: &Pixels,
        bbox: Rect,
        then: Option<u32>,
    ) -> Result<Estimate> {
        let correction = bbox.correction(then)?;
        estimate(image.lend(|frame| self.0.correct(TargetId(id as u64), frame, correction))?)
    }

    /// The updates so far.
    #[wasm_bindgen(getter, js_name = frameNumber)]
    pub fn frame_number(&self) -> f64 {
        self.0.frame_number() as f64
    }
}
