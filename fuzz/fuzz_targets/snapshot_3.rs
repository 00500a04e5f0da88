//! The reader of format version 3, on real snapshots that are damaged and then given a right checksum.
#![no_main]

#[path = "../../tests/trials/mod.rs"]
mod trials;

libfuzzer_sys::fuzz_target!(|damage: trials::damage::Damage<3>| {
    damage.run_resealed();
});
