use std::{collections::BTreeSet, fs, path::Path};

use gestalt3d_datasets::{Dataset, Object, Result, Split};
use gestalt3d_geometry::Cloud;
use tempfile::tempdir;

use crate::{gzip, offline, read_clouds, shared, tar, unpack};

/// One return at (1, 2, 3), with an intensity of 51.
fn record() -> Vec<u8> {
    let place = [1f32, 2.0, 3.0, 0.5, 3.7].map(f32::to_le_bytes);
    [&[0; 8][..], &[51, 7], place.as_flattened(), &[0; 4]].concat()
}

/// With the clutter of the official archive, and lists as different editors save them.
fn files() -> Vec<(String, Vec<u8>)> {
    let files = [
        ("folds/fold0.txt", "van.1.5.bin\n".into()),
        ("folds/fold1.txt", "\u{feff}4wd.0.2.bin\r\n\r\n".into()),
        ("folds/fold2.txt", "traffic_sign.3.9.bin".into()),
        ("folds/fold3.txt", "van.2.5.bin\n".into()),
        ("objects/van.1.5.bin", record()),
        ("objects/van.2.5.bin", record()),
        ("objects/4wd.0.2.bin", record()),
        ("objects/traffic_sign.3.9.bin", record()),
        ("objects/bench.0.1.bin", record()),
        ("objects/van.1.5.csv", "1,2,3".into()),
        ("objects/van.1.5.bin.meta", "words".into()),
        ("scans/scan.5.bin", record()),
    ];
    let place = |(name, bytes)| (format!("sydney-urban-objects-dataset/{name}"), bytes);
    files.map(place).into()
}

fn read(home: &Path) -> Result<Vec<Object<Cloud>>> {
    read_clouds(home, Dataset::Sydney)
}

#[test]
fn the_folds_objects_are_read_upright() {
    let (unpacked, packed) = (tempdir().unwrap(), tempdir().unwrap());
    unpack(&files(), unpacked.path());
    let archive = packed.path().join("sydney-urban-objects-dataset.tar.gz");
    fs::write(archive, gzip(&tar(&files()))).unwrap();

    let cloud = Cloud::from_points(vec![[1.0, -2.0, -3.0]]).unwrap();
    let cloud = cloud.with_intensity(vec![0.2]).unwrap();
    let expected = [
        ("4wd.0.2.bin", "4wd", 1),
        ("traffic_sign.3.9.bin", "traffic_sign", 2),
        ("van.1.5.bin", "van", 0),
        ("van.2.5.bin", "van", 3),
    ];
    let expected = expected.map(|(name, class, fold)| Object {
        name: name.into(),
        class: class.into(),
        split: Split::Train,
        fold: Some(fold),
        heading: None,
        value: cloud.clone().with_viewpoint([0.0; 3]),
    });
    assert_eq!(read(unpacked.path()).unwrap(), expected);
    assert_eq!(read(packed.path()).unwrap(), expected);
}

#[test]
fn a_fault_names_its_file() {
    let faults = [
        (2, None, "holds no folds/fold2.txt"),
        (2, Some("\n"), "fold2.txt: lists no objects"),
        (2, Some("van.1.5.bin"), "holds van.1.5.bin twice"),
        (5, None, "holds no objects/van.2.5.bin"),
        (5, Some("half a record"), "objects/van.2.5.bin"),
    ];
    for (index, content, message) in faults {
        let (home, mut files) = (tempdir().unwrap(), files());
        let (name, _) = files.remove(index);
        files.extend(content.map(|text| (name, text.into())));
        unpack(&files, home.path());
        let error = read(home.path()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_folders_fingerprint_covers_the_folds() {
    let fingerprint = |files: &[(String, Vec<u8>)]| {
        let home = tempdir().unwrap();
        unpack(files, home.path());
        let source = offline(home.path()).find(Dataset::Sydney).unwrap();
        source.fingerprint().unwrap()
    };
    let mut changed = files();
    changed[0].1 = "bench.0.1.bin".into();
    assert_eq!(fingerprint(&files()), fingerprint(&files()));
    assert_ne!(fingerprint(&files()), fingerprint(&changed));
}

#[test]
fn the_real_folds_hold_588_objects_and_their_cars_are_below_the_sensor() {
    let Some(data) = shared("data") else { return };
    let objects = read(&data).unwrap();
    let size = |fold| objects.iter().filter(|o| o.fold == Some(fold)).count();
    assert_eq!([0, 1, 2, 3].map(size), [146, 155, 132, 155]);
    assert_eq!(
        BTreeSet::from_iter(objects.iter().map(|o| &o.class)).len(),
        14
    );

    // The sensor was on a vehicle's roof.
    let cars = objects.iter().filter(|object| object.class == "car");
    let heights = Vec::from_iter(
        cars.flat_map(|car| car.value.points())
            .map(|point| point[2]),
    );
    let mean = heights.iter().sum::<f32>() / heights.len() as f32;
    assert!((-2.0..-0.5).contains(&mean), "{mean}");
}
