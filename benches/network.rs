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

use inference::{Activations, CROP, LAYERS, Memory};
use simd::bytes::{Words, add_dots};
use simd::testing::{bytes, on_each_level};
use simd::*;

/// Those of the layers and of the attention, without the padding of the last layer.
const MULTIPLY_ADDS: f64 = 45_213_696.0;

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

fn main() {
    let (pixels, mut activations, mut memory) =
        (bytes(0, 3 * CROP * CROP), Activations::new(), Memory::blank());
    LAYERS.describe(&pixels, &mut activations);
    memory.learn(activations.embeddings(), [0.0; 2].into(), [1.0; 2].into());
    let figures = on_each_level(|| {
        let call = best_time(|| {
            LAYERS.describe(&pixels, &mut activations);
            black_box(LAYERS.predict([&memory; 2], &mut activations));
        });
        (call, peak_rate::<1>().max(peak_rate::<2>()).max(peak_rate::<8>()))
    });
    for (level, (call, peak)) in figures {
        let (name, rate) = (format!("{level:?}"), MULTIPLY_ADDS / call);
        let name = name.split('(').next().unwrap_or_default();
        let [rate, peak] = [rate, peak].map(|rate| rate / 1e9);
        println!(
            "{name}: {:.0} µs a call, {rate:.0} of {peak:.0} billion a second, {:.0} %",
            call * 1e6,
            100.0 * rate / peak
        );
    }
}
