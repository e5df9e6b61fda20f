//! The `gestalt3d` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    gestalt3d::cli::main(std::env::args_os()).into()
}
