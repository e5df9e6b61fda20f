//! Which of the files in a folder are shapes.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::malformed;
use crate::{Error, Format, Kind};

/// The files that are read with the depth images near them.
const CAMERA_FILES: [&str; 2] = ["intrinsics.txt", "scene_camera.json"];

/// A small text file with one of these in its name describes a camera.
const CAMERA_WORDS: [&str; 5] = ["intrinsic", "extrinsic", "camera", "calib", "pose"];
const CAMERA_BYTES: u64 = 1024;

/// How many of the files that were passed over a note names.
const NAMED: usize = 3;

/// Whether the extension is a shape file's, in either letter case.
///
/// A `.png` is not counted, since only its content tells a depth image from a picture. A
/// [`Listing`] looks at that.
pub fn is_shape_file(path: &Path) -> bool {
    Format::of(path).is_some_and(|format| format != Format::Depth)
}

/// The files at any depth below a folder, sorted by name. Links are followed.
///
/// The shapes are the files with a [shape file's extension](is_shape_file), and the PNGs with one
/// 16-bit channel. The rest of a recording is not: beside a subfolder named `depth`, text files and
/// other subfolders' images hold times, poses and labels. Hidden entries, `__MACOSX`, `README.txt`
/// and `LICENSE.txt` are not listed at all, and nor are `intrinsics.txt` and `scene_camera.json`,
/// which are read with their images.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// The clouds, meshes, depth images and bags. A bag's folder is one entry.
    pub shapes: Vec<PathBuf>,
    /// The other files.
    pub passed_over: Vec<PathBuf>,
    /// The entries that could not be examined.
    pub errors: Vec<Error>,
}

impl Listing {
    /// Lists `folder`.
    pub fn of(folder: &Path) -> Self {
        let mut listing = Self::default();
        let entries = WalkDir::new(folder)
            .min_depth(1)
            .follow_links(true)
            .sort_by_file_name();
        let mut entries = entries
            .into_iter()
            .filter_entry(|entry| !is_clutter(entry.path()));
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() && is_bag(entry.path()) => {
                    listing.shapes.push(entry.into_path());
                    entries.skip_current_dir();
                }
                Ok(entry)
                    if entry.file_type().is_dir()
                        || CAMERA_FILES.contains(&name(entry.path()).as_str()) => {}
                Ok(entry) if entry.file_type().is_file() && is_shape(entry.path()) => {
                    listing.shapes.push(entry.into_path())
                }
                Ok(entry) => listing.passed_over.push(entry.into_path()),
                // An editor's lock file is a hidden link to nowhere.
                Err(error) if error.depth() > 0 && error.path().is_some_and(is_clutter) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    listing.errors.push(match error.into_io_error() {
                        Some(error) => Error::io(&path, error),
                        None => Error::new(
                            &path,
                            malformed!("the link leads back to a folder that holds it"),
                        ),
                    });
                }
            }
        }
        listing
    }

    /// A line that tells the user what was passed over, if anything was.
    pub fn note(&self) -> Option<String> {
        passed_over_note(&self.passed_over, "not shape files")
    }
}

/// The shapes of a folder's [`Listing`], and then its errors.
pub fn list_shapes(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Error>> {
    let Listing { shapes, errors, .. } = Listing::of(folder);
    shapes
        .into_iter()
        .map(Ok)
        .chain(errors.into_iter().map(Err))
}

pub(super) fn passed_over_note(files: &[PathBuf], reason: &str) -> Option<String> {
    (!files.is_empty()).then(|| format!("passed over, as {reason}: {}", some_names(files)))
}

/// The first few of `files`, and how many more there are.
pub(super) fn some_names(files: &[PathBuf]) -> String {
    let names = Vec::from_iter(files.iter().take(NAMED).map(|file| format!("{file:?}"))).join(", ");
    match files.len().saturating_sub(NAMED) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

#[cfg_attr(not(feature = "bag"), allow(unused_variables))]
fn is_bag(folder: &Path) -> bool {
    #[cfg(feature = "bag")]
    return crate::Bag::is_at(folder);
    #[cfg(not(feature = "bag"))]
    false
}

fn is_shape(path: &Path) -> bool {
    let path = &std::path::absolute(path).unwrap_or(path.into());
    let folder = path.parent().unwrap_or(path);
    let is_recording = |folder: &Path| folder.join("depth").is_dir();
    match Format::of(path) {
        Some(Format::Delimited) if is_text_note(path) => {
            let has_poses = is_about_camera(folder) && folder.parent().is_some_and(is_recording);
            !is_recording(folder) && !has_poses && !describes_camera(path)
        }
        // One that cannot be opened is listed, so that reading it says why.
        Some(Format::Depth) => {
            (name(folder).contains("depth") || !folder.parent().is_some_and(is_recording))
                && Kind::of(path).map_or(true, |kind| kind == Some(Kind::Depth))
        }
        format => format.is_some(),
    }
}

/// Whether the extension is one that notes have as often as clouds.
fn is_text_note(path: &Path) -> bool {
    [".txt", ".tsv"].iter().any(|end| name(path).ends_with(end))
}

fn describes_camera(path: &Path) -> bool {
    is_text_note(path)
        && is_about_camera(path)
        && path.metadata().is_ok_and(|file| file.len() <= CAMERA_BYTES)
}

fn is_about_camera(path: &Path) -> bool {
    CAMERA_WORDS.iter().any(|word| name(path).contains(word))
}

pub(super) fn is_clutter(path: &Path) -> bool {
    let name = name(path);
    name.starts_with('.')
        || ["__macosx", "readme.txt", "license.txt", "licence.txt"].contains(&name.as_str())
}

/// The last part of a path, in lower case.
fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}
