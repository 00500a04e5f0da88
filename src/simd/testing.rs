//! Lets a test run the kernels on each instruction set that the CPU has.

use std::cell::Cell;

use fearless_simd::Level;

thread_local! {
    pub(super) static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
}
