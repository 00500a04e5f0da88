//! The `rcacf` command: tracks objects in a clip, and scores the tracker on a data set.

mod eval;
mod progress;
mod settings;
mod track;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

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
            // There is nowhere left to report a failure to write this.
            let _ = writeln!(io::stderr(), "rcacf: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Whether the reader of our output has seen enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
