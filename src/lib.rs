//! Follows one object through video, on one CPU core.
//!
//! Give [`Tracker::init`] a [`Frame`] and the target's [`BoundingBox`], then call
//! [`Tracker::update`] with each further frame.
//!
//! ```
//! use rcacf::{BoundingBox, Config, Frame, PixelFormat, Status, Tracker};
//!
//! // A textured scene that moves right by 2 pixels a frame.
//! let picture = |time: u32| -> Vec<u8> {
//!     let shade = |x: u32, y: u32| ((x / 6 * 31 + y / 6).pow(3) % 251) as u8;
//!     (0..160 * 120).map(|at| shade(at % 160 + 20 - 2 * time, at / 160)).collect()
//! };
//!
//! let pixels = picture(0);
//! let first = Frame::new(&pixels, 160, 120, PixelFormat::Gray8)?;
//! let bbox = BoundingBox::new(50.0, 40.0, 32.0, 32.0);
//! let mut tracker = Tracker::init(&first, bbox, &Config::default())?;
//! for time in 1..=10 {
//!     let estimate = tracker.update(&Frame::new(&picture(time), 160, 120, PixelFormat::Gray8)?)?;
//!     assert_eq!(estimate.status, Status::Tracking);
//! }
//! assert!((tracker.estimate().bbox.x - 70.0).abs() < 1.0);
//! # Ok::<(), rcacf::Error>(())
//! ```
//!
//! The tracker is a correlation filter with a restoration step and one selected background patch.
//! A [`Config`] starts from a preset, and swaps any of three strategies:
//!
//! | Trait | Its job |
//! |---|---|
//! | [`features::FeatureExtractor`] | Describes a patch of pixels as channels |
//! | [`restoration::Restoration`] | Keeps the filter from amplifying noise |
//! | [`background::BackgroundSelector`] | Picks the background that the filter learns to ignore |
//!
//! A [`MultiTracker`] follows several targets, and keeps them off each other. Both trackers take a
//! detector's boxes as [`Detection`]s, and a `MultiTracker` starts and ends tracks from them.
//!
//! # Conventions
//!
//! - Coordinates are pixels, and the top-left corner of the top-left pixel is (0, 0).
//! - Bad input is an [`Error`], and leaves the tracker unchanged.
//! - The CPU's vector instructions are chosen at run time. No thread is started.
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `image` | Frames that borrow the `image` crate's buffers |
//! | `serde` | `snapshot` and `resume` for both trackers, and serialisable configs, boxes and estimates |
//! | `rayon` | A [`MultiTracker`]'s targets in parallel, and `Tracker::update_all` |
//! | `eval` | The module `eval`, which scores trackers on annotated footage |
//! | `cli` | The `rcacf` command |

mod assignment;
mod association;
pub mod background;
mod color;
mod config;
mod dcf;
mod detection;
mod distractors;
mod error;
mod estimate;
#[cfg(feature = "eval")]
pub mod eval;
pub mod features;
mod fft;
mod frame;
mod geometry;
mod id;
mod lifecycle;
pub mod limits;
mod motion;
mod multi;
mod network;
mod parameters;
mod redetect;
mod refine;
pub mod restoration;
mod sampling;
mod schedule;
mod shortcut;
mod simd;
#[cfg(feature = "serde")]
mod snapshot;
mod tracker;
mod verifier;

pub use config::Config;
pub use detection::Detection;
pub use error::{Error, Result};
pub use estimate::{Estimate, Status};
pub use frame::{Frame, PixelFormat, Plane};
pub use geometry::{BoundingBox, RotatedBox};
pub use id::TargetId;
pub use multi::MultiTracker;
pub use nalgebra;
pub use num_complex;
pub use tracker::{CameraChange, Correction, Filter, ResponseMap, Tracker};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
