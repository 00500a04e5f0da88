use std::fmt;
use std::ops::{Deref, DerefMut};

use super::LANES;

/// Values that start on a cache line, so that no vector straddles two.
pub(crate) struct Buffer {
    storage: Vec<f32>,
    start: usize,
}

impl Buffer {
    pub fn zeros(len: usize) -> Self {
        let mut storage = vec![0.0f32; len + LANES];
        let start = storage.as_ptr().align_offset(LANES * size_of::<f32>()).min(LANES);
        storage.truncate(start + len);
        Self { storage, start }
    }

    pub fn from_fn(len: usize, mut value: impl FnMut(usize) -> f32) -> Self {
        let mut buffer = Self::zeros(len);
        for (index, slot) in buffer.iter_mut().enumerate() {
            *slot = value(index);
        }
        buffer
    }

    pub fn copy_of(values: &[f32]) -> Self {
        let mut buffer = Self::zeros(values.len());
        buffer.copy_from_slice(values);
        buffer
    }
}

impl Deref for Buffer {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.storage[self.start..]
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[f32; {}]", self.len())
    }
}
