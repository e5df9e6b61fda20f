//! Tests on miniature datasets, as folders, as archives, and from a loopback server.

mod download;
mod facts;
mod household;
mod kitti;
mod nyu;
mod reading;
mod regions;
mod sydney;
mod views;

use std::{
    env, fs,
    io::{Cursor, Read, Write},
    path::{Path, PathBuf},
};

use gestalt3d_datasets::{Dataset, Object, Result, Search, Split};
use gestalt3d_geometry::{Cloud, Shape};

type Files = Vec<(&'static str, &'static str)>;

const TRIANGLE: &str = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
const SQUARE: &str = "OFF4 2 0\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n3 0 1 2\n3 1 3 2\n";

/// With the clutter of the official zip.
fn files() -> Files {
    vec![
        ("ModelNet10/sofa/train/sofa_0001.off", SQUARE),
        ("ModelNet10/bed/train/bed_0001.off", TRIANGLE),
        ("ModelNet10/bed/test/bed_0002.off", SQUARE),
        ("ModelNet10/bed/test/.DS_Store", "junk"),
        ("ModelNet10/README.txt", "words"),
        ("__MACOSX/ModelNet10/bed/test/._bed_0002.off", "junk"),
    ]
}

/// What `read` should give for `files`.
fn expected() -> Vec<(String, Split, usize)> {
    let objects = [
        ("bed", Split::Test, 2),
        ("bed", Split::Train, 1),
        ("sofa", Split::Train, 2),
    ];
    objects
        .map(|(class, split, triangles)| (class.to_owned(), split, triangles))
        .to_vec()
}

fn read(search: &Search) -> Result<Vec<(String, Split, usize)>> {
    let objects = search
        .find(Dataset::ModelNet10)?
        .read(|shape| match shape {
            Shape::Mesh(mesh) => Ok(mesh.triangles().len()),
            Shape::Cloud(_) => Err("no faces"),
        })?;
    Ok(objects
        .into_iter()
        .map(|object| (object.class, object.split, object.value))
        .collect())
}

fn read_clouds(home: &Path, dataset: Dataset) -> Result<Vec<Object<Cloud>>> {
    offline(home).find(dataset)?.read(|shape| match shape {
        Shape::Cloud(cloud) => Ok(cloud),
        Shape::Mesh(_) => Err("a mesh"),
    })
}

/// A file of `../shared`, if this machine has it.
fn shared(path: &str) -> Option<PathBuf> {
    let found = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared")
        .join(path);
    if !found.exists() {
        assert!(env::var_os("CI").is_none(), "CI needs ../shared/{path}");
        eprintln!("skipped: needs ../shared/{path}");
        return None;
    }
    Some(found)
}

/// Any download would be from a port of this machine that nothing listens on.
fn offline(home: &Path) -> Search {
    Search {
        mirror: Some(download::closed_port()),
        ..Search::new(home)
    }
}

fn unpack(files: &[(impl AsRef<str>, impl AsRef<[u8]>)], folder: &Path) {
    for (name, bytes) in files {
        let path = folder.join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

fn tar(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.as_ref().len() as u64);
        builder
            .append_data(&mut header, name.as_ref(), bytes.as_ref())
            .unwrap();
    }
    builder.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(bytes, Default::default())
        .read_to_end(&mut packed)
        .unwrap();
    packed
}

fn zip(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive
            .start_file(name.as_ref(), zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
