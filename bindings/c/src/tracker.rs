use std::mem::MaybeUninit;

use crate::boundary::{Bytes, Outcome, guarded, put, required, slice};
use crate::camera;
use crate::config::Config;
use crate::frame::Frame;
use crate::values::{Estimate, Rect};

/// Follows one target.
pub struct Tracker(pub(crate) rcacf::Tracker);

/// Starts to track what `bbox` holds in `frame`. `config` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_tracker_new(
    frame: Option<&Frame>,
    bbox: Rect,
    config: Option<&Config>,
    tracker: Option<&mut MaybeUninit<Box<Tracker>>>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let frame = unsafe { Frame::borrow(frame) }?;
        let started = rcacf::Tracker::init(&frame, bbox.into(), &Config::or_default(config))?;
        required(tracker, "tracker")?.write(Box::new(Tracker(started)));
        Ok(())
    })
}

/// `tracker` is optional.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_tracker_free(tracker: Option<Box<Tracker>>) {
    drop(tracker);
}

/// Finds the target in the next frame, and learns from it unless it is lost. Here and below, `estimate` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_tracker_update(
    tracker: Option<&mut Tracker>,
    frame: Option<&Frame>,
    estimate: Option<&mut MaybeUninit<Estimate>>,
) -> Outcome {
    // SAFETY: the header's contract.
    unsafe { step(tracker, frame, estimate, rcacf::Tracker::update) }
}

/// Like rcacf_tracker_update, but looks around a point, which may be off by the target's size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_tracker_update_near(
    tracker: Option<&mut Tracker>,
    frame: Option<&Frame>,
    x: f32,
    y: f32,
    estimate: Option<&mut MaybeUninit<Estimate>>,
) -> Outcome {
    // SAFETY: the header's contract.
    unsafe { step(tracker, frame, estimate, |tracker, frame| tracker.update_near(frame, [x, y])) }
}

/// Says that the target is in `bbox`, as a detector would, or was `age` updates ago. `frame` is the latest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_tracker_correct(
    tracker: Option<&mut Tracker>,
    frame: Option<&Frame>,
    bbox: Rect,
    age: u32,
    estimate: Option<&mut MaybeUninit<Estimate>>,
) -> Outcome {
    // SAFETY: the header's contract.
    unsafe {
        step(tracker, frame, estimate, |tracker, frame| {
            tracker.correct_with(frame, bbox.seen(age, tracker.frame_number())?)
        })
    }
}

unsafe fn step(
    tracker: Option<&mut Tracker>,
    frame: Option<&Frame>,
    estimate: Option<&mut MaybeUninit<Estimate>>,
    job: impl FnOnce(&mut rcacf::Tracker, &rcacf::Frame) -> rcacf::Result<rcacf::Estimate>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the caller vouches for the frame.
        let frame = unsafe { Frame::borrow(frame) }?;
        put(estimate, job(&mut required(tracker, "tracker")?.0, &frame)?.into());
        Ok(())
    })
}

/// Says what the camera has done since the last frame, as an RcacfChange, and keeps all that was learned.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_tracker_report_camera_change(
    tracker: Option<&mut Tracker>,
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
pub extern "C" fn rcacf_tracker_set_next_interval(
    tracker: Option<&mut Tracker>,
    intervals: f32,
) -> Outcome {
    guarded(|| Ok(required(tracker, "tracker")?.0.set_next_interval(intervals)?))
}

/// All that was learned, and the settings. Later releases will read it. Free it with rcacf_bytes_free.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_tracker_snapshot(
    tracker: Option<&Tracker>,
    snapshot: Option<&mut MaybeUninit<Bytes>>,
) -> Outcome {
    guarded(|| {
        required(snapshot, "snapshot")?.write(required(tracker, "tracker")?.0.snapshot().into());
        Ok(())
    })
}

/// The tracker that took a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_tracker_resume(
    snapshot: *const u8,
    size: usize,
    tracker: Option<&mut MaybeUninit<Box<Tracker>>>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let snapshot = unsafe { slice(snapshot, size, "snapshot") }?;
        let resumed = rcacf::Tracker::resume(snapshot, &rcacf::Config::default())?;
        required(tracker, "tracker")?.write(Box::new(Tracker(resumed)));
        Ok(())
    })
}
