use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rcacf::{Config, Estimate, Frame};

use crate::image::Color;
use crate::values::{self, Numbers};
use crate::{refusal, settings};

/// Follows what the box `(x, y, width, height)` holds in `image`.
///
/// An image is a NumPy array of uint8 or uint16: grey, or colour in the order `color`. It is borrowed
/// for the call, and not copied. `preset` is "default", "fast" or "paper", and `settings` change it,
/// as in `learning_rate=0.02` or `restoration="ridge"`. A call that raises changes nothing.
#[pyclass(module = "rcacf")]
pub struct Tracker {
    inner: rcacf::Tracker,
    color: Color,
}

impl Tracker {
    fn run<'py>(
        &mut self,
        image: &Bound<'py, PyAny>,
        job: impl FnOnce(&mut rcacf::Tracker, &Frame) -> rcacf::Result<Estimate> + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        values::estimate(image.py(), self.color.lend(image, |frame| job(&mut self.inner, frame))?)
    }
}

#[pymethods]
impl Tracker {
    #[new]
    #[pyo3(signature = (image, bbox, preset="default", *, color="bgr", **settings))]
    fn new(
        image: &Bound<PyAny>,
        bbox: Numbers,
        preset: &str,
        color: &str,
        settings: Option<&Bound<PyDict>>,
    ) -> PyResult<Self> {
        let (config, color) =
            (settings::config(image.py(), preset, settings)?, Color::named(color)?);
        let inner =
            color.lend(image, |frame| rcacf::Tracker::init(frame, values::bbox(bbox), &config))?;
        Ok(Self { inner, color })
    }

    /// Finds the target in the next image, and learns from it unless it is lost.
    fn update<'py>(&mut self, image: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.run(image, rcacf::Tracker::update)
    }

    /// Like `update`, but looks around the point `(x, y)`, which may be off by the target's size.
    /// `others` are as in `update_among`.
    #[pyo3(signature = (image, hint, others=None))]
    fn update_near<'py>(
        &mut self,
        image: &Bound<'py, PyAny>,
        hint: [f32; 2],
        others: Option<Vec<Numbers>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let others = Vec::from_iter(others.into_iter().flatten().map(values::bbox));
        self.run(image, |tracker, frame| tracker.update_with(frame, Some(hint.into()), &others))
    }

    /// Like `update`, given the boxes of other objects, on which a lost target is not found.
    fn update_among<'py>(
        &mut self,
        image: &Bound<'py, PyAny>,
        others: Vec<Numbers>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let others = Vec::from_iter(others.into_iter().map(values::bbox));
        self.run(image, |tracker, frame| tracker.update_among(frame, &others))
    }

    /// What `update` would return. Nothing is learned, not even the position.
    fn locate<'py>(&mut self, image: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.run(image, rcacf::Tracker::locate)
    }

    /// Says that the target is in `bbox`, as a detector would. `image` is always the latest.
    ///
    /// With an `angle`, the box is turned about its centre by those clockwise radians. A box that comes
    /// late gives the `frame_number` that the tracker had at its image.
    #[pyo3(signature = (image, bbox, *, angle=None, frame_number=None))]
    fn correct<'py>(
        &mut self,
        image: &Bound<'py, PyAny>,
        bbox: Numbers,
        angle: Option<f32>,
        frame_number: Option<u64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let correction = values::correction(bbox, angle, frame_number);
        self.run(image, |tracker, frame| tracker.correct_with(frame, correction))
    }

    /// Takes all that a detector found, after the image's `update`: an `(N, 4)` array of left, top, right and
    /// bottom, and the scores. Returns the index of the detection that is of the target, or None.
    ///
    /// Detections that come late give the `frame_number` that the tracker had at their image.
    #[pyo3(signature = (image, corners, scores, *, frame_number=None))]
    fn match_detections(
        &mut self,
        image: &Bound<PyAny>,
        corners: &Bound<PyAny>,
        scores: &Bound<PyAny>,
        frame_number: Option<u64>,
    ) -> PyResult<Option<usize>> {
        let detections = values::detections(corners, scores, None)?;
        let then = frame_number.unwrap_or(self.inner.frame_number());
        self.color.lend(image, |frame| self.inner.match_late_detections(frame, &detections, then))
    }

    /// How like the target the content of `bbox` is, from 0 to 1. Nothing is learned.
    fn likeness(&mut self, image: &Bound<PyAny>, bbox: Numbers) -> PyResult<f32> {
        self.color.lend(image, |frame| self.inner.likeness(frame, values::bbox(bbox)))
    }

    /// Whether the last call was a correction, or a match of detections, that the tracker took.
    #[getter]
    fn is_corrected(&self) -> bool {
        self.inner.estimate().is_corrected
    }

    /// Says what the camera has done since the last frame, and keeps all that was learned.
    ///
    /// Give one of: the new `(width, height)`, a factor, an `(x, y)` in pixels, or clockwise radians.
    #[pyo3(signature = (*, resolution=None, zoom=None, shift=None, turn=None))]
    fn report_camera_change(
        &mut self,
        resolution: Option<[u32; 2]>,
        zoom: Option<f32>,
        shift: Option<[f32; 2]>,
        turn: Option<f32>,
    ) -> PyResult<()> {
        let change = values::camera_change(resolution, zoom, shift, turn)?;
        self.inner.report_camera_change(change).map_err(refusal)
    }

    /// Says how much time passes until the next frame, in usual intervals: 3 if two were dropped.
    fn set_next_interval(&mut self, intervals: f32) -> PyResult<()> {
        self.inner.set_next_interval(intervals).map_err(refusal)
    }

    /// The updates so far, by which a late correction names its frame.
    #[getter]
    fn frame_number(&self) -> u64 {
        self.inner.frame_number()
    }

    /// All settings, as keyword arguments for another tracker.
    #[getter]
    fn config<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        settings::dict(py, self.inner.config())
    }

    /// The latest estimate. At first that is the given box.
    #[getter]
    fn estimate<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        values::estimate(py, self.inner.estimate())
    }

    /// Swaps the restoration for one named as in the settings, and keeps what was learned.
    fn set_restoration(&mut self, restoration: &Bound<PyAny>) -> PyResult<()> {
        let config = settings::with_only("restoration", restoration)?;
        self.inner.set_restoration(config.restoration().clone()).map_err(refusal)
    }

    /// Swaps the background selector for one named as in the settings, and keeps what was learned.
    fn set_selector(&mut self, selector: &Bound<PyAny>) -> PyResult<()> {
        self.inner.set_selector(settings::with_only("selector", selector)?.selector().clone());
        Ok(())
    }

    /// All that was learned, and the settings. Later releases will read it, in any language.
    fn snapshot(&self) -> Vec<u8> {
        self.inner.snapshot()
    }

    /// The tracker that took `snapshot`.
    #[staticmethod]
    #[pyo3(signature = (snapshot, color="bgr"))]
    fn resume(snapshot: &[u8], color: &str) -> PyResult<Self> {
        let inner = rcacf::Tracker::resume(snapshot, &Config::default()).map_err(refusal)?;
        Ok(Self { inner, color: Color::named(color)? })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let resume = py.get_type::<Self>().getattr("resume")?;
        (resume, (self.snapshot(), self.color.name())).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        let Estimate { status, bbox, .. } = self.inner.estimate();
        format!("<rcacf.Tracker, {status} at {bbox:.1}>")
    }
}
