use crate::limits::{
    MAX_BOX_SIDE, MAX_DETECTIONS, MAX_FRAME_SIDE, MAX_PLANE_BYTES, MAX_TARGETS, MIN_BOX_SIDE,
};
use crate::{BoundingBox, TargetId};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. A tracker that returns an error is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A side of the frame is zero or above [`MAX_FRAME_SIDE`].
    #[error("a frame of {width} x {height} pixels: each side must be 1 to {MAX_FRAME_SIDE}")]
    FrameSize {
        /// The width that was given.
        width: u32,
        /// The height that was given.
        height: u32,
    },

    /// The stride is shorter than a row, or so long that the plane passes [`MAX_PLANE_BYTES`].
    #[error(
        "a stride of {stride} does not suit {rows} rows of length {row_len}: \
         it must hold a row, and a plane may span at most {MAX_PLANE_BYTES} bytes"
    )]
    Stride {
        /// The stride that was given, in elements of the buffer.
        stride: usize,
        /// The elements that a row takes.
        row_len: usize,
        /// The rows in the plane.
        rows: usize,
    },

    /// The buffer ends before the frame does.
    #[error("the buffer's length is {actual}, but the frame needs {needed}")]
    BufferTooShort {
        /// The elements that the frame needs.
        needed: usize,
        /// The elements in the buffer.
        actual: usize,
    },

    /// A buffer that was given without a stride goes on after the frame.
    #[error(
        "the buffer's length is {actual}, but the frame takes only {needed}: \
         check the size and the pixel format, or give the stride"
    )]
    BufferTooLong {
        /// The elements that the frame takes.
        needed: usize,
        /// The elements in the buffer.
        actual: usize,
    },

    /// An image has a pixel type that no [`Frame`](crate::Frame) can borrow.
    #[error("pixels of type {0} are not supported: convert the image to 8-bit RGB")]
    UnsupportedPixels(String),

    /// The frame's size differs from the first frame's, and no
    /// [`CameraChange`](crate::CameraChange) has announced it.
    #[error(
        "the frame is {} x {} pixels, but tracking began on {} x {}",
        actual.0, actual.1, expected.0, expected.1
    )]
    FrameSizeChanged {
        /// The first frame's width and height.
        expected: (u32, u32),
        /// This frame's width and height.
        actual: (u32, u32),
    },

    /// A box is not finite, or a side is outside [`MIN_BOX_SIDE`] to [`MAX_BOX_SIDE`].
    #[error("the box {0} must be finite, with sides of {MIN_BOX_SIDE} to {MAX_BOX_SIDE} pixels")]
    InvalidBox(BoundingBox),

    /// A box does not touch the frame.
    #[error("the box {bbox} lies wholly outside the {width} x {height} frame")]
    BoxOutsideFrame {
        /// The box that was given.
        bbox: BoundingBox,
        /// The frame's width.
        width: u32,
        /// The frame's height.
        height: u32,
    },

    /// The first box and its surroundings are of one flat colour, as in a fade from black.
    #[error("the box {0} is blank: there is nothing in it to track")]
    BlankBox(BoundingBox),

    /// A search hint is not finite.
    #[error("the hint ({x}, {y}) is not a finite point")]
    InvalidHint {
        /// The hint's horizontal coordinate.
        x: f32,
        /// The hint's vertical coordinate.
        y: f32,
    },

    /// A [`Detection`](crate::Detection) has a number that is not finite, or a side that is negative or
    /// above [`MAX_BOX_SIDE`].
    #[error(
        "detection {index} has the box {bbox} and the score {score}: \
         all must be finite, and the sides 0 to {MAX_BOX_SIDE} pixels"
    )]
    InvalidDetection {
        /// Its place among the detections, from 0.
        index: usize,
        /// Its box.
        bbox: BoundingBox,
        /// Its score.
        score: f32,
    },

    /// A frame has this many detections, which is more than [`MAX_DETECTIONS`].
    #[error("there are {0} detections for one frame, but the limit is {MAX_DETECTIONS}")]
    TooManyDetections(usize),

    /// An argument is not finite, or is out of range.
    #[error("the {name} is {value}, but must be {min} to {max}")]
    InvalidArgument {
        /// What the argument is.
        name: &'static str,
        /// The value that was given.
        value: f64,
        /// The least value allowed.
        min: f64,
        /// The greatest value allowed.
        max: f64,
    },

    /// A [`MultiTracker`](crate::MultiTracker) has no target with this id.
    #[error("there is no target {0}")]
    UnknownTarget(TargetId),

    /// A [`MultiTracker`](crate::MultiTracker) has [`MAX_TARGETS`] already.
    #[error("a tracker holds at most {MAX_TARGETS} targets")]
    TooManyTargets,

    /// A number in the [`Config`](crate::Config) is out of range.
    #[error("the setting `{field}` is {value}, but must be {min} to {max}")]
    InvalidConfig {
        /// The setter's name, without `with_`.
        field: &'static str,
        /// The value that was given.
        value: f32,
        /// The least value allowed.
        min: f32,
        /// The greatest value allowed.
        max: f32,
    },

    /// No preset has this name.
    #[error("there is no preset {0:?}: choose default, fast or paper")]
    UnknownPreset(String),

    /// A strategy broke the contract of its trait.
    #[error("the strategy `{name}` {problem}")]
    Strategy {
        /// What the strategy's `name` returns.
        name: String,
        /// What it did, with the offending value.
        problem: String,
    },

    /// A spectrum that was given to [`Spectra::new`](crate::restoration::Spectra::new) has the wrong
    /// length.
    #[error("a spectrum has {actual} values, but there are {expected} frequencies")]
    SpectrumLength {
        /// The frequencies.
        expected: usize,
        /// The values that were given.
        actual: usize,
    },

    /// A snapshot is cut, altered, or not a snapshot.
    #[error("the snapshot is damaged: {0}")]
    SnapshotDamaged(String),

    /// A snapshot has a format that this release does not know.
    #[error("the snapshot has format version {found}, but this release reads 1 to {supported}")]
    SnapshotVersion {
        /// The snapshot's version.
        found: u32,
        /// The version that this release writes.
        supported: u32,
    },

    /// A snapshot was taken with a user's strategy that the config does not have.
    #[error("the snapshot's `{field}` is {saved}, but the config's is {given}")]
    SnapshotMismatch {
        /// `features`, `restoration` or `selector`, or the extractor's `cell_size` or `channels`.
        field: String,
        /// Its value in the snapshot.
        saved: String,
        /// Its value in the config.
        given: String,
    },
}

impl Error {
    pub(crate) fn unless_within(
        name: &'static str,
        value: f64,
        (min, max): (f64, f64),
    ) -> Result<()> {
        if (min..=max).contains(&value) {
            Ok(())
        } else {
            Err(Self::InvalidArgument { name, value, min, max })
        }
    }

    pub(crate) fn strategy(name: &str, problem: String) -> Self {
        let name = name.to_owned();
        Self::Strategy { name, problem }
    }
}
