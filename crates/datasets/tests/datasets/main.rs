//! Tests on a miniature ModelNet, as a folder, as archives, and from a loopback server.

mod download;
mod reading;

use std::io::{Cursor, Write};

use gestalt3d_datasets::{Dataset, Result, Search, Split};
use gestalt3d_geometry::Shape;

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

fn zip(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
