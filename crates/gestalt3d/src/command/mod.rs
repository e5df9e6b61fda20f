//! A file for each subcommand, and what they share.

mod batch;
mod choosing;
pub mod classify;
pub mod convert;
mod cutting;
pub mod describe;
pub mod detect;
pub mod explain;
pub mod info;
mod item;
pub mod locate;
mod matrix;
pub mod models;
pub mod reading;
pub mod register;
pub mod segment;
pub mod teach;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;

pub use batch::Failures;

/// A mistake on the command line that only the files reveal.
#[derive(Debug)]
pub struct Usage(&'static str);

impl Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

/// The options that every subcommand takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The seed of every random step
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Print each result as one line of JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Global {
    pub fn start_threads(&self) -> anyhow::Result<()> {
        let Some(threads) = self.threads else {
            return Ok(());
        };
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .with_context(|| format!("cannot start {threads} threads"))
    }

    /// Prints one result to standard output, as JSON or as text.
    pub fn print(&self, json: &Value, text: impl Display) -> anyhow::Result<()> {
        let result: &dyn Display = if self.json { json } else { &text };
        writeln!(io::stdout(), "{result}").context("cannot write to standard output")
    }
}

/// Prints a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Whether a name ends in this extension, in either letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Parses the name of a picture.
pub fn png(path: PathBuf) -> Result<PathBuf, &'static str> {
    has_extension(&path, "png")
        .then_some(path)
        .ok_or("the name must end in .png")
}

/// Parses a score.
pub fn score(text: &str) -> Result<f32, &'static str> {
    let score = text
        .parse()
        .ok()
        .filter(|score| (0.0..=1.0).contains(score));
    score.ok_or("expected a number from 0 to 1")
}

/// Two JSON objects' keys in one.
pub fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}
