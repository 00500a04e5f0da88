//! The correlation filter: what it is learned from, how it is solved, and what it answers.

mod response;
mod solver;
mod statistics;
#[cfg(test)]
mod tests;

pub(crate) use response::{Response, value_at};
pub(crate) use solver::Solver;
pub(crate) use statistics::Statistics;
