//! The command line. Results go to stdout; progress, notes and warnings to stderr.

mod args;
mod bake;
mod bench;
mod cast;
mod clean;
mod clips;
mod compare;
mod console;
mod eval;
mod export;
mod ground;
mod init;
mod inspect;
mod retarget;
mod run;
mod scenes;
mod setup;
mod signals;
mod timings;
mod values;
mod view;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

use crate::Error;
use args::{Cli, Command};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => run::run(&args),
        Command::Bake(args) => bake::bake(&args),
        Command::Eval(args) => eval::eval(&args),
        Command::Merge(args) => eval::merge(&args),
        Command::Clean(args) => clean::clean(&args),
        Command::Compare(args) => compare::compare(&args),
        Command::Export(args) => export::export(&args),
        Command::Inspect(args) => inspect::inspect(&args),
        Command::View(args) => view::view(&args),
        Command::Bench(args) => bench::bench(&args),
        Command::Init(args) => init::init(&args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has what they wanted.
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}
