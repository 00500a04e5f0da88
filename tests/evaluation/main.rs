//! The module `eval`, and the tracker on real footage.
#![cfg(feature = "eval")]

#[path = "../footage/mod.rs"]
mod footage;

mod accuracy;
mod datasets;
mod faults;
mod interruptions;
mod jobs;
mod labels;
mod redetection;
mod scores;
