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
//! # Presets
//!
//! A [`Config`] starts from one of three presets.
//!
//! | Preset | Use it for |
//! |---|---|
//! | [`Config::default`] | The best accuracy. The filter runs in every frame |
//! | [`Config::fast`] | Nearly three times the speed, for a little less accuracy. It skips easy frames, and shows the network less |
//! | [`Config::paper`] | The published method alone: grey pixels at a fixed size, with no network and no search |
//!
//! # How a frame is tracked
//!
//! A correlation filter proposes where the target has moved, and an alignment makes that box exact. A small
//! neural network then compares the box with the first one and with a recent one. It says whether this is
//! still the target, and where its outline is. The network is inside the crate, and needs no download or GPU.
//!
//! Each [`Estimate`] has a confidence, which is the chance that the box is right, and a [`Status`]:
//!
//! | Status | What the tracker does | What you should do |
//! |---|---|---|
//! | [`Tracking`](Status::Tracking) | It follows the target, and learns how its looks change | Use the box |
//! | [`Uncertain`](Status::Uncertain) | It follows the box, learns slowly, and looks for a better place | Use it with care |
//! | [`Lost`](Status::Lost) | It learns nothing, and searches a part of each frame | Keep calling `update` |
//!
//! # Strategies
//!
//! The filter has a restoration step, and learns to ignore one selected patch of background. You can swap
//! three of its parts for other built-in ones, or for your own:
//!
//! | Trait | Its job |
//! |---|---|
//! | [`features::FeatureExtractor`] | Describes a patch of pixels as channels |
//! | [`restoration::Restoration`] | Keeps the filter from amplifying noise |
//! | [`background::BackgroundSelector`] | Picks the background that the filter learns to ignore |
//!
//! # Many targets, and detectors
//!
//! A [`MultiTracker`] follows several targets, and keeps them off each other. Both trackers take a
//! detector's boxes as [`Detection`]s, and a `MultiTracker` starts and ends tracks from them. The module
//! [`label`] gives a box for every frame of a clip from a few keyframes.
//!
//! # Conventions
//!
//! - Coordinates are pixels, and the top-left corner of the top-left pixel is (0, 0).
//! - Bad input is an [`Error`], and leaves the tracker unchanged.
//! - Build with optimisation, or tracking is hundreds of times slower. The README has the lines that do so in
//!   a debug build.
//! - The CPU's vector instructions are chosen at run time. No thread is started.
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `image` | Frames that borrow the `image` crate's buffers |
//! | `serde` | `snapshot` and `resume` for both trackers, and serialisable configs, boxes and estimates |
//! | `rayon` | A [`MultiTracker`]'s targets in parallel, and `Tracker::update_all` |
//! | `files` | The module `files`, which reads keyframes and detections, and writes tracks for other tools |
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
#[cfg(feature = "files")]
pub mod files;
mod frame;
mod geometry;
mod id;
pub mod label;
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
