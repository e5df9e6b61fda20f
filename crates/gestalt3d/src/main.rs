//! The `gestalt3d` command.

mod command;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use command::{Global, convert, describe, info, note};

const AFTER_HELP: &str = "\
Examples:
  gestalt3d info scan.pcd
  gestalt3d convert chair.off chair.ply --points 2048

Results go to standard output, notes and errors to standard error.
Exit status: 0 for success, 1 for bad input, 2 for bad usage.";

/// 3D object recognition for robots
#[derive(Parser)]
#[command(name = "gestalt3d", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    Info(info::Args),
    Convert(convert::Args),
    Describe(describe::Args),
}

fn run(Cli { command, global }: Cli) -> anyhow::Result<()> {
    global.start_threads()?;
    match command {
        Command::Info(args) => info::run(&args, &global),
        Command::Convert(args) => convert::run(&args, &global),
        Command::Describe(args) => describe::run(&args, &global),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else {
        return ExitCode::SUCCESS;
    };
    // A reader such as `head` may leave before the results end.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    note(format_args!("error: {error:#}"));
    ExitCode::FAILURE
}
