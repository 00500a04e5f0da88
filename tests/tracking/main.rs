//! The tracker through its public API, on generated scenes.

#[path = "../scene/mod.rs"]
mod scene;

mod boxes;
mod cases;
mod detector;
mod determinism;
mod formats;
mod loss;
mod motion;
mod refusals;
mod selectors;
#[cfg(feature = "serde")]
mod snapshots;
mod strategies;
