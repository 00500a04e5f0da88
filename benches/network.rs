//! One call of the network against the core's peak rate for 8-bit multiply-adds, on each instruction set.
//!
//! The peak is that of the same instructions with nothing else to do. Each time is the best of many, since
//! other work on the machine only ever adds to it.

#![allow(dead_code, unused_imports, reason = "the crate's private modules are included whole")]

#[path = "../src/network/inference/mod.rs"]
mod inference;
#[path = "../src/simd/mod.rs"]
mod simd;

use std::hint::black_box;
use std::time::Instant;

use inference::{Activations, Extent, LAYERS, Memory};
use simd::bytes::{Words, add_dots};
use simd::testing::{bytes, on_each_level};
use simd::*;

/// Those of the layers and of the attention, for each cell of the output, without the last layer's padding.
const MULTIPLY_ADDS_PER_CELL: usize = 313_984;

fn best_time(mut job: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        job();
        start.elapsed().as_secs_f64()
    };
    (0..1000).map(time).fold(f64::INFINITY, f64::min)
}

/// In multiply-adds a second, with `WORDS` × 2 sums in registers.
fn peak_rate<const WORDS: usize>() -> f64 {
    const ROUNDS: usize = 16;
    let words = [[[0x0102_0304; 2]; WORDS]; 512];
    let time = best_time(|| {
        vectorized!(simd => {
            let [a, b, c, d] = black_box([[3; LANES]; 4]);
            let weights = [[a.simd_into(simd), b.simd_into(simd)], [c.simd_into(simd), d.simd_into(simd)]];
            let mut sums = [[Words::splat(simd, 0); 2]; WORDS];
            for _ in 0..ROUNDS {
                for words in black_box(&words) {
                    for (sums, &word) in sums.iter_mut().zip(words) {
                        *sums = [add_dots(sums[0], word, weights[0]), add_dots(sums[1], word, weights[1])];
                    }
                }
            }
            let mut total = Words::splat(simd, 0);
            for sum in sums.as_flattened() {
                total ^= *sum;
            }
            black_box(total.reduce_sum());
        })
    });
    (ROUNDS * words.len() * WORDS * 2 * LANES * 8) as f64 / time
}

/// The seconds that one call takes, and its multiply-adds a second.
fn time_call(extent: Extent) -> (f64, f64) {
    let (pixels, mut activations) =
        (bytes(0, 3 * extent.pixels().pow(2)), Activations::new(extent));
    // The time does not depend on what the templates hold.
    let memory = Memory::blank();
    let seconds = best_time(|| {
        LAYERS.describe(&pixels, &mut activations);
        black_box(LAYERS.predict([&memory; 2], &mut activations));
    });
    (seconds, (MULTIPLY_ADDS_PER_CELL * extent.cells().pow(2)) as f64 / seconds)
}

fn main() {
    let figures = on_each_level(|| {
        let calls = [Extent::Narrow, Extent::Wide].map(|extent| (extent, time_call(extent)));
        (calls, peak_rate::<1>().max(peak_rate::<2>()).max(peak_rate::<8>()))
    });
    for (level, (calls, peak)) in figures {
        let name = format!("{level:?}");
        let name = name.split('(').next().unwrap_or_default();
        for (extent, (seconds, rate)) in calls {
            println!(
                "{name}, {extent:?}: {:.0} µs a call, {:.0} of {:.0} billion a second, {:.0} %",
                seconds * 1e6,
                rate / 1e9,
                peak / 1e9,
                100.0 * rate / peak
            );
        }
    }
}
