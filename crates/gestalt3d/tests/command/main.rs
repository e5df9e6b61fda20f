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

/// One of the small files that test the readers.
fn input(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../formats/tests/inputs")
        .join(name)
}

fn gestalt3d(subcommand: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.arg(subcommand);
    command
}

/// Like [`gestalt3d`], after a shell has run `limits`.
#[cfg(target_os = "linux")]
fn limited(limits: &str, subcommand: &str) -> Command {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!("{limits}; exec \"$@\""),
        "sh",
        BINARY,
        subcommand,
    ]);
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
