use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rcacf::{Config, TargetId};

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
    fn update<'py>(&mut self, image: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        self.color.lend(image, |frame| self.inner.update(frame))?;
        self.estimates(image.py())
    }

    /// Each target's latest estimate, by its id.
    #[getter]
    fn estimates<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let estimates = PyDict::new(py);
        for (id, estimate) in self.inner.estimates() {
            estimates.set_item(id.0, values::estimate(py, estimate)?)?;
        }
        Ok(estimates)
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
