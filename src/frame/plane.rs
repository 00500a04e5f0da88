use std::fmt;

use crate::limits::MAX_PLANE_BYTES;
use crate::{Error, Result};

/// One plane of a planar frame: a buffer, and the distance between the starts of its rows.
#[derive(Clone, Copy)]
pub struct Plane<'a, T = u8> {
    pub(crate) values: &'a [T],
    pub(crate) stride: usize,
}

impl<'a, T> Plane<'a, T> {
    /// A plane whose rows start `stride` values apart.
    pub fn new(values: &'a [T], stride: usize) -> Self {
        Self { values, stride }
    }

    /// The plane without what follows its last row.
    pub(super) fn cut(self, row_len: usize, rows: usize) -> Result<Self> {
        let Self { values, stride } = self;
        if stride < row_len || stride.saturating_mul(rows) > MAX_PLANE_BYTES / size_of::<T>() {
            return Err(Error::Stride { stride, row_len, rows });
        }
        let needed = stride * (rows - 1) + row_len;
        let too_short = Error::BufferTooShort { needed, actual: values.len() };
        Ok(Self::new(values.get(..needed).ok_or(too_short)?, stride))
    }
}

impl Plane<'_, u16> {
    /// The values to show as black and as white. The extremes are left out, so that a dead pixel
    /// or a small hot object does not make the contrast flicker.
    pub(super) fn usual_range(&self, columns: usize, rows: usize, channels: usize) -> (f32, f32) {
        const LATTICE: usize = 24;
        const OUTLIERS: usize = LATTICE * LATTICE / 100;
        const LEAST_RANGE: f32 = 16.0;

        let spread = |index: usize, len: usize| (2 * index + 1) * len / (2 * LATTICE);
        let mut samples: [u16; LATTICE * LATTICE] = std::array::from_fn(|i| {
            let (row, column) = (spread(i / LATTICE, rows), spread(i % LATTICE, columns));
            self.values[row * self.stride + column * channels + i % channels]
        });
        let mut ranked = |rank| f32::from(*samples.select_nth_unstable(rank).1);
        let (low, high) = (ranked(OUTLIERS), ranked(LATTICE * LATTICE - 1 - OUTLIERS));
        let missing = (LEAST_RANGE - (high - low)).max(0.0);
        (low - missing / 2.0, high + missing / 2.0)
    }
}

impl<T> fmt::Debug for Plane<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plane")
            .field("len", &self.values.len())
            .field("stride", &self.stride)
            .finish()
    }
}
