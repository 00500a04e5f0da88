//! A snapshot of many targets: one of each, under a tag of its own.

use super::records::Targets;
use super::values::within;
use super::{damaged, decode, open, restoring, saving, seal, version2};
use crate::limits::MAX_TARGETS;
use crate::tracker::Scratch;
use crate::{Config, MultiTracker, Result, TargetId, Tracker};

const TAG: &[u8; 8] = b"RCACFALL";
/// Far past any real count, and short of overflowing.
const MOST_COUNTED: u64 = 1 << 62;

impl MultiTracker {
    /// As [`Tracker::snapshot`], of all targets.
    pub fn snapshot(&self) -> Vec<u8> {
        let (camera, fft) = ((&self.camera, &self.camera_scratch), &self.scratches[0].fft);
        let targets = self.targets.iter().map(|target| {
            (target.id.0, saving::snapshot((&self.config, &target.stages), camera, fft))
        });
        let (last_id, frame_number) = (self.last_id, self.frame_number);
        let is_data = |config: &Config| ciborium::Value::serialized(config).is_ok();
        let config = self.targets.is_empty().then(|| self.config.clone()).filter(is_data);
        let (targets, need) = (targets.collect(), Some(self.need));
        let has_redetection = Some(self.config.redetection());
        seal(TAG, &Targets { last_id, frame_number, targets, config, has_redetection, need })
    }

    /// As [`Tracker::resume`]. A tracker that had a strategy of your own and no targets takes all
    /// its settings from `config`.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn resume(snapshot: &[u8], config: &Config) -> Result<Self> {
        let Targets { last_id, frame_number, targets, config: saved_config, has_redetection, need } =
            match open(TAG, snapshot)? {
                (..=2, body) => migrate(decode(body)?)?,
                (_, body) => decode(body)?,
            };
        let is_in_order = targets.is_sorted_by(|a, b| a.0 < b.0)
            && targets.last().is_none_or(|last| last.0 <= last_id);
        if !is_in_order || targets.len() > MAX_TARGETS || last_id.max(frame_number) > MOST_COUNTED {
            return Err(damaged("its targets are not numbered as a tracker's are"));
        }
        let mut tracker = match targets.first() {
            Some((_, first)) => {
                let Tracker { config, camera, scratch, .. } = restoring::tracker(first, config)?;
                // A track has no search of its own, so its record cannot tell.
                let config =
                    has_redetection.map_or(config.clone(), |is_on| config.with_redetection(is_on));
                let scratch = Scratch::new(&config, scratch.fft.side())?;
                Self { camera, ..Self::with_scratch(config, scratch) }
            }
            None => Self::new(saved_config.as_ref().unwrap_or(config))?,
        };
        for (id, saved) in &targets {
            let stages = restoring::stages(saved, &tracker.config, &mut tracker.scratches[0])?;
            tracker.push(TargetId(*id), stages);
        }
        let need = within("need for detections", need.unwrap_or(1.0), 0.0..=1.0)?;
        Ok(Self { last_id, frame_number, need, ..tracker })
    }
}

fn migrate(
    Targets { last_id, frame_number, targets, config, has_redetection, need }: Targets<
        version2::Snapshot,
    >,
) -> Result<Targets> {
    let targets = targets.into_iter().map(|(id, old)| Ok((id, version2::migrate(old)?)));
    Ok(Targets {
        last_id,
        frame_number,
        targets: targets.collect::<Result<_>>()?,
        config,
        has_redetection,
        need,
    })
}
