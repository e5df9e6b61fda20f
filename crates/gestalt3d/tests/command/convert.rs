//! `gestalt3d convert`

use std::fs;

use crate::{assert_fails, gestalt3d, input, json};

#[test]
fn a_map_keeps_its_digits_through_every_format_in_turn() {
    let folder = tempfile::tempdir().unwrap();
    let text = "512345.501 5403201.782 206.873\n612345.502 5503204.219 -15.751\n";
    let paths = ["a.xyz", "b.ply", "c.pcd", "d.NPY", "e.xyz"].map(|name| folder.path().join(name));
    fs::write(&paths[0], text).unwrap();
    for pair in paths.windows(2) {
        assert_eq!(json(gestalt3d("convert").args(pair))["points"], 2);
    }
    assert_eq!(fs::read_to_string(&paths[4]).unwrap(), text);
}

#[test]
fn points_samples_a_mesh_by_seed_whatever_the_threads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.pcd");
    let sample = |seed: &str, threads: &str| {
        json(
            gestalt3d("convert")
                .args([&input("coloured.off"), &path])
                .args(["--points", "500", "--seed", seed, "--threads", threads]),
        );
        fs::read(&path).unwrap()
    };
    assert!(sample("1", "1") == sample("1", "3") && sample("1", "1") != sample("2", "1"));
    let info = json(gestalt3d("info").arg(&path));
    assert_eq!(
        (&info["points"], &info["max"]),
        (&500.into(), &serde_json::json!([0.5, 4.25, 3.625]))
    );
}

#[test]
fn what_the_output_lacks_is_said() {
    let folder = tempfile::tempdir().unwrap();
    for (name, note) in [
        ("coloured.off", "only the mesh's vertices"),
        ("tabs-and-colours.xyz", "the colours were not written"),
        ("map-coordinates.las", "not kept: classes"),
        ("organised-with-holes.pcd", "10 points are not finite"),
    ] {
        let output = gestalt3d("convert")
            .args([input(name), folder.path().join("a.npy")])
            .output()
            .unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stderr).contains(note),
            "{output:?}"
        );
    }
}

#[test]
fn a_failure_leaves_the_existing_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.xyz");
    fs::write(&path, "1 2 3 255 0 0\n").unwrap();

    assert_fails(
        gestalt3d("convert").args([&input("cut-short.ply"), &path]),
        1,
        "cut short",
    );
    assert_fails(
        gestalt3d("convert").args([&path, &folder.path().join("./a.xyz")]),
        1,
        "would replace the input",
    );
    assert_fails(
        gestalt3d("convert").args([&path, &folder.path().join("a.stl")]),
        2,
        "only .ply, .pcd, .npy and .xyz",
    );
    assert_fails(
        gestalt3d("convert").args([&path, &folder.path().join("missing/a.ply")]),
        1,
        "a.ply: ",
    );
    // A limit on file size fails a write part way, as a full disk does.
    #[cfg(target_os = "linux")]
    assert_fails(
        crate::limited("trap '' XFSZ; ulimit -f 1", "convert")
            .args([&input("degenerate-plane.xyz"), &path]),
        1,
        "a.xyz: ",
    );

    assert_eq!(fs::read_to_string(&path).unwrap(), "1 2 3 255 0 0\n");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
