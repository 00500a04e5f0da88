//! The correlation filter: what it is learned from, how it is solved, and what it answers.

mod response;
mod solver;
mod statistics;

pub(crate) use response::{Peak, Response};
pub(crate) use solver::Solver;
pub(crate) use statistics::Statistics;
