//! The native half of the Python package `rcacf`.

mod image;
mod label;
mod multi;
mod settings;
mod tracker;
mod values;

use pyo3::prelude::*;

pyo3::import_exception!(rcacf, Error);

/// For `map_err`.
fn refusal(cause: impl ToString) -> PyErr {
    Error::new_err(cause.to_string())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{label::label, multi::MultiTracker, tracker::Tracker};
}
