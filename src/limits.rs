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
