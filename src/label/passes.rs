//! The runs of the tracker, each from one keyframe in one direction, and the order in which they take frames.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

#[cfg(feature = "rayon")]
use rayon::prelude::*;

use super::LabelError;
use super::target::{Anchor, Target, bounding_box};
use crate::{BoundingBox, Config, Frame, Tracker};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub anchor: Anchor,
    pub direction: Direction,
    /// How many frames it covers, including its keyframe.
    pub len: usize,
}

/// A pass's estimate in one frame.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub bbox: BoundingBox,
    pub confidence: f32,
    pub angle: f32,
}

/// The cache key of a pass: its keyframe's number, the bits of its box, and its direction. The length is left out,
/// so that a shorter pass reuses the samples of a longer one.
type Key = (usize, [u64; 4], Direction);

/// A pass's place in the queue. Forward passes come first, in rising order of frames, and then backward passes, in
/// falling order. So a video is decoded once in each direction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Forward(usize),
    Backward(Reverse<usize>),
}

/// A pass that is not done.
struct Run {
    pass: Pass,
    target: usize,
    /// Each pass has its own tracker, so that no target changes another's rows. It is `None` before the first
    /// frame.
    tracker: Option<Box<Tracker>>,
    steps: usize,
}

pub(super) struct Passes {
    config: Config,
    /// Each pass's samples, starting at its keyframe. The samples of deleted keyframes are kept, so that an undo
    /// needs no tracking.
    samples: HashMap<Key, Vec<Sample>>,
    queue: BTreeMap<Turn, Vec<Run>>,
}

impl Pass {
    /// The frame that is so many steps from the keyframe.
    pub fn frame(&self, steps: usize) -> usize {
        match self.direction {
            Direction::Forward => self.anchor.frame + steps,
            Direction::Backward => self.anchor.frame - steps,
        }
    }

    fn key(&self) -> Key {
        (self.anchor.frame, self.anchor.bbox.map(f64::to_bits), self.direction)
    }
}

impl Passes {
    pub fn new(config: &Config) -> Self {
        Self { config: config.clone(), samples: HashMap::new(), queue: BTreeMap::new() }
    }

    /// Queues the passes that are not done, each with its target's index. A pass that is under way keeps its
    /// progress.
    pub fn plan(&mut self, mut planned: Vec<(usize, Pass)>) {
        let runs = std::mem::take(&mut self.queue).into_values().flatten();
        let mut under_way: HashMap<_, _> = runs.map(|run| (run.pass.key(), run)).collect();
        // Two targets with the same keyframe share the longer pass.
        planned.sort_by_key(|(_, pass)| (pass.key(), Reverse(pass.len)));
        planned.dedup_by_key(|(_, pass)| pass.key());
        for (target, pass) in planned {
            if !self.is_done(&pass) {
                let earlier = under_way.remove(&pass.key());
                let (tracker, steps) = earlier.map_or((None, 0), |run| (run.tracker, run.steps));
                self.enqueue(Run { pass, target, tracker, steps });
            }
        }
    }

    /// The samples that the pass has so far. The first is the keyframe.
    pub fn samples(&self, pass: &Pass) -> &[Sample] {
        let samples = self.samples.get(&pass.key()).map_or(&[][..], Vec::as_slice);
        &samples[..samples.len().min(pass.len)]
    }

    pub fn is_done(&self, pass: &Pass) -> bool {
        pass.len == 1 || self.samples(pass).len() == pass.len
    }

    pub fn next_frame(&self) -> Option<usize> {
        let (Turn::Forward(frame) | Turn::Backward(Reverse(frame))) = *self.queue.keys().next()?;
        Some(frame)
    }

    pub fn needed_frames(&self) -> Range<usize> {
        let runs = self.queue.values().flatten();
        let ends = runs.flat_map(|run| [run.steps, run.pass.len - 1].map(|at| run.pass.frame(at)));
        ends.clone().min().zip(ends.max()).map_or(0..0, |(first, last)| first..last + 1)
    }

    pub fn skip_frame(&mut self) {
        self.queue.pop_first();
    }

    pub fn feed(&mut self, frame: &Frame, targets: &[Target]) -> Result<(), LabelError> {
        let Some((_, mut runs)) = self.queue.pop_first() else { return Ok(()) };
        #[cfg(feature = "rayon")]
        let each = runs.par_iter_mut();
        #[cfg(not(feature = "rayon"))]
        let each = runs.iter_mut();
        let config = &self.config;
        let results: Vec<_> = each.map(|run| run.step(frame, config, targets)).collect();
        let mut outcome = Ok(());
        for (run, result) in runs.into_iter().zip(results) {
            outcome = outcome.and(result.map(|sample| self.record(run, sample)));
        }
        outcome
    }

    fn record(&mut self, mut run: Run, sample: Sample) {
        let samples = self.samples.entry(run.pass.key()).or_default();
        // A pass that has to go further than before starts again, and repeats its earlier samples.
        if run.steps == samples.len() {
            samples.push(sample);
        }
        run.steps += 1;
        if run.steps < run.pass.len {
            self.enqueue(run);
        }
    }

    fn enqueue(&mut self, run: Run) {
        let frame = run.pass.frame(run.steps);
        let turn = match run.pass.direction {
            Direction::Forward => Turn::Forward(frame),
            Direction::Backward => Turn::Backward(Reverse(frame)),
        };
        self.queue.entry(turn).or_default().push(run);
    }
}

impl Run {
    fn step(
        &mut self,
        frame: &Frame,
        config: &Config,
        targets: &[Target],
    ) -> Result<Sample, LabelError> {
        if let Some(tracker) = &mut self.tracker {
            let estimate = tracker.update(frame)?;
            let (bbox, confidence) = (estimate.bbox, estimate.confidence);
            return Ok(Sample { bbox, confidence, angle: estimate.angle() });
        }
        let bbox = bounding_box(self.pass.anchor.bbox);
        let tracker = Tracker::init(frame, bbox, config).map_err(|cause| LabelError::Keyframe {
            target: targets[self.target].name.clone(),
            frame: self.pass.anchor.frame,
            cause,
        })?;
        self.tracker = Some(Box::new(tracker));
        Ok(Sample { bbox, confidence: 1.0, angle: 0.0 })
    }
}
