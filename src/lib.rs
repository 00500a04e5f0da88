//! Follows one object through video, on one CPU core.

mod appearance;
pub mod background;
mod color_model;
mod confidence;
mod error;
mod estimate;
#[cfg(feature = "eval")]
pub mod eval;
pub mod features;
mod filter;
mod fourier;
mod frame;
mod geometry;
pub mod limits;
pub mod restoration;
mod sampling;
mod simd;
mod tracker;

pub use error::{Error, Result};
pub use estimate::{Estimate, Status};
pub use frame::{Frame, PixelFormat, Plane};
pub use geometry::BoundingBox;
pub use nalgebra;
pub use tracker::{Config, ResponseMap, Tracker};
