//! A folder of shape files with a subfolder a class.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::Format;
use crate::error::{Error, Fault, malformed};

/// Whether the extension is a shape file's, in either letter case.
///
/// A `.png` is not counted: it is more often a picture of a shape than a depth image.
pub fn is_shape_file(path: &Path) -> bool {
    Format::of(path).is_some_and(|format| format != Format::Depth)
}

/// Lists each subfolder's name with the shape files at any depth below it, both sorted by name.
///
/// Links are followed. Left out are hidden entries, `__MACOSX`, notes such as `README.txt`, files
/// directly in `folder`, and subfolders without a shape file. A folder with no class is an error.
pub fn list_classes(folder: &Path) -> Result<Vec<(String, Vec<PathBuf>)>, Error> {
    let mut classes: Vec<(String, Vec<PathBuf>)> = Vec::new();
    for entry in walk(folder) {
        let entry = entry?;
        if entry.depth() == 1 {
            classes.push((entry.file_name().to_string_lossy().into_owned(), Vec::new()));
        } else if let Some((_, files)) = classes.last_mut()
            && is_shape(&entry)
        {
            files.push(entry.into_path());
        }
    }
    classes.retain(|(_, files)| !files.is_empty());
    if classes.is_empty() {
        let cause =
            malformed!("expected a subfolder of shape files for each class, such as chair/001.ply");
        return Err(Fault::from(cause).in_file(folder));
    }
    Ok(classes)
}

/// The shape files at any depth below `folder`, sorted by name, less what [`list_classes`] leaves out as
/// clutter. An entry that cannot be read is an error in its place.
pub fn list_shapes(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Error>> {
    let shapes = walk(folder).filter(|entry| entry.as_ref().map_or(true, is_shape));
    shapes.map(|entry| entry.map(DirEntry::into_path))
}

fn walk(folder: &Path) -> impl Iterator<Item = Result<DirEntry, Error>> {
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !is_clutter(entry.path()));
    entries.filter_map(move |entry| match entry {
        Ok(entry) => Some(Ok(entry)),
        // An editor's lock file is a hidden link to nowhere.
        Err(error) if error.depth() > 0 && error.path().is_some_and(is_clutter) => None,
        Err(error) => {
            let path = error.path().unwrap_or(folder).to_owned();
            let fault = match error.into_io_error() {
                Some(error) => Fault::from(error),
                None => malformed!("the link leads back to a folder that holds it").into(),
            };
            Some(Err(fault.in_file(&path)))
        }
    })
}

fn is_shape(entry: &DirEntry) -> bool {
    entry.file_type().is_file() && is_shape_file(entry.path())
}

fn is_clutter(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    name.starts_with('.')
        || ["__macosx", "readme.txt", "license.txt", "licence.txt"].contains(&name.as_str())
}
