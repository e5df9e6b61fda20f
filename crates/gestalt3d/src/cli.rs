//! The `gestalt3d` command, for the binary and for the Python package.

use std::ffi::OsString;
use std::io;

use clap::{Parser, Subcommand};

use crate::command::{
    Failures, Global, Usage, classify, convert, describe, detect, explain, info, locate, models,
    note, register, segment, teach,
};

const AFTER_HELP: &str = "\
Examples:
  gestalt3d classify chair.ply
  gestalt3d classify room.pcd --scene --model furniture
  gestalt3d teach parts/ -o parts.safetensors
  gestalt3d detect scan.bin --picture cars.png
  gestalt3d locate bracket.stl bin.pcd --part-scale 0.001
  gestalt3d register second.pcd first.pcd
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
    Classify(classify::Args),
    Segment(segment::Args),
    Detect(detect::Args),
    Locate(locate::Args),
    Register(register::Args),
    Teach(teach::Args),
    Explain(explain::Args),
    Models(models::Args),
    Info(info::Args),
    Convert(convert::Args),
    Describe(describe::Args),
}

fn run(Cli { command, global }: Cli) -> anyhow::Result<()> {
    global.start_threads()?;
    match command {
        Command::Classify(args) => classify::run(&args, &global),
        Command::Segment(args) => segment::run(&args, &global),
        Command::Detect(args) => detect::run(&args, &global),
        Command::Locate(args) => locate::run(&args, &global),
        Command::Register(args) => register::run(&args, &global),
        Command::Teach(args) => teach::run(&args, &global),
        Command::Explain(args) => explain::run(&args, &global),
        Command::Models(args) => models::run(&args, &global),
        Command::Info(args) => info::run(&args, &global),
        Command::Convert(args) => convert::run(&args, &global),
        Command::Describe(args) => describe::run(&args, &global),
    }
}

/// Runs the command, once in a process, and gives its exit status. The first argument is the
/// program's name. After `--help` or bad usage, it ends the process itself.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Err(error) = run(Cli::parse_from(arguments)) else {
        return 0;
    };
    // A reader such as `head` may leave before the results end.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return 0;
    }
    if !matches!(error.downcast_ref(), Some(Failures(_, 1))) {
        note(format_args!("error: {error:#}"));
    }
    if error.is::<Usage>() { 2 } else { 1 }
}
