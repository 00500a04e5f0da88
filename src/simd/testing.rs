//! Lets a test run the kernels on each instruction set that the CPU has.

use std::cell::Cell;

use fearless_simd::Level;

thread_local! {
    pub(super) static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
}

/// The plainest instruction set, then every wider one.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn levels() -> Vec<Level> {
    let best = Level::new();
    let lesser = [best.as_sse2().map(Level::Sse2), best.as_avx2().map(Level::Avx2)];
    lesser.into_iter().flatten().chain([best]).collect()
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
fn levels() -> Vec<Level> {
    vec![Level::fallback(), Level::new()]
}

/// Runs `job` once on each instruction set, the plainest one first.
pub(crate) fn on_each_level<T>(mut job: impl FnMut() -> T) -> Vec<(Level, T)> {
    let run = |level| {
        FORCED.set(Some(level));
        (level, job())
    };
    let results = levels().into_iter().map(run).collect();
    FORCED.set(None);
    results
}

/// Holds what `job` gives on each instruction set to what it gives on the plainest one.
#[track_caller]
pub(crate) fn assert_levels_agree(tolerance: f64, job: impl FnMut() -> Vec<f32>) {
    let results = on_each_level(job);
    let plainest: Vec<f64> = results[0].1.iter().map(|&value| value.into()).collect();
    for (level, result) in &results[1..] {
        let error = relative_error(result, &plainest);
        assert!(error <= tolerance, "{level:?} is {error} from the plainest one");
    }
}

/// The greatest difference, as a share of the greatest expected value. NaN if either holds one.
pub(crate) fn relative_error(actual: &[f32], expected: &[f64]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let greatest =
        |values: Vec<f64>| values.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap();
    let gaps = actual.iter().zip(expected).map(|(&actual, expected)| f64::from(actual) - expected);
    greatest(gaps.collect()) / greatest(expected.to_vec())
}

/// Seeded values from −0.5 to 0.5.
pub(crate) fn noise(seed: u64, len: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.f32() - 0.5).collect()
}

/// Seeded bytes.
pub(crate) fn bytes(seed: u64, len: usize) -> Vec<u8> {
    noise(seed, len).into_iter().map(|value| ((value + 0.5) * 256.0) as u8).collect()
}
