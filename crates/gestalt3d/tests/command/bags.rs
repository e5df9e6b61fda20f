//! Bags and standard input, through each kind of subcommand.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use gestalt3d::{Contents, ReadOptions};
use serde_json::{Value, json};

use crate::{assert_fails, gestalt3d, input, json};

/// One of the files that other libraries wrote. `table` has a tabletop, an empty frame, and the tabletop again.
fn written(name: &str) -> PathBuf {
    input("../written").join(name)
}

/// The lines of JSON that a run prints, which must end with this status.
#[track_caller]
fn lines(command: &mut Command, status: i32) -> Vec<Value> {
    let output = command.arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    lines.map(Result::unwrap).collect()
}

fn column(lines: &[Value], key: &str) -> Value {
    lines.iter().map(|line| line[key].clone()).collect()
}

fn names(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn info_lists_the_topics_or_describes_frames() {
    let output = gestalt3d("info").arg(written("sqlite")).output().unwrap();
    let expected = "topic     type                         messages  readable\n\
                    /chatter  std_msgs/msg/String                 6  no\n\
                    /points   sensor_msgs/msg/PointCloud2         6  yes\n";
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
    let topic = json!({ "name": "/points", "type": "sensor_msgs/msg/PointCloud2", "messages": 6, "readable": true });
    assert_eq!(
        json(gestalt3d("info").arg(written("mcap")))["topics"][1],
        topic
    );

    let frame = json(
        gestalt3d("info")
            .arg(written("mcap"))
            .args(["--frame", "2"]),
    );
    let found =
        ["frame", "topic", "stamp", "stamp_ns", "frame_id", "points"].map(|key| &frame[key]);
    let expected = json!([
        2,
        "/points",
        1_700_000_002.123_456_7,
        1_700_000_002_123_456_789_i64,
        "lidar",
        499
    ]);
    assert_eq!(json!(found), expected);
}

#[test]
fn convert_and_describe_write_a_file_for_each_frame() {
    let folder = tempfile::tempdir().unwrap();
    let run = |subcommand, more: &str| {
        let mut command = gestalt3d(subcommand);
        command
            .current_dir(&folder)
            .arg(written("mcap-chunks"))
            .args(more.split(' '));
        command
    };
    assert_eq!(
        column(
            &lines(&mut run("convert", "a.pcd --frame 1::3"), 0),
            "frame"
        ),
        json!([1, 4])
    );
    assert_eq!(
        json(&mut run("convert", "b.ply --frame 3"))["file"],
        "b.ply"
    );
    lines(
        &mut run("describe", "--descriptor normals -o c.npy --frame 5:9"),
        0,
    );
    lines(
        &mut run("describe", "--descriptor normals -o d.npy --frame :2"),
        0,
    );
    let expected = [
        "a-000001.pcd",
        "a-000004.pcd",
        "b.ply",
        "c.npy",
        "d-000000.npy",
        "d-000001.npy",
    ];
    assert_eq!(names(folder.path()), expected);
    assert_eq!(
        json(gestalt3d("info").arg(folder.path().join("a-000004.pcd")))["min"][1],
        5.0
    );

    fs::write(folder.path().join("e-000000.ply"), "notes").unwrap();
    let results = lines(&mut run("convert", "e.ply --frame :2"), 1);
    assert_eq!(column(&results, "file"), json!(["e-000001.ply"]));
    assert_eq!(
        fs::read(folder.path().join("e-000000.ply")).unwrap(),
        b"notes"
    );
}

#[test]
fn a_cut_off_bag_gives_its_whole_frames_and_status_1() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, path) = (
        fs::read(written("mcap/mcap.mcap")).unwrap(),
        folder.path().join("a.mcap"),
    );
    // The first three frames take 6,000 bytes each, after 3,000 of definitions.
    fs::write(&path, &whole[..24_000]).unwrap();
    let frames = lines(gestalt3d("info").arg(&path).args(["--topic", "/points"]), 1);
    assert_eq!(column(&frames, "frame"), json!([0, 1, 2]));
    assert_eq!(
        lines(gestalt3d("info").arg(&path), 1)[0]["topics"][1]["messages"],
        3
    );
    assert_fails(
        gestalt3d("info").arg(&path).args(["--frame", "3"]),
        1,
        "cut short",
    );
}

