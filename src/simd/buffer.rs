use std::fmt;
use std::ops::{Deref, DerefMut};

use super::LANES;

/// Values that start on a cache line, so that no vector straddles two.
pub(crate) struct Buffer<T = f32> {
    storage: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Buffer<T> {
    pub fn zeros(len: usize) -> Self {
        let mut storage = vec![T::default(); len + LANES];
        let start = storage.as_ptr().align_offset(LANES * size_of::<T>()).min(LANES);
        storage.truncate(start + len);
        Self { storage, start }
    }

    pub fn from_fn(len: usize, mut value: impl FnMut(usize) -> T) -> Self {
        let mut buffer = Self::zeros(len);
        for (index, slot) in buffer.iter_mut().enumerate() {
            *slot = value(index);
        }
        buffer
    }

    pub fn copy_of(values: &[T]) -> Self {
        let mut buffer = Self::zeros(values.len());
        buffer.copy_from_slice(values);
        buffer
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.storage[self.start..]
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..]
    }
}

impl<T: Copy + Default> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[f32; {}]", self.len())
    }
}
