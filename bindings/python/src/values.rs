//! Boxes and changes of the camera on their way in, and estimates on their way out.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use rcacf::{BoundingBox, CameraChange, Correction, Detection, Estimate, RotatedBox, Status};

use crate::refusal;

/// Any sequence of x, y, width and height.
pub type Numbers = [f32; 4];

pub fn bbox([x, y, width, height]: Numbers) -> BoundingBox {
    BoundingBox::new(x, y, width, height)
}

pub fn correction(numbers: Numbers, angle: Option<f32>, frame_number: Option<u64>) -> Correction {
    let correction: Correction = match angle {
        Some(angle) => RotatedBox { angle, ..bbox(numbers).into() }.into(),
        None => bbox(numbers).into(),
    };
    frame_number.map_or(correction, |number| correction.for_frame(number))
}

pub fn camera_change(
    resolution: Option<[u32; 2]>,
    zoom: Option<f32>,
    shift: Option<[f32; 2]>,
    turn: Option<f32>,
) -> PyResult<CameraChange> {
    match (resolution, zoom, shift, turn) {
        (Some([width, height]), None, None, None) => Ok(CameraChange::Resolution { width, height }),
        (None, Some(factor), None, None) => Ok(CameraChange::Zoom(factor)),
        (None, None, Some([x, y]), None) => Ok(CameraChange::Shift { x, y }),
        (None, None, None, Some(radians)) => Ok(CameraChange::Turn(radians)),
        _ => Err(refusal("give exactly one of resolution, zoom, shift and turn")),
    }
}

pub fn estimate(py: Python<'_>, estimate: Estimate) -> PyResult<Bound<'_, PyAny>> {
    static MAKE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let Estimate { bbox, confidence, status, rotated_box, velocity, .. } = estimate;
    let status = match status {
        Status::Tracking => 0,
        Status::Uncertain => 1,
        Status::Lost => 2,
    };
    let (bbox, size) = ((bbox.x, bbox.y, bbox.width, bbox.height), rotated_box.size);
    let (size, velocity) = ((size.x, size.y), (velocity.x, velocity.y));
    let fields = (bbox, confidence, status, rotated_box.angle, size, velocity);
    MAKE.import(py, "rcacf._values", "make_estimate")?.call1(fields)
}

/// From a row of corners for each detection, as left, top, right and bottom, and its score and class.
pub fn detections(
    corners: &Bound<PyAny>,
    scores: &Bound<PyAny>,
    classes: Option<&Bound<PyAny>>,
) -> PyResult<Vec<Detection>> {
    static ROWS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let rows = ROWS
        .import(corners.py(), "rcacf._values", "detection_rows")?
        .call1((corners, scores, classes))?;
    let rows: Vec<(Numbers, f32, Option<u32>)> = rows.extract()?;
    let detections = rows.into_iter().map(|([left, top, right, bottom], score, class)| {
        let detection =
            Detection::new(BoundingBox::new(left, top, right - left, bottom - top), score);
        class.map_or(detection, |class| detection.with_class(class))
    });
    Ok(detections.collect())
}
