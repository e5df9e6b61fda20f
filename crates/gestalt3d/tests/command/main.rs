//! The command, run as a user runs it.
#![cfg(feature = "cli")]

mod bags;
mod convert;
mod describe;
mod info;
mod outputs;
mod poses;
#[cfg(feature = "bundled")]
mod recognition;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_gestalt3d");

/// The program and its first arguments. Under `scripts/test-arm`, an emulator comes first.
fn program() -> impl Iterator<Item = &'static str> {
    let runner = option_env!("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER");
    let runner = runner.filter(|_| cfg!(target_arch = "aarch64"));
    runner
        .into_iter()
        .flat_map(str::split_whitespace)
        .chain([BINARY])
}

/// One of the small files that test the readers.
fn input(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../formats/tests/inputs")
        .join(name)
}

fn gestalt3d(subcommand: &str) -> Command {
    let mut command = Command::new(program().next().unwrap());
    command.args(program().skip(1)).arg(subcommand);
    command
}

/// Like [`gestalt3d`], after a shell has run `limits`.
#[cfg(target_os = "linux")]
fn limited(limits: &str, subcommand: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{limits}; exec \"$@\""), "sh"]);
    command.args(program()).arg(subcommand);
    command
}

/// The one line of JSON that a run prints.
#[track_caller]
fn json(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert_eq!(
        output.stdout.iter().filter(|&&byte| byte == b'\n').count(),
        1
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Asserts a run that prints no result, exits with `status`, and says `expected`.
#[track_caller]
fn assert_fails(command: &mut Command, status: i32, expected: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        (output.status.code(), output.stdout.len()),
        (Some(status), 0),
        "{message}"
    );
    assert!(message.contains(expected), "{message}");
}
