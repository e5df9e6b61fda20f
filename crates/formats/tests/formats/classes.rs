//! A folder with a subfolder a class.

use std::fs;

use gestalt3d_formats::{ClassFolder, Contents, Listing, ReadOptions, list_classes};

use crate::encoders::depth_png;
use crate::tree;

#[test]
fn classes_and_their_files_are_sorted_and_clutter_is_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    assert!(
        list_classes(folder.path())
            .unwrap_err()
            .to_string()
            .contains("a subfolder of shape files for each class")
    );
    assert!(list_classes(&path("missing")).is_err());

    let kept = ["mug/b.PLY", "mug/train/a.off", "bowl/1.pcd"];
    let left_out = [
        "top.ply",
        "mug/._b.PLY",
        "mug/README.txt",
        "mug/photo.png",
        "notes/a.md",
        ".git/a.ply",
        "__MACOSX/mug/a.ply",
    ];
    for name in kept.iter().chain(&left_out) {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), "").unwrap();
    }
    let expected = [
        ("bowl".to_owned(), vec![path(kept[2])]),
        ("mug".to_owned(), vec![path(kept[0]), path(kept[1])]),
    ];
    assert_eq!(list_classes(folder.path()).unwrap(), expected);
}

const POINT: &[u8] = b"1 2 3\n";

#[test]
fn no_class_is_dropped() {
    let folder = tree(&[("mug/a.xyz", POINT), ("valve/a.step", b"ISO-10303-21;")]);
    let refusal = || ClassFolder::open(folder.path()).unwrap_err().to_string();
    assert!(
        refusal().contains("valve: this class has no shape file") && refusal().contains("a.step")
    );
    fs::remove_file(folder.path().join("valve/a.step")).unwrap();
    assert!(refusal().contains("valve: this class has no shape file"));

    fs::write(folder.path().join("valve/a.ply"), "ply\n").unwrap();
    let classes = ClassFolder::open(folder.path()).unwrap();
    let error = classes.load(&ReadOptions::default(), |_, file| file.into_shape());
    let error = error.unwrap_err().to_string();
    assert!(
        error.contains("a.ply") && error.contains("class \"valve\""),
        "{error}"
    );
}

#[test]
fn every_file_gives_a_value_a_failure_or_a_note() {
    let folder = tree(&[
        ("loose.xyz", POINT),
        ("mug/1.xyz", POINT),
        ("mug/2.xyz", b"1 2 x\n"),
        ("mug/3.xyz", b"1 2 3\n4 5 6\n"),
        ("mug/4.fbx", b"glTF"),
        ("tin/1.xyz", b"7 8 9\n"),
    ]);
    let classes = ClassFolder::open(folder.path()).unwrap();
    let note = classes.note().unwrap();
    assert!(note.contains("loose.xyz") && note.contains("4.fbx"));
    let only_x = |_: &_, file: Contents| match crate::points(&file)[..] {
        [[x, ..]] => Ok(x),
        _ => Err("too many"),
    };
    let loaded = classes.load(&ReadOptions::default(), only_x).unwrap();
    let values = Vec::from_iter(loaded.classes.iter().map(|class| &class.values[..]));
    assert_eq!(values, [[1.0], [7.0]]);
    assert!(loaded.classes[0].files[0].ends_with("mug/1.xyz"));
    assert!(loaded.failures[1].to_string().ends_with("3.xyz: too many"));
    assert!(loaded.whole().unwrap_err().path.ends_with("2.xyz"));
}

#[test]
fn a_recordings_depth_images_are_listed_and_its_other_files_are_not() {
    let (depth, camera) = (&depth_png(1, &[900])[..], &b"2 0 1\n0 2 1\n0 0 1\n"[..]);
    let folder = tree(&[
        ("flat/1.png", depth),
        ("flat/1.pose.txt", camera),
        ("flat/cloud.txt", POINT),
        ("flat/intrinsics.txt", camera),
        ("room/depth.txt", b"1.5 depth/1.png\n"),
        ("room/depth/1.png", depth),
        ("room/extrinsics/1.txt", camera),
        ("room/groundtruth.txt", b"1.5 1 2 3 0 0 0 1\n"),
        ("room/label/1.png", depth),
        ("room/mesh.ply", b""),
    ]);
    let listing = Listing::of(folder.path());
    let shapes = [
        "flat/1.png",
        "flat/cloud.txt",
        "room/depth/1.png",
        "room/mesh.ply",
    ];
    assert_eq!(listing.shapes, shapes.map(|name| folder.path().join(name)));
    assert!(listing.note().unwrap().ends_with("and 2 more"));
}
