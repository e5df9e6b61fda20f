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

/// What SQLite keeps beside a database that is open.
const SIDE_FILES: [&str; 3] = ["-wal", "-shm", "-journal"];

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

/// A recorder that is killed leaves no metadata, only `NAME_0.mcap`, `NAME_1.mcap` and so on.
fn series(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).ok()? {
        let name = entry.ok()?.file_name().into_string().ok()?;
        if name.starts_with('.')
            || name == METADATA
            || SIDE_FILES.iter().any(|end| name.ends_with(end))
        {
            continue;
        }
        Format::of(name.as_ref()).filter(|&format| format == Format::Bag)?;
        let (stem, rest) = name.rsplit_once('_')?;
        let number: usize = rest.split('.').next()?.parse().ok()?;
        files.push((number, stem.to_owned(), folder.join(name)));
    }
    files.sort();
    // A file that was being compressed is there twice, and the plain one sorts first.
    files.dedup_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
    let stem = files.first()?.1.clone();
    let numbered = files.into_iter().enumerate();
    numbered
        .map(|(place, (number, own, file))| (number == place && own == stem).then_some(file))
        .collect()
}
