//! Runs trackers over footage.

use std::time::Instant;

use rayon::prelude::*;

use super::alteration::AlteredImage;
use super::error::{EvalError, Result};
use super::{Outcome, Protocol, Run, Start, Target, TargetOutcome};
use crate::{Config, Error, Frame, Status, Tracker};

/// A config, and its name in reports.
#[derive(Clone, Debug)]
pub struct Contender {
    /// The name in reports.
    pub label: String,
    /// The config from which each run's tracker is made.
    pub config: Config,
}

impl Contender {
    /// Gives `config` a name.
    pub fn new(label: impl Into<String>, config: Config) -> Self {
        Self { label: label.into(), config }
    }
}

/// Follows every target with every contender, and gives an outcome for each contender.
///
/// Targets run in parallel on the current rayon pool. Each frame is decoded once for all of its
/// target's runs, and `on_frame` is called when they are done with it. Only
/// [`Tracker::update`] is timed. A run that starts on a blank box reports that box on every frame, as lost.
pub fn run<'a>(
    targets: &'a [Target],
    contenders: &[Contender],
    protocol: Protocol,
    on_frame: impl Fn() + Sync,
) -> Result<Vec<Outcome<'a>>> {
    let by_target: Vec<_> = (targets.par_iter().with_max_len(1))
        .map(|target| run_target(target, contenders, protocol, &on_frame))
        .collect::<Result<_>>()?;
    let mut outcomes: Vec<_> = (contenders.iter())
        .map(|contender| Outcome { label: contender.label.clone(), protocol, targets: Vec::new() })
        .collect();
    for by_contender in by_target {
        for (outcome, on_target) in outcomes.iter_mut().zip(by_contender) {
            outcome.targets.push(on_target);
        }
    }
    Ok(outcomes)
}

fn run_target<'a>(
    target: &'a Target,
    contenders: &[Contender],
    protocol: Protocol,
    on_frame: impl Fn(),
) -> Result<Vec<TargetOutcome<'a>>> {
    let starts = protocol.runs(&target.truth)?;
    let mut passes = vec![starts.into_iter().map(Pass::new).collect::<Vec<_>>(); contenders.len()];
    for (index, path) in target.frames.iter().enumerate() {
        let image = AlteredImage::read(path, &target.alterations)?;
        for (Contender { label, config }, passes) in contenders.iter().zip(&mut passes) {
            let refusal =
                |cause| EvalError::Tracker { path: path.clone(), label: label.clone(), cause };
            for pass in passes {
                pass.step(index, &image, config).map_err(refusal)?;
            }
        }
        on_frame();
    }
    let runs = |passes: Vec<Pass>| passes.into_iter().map(|pass| pass.run).collect();
    Ok(passes.into_iter().map(|passes| TargetOutcome::new(target, runs(passes))).collect())
}

/// A run in progress. It has no tracker before its first frame, or if it started on a blank box.
#[derive(Clone)]
struct Pass {
    start: Start,
    tracker: Option<Tracker>,
    run: Run,
}

impl Pass {
    fn new((start, run): (Start, Run)) -> Self {
        Self { start, tracker: None, run }
    }

    fn step(&mut self, index: usize, image: &AlteredImage, config: &Config) -> crate::Result<()> {
        let frame = Frame::try_from(&image.image)?;
        if let Some(tracker) = &mut self.tracker {
            let began = Instant::now();
            let estimate = tracker.update(&frame)?;
            self.run.update_time += began.elapsed();
            self.run.boxes.push(image.to_original(estimate.bbox));
            self.run.statuses.push(estimate.status);
            self.run.confidences.push(estimate.confidence);
        } else if index == self.start.frame {
            self.tracker = match Tracker::init(&frame, image.to_altered(self.start.bbox), config) {
                Err(Error::BlankBox(_)) => None,
                tracker => Some(tracker?),
            };
            self.run.boxes.push(self.start.bbox);
        } else if index > self.start.frame {
            self.run.boxes.push(self.start.bbox);
            self.run.statuses.push(Status::Lost);
            self.run.confidences.push(0.0);
        }
        Ok(())
    }
}
