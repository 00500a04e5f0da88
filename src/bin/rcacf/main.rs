//! The `rcacf` command: tracks objects in a clip, and scores the tracker on a data set.

mod eval;
mod folder;
mod messages;
mod progress;
mod settings;
mod track;

use std::process::ExitCode;

use clap::Parser;

use messages::{complain, is_closed_pipe};

/// Follows objects through video with a correlation filter
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Follow one or more boxes through a clip, and print a row for each frame
    Track(track::Args),
    /// Score the tracker on an annotated data set, such as OTB
    Eval(eval::Args),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Track(args) => track::run(&args),
        Command::Eval(args) => eval::run(&args),
    };
    match result {
        Err(error) if !is_closed_pipe(&error) => {
            complain(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
