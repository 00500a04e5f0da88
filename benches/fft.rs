//! Our transform against RustFFT on equal terms: the same grid, window function and output layout.

#![allow(dead_code, unused_imports, reason = "the crate's private modules are included whole")]

#[path = "../src/fft/mod.rs"]
mod fft;
#[path = "../src/simd/mod.rs"]
mod simd;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use fft::{ComplexFft, Fft, Spectrum, WindowFunction};
use num_complex::Complex32;
use simd::Buffer;

fn transforms(criterion: &mut Criterion) {
    for side in [32, 64, 128, 256] {
        let grid = Buffer::from_fn(side * side, |cell| (cell as f32).sin());
        let window = WindowFunction::plateau(side, 0.0, side as f32 / 2.0);
        for (engine, mut fft) in
            [("kernel", Fft::new(side, side)), ("rustfft", Fft::general(side, side))]
        {
            let (mut spectrum, mut restored) = (Spectrum::zeros(&fft, 1), grid.clone());
            criterion.bench_function(&format!("round_trip/{side}/{engine}"), |bencher| {
                bencher.iter(|| {
                    fft.forward(&grid, (0.0, 1.0), &window, spectrum.blocks_mut());
                    fft.inverse(spectrum.blocks_mut(), &mut restored);
                });
            });
        }
        // RustFFT and its transposes with nothing of ours around them, on as many bins.
        let mut bare = ComplexFft::new(side, side / 2, rustfft::FftDirection::Forward);
        let mut bins = vec![Complex32::ZERO; side * side / 2];
        criterion.bench_function(&format!("round_trip/{side}/bare_rustfft"), |bencher| {
            bencher.iter(|| (0..2).for_each(|_| bare.process(&mut bins)));
        });
    }
}

fn brief() -> Criterion {
    let (warm_up, measurement) = (Duration::from_millis(200), Duration::from_millis(600));
    Criterion::default().warm_up_time(warm_up).measurement_time(measurement).nresamples(10_000)
}

criterion_group!(name = all; config = brief(); targets = transforms);
criterion_main!(all);
