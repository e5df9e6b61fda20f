//! Every reader and writer, through the public interface.

mod arrays;
mod bags;
mod classes;
mod colors;
mod depth;
mod encoders;
mod inputs;
mod lidar;
mod meshes;
mod placed;
mod properties;
mod records;
mod replacing;
mod returns;
mod samples;
mod tables;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};

use gestalt3d_formats::{Contents, Error, ReadOptions};

/// One of the small files that are like a real sensor's.
fn sensor_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/sensors")
        .join(name)
}

/// One of the files that other libraries wrote.
fn written(name: &str) -> PathBuf {
    sensor_file("../written").join(name)
}

/// A new folder with these files in it.
fn tree(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn try_parse(name: &str, bytes: impl AsRef<[u8]>) -> Result<Contents, Error> {
    Contents::parse(Path::new(name), bytes.as_ref(), &ReadOptions::default())
}

#[track_caller]
fn parse(name: &str, bytes: impl AsRef<[u8]>) -> Contents {
    parse_with(name, bytes, &ReadOptions::default())
}

#[track_caller]
fn parse_with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Contents {
    match Contents::parse(Path::new(name), bytes.as_ref(), options) {
        Ok(contents) => contents,
        Err(error) => panic!("{error}\n{}", start(bytes.as_ref())),
    }
}

/// Asserts an error that names the file and says `expected`.
#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    let outcome = try_parse(name, &bytes)
        .map(|contents| contents.positions().len())
        .map_err(|error| error.to_string());
    let is_right = outcome
        .as_ref()
        .is_err_and(|message| message.starts_with(name) && message.contains(expected));
    assert!(
        is_right,
        "expected {expected:?}, got {outcome:?}\n{}",
        start(bytes.as_ref())
    );
}

fn start(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(400)]).into_owned()
}

fn points(contents: &Contents) -> Vec<[f64; 3]> {
    contents.positions().iter().collect()
}

fn columns(text: &str) -> ReadOptions {
    ReadOptions {
        columns: Some(text.parse().unwrap()),
        ..ReadOptions::default()
    }
}

#[track_caller]
fn assert_near(found: &[[f64; 3]], expected: &[[f64; 3]], tolerance: f64, context: &str) {
    assert_eq!(found.len(), expected.len(), "{context}");
    for (a, b) in found.iter().zip(expected) {
        assert!(
            (0..3).all(|axis| (a[axis] - b[axis]).abs() <= tolerance),
            "{context}: {a:?} is not {b:?}"
        );
    }
}
