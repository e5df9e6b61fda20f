//! Which files make up the bag in a folder.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use yaml_rust2::YamlLoader;

use crate::error::malformed;
use crate::{Error, Format};

const METADATA: &str = "metadata.yaml";
const MAX_METADATA: u64 = 1 << 26;
const KEY: &str = "rosbag2_bagfile_information";

/// The bag's files in their order, or `None` if the folder is no bag.
pub fn of_folder(folder: &Path) -> Option<Result<Vec<PathBuf>, Error>> {
    let (metadata, mut text) = (folder.join(METADATA), String::new());
    let is_described = metadata.is_file()
        && File::open(&metadata)
            .is_ok_and(|file| file.take(MAX_METADATA).read_to_string(&mut text).is_ok())
        && text.contains(KEY);
    let listed = is_described.then(|| listed(folder, &text)).flatten();
    let faulty = || {
        Err(Error::new(
            &metadata,
            malformed!("it does not list the bag's files"),
        ))
    };
    listed
        .or_else(|| series(folder))
        .map(Ok)
        .or_else(|| is_described.then(faulty))
}

fn listed(folder: &Path, metadata: &str) -> Option<Vec<PathBuf>> {
    let documents = YamlLoader::load_from_str(metadata).ok()?;
    let names = documents.first()?[KEY]["relative_file_paths"].as_vec()?;
    let file = |name: &str| {
        // Early versions put the folder's own name first.
        let file = folder.join(Path::new(name).file_name()?);
        let unpacked = file.with_extension("");
        let was_unpacked = !file.exists() && Format::of(&unpacked).is_some() && unpacked.exists();
        Some(if was_unpacked { unpacked } else { file })
    };
    let files: Vec<PathBuf> = names
        .iter()
        .map(|name| file(name.as_str()?))
        .collect::<Option<_>>()?;
    (!files.is_empty()).then_some(files)
}

/// A recorder that is killed leaves no metadata. Its folder is known by holding no other shapes than
/// one bag file, or than `NAME_0.mcap`, `NAME_1.mcap` and so on.
fn series(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).ok()? {
        let path = entry.ok()?.path();
        let name = path.file_name()?.to_string_lossy().into_owned();
        match Format::of(&path) {
            _ if name.starts_with('.') => {}
            _ if path.is_dir() => return None,
            Some(Format::Bag) => files.push((place(&name), path)),
            Some(_) => return None,
            None => {}
        }
    }
    files.sort();
    // A file that was being compressed is there twice, and the plain one sorts first.
    files.dedup_by(|later, first| later.1.with_extension("") == first.1);
    let (stem, _) = files.first()?.0.clone().unwrap_or_default();
    let is_series = files.len() == 1
        || (files.iter().zip(0..)).all(|(file, number)| file.0 == Some((stem.clone(), number)));
    is_series.then(|| files.into_iter().map(|(_, path)| path).collect())
}

/// `run` and 3, from `run_3.mcap`.
fn place(name: &str) -> Option<(String, usize)> {
    let (stem, rest) = name.rsplit_once('_')?;
    Some((stem.into(), rest.split('.').next()?.parse().ok()?))
}
