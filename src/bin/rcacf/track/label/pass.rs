//! One way through the clip, which starts each target anew at each of its keyframes.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rcacf::nalgebra::Vector2;
use rcacf::{Config, Frame, MultiTracker, Status, TargetId};

use super::keyframes::Keyframes;
use crate::track::mark::Mark;

/// What a pass regains in a frame of the trust that doubt has cost it.
const RECOVERY: f32 = 0.01;
/// A pass counts half as much after this many frames from its keyframe.
const NEAR: f32 = 8.0;
/// Two boxes with this IoU are on one object, and are blended.
const AGREEMENT: f32 = 0.4;

pub struct Pass {
    tracker: MultiTracker,
    /// By target.
    runs: BTreeMap<usize, Run>,
    /// 1 forwards, and −1 backwards.
    direction: isize,
}

struct Run {
    id: TargetId,
    frames: u32,
    trust: f32,
}

/// A mark, and its weight against the other pass's.
#[derive(Clone, Copy)]
pub struct Opinion {
    pub mark: Mark,
    weight: f32,
}

impl Pass {
    pub fn new(config: &Config, direction: isize) -> Result<Self> {
        Ok(Self { tracker: MultiTracker::new(config)?, runs: BTreeMap::new(), direction })
    }

    /// What this pass makes of a frame, in the order of the targets.
    pub fn step(
        &mut self,
        frame: &Frame,
        number: usize,
        keyframes: &Keyframes,
    ) -> Result<Vec<Opinion>> {
        self.tracker.update(frame)?;
        let mut opinions = BTreeMap::new();
        for (&target, run) in &mut self.runs {
            let mut mark =
                Mark::new(target, self.tracker.estimate(run.id).context("a run has no target")?);
            mark.velocity *= self.direction as f32;
            (run.frames, run.trust) = (run.frames + 1, mark.confidence.min(run.trust + RECOVERY));
            opinions.insert(
                target,
                Opinion { mark, weight: (run.trust + RECOVERY) / (NEAR + run.frames as f32) },
            );
        }
        for (target, bbox) in keyframes.at(number) {
            let tracked = opinions.remove(&target);
            if let Some(run) = self.runs.remove(&target) {
                self.tracker.remove(run.id)?;
            }
            let Some(bbox) = bbox else { continue };
            let velocity = tracked.map_or(Vector2::zeros(), |tracked| tracked.mark.velocity);
            let mark = Mark {
                target,
                bbox,
                confidence: 1.0,
                status: Status::Tracking,
                angle: 0.0,
                velocity,
            };
            opinions.insert(target, Opinion { mark, weight: f32::INFINITY });
            if !keyframes
                .boxes
                .contains_key(&(number.saturating_add_signed(self.direction), target))
            {
                let name = &keyframes.cast.names[target];
                let id = self
                    .tracker
                    .add(frame, mark.bounding_box())
                    .with_context(|| format!("the keyframe of {name:?}"))?;
                self.runs.insert(target, Run { id, frames: 0, trust: 1.0 });
            }
        }
        Ok(opinions.into_values().collect())
    }
}

/// One mark for each target that either pass has an opinion of.
pub fn join(forwards: &[Opinion], backwards: &[Opinion]) -> Vec<Mark> {
    let mut joined = BTreeMap::new();
    for &opinion in forwards.iter().chain(backwards) {
        joined
            .entry(opinion.mark.target)
            .and_modify(|first: &mut Opinion| first.mark = blend(*first, opinion))
            .or_insert(opinion);
    }
    joined.into_values().map(|opinion| opinion.mark).collect()
}

fn blend(a: Opinion, b: Opinion) -> Mark {
    let is_found = |opinion: &Opinion| opinion.mark.status != Status::Lost;
    let (best, other) =
        if (is_found(&a), a.weight) >= (is_found(&b), b.weight) { (a, b) } else { (b, a) };
    let agree =
        is_found(&other) && best.mark.bounding_box().iou(&other.mark.bounding_box()) > AGREEMENT;
    if !agree || best.weight.is_infinite() {
        return best.mark;
    }
    let share = other.weight / (best.weight + other.weight);
    let between = |index: usize| {
        crate::track::mark::rounded(
            (best.mark.bbox[index]
                + (other.mark.bbox[index] - best.mark.bbox[index]) * f64::from(share))
                as f32,
        )
    };
    let surer = if best.mark.confidence >= other.mark.confidence { best.mark } else { other.mark };
    Mark {
        bbox: std::array::from_fn(between),
        angle: best.mark.angle,
        velocity: best.mark.velocity.lerp(&other.mark.velocity, share),
        ..surer
    }
}