#[test]
fn register_lays_each_frame_on_a_chosen_one() {
    let table = written("table");
    let run = |more: &[&str]| {
        let mut command = gestalt3d("register");
        command
            .args([&table, &table])
            .args(["--initial", "identity"])
            .args(more);
        command
    };
    assert_fails(&mut run(&[]), 1, "--target-frame N");
    let poses = lines(&mut run(&["--target-frame", "2"]), 1);
    assert_eq!(column(&poses, "frame"), json!([0, 2]));
    assert!(
        poses
            .iter()
            .all(|pose| pose["fitness"].as_f64().unwrap() > 0.99)
    );
}

#[cfg(feature = "bundled")]
#[test]
fn a_frame_is_cut_and_named_as_its_file_is_and_keeps_its_colours() {
    let (folder, file) = (
        tempfile::tempdir().unwrap(),
        input("../sensors/holes-as-zeros.pcd"),
    );
    let run = |subcommand, scene: &Path, more: &str| {
        lines(
            gestalt3d(subcommand)
                .current_dir(&folder)
                .arg(scene)
                .args(more.split(' ')),
            0,
        )
    };
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let expected = run("classify", &file, "--scene --mask file.npy");
    let named = run(
        "classify",
        &written("table"),
        "--scene --mask a.npy --picture a.png --threads 3",
    );
    assert_eq!(column(&named, "frame"), json!([0, 0, 0, 2, 2, 2]));
    for key in ["center", "label", "confidence"] {
        assert_eq!(column(&named[3..], key), column(&expected, key));
    }
    assert!(read("a-000002.npy") == read("file.npy") && read("a-000001.npy") != read("file.npy"));
    assert!(read("a-000000.png") == read("a-000002.png"));

    let objects = run(
        "segment",
        &written("table/table.mcap"),
        "-o out --mask b.npy",
    );
    assert_eq!(column(&objects, "frame_id"), json!(vec!["camera"; 6]));
    assert_eq!(objects[4]["file"], "out/table-000002-002.ply");
    assert!(read("b-000000.npy") == read("file.npy"));
    assert_eq!(names(&folder.path().join("out")).len(), 6 + 3);
    for object in &objects {
        let path = folder.path().join(object["file"].as_str().unwrap());
        let contents = Contents::read(path, &ReadOptions::default()).unwrap();
        let color = |[x, _, _]: [f64; 3]| if x < 0.0 { [255, 0, 0] } else { [0, 0, 255] };
        assert_eq!(
            contents.colors().unwrap(),
            Vec::from_iter(contents.positions().iter().map(color))
        );
    }
    let mut again = gestalt3d("segment");
    again
        .current_dir(&folder)
        .arg(written("table"))
        .args(["-o", "out"]);
    assert_fails(&mut again, 1, "--force");
}

#[test]
fn standard_input_reads_like_the_file_whatever_its_format() {
    let others = [
        "scans.e57",
        "nodes.glb",
        "lz4.mcap",
        "sqlite/sqlite.db3",
        "sqlite-file/sqlite-file.db3.zstd",
    ];
    let inputs = input("")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut compared = 0;
    for file in inputs
        .chain(others.map(written))
        .chain(["six-floats.bin", "holes-as-zeros.pcd"].map(|name| input("../sensors").join(name)))
    {
        let named = gestalt3d("info").arg(&file).output().unwrap();
        if named.status.success() {
            let piped = gestalt3d("info")
                .arg("-")
                .stdin(File::open(&file).unwrap())
                .output();
            assert_eq!(piped.unwrap(), named, "{file:?}");
            compared += 1;
        }
    }
    assert!(compared > 30);
    assert_fails(gestalt3d("info").arg("-"), 1, "-: the file is empty");
}

#[test]
fn standard_input_names_its_outputs_and_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.pcd");
    fs::copy(input("../sensors/holes-as-zeros.pcd"), &path).unwrap();
    let run = |subcommand, more: &[&str]| {
        let mut command = gestalt3d(subcommand);
        command.current_dir(&folder).arg("-").args(more);
        command.stdin(File::open(&path).unwrap());
        command
    };
    assert_fails(
        &mut run("convert", &["a.pcd"]),
        1,
        "would replace the input",
    );
    assert_eq!(
        lines(&mut run("segment", &["-o", "out"]), 0)[0]["file"],
        "out/stdin-001.ply"
    );
}
