//! Follows episodes, and writes a row for each box that a tracker judged.

use fastrand::Rng;
use rcacf::{Config, Frame, Tracker};

use crate::episode::{Clip, Episode, Mishap};

/// The IoU at which a box begins to count as on the target, and that from which it wholly does.
const ON_TARGET: (f32, f32) = (0.15, 0.5);
/// The same for the share of the target that shows.
const IN_SIGHT: (f32, f32) = (0.2, 0.8);

/// A row is the label, the IoU, whether the episode had a mishap, and then the confidence's inputs.
pub fn record(
    clip: &Clip,
    other: &Clip,
    episodes: usize,
    configs: &[Config],
    rng: &mut Rng,
) -> rcacf::Result<Vec<Vec<f32>>> {
    let ramp = |value: f32, (from, to): (f32, f32)| ((value - from) / (to - from)).clamp(0.0, 1.0);
    let mut rows = Vec::new();
    for index in 0..episodes {
        let episode = Episode::new(clip, other, index / configs.len() % 2 == 1, rng);
        let mut tracker: Option<Tracker> = None;
        for shot in episode.shots() {
            let frame = Frame::try_from(&shot.picture)?;
            let Some(tracker) = &mut tracker else {
                let Ok(started) =
                    Tracker::init(&frame, episode.first(), &configs[index % configs.len()])
                else {
                    break;
                };
                tracker = Some(started);
                continue;
            };
            tracker.update(&frame)?;
            for (bbox, inputs) in tracker.judged() {
                let iou = shot.truth.map_or(0.0, |truth| truth.iou(&bbox));
                let label = ramp(iou, ON_TARGET) * ramp(shot.visible, IN_SIGHT);
                rows.push(
                    [&[label, iou, f32::from(episode.mishap != Mishap::None)], inputs].concat(),
                );
            }
        }
    }
    Ok(rows)
}
