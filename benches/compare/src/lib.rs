//! The tracker, the data set reader and the scorer, for `main.py`.

use std::path::PathBuf;

use numpy::{PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rcacf::{BoundingBox, Config, Frame, PixelFormat, eval};

type Rect = (f32, f32, f32, f32);
type Image<'py> = PyReadonlyArray3<'py, u8>;

#[pyclass]
struct Tracker(rcacf::Tracker);

#[pymethods]
impl Tracker {
    #[new]
    fn new(preset: &str, image: Image, rect: Rect) -> PyResult<Self> {
        let config = match preset {
            "default" => Config::default(),
            "fast" => Config::fast(),
            "paper" => Config::paper(),
            _ => return Err(value_error(format!("no preset is named {preset:?}"))),
        };
        rcacf::Tracker::init(&frame(&image)?, to_box(rect), &config).map(Self).map_err(value_error)
    }

    fn update(&mut self, image: Image) -> PyResult<Rect> {
        Ok(to_rect(self.0.update(&frame(&image)?).map_err(value_error)?.bbox))
    }
}

#[pyclass]
struct Target(eval::Target);

#[pymethods]
impl Target {
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn frames(&self) -> Vec<PathBuf> {
        self.0.frames().to_vec()
    }

    #[getter]
    fn first_box(&self) -> Option<Rect> {
        self.0.truth()[0].map(to_rect)
    }

    /// The AUC and the precision of a run from the first frame, over the frames that it covers.
    fn score(&self, rects: Vec<Rect>) -> (f64, f64) {
        let run =
            eval::Run { boxes: rects.into_iter().map(to_box).collect(), ..Default::default() };
        let figures = eval::TargetOutcome::new(&self.0, vec![run]).curves.figures();
        (figures.auc, figures.precision)
    }
}

#[pyfunction]
fn find_targets(folder: PathBuf) -> PyResult<Vec<Target>> {
    Ok(eval::find_targets(folder).map_err(value_error)?.into_iter().map(Target).collect())
}

#[pymodule]
mod rcacf_bridge {
    #[pymodule_export]
    use super::{Target, Tracker, find_targets};
}

/// Borrows an image as OpenCV lays it out.
fn frame<'a>(image: &'a Image) -> PyResult<Frame<'a>> {
    match *image.shape() {
        [height, width, 3] if image.is_c_contiguous() => {
            Frame::new(image.as_slice()?, width.try_into()?, height.try_into()?, PixelFormat::Bgr8)
                .map_err(value_error)
        }
        _ => Err(value_error("expected contiguous rows of BGR pixels")),
    }
}

fn to_box((x, y, width, height): Rect) -> BoundingBox {
    BoundingBox::new(x, y, width, height)
}

fn to_rect(bbox: BoundingBox) -> Rect {
    (bbox.x, bbox.y, bbox.width, bbox.height)
}

fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}
