//! The tracker through its public API, on generated scenes.

#[path = "../scene/mod.rs"]
mod scene;
#[path = "../trials/mod.rs"]
mod trials;

mod benefits;
mod boxes;
mod cases;
mod config;
mod detections;
mod detector;
mod determinism;
#[cfg(feature = "serde")]
mod empty_snapshot;
mod endurance;
mod formats;
mod guidance;
mod loss;
mod measuring;
mod motion;
mod multi;
mod properties;
mod refusals;
mod selectors;
mod skipping;
#[cfg(feature = "serde")]
mod snapshots;
mod strategies;
mod stunts;
mod tracks;
mod views;
