//! The tracker through its public API, on generated scenes.

#[path = "../scene/mod.rs"]
mod scene;
#[path = "../trials/mod.rs"]
mod trials;

mod benefits;
mod boxes;
mod cases;
mod config;
mod detector;
mod determinism;
mod endurance;
mod formats;
mod loss;
mod motion;
mod properties;
mod refusals;
mod selectors;
#[cfg(feature = "serde")]
mod snapshots;
mod strategies;
mod views;
