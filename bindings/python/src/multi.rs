use std::collections::HashMap;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rcacf::{Config, Estimate, TargetId};

use crate::image::Color;
use crate::values::{self, Numbers};
use crate::{refusal, settings};

/// Follows several targets and keeps them off each other. The arguments are those of `Tracker`.
#[pyclass(module = "rcacf")]
pub struct MultiTracker {
    inner: rcacf::MultiTracker,
    color: Color,
}

#[pymethods]
impl MultiTracker {
    #[new]
    #[pyo3(signature = (preset="default", *, color="bgr", **settings))]
    fn new(
        py: Python,
        preset: &str,
        color: &str,
        settings: Option<&Bound<PyDict>>,
    ) -> PyResult<Self> {
        let inner =
            rcacf::MultiTracker::new(&settings::config(py, preset, settings)?).map_err(refusal)?;
        Ok(Self { inner, color: Color::named(color)? })
    }

    /// Starts to track what `bbox` holds, after that image's `update`. Returns the target's id.
    fn add(&mut self, image: &Bound<PyAny>, bbox: Numbers) -> PyResult<u64> {
        Ok(self.color.lend(image, |frame| self.inner.add(frame, values::bbox(bbox)))?.0)
    }

    /// Stops tracking a target, and returns its last estimate.
    fn remove<'py>(&mut self, py: Python<'py>, target: u64) -> PyResult<Bound<'py, PyAny>> {
        values::estimate(py, self.inner.remove(TargetId(target)).map_err(refusal)?)
    }

    /// Finds every target in the next image, and returns `estimates`.
    ///
    /// `hints` maps ids to the points to look around, and `others` are the boxes of objects that are no targets.
    #[pyo3(signature = (image, *, hints=None, others=None))]
    fn update<'py>(
        &mut self,
        image: &Bound<'py, PyAny>,
        hints: Option<HashMap<u64, [f32; 2]>>,
        others: Option<Vec<Numbers>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let hints = Vec::from_iter(
            hints.into_iter().flatten().map(|(id, hint)| (TargetId(id), hint.into())),
        );
        let others = Vec::from_iter(others.into_iter().flatten().map(values::bbox));
        self.color.lend(image, |frame| self.inner.update_with(frame, &hints, &others))?;
        self.estimates(image.py())
    }

    /// What `update` would return. Nothing is learned.
    fn locate<'py>(&mut self, image: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        by_id(image.py(), self.color.lend(image, |frame| self.inner.locate(frame))?)
    }

    /// Each target's latest estimate, by its id.
    #[getter]
    fn estimates<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        by_id(py, self.inner.estimates())
    }

    /// Takes all that a detector found, after the image's `update`: an `(N, 4)` array of left, top, right and
    /// bottom, the scores, and the classes if there are any. Tracks are started, corrected and ended.
    ///
    /// Returns the id that each detection now has, or None. Detections that come late give the `frame_number`
    /// that the tracker had at their image.
    #[pyo3(signature = (image, corners, scores, classes=None, *, frame_number=None))]
    fn match_detections(
        &mut self,
        image: &Bound<PyAny>,
        corners: &Bound<PyAny>,
        scores: &Bound<PyAny>,
        classes: Option<&Bound<PyAny>>,
        frame_number: Option<u64>,
    ) -> PyResult<Vec<Option<u64>>> {
        let detections = values::detections(corners, scores, classes)?;
        let then = frame_number.unwrap_or(self.inner.frame_number());
        let ids = self
            .color
            .lend(image, |frame| self.inner.match_late_detections(frame, &detections, then))?;
        Ok(ids.into_iter().map(|id| Some(id?.0)).collect())
    }

    /// Whether a run of the detector on the latest image is worth its time.
    #[getter]
    fn needs_detections(&self) -> bool {
        self.inner.needs_detections()
    }

    /// The class of the detection that started a track, or None.
    fn class_of(&self, target: u64) -> Option<u32> {
        self.inner.class_of(TargetId(target))
    }

    /// As `Tracker.likeness`, to one target.
    fn likeness(&mut self, target: u64, image: &Bound<PyAny>, bbox: Numbers) -> PyResult<f32> {
        self.color
            .lend(image, |frame| self.inner.likeness(TargetId(target), frame, values::bbox(bbox)))
    }

    /// As `Tracker.is_corrected`, for one target.
    fn is_corrected(&self, target: u64) -> PyResult<bool> {
        let (id, unknown) = (TargetId(target), |id| refusal(rcacf::Error::UnknownTarget(id)));
        Ok(self.inner.estimate(id).ok_or_else(|| unknown(id))?.is_corrected)
    }

    /// As `Tracker.set_restoration`, for every target.
    fn set_restoration(&mut self, restoration: &Bound<PyAny>) -> PyResult<()> {
        let config = settings::with_only("restoration", restoration)?;
        self.inner.set_restoration(config.restoration().clone()).map_err(refusal)
    }

    /// As `Tracker.set_selector`, for every target.
    fn set_selector(&mut self, selector: &Bound<PyAny>) -> PyResult<()> {
        self.inner.set_selector(settings::with_only("selector", selector)?.selector().clone());
        Ok(())
    }

    /// As `Tracker.correct`, after the image's `update`.
    #[pyo3(signature = (target, image, bbox, *, angle=None, frame_number=None))]
    fn correct<'py>(
        &mut self,
        target: u64,
        image: &Bound<'py, PyAny>,
        bbox: Numbers,
        angle: Option<f32>,
        frame_number: Option<u64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (id, correction) = (TargetId(target), values::correction(bbox, angle, frame_number));
        values::estimate(
            image.py(),
            self.color.lend(image, |frame| self.inner.correct(id, frame, correction))?,
        )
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

    /// As `Tracker.snapshot`, of all targets.
    fn snapshot(&self) -> Vec<u8> {
        self.inner.snapshot()
    }

    /// The tracker that took `snapshot`. `config` is for one of 0.2.0 with no targets, which holds no settings.
    #[staticmethod]
    #[pyo3(signature = (snapshot, color="bgr", config=None))]
    fn resume(snapshot: &[u8], color: &str, config: Option<&Bound<PyAny>>) -> PyResult<Self> {
        let config: Option<Config> =
            config.map(pythonize::depythonize).transpose().map_err(refusal)?;
        let inner =
            rcacf::MultiTracker::resume(snapshot, &config.unwrap_or_default()).map_err(refusal)?;
        Ok(Self { inner, color: Color::named(color)? })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let resume = py.get_type::<Self>().getattr("resume")?;
        (resume, (self.snapshot(), self.color.name())).into_pyobject(py)
    }

    fn __len__(&self) -> usize {
        self.inner.estimates().len()
    }
}

fn by_id(
    py: Python,
    estimates: impl IntoIterator<Item = (TargetId, Estimate)>,
) -> PyResult<Bound<PyDict>> {
    let by_id = PyDict::new(py);
    for (id, estimate) in estimates {
        by_id.set_item(id.0, values::estimate(py, estimate)?)?;
    }
    Ok(by_id)
}
