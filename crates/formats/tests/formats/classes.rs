//! A folder with a subfolder a class.

use std::fs;

use gestalt3d_formats::list_classes;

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
