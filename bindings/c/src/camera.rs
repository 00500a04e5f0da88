use rcacf::CameraChange::{Resolution, Shift, Turn, Zoom};

use crate::boundary::{Failure, Outcome};

/// What the camera has done since the last frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Change {
    /// The same view now has `x` by `y` pixels.
    Resolution = 1,
    /// Everything is `x` times as large, about the middle.
    Zoom,
    /// Everything has moved right by `x` pixels, and down by `y`.
    Shift,
    /// Everything has turned clockwise about the middle, by `x` radians.
    Turn,
}

pub fn change(kind: u32, x: f32, y: f32) -> Result<rcacf::CameraChange, Failure> {
    let changes = [
        (Change::Resolution, Resolution { width: x as u32, height: y as u32 }),
        (Change::Zoom, Zoom(x)),
        (Change::Shift, Shift { x, y }),
        (Change::Turn, Turn(x)),
    ];
    let found = changes.into_iter().find(|change| change.0 as u32 == kind).map(|change| change.1);
    found.ok_or_else(|| Failure(Outcome::BadArgument, format!("there is no camera change {kind}")))
}
