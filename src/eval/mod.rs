//! Scores trackers on annotated footage, as the Object Tracking Benchmark (OTB) does.
//!
//! [`find_targets`] reads a data set, [`run`] follows its targets with any number of labelled
//! configs, and an [`Outcome`] holds each config's boxes and scores. [`find_crowds`] reads the sequences for
//! multi-object tracking with a detector.
//!
//! ```no_run
//! use rcacf::Config;
//! use rcacf::eval::{self, Contender, Protocol};
//!
//! let targets = eval::find_targets("OTB100")?;
//! let contenders =
//!     [Contender::new("default", Config::default()), Contender::new("fast", Config::fast())];
//! for outcome in eval::run(&targets, &contenders, Protocol::Jitter(5), || ())? {
//!     if let Some(summary) = outcome.summary(|_| true) {
//!         println!("{}: AUC {:.3}", outcome.label, summary.curves.figures().auc);
//!     }
//! }
//! # Ok::<(), eval::EvalError>(())
//! ```

mod ablations;
mod alteration;
mod box_file;
mod crowd;
mod crowd_score;
mod dataset;
mod error;
mod folder;
mod grouping;
mod images;
mod mot;
pub mod otb;
mod outcome;
mod protocol;
mod results;
mod run;
mod runner;
mod score;
mod series;
mod target;
mod toolkits;
mod uav123;

pub use ablations::ablations;
pub use alteration::Alteration;
pub use box_file::{MAX_TEXT_BYTES, read_text};
pub use crowd::{Crowd, CrowdResults, CrowdRun, find_crowds};
pub use crowd_score::{CrowdCounts, CrowdScores, IdentifiedBoxes};
pub use dataset::{find_named_targets, find_targets};
pub use error::{EvalError, MAX_JITTER_RUNS};
pub use folder::{list_chosen_images, list_images};
pub use images::{Damage, ImageFile, MAX_IMAGE_BYTES, read_image};
pub use mot::{DetectionsByFrame, parse_detections};
pub use outcome::{Calibration, Outcome, StatusCounts, StatusReport, Summary};
pub use protocol::{Protocol, Start};
pub use results::{read_results, write_results};
pub use run::{Run, TargetOutcome};
pub use runner::{Contender, run};
pub use score::{Curves, Figures};
pub use target::Target;
pub use toolkits::ToolkitScores;
