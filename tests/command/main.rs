//! The `rcacf` command, on files that the tests write.
#![cfg(feature = "cli")]

#[path = "../footage/mod.rs"]
mod footage;

mod crowd;
mod eval;
mod images;
mod label;
mod stacks;
mod track;
mod video;
