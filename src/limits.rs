//! The sizes past which input is refused.

/// The longest side of a frame, in pixels.
pub const MAX_FRAME_SIDE: u32 = 32_768;

/// The most bytes that one plane of a frame may span, row padding included.
pub const MAX_PLANE_BYTES: usize = i32::MAX as usize;

/// The shortest side of a box, in pixels.
pub const MIN_BOX_SIDE: f32 = 1.0;

/// The longest side of a box, in pixels.
pub const MAX_BOX_SIDE: f32 = 65_536.0;

/// The most cells along a side of the feature grid.
pub const MAX_GRID_SIDE: usize = 256;

/// The most pixels along a side of an extractor's cell.
pub const MAX_CELL_SIZE: usize = 16;

/// The most channels that an extractor may declare.
pub const MAX_CHANNELS: usize = 512;

/// The most scratch values that an extractor may ask for.
pub const MAX_SCRATCH_LEN: usize = 1 << 26;

/// The greatest penalty that a restoration may give.
pub const MAX_PENALTY: f32 = 1e12;

/// The most candidates that a background selector is offered. More are left out, and not refused.
pub const MAX_CANDIDATES: usize = 16;

/// The most updates by which a correction may be late.
pub const MAX_CORRECTION_AGE: u64 = 127;

/// The longest time between two frames, in usual intervals. Its inverse is the shortest.
pub const MAX_INTERVAL: f32 = 1000.0;

/// The greatest zoom in one camera change. Its inverse is the least.
pub const MAX_ZOOM: f32 = 100.0;

/// The most targets of one [`MultiTracker`](crate::MultiTracker).
pub const MAX_TARGETS: usize = 10_000;

/// The most [detections](crate::Detection) in one frame.
pub const MAX_DETECTIONS: usize = 1000;
