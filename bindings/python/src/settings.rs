//! Keyword arguments as a config. The keys are those of the crate's config files.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyString};
use pythonize::{depythonize, pythonize};
use rcacf::Config;

use crate::refusal;

pub fn config(py: Python, preset: &str, settings: Option<&Bound<PyDict>>) -> PyResult<Config> {
    let data = settings.map_or(Ok(PyDict::new(py)), |settings| settings.copy())?;
    data.set_item("preset", preset)?;
    for key in ["restoration", "selector"] {
        if let Some(name) = data.get_item(key)?.filter(|value| value.is_instance_of::<PyString>()) {
            data.set_item(key, [("name", name)].into_py_dict(py)?)?;
        }
    }
    depythonize(&data).map_err(refusal)
}

/// A config in which only `key` is set.
pub fn with_only(key: &str, value: &Bound<PyAny>) -> PyResult<Config> {
    config(value.py(), "default", Some(&[(key, value)].into_py_dict(value.py())?))
}

pub fn dict<'py>(py: Python<'py>, config: &Config) -> PyResult<Bound<'py, PyAny>> {
    Ok(pythonize(py, config)?)
}
