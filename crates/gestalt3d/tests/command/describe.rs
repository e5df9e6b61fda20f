use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::{assert_fails, gestalt3d, json};

const BOX: &str = "v 0 0 0\nv 2 0 0\nv 0 1 0\nv 2 1 0\nv 0 0 1\nv 2 0 1\nv 0 1 1\nv 2 1 1\n\
    f 1 2 4 3\nf 5 6 8 7\nf 1 2 6 5\nf 3 4 8 7\nf 1 3 7 5\nf 2 4 8 6\n";

/// A folder to describe files in.
struct Desk(TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    fn describe(&self, words: &str) -> Command {
        let mut command = gestalt3d("describe");
        command.current_dir(&self.0).args(words.split(' '));
        command
    }

    /// The report and the rows of a run that succeeds.
    fn rows(&self, words: &str) -> (Value, Vec<Vec<f32>>) {
        let report = json(self.describe(words).args(["-o", "out.npy"]));
        let bytes = std::fs::read(self.0.path().join("out.npy")).unwrap();
        let (header, body) = bytes[10..].split_at(u16::from_le_bytes([bytes[8], bytes[9]]).into());
        let shape = format!("({}, {}", report["rows"], report["columns"]);
        assert!(String::from_utf8_lossy(header).contains(&shape));
        let width = report["columns"].as_u64().unwrap() as usize;
        (
            report,
            floats(body).chunks(width).map(<[f32]>::to_vec).collect(),
        )
    }
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect()
}

/// One of PCL's saved answers for a generated object.
fn saved(name: &str) -> Vec<f32> {
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../descriptors/tests/pcl/object"
    );
    floats(&std::fs::read(format!("{folder}/{name}.f32")).unwrap())
}

/// Every `stride`-th of that object's points, `east` metres away, as lines of text.
fn object(east: f64, stride: usize) -> String {
    let line = |p: &[f32]| {
        format!(
            "{} {} {}\n",
            f64::from(p[0]) + east,
            f64::from(p[1]),
            f64::from(p[2])
        )
    };
    saved("points")
        .chunks(3)
        .step_by(stride)
        .map(line)
        .collect()
}

fn assert_near(rows: &[Vec<f32>], expected: &[f32], tolerance: f32) {
    let values = rows.concat();
    assert_eq!(values.len(), expected.len());
    assert!(
        values
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < tolerance)
    );
}

#[test]
fn rows_are_those_of_pcl_wherever_the_cloud_is() {
    for east in [0.0, 5e6] {
        let desk = Desk::with(&[
            ("a.xyz", &format!("nan 0 0\n{}", object(east, 1))),
            ("keys.xyz", &object(east, 29)),
        ]);
        let rows = |words| {
            desk.rows(&format!(
                "a.xyz --viewpoint {east},0,0 --descriptor {words}"
            ))
        };
        let (report, normals) = rows("normals");
        assert_eq!(report["dropped"], 1);
        assert_near(&normals, &saved("normals"), 2e-3);
        assert_near(&rows("lrf --radius 0.2 --stride 29").1, &saved("lrf"), 1e-4);
        assert_near(
            &rows("shot --radius 0.2 --keypoints keys.xyz").1,
            &saved("shot"),
            2e-3,
        );
    }
}

#[test]
fn normals_face_the_viewpoint_in_the_file() {
    let header = "VERSION .7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 3\nHEIGHT 1";
    for (height, z) in [(0, -1.0), (9, 1.0)] {
        let pcd = format!(
            "{header}\nVIEWPOINT 0 0 {height} 1 0 0 0\nPOINTS 3\nDATA ascii\n0 0 1\n1 0 1\n0 1 1\n"
        );
        let rows = Desk::with(&[("a.pcd", &pcd)])
            .rows("a.pcd --descriptor normals")
            .1;
        assert_near(&rows, &[0.0, 0.0, z].repeat(3), 1e-6);
    }
}

