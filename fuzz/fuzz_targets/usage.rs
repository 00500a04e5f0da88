//! `init` and the calls that follow it, over boxes, hints, sizes, strides, formats and configs.
#![no_main]

#[path = "../../tests/trials/mod.rs"]
mod trials;

libfuzzer_sys::fuzz_target!(|usage: trials::usage::Usage| {
    usage.run();
});
