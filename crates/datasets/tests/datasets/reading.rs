use std::{fs, io::Read, path::Path};

use gestalt3d_datasets::{Dataset, Error, Search};
use tempfile::tempdir;

use crate::{Files, expected, files, gzip, offline, read, tar, unpack, zip};

fn archives(files: &Files) -> [(&'static str, Vec<u8>); 4] {
    let (tar, mut xz) = (tar(files), Vec::new());
    liblzma::read::XzEncoder::new(&tar[..], 1)
        .read_to_end(&mut xz)
        .unwrap();
    [
        ("ModelNet10.zip", zip(files)),
        ("modelnet10.tar.xz", xz),
        ("modelnet10.tar.gz", gzip(&tar)),
        ("MODELNET10.TAR", tar),
    ]
}

#[test]
fn folders_and_archives_read_alike() {
    for (name, bytes) in archives(&files()) {
        let home = tempdir().unwrap();
        fs::write(home.path().join(name), bytes).unwrap();
        assert_eq!(read(&offline(home.path())).unwrap(), expected(), "{name}");
    }
    let home = tempdir().unwrap();
    unpack(&files(), home.path());
    assert_eq!(read(&offline(home.path())).unwrap(), expected());
}

#[test]
fn the_data_option_comes_first_and_may_name_the_copy_itself() {
    let (home, data, empty) = (tempdir().unwrap(), tempdir().unwrap(), tempdir().unwrap());
    let (in_home, archive) = (
        home.path().join("ModelNet10.zip"),
        data.path().join("ModelNet10.zip"),
    );
    let folder = data.path().join("ModelNet10");
    let found = |data: &Path| {
        let search = Search {
            data: Some(data.into()),
            ..offline(home.path())
        };
        search
            .find(Dataset::ModelNet10)
            .map(|source| source.path().unwrap().to_owned())
    };
    fs::write(&in_home, zip(&files())).unwrap();
    fs::write(&archive, zip(&files())).unwrap();
    assert_eq!(found(data.path()).unwrap(), archive);
    unpack(&files(), data.path());
    assert_eq!(found(data.path()).unwrap(), folder);
    assert_eq!(found(&folder).unwrap(), folder);
    assert_eq!(found(&archive).unwrap(), archive);
    assert_eq!(found(empty.path()).unwrap(), in_home);
    assert!(matches!(
        found(&data.path().join("mistyped")),
        Err(Error::Io { .. })
    ));
}

#[test]
fn a_damaged_archive_is_named_and_never_half_read() {
    for (name, bytes) in archives(&files()) {
        let home = tempdir().unwrap();
        let outcome = |bytes: &[u8]| {
            fs::write(home.path().join(name), bytes).unwrap();
            match read(&offline(home.path())) {
                Ok(objects) => assert_eq!(objects, expected(), "{name}"),
                Err(error) => assert!(error.to_string().contains(name), "{error}"),
            }
        };
        for place in (0..bytes.len()).step_by(8) {
            outcome(&bytes[..place]);
            // Only the compressed tars have a checksum over names and contents both.
            if name.contains(".tar.") {
                let mut flipped = bytes.clone();
                flipped[place] ^= 0x10;
                outcome(&flipped);
            }
        }
        fs::write(home.path().join(name), &bytes[..bytes.len() / 2]).unwrap();
        assert!(
            matches!(read(&offline(home.path())), Err(Error::Archive { .. })),
            "{name}"
        );
    }
}

#[test]
fn a_broken_mesh_is_named_in_a_folder_and_in_an_archive() {
    let mut files = files();
    files[1].1 = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n";
    let (unpacked, packed) = (tempdir().unwrap(), tempdir().unwrap());
    unpack(&files, unpacked.path());
    fs::write(packed.path().join("ModelNet10.zip"), zip(&files)).unwrap();
    for home in [unpacked, packed] {
        let error = read(&offline(home.path())).unwrap_err().to_string();
        assert!(
            error.contains("bed/train/bed_0001.off") && error.contains("vertex 7"),
            "{error}"
        );
    }
}

#[test]
fn a_copy_without_test_objects_is_refused() {
    let home = tempdir().unwrap();
    unpack(&files()[..2], home.path());
    assert!(
        read(&offline(home.path()))
            .unwrap_err()
            .to_string()
            .contains("<class>/test/")
    );
}

#[test]
fn the_fingerprint_follows_the_content_and_not_the_place() {
    let fingerprint = |files: &Files| {
        let home = tempdir().unwrap();
        unpack(files, home.path());
        offline(home.path())
            .find(Dataset::ModelNet10)
            .unwrap()
            .fingerprint()
            .unwrap()
    };
    let mut changed = files();
    changed[0].1 = crate::TRIANGLE;
    assert_eq!(fingerprint(&files()), fingerprint(&files()));
    assert_ne!(fingerprint(&files()), fingerprint(&changed));
}

#[test]
fn only_aligned_copies_give_headings() {
    let mut files = files();
    files.push(("ModelNet10/bed/train/bed_0001.off.annot", "90"));
    let copies = [
        (Dataset::ModelNet10, "ModelNet10.tar", Some(0.0)),
        (Dataset::ModelNet40, "ModelNet40.tar", None),
        (
            Dataset::ModelNet40Aligned,
            "modelnet40_manually_aligned.tar",
            Some(0.0),
        ),
    ];
    for (dataset, name, heading) in copies {
        let home = tempdir().unwrap();
        fs::write(home.path().join(name), tar(&files)).unwrap();
        let source = offline(home.path()).find(dataset).unwrap();
        let objects = source.read(Ok::<_, String>).unwrap();
        let found = Vec::from_iter(objects.iter().map(|object| (object.heading, object.fold)));
        assert_eq!(found, [(heading, None); 3], "{name}");
    }
}
