use std::mem::MaybeUninit;

use rcacf::{Error, TargetId};

use crate::boundary::{Failure, Outcome, guarded, put, required, slice};
use crate::frame::Frame;
use crate::multi::Multi;
use crate::tracker::Tracker;
use crate::values::{Rect, frame_before};

/// One box from a detector. It need not say which object it is, and it may be false.
#[repr(C)]
pub struct Detection {
    pub bbox: Rect,
    pub score: f32,
    /// The kind of object, or a negative number for none. A track is only matched with its own kind.
    pub class_id: i32,
}

/// `detections` is NULL, or has `count` values.
unsafe fn read(
    detections: *const Detection,
    count: usize,
) -> Result<Vec<rcacf::Detection>, Failure> {
    if count > rcacf::limits::MAX_DETECTIONS {
        return Err(Error::TooManyDetections(count).into());
    }
    // SAFETY: the caller vouches for it.
    let detections = unsafe { slice(detections, count, "detections") }?.iter().map(|given| {
        let detection = rcacf::Detection::new(given.bbox.into(), given.score);
        given.class_id.try_into().map_or(detection, |class| detection.with_class(class))
    });
    Ok(detections.collect())
}

/// `room` is NULL, or has space for as many ids as there are.
unsafe fn write(room: *mut u64, ids: impl Iterator<Item = u64>) {
    for (index, id) in ids.enumerate().filter(|_| !room.is_null()) {
        // SAFETY: the caller vouches for the space.
        unsafe { room.add(index).write_unaligned(id) };
    }
}

/// Takes all that a detector found, `age` updates ago. `frame` is the latest, after its update. The optional
/// `index` gets that of the detection that is of the target, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_tracker_match_detections(
    tracker: Option<&mut Tracker>,
    frame: Option<&Frame>,
    detections: *const Detection,
    count: usize,
    age: u32,
    index: Option<&mut MaybeUninit<i32>>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let (frame, detections) = unsafe { (Frame::borrow(frame)?, read(detections, count)?) };
        let Tracker(tracker) = required(tracker, "tracker")?;
        let then = frame_before(tracker.frame_number(), age)?;
        put(
            index,
            tracker.match_late_detections(&frame, &detections, then)?.map_or(-1, |own| own as i32),
        );
        Ok(())
    })
}

/// How like the target the content of `bbox` is, from 0 to 1. Nothing is learned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_tracker_likeness(
    tracker: Option<&mut Tracker>,
    frame: Option<&Frame>,
    bbox: Rect,
    likeness: Option<&mut MaybeUninit<f32>>,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let frame = unsafe { Frame::borrow(frame) }?;
        required(likeness, "likeness")?
            .write(required(tracker, "tracker")?.0.likeness(&frame, bbox.into())?);
        Ok(())
    })
}

/// Whether the last call was a correction, or a match of detections, that the tracker took. False for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_tracker_is_corrected(tracker: Option<&Tracker>) -> bool {
    tracker.is_some_and(|tracker| tracker.0.estimate().is_corrected)
}

/// Takes all that a detector found, `age` updates ago, and starts, corrects and ends tracks. `frame` is the
/// latest, after its update. The optional `ids` has room for `count`, and gets each detection's id, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_multi_match_detections(
    tracker: Option<&mut Multi>,
    frame: Option<&Frame>,
    detections: *const Detection,
    count: usize,
    age: u32,
    ids: *mut u64,
) -> Outcome {
    guarded(|| {
        // SAFETY: the header's contract.
        let (frame, detections) = unsafe { (Frame::borrow(frame)?, read(detections, count)?) };
        let Multi(tracker) = required(tracker, "tracker")?;
        let then = frame_before(tracker.frame_number(), age)?;
        let matched = tracker.match_late_detections(&frame, &detections, then)?;
        // SAFETY: there is one for each detection.
        unsafe { write(ids, matched.into_iter().map(|id| id.map_or(0, |id| id.0))) };
        Ok(())
    })
}

/// Whether a run of the detector on the latest frame is worth its time. False for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_multi_needs_detections(tracker: Option<&Multi>) -> bool {
    tracker.is_some_and(|tracker| tracker.0.needs_detections())
}

/// Returns the number of targets, and puts the first `capacity` of their ids in the optional `ids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_multi_ids(
    tracker: Option<&Multi>,
    ids: *mut u64,
    capacity: usize,
) -> usize {
    let Some(Multi(tracker)) = tracker else { return 0 };
    // SAFETY: the header's contract.
    unsafe { write(ids, tracker.estimates().map(|(id, _)| id.0).take(capacity)) };
    tracker.estimates().len()
}

/// The class of the detection that started a track, or -1 if there is no such track or that had none.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_multi_class_of(tracker: Option<&Multi>, id: u64) -> i32 {
    let class = tracker.and_then(|tracker| tracker.0.class_of(TargetId(id)));
    class.and_then(|class| class.try_into().ok()).unwrap_or(-1)
}