#[test]
fn the_files_own_normals_are_used_when_asked_for() {
    let desk = Desk::with(&[
        ("a.csv", "x,y,z,nx,ny,nz\n0,0,0,3,4,0\n1,0,0,3,4,0\n"),
        ("a.obj", BOX),
    ]);
    let rows = desk
        .rows("a.csv --descriptor pairs --count 1 --file-normals")
        .1;
    assert_near(&rows, &[2.0, 1.0, 0.6, 0.6, 3.0 / 63.0], 1e-6);
    let mut without = desk.describe("a.obj --descriptor pairs --file-normals -o b.npy");
    assert_fails(&mut without, 1, "needs a cloud that has normals");
}

#[test]
fn a_mesh_needs_no_settings_and_only_the_seed_changes_its_rows() {
    let desk = Desk::with(&[("a.obj", BOX)]);
    for (descriptor, shape) in [
        ("normals", (8, 3)),
        ("normals --points 99", (99, 3)),
        ("lrf", (8, 9)),
        ("shot", (8, 352)),
        ("esf", (1, 640)),
        ("pairs", (1024, 5)),
        ("patches", (50, 96)),
        ("voxels", (1, 32_768)),
    ] {
        let rows = |options| {
            desk.rows(&format!("a.obj --descriptor {descriptor} {options}"))
                .1
        };
        let first = rows("--threads 1");
        assert_eq!((first.len(), first[0].len()), shape);
        assert!(first == rows("--threads 3"), "{descriptor}");
        // Any sample of this size fills the same cells.
        assert_eq!(first == rows("--seed 1"), descriptor == "voxels");
    }
}

#[test]
fn the_default_radius_is_reported_and_can_be_given_again() {
    let desk = Desk::with(&[("a.xyz", &object(0.0, 1))]);
    let (report, rows) = desk.rows("a.xyz --descriptor shot --stride 50");
    assert!((0.1..0.4).contains(&report["radius"].as_f64().unwrap()));
    assert!(
        rows == desk
            .rows(&format!(
                "a.xyz --descriptor shot --stride 50 --radius {}",
                report["radius"]
            ))
            .1
    );
}

#[test]
fn degenerate_clouds_give_counted_nan_rows_or_an_error() {
    let line: String = (0..50).map(|i| format!("{i} {} 0\n", 2 * i)).collect();
    for (text, count) in [
        ("1 2 3\n".into(), 1),
        ("1 2 3\n".repeat(300), 300),
        (line, 50),
    ] {
        let desk = Desk::with(&[("a.xyz", &text)]);
        for descriptor in ["normals", "shot"] {
            let (report, rows) = desk.rows(&format!("a.xyz --descriptor {descriptor}"));
            assert!(report["undefined"] == count && rows.concat().iter().all(|x| x.is_nan()));
        }
        assert_fails(
            &mut desk.describe("a.xyz --descriptor esf -o esf.npy"),
            1,
            "a.xyz: the",
        );
        assert!(!desk.0.path().join("esf.npy").exists());
    }
}

#[test]
fn bad_usage_and_bad_input_are_told_apart() {
    let desk = Desk::with(&[("a.obj", BOX)]);
    desk.rows("a.obj --descriptor normals");
    for (words, status, cause) in [
        ("a.obj -o b.npy --radius -1", 2, "positive length"),
        ("a.obj -o b.npy --radius nan", 2, "positive length"),
        ("a.obj -o b.npy --stride 0", 2, "--stride"),
        ("a.obj -o b.npy --neighbors 1000000000", 2, "1024"),
        ("a.obj -o b.npy --viewpoint 1,2", 2, "three numbers"),
        ("a.obj -o b.npy --stride 2 --keypoints a.obj", 2, "--stride"),
        ("a.obj -o b.ply", 2, "end in .npy"),
        ("missing.obj -o b.npy", 1, "missing.obj"),
        ("a.obj -o b.npy --keypoints missing.xyz", 1, "missing.xyz"),
        ("out.npy -o out.npy", 1, "replace the input"),
        (
            "a.obj -o out.npy --keypoints out.npy",
            1,
            "replace the input",
        ),
    ] {
        assert_fails(
            desk.describe(words).args(["--descriptor", "shot"]),
            status,
            cause,
        );
    }
    let run = desk
        .describe("a.obj --descriptor esf --radius 1 -o b.npy")
        .output()
        .unwrap();
    assert!(run.status.success());
    assert!(String::from_utf8_lossy(&run.stderr).contains("--radius has no effect"));
}
