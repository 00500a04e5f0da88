//! Follows one object through video, on one CPU core.

mod error;
mod estimate;
mod frame;
mod geometry;
pub mod limits;

pub use error::{Error, Result};
pub use estimate::{Estimate, Status};
pub use frame::{Frame, PixelFormat, Plane};
pub use geometry::BoundingBox;
pub use nalgebra;
