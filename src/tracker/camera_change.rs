use nalgebra::{Matrix2, Rotation2, Vector2};

use super::{Stages, Tracker};
use crate::frame::checked_size;
use crate::geometry::Affine;
use crate::limits::{MAX_FRAME_SIDE, MAX_ZOOM};
use crate::{BoundingBox, Error, Result};

/// Something that the camera has done since the last frame. See [`Tracker::report_camera_change`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CameraChange {
    /// The same view now has another number of pixels.
    Resolution {
        /// The new width.
        width: u32,
        /// The new height.
        height: u32,
    },
    /// Everything is this many times as large, about the middle of the frame.
    Zoom(f32),
    /// Everything has moved in the picture, by these pixels.
    Shift {
        /// To the right.
        x: f32,
        /// Downwards.
        y: f32,
    },
    /// Everything has turned clockwise about the middle of the frame, by these radians.
    Turn(f32),
}

impl Tracker {
    /// Moves the box as the camera has moved the picture, and keeps all that was learned. Call it before
    /// the first changed frame, once for each change.
    ///
    /// # Errors
    ///
    /// If a number is not finite, or is outside the [`limits`](crate::limits).
    pub fn report_camera_change(&mut self, change: CameraChange) -> Result<()> {
        let (map, frame_size) = change.map(self.stages.frame_size)?;
        self.stages.map(&map, frame_size);
        self.camera.iter_mut().for_each(|camera| camera.forget());
        self.fingerprint = None;
        Ok(())
    }
}

impl CameraChange {
    /// The map from the pixels of a frame of this size to those of the next frame, and the next frame's size.
    pub(crate) fn map(self, size: (u32, u32)) -> Result<(Affine, (u32, u32))> {
        let within = |name, value: f32, least: f32, most: f32| {
            Error::unless_within(name, value.into(), (least.into(), most.into()))
        };
        let (frame, longest) = (bounds(size), MAX_FRAME_SIDE as f32);
        Ok(match self {
            Self::Resolution { width, height } => {
                checked_size(width, height)?;
                let scales = bounds((width, height)).size().component_div(&frame.size());
                (Affine::about(frame.top_left(), Matrix2::from_diagonal(&scales)), (width, height))
            }
            Self::Zoom(factor) => {
                within("zoom", factor, 1.0 / MAX_ZOOM, MAX_ZOOM)?;
                (Affine::about(frame.center(), Matrix2::identity() * factor), size)
            }
            Self::Shift { x, y } => {
                [x, y]
                    .into_iter()
                    .try_for_each(|pixels| within("shift", pixels, -longest, longest))?;
                (Affine::shift(Vector2::new(x, y)), size)
            }
            Self::Turn(radians) => {
                within("turn", radians, -std::f32::consts::TAU, std::f32::consts::TAU)?;
                (Affine::about(frame.center(), Rotation2::new(radians).into_inner()), size)
            }
        })
    }
}

impl Stages {
    pub(crate) fn map(&mut self, map: &Affine, frame_size: (u32, u32)) {
        let frame = bounds(frame_size);
        (self.frame_size, self.motion) = (frame_size, self.motion.mapped(map, frame));
        self.history.map(map, frame);
        self.lifecycle.map(map, frame);
        self.distractors.map(map, frame);
        self.redetector.iter_mut().for_each(|redetector| redetector.map(map, frame));
        self.shortcut.close();
    }
}

fn bounds((width, height): (u32, u32)) -> BoundingBox {
    BoundingBox::new(0.0, 0.0, width as f32, height as f32)
}
