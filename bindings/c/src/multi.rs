use std::mem::MaybeUninit;

use rcacf::{Error, TargetId};

use crate::boundary::{Bytes, Outcome, guarded, put, required, slice};
use crate::camera;
use crate::config::Config;
use crate::frame::Frame;
use crate::values::{Estimate, Rect};

/// Follows several targets, and keeps them off each other.
pub struct Multi(pub(crate) rcacf::MultiTracker);

/// One with no targets yet. `config` is optional.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_multi_new(
    config: Option<&Config>,
    tracker: Option<&mut MaybeUninit<Box<Multi>>>,
) -> Outcome {
    guarded(|| {
        let started = rcacf::MultiTracker::new(&Config::or_default(config))?;
        required(tracker, "tracker")?.write(Box::new(Multi(started)));
        Ok(())
    })
}

/// `tracker` is optional.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_multi_free(tracker: Option<Box<Multi>>) {
    drop(tracker);
}

/// Starts to track what `bbox` holds, after that frame's update. Ids count from 1, and none is used twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_multi_add(
    tracker: Option<&mut Multi>,
    frame: Option<&Frame>,
    bbox: Rect,
    id: Option<&mut MaybeUninit<u64>>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let frame = unsafe { Frame::borrow(frame) }?;
        required(id, "id")?.write(required(tracker, "tracker")?.0.add(&frame, bbox.into())?.0);
        Ok(())
    })
}

/// Stops tracking a target.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_multi_remove(tracker: Option<&mut Multi>, id: u64) -> Outcome {
    guarded(|| Ok(required(tracker, "tracker")?.0.remove(TargetId(id)).map(drop)?))
}

/// Finds every target in the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_multi_update(
    tracker: Option<&mut Multi>,
    frame: Option<&Frame>,
) -> Outcome {
    // SAFETY: the header's contract.
    guarded(|| Ok(required(tracker, "tracker")?.0.update(&unsafe { Frame::borrow(frame) }?)?))
}

/// One target's latest estimate.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_multi_estimate(
    tracker: Option<&Multi>,
    id: u64,
    estimate: Option<&mut MaybeUninit<Estimate>>,
) -> Outcome {
    guarded(|| {
        let latest = required(tracker, "tracker")?.0.estimate(TargetId(id));
        required(estimate, "estimate")?
            .write(latest.ok_or(Error::UnknownTarget(TargetId(id)))?.into());
        Ok(())
    })
}

/// As rcacf_tracker_correct, after the frame's update. `estimate` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_multi_correct(
    tracker: Option<&mut Multi>,
    id: u64,
    frame: Option<&Frame>,
    bbox: Rect,
    age: u32,
    estimate: Option<&mut MaybeUninit<Estimate>>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let (frame, Multi(tracker)) =
            (unsafe { Frame::borrow(frame) }?, required(tracker, "tracker")?);
        let correction = bbox.seen(age, tracker.frame_number())?;
        put(estimate, tracker.correct(TargetId(id), &frame, correction)?.into());
        Ok(())
    })
}

/// Says what the camera has done since the last frame, as an RcacfChange, and keeps all that was learned.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_multi_report_camera_change(
    tracker: Option<&mut Multi>,
    change: u32,
    x: f32,
    y: f32,
) -> Outcome {
    guarded(|| {
        Ok(required(tracker, "tracker")?.0.report_camera_change(camera::change(change, x, y)?)?)
    })
}

/// Says how much time passes until the next frame, in usual intervals: 3 if two frames were dropped.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_multi_set_next_interval(
    tracker: Option<&mut Multi>,
    intervals: f32,
) -> Outcome {
    guarded(|| Ok(required(tracker, "tracker")?.0.set_next_interval(intervals)?))
}

/// All that was learned, and the settings. Later releases will read it. Free it with rcacf_bytes_free.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_multi_snapshot(
    tracker: Option<&Multi>,
    snapshot: Option<&mut MaybeUninit<Bytes>>,
) -> Outcome {
    guarded(|| {
        required(snapshot, "snapshot")?.write(required(tracker, "tracker")?.0.snapshot().into());
        Ok(())
    })
}

/// The tracker that took a snapshot. The optional `config` is for one of 0.2.0 with no targets, which holds no settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_multi_resume(
    snapshot: *const u8,
    size: usize,
    config: Option<&Config>,
    tracker: Option<&mut MaybeUninit<Box<Multi>>>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let snapshot = unsafe { slice(snapshot, size, "snapshot") }?;
        let resumed = rcacf::MultiTracker::resume(snapshot, &Config::or_default(config))?;
        required(tracker, "tracker")?.write(Box::new(Multi(resumed)));
        Ok(())
    })
}
