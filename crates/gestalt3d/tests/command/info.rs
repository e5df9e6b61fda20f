//! `gestalt3d info`, and the habits that every subcommand shares.

use std::fs;

use serde_json::{Map, Value};

use crate::{assert_fails, gestalt3d, input, json};

#[test]
fn every_input_gives_its_expected_result() {
    let expected: Map<String, Value> =
        serde_json::from_slice(&fs::read(input("expected.json")).unwrap()).unwrap();
    for (name, expected) in expected {
        if expected.get("error").is_some() {
            assert_fails(gestalt3d("info").arg(input(&name)), 1, &name);
            continue;
        }
        let found = json(gestalt3d("info").arg(input(&name)));
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&found[key], value, "{key} of {name}");
        }
    }
}

#[test]
fn text_has_a_fact_a_line() {
    let output = gestalt3d("info")
        .arg(input("title-and-other-column-order.csv"))
        .output()
        .unwrap();
    let expected = "points     60\ntriangles  0\ndropped    0\nmin        0.5 -8.21875 6.875\nmax        5.375 -5.78125 15.75\n\
                    normals    no\nintensity  no\ncolours    no\nnot read   id\n";
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}

#[test]
fn the_option_that_an_error_names_settles_it() {
    let folder = tempfile::tempdir().unwrap();
    let floats: Vec<u8> = [1.5_f32, 2.5, 3.5, -9.7]
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect();
    for (name, bytes, option, value) in [
        ("a.txt", &b"7 1.5 2.5 3.5\n"[..], "--columns", "2,3,4"),
        ("a.tsv", b"1,500\t2,500\t3,500\n", "--decimal", "comma"),
        ("a.csv", b"0,1,2\n1.5,2.5,3.5\n", "--skip-lines", "1"),
        ("a.dat", b"1.5 2.5 3.5\n", "--format", "xyz"),
        ("a.bin", &floats, "--sensor", "kitti"),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        assert_fails(gestalt3d("info").arg(&path), 1, option);
        assert_eq!(
            json(gestalt3d("info").arg(&path).args([option, value]))["min"],
            serde_json::json!([1.5, 2.5, 3.5])
        );
    }
}

#[test]
fn bad_usage_is_status_2_and_bad_input_status_1() {
    assert_fails(&mut gestalt3d("info"), 2, "Usage");
    assert_fails(
        gestalt3d("info").args(["a.xyz", "--threads", "0"]),
        2,
        "--threads",
    );
    assert_fails(
        gestalt3d("info").args(["a.xyz", "--columns", "0,1,2"]),
        2,
        "columns count from 1",
    );
    assert_fails(
        gestalt3d("info").args(["missing.xyz", "--threads", "2", "--seed", "3"]),
        1,
        "missing.xyz: ",
    );
    assert_fails(gestalt3d("info").arg(input("")), 1, "is a directory");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = gestalt3d("info")
        .arg(input("coloured.off"))
        .stdout(writer.try_clone().unwrap())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
    assert_eq!(
        gestalt3d("info")
            .arg("missing.off")
            .stderr(writer)
            .status()
            .unwrap()
            .code(),
        Some(1)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn huge_counts_are_refused_under_a_memory_cap() {
    let folder = tempfile::tempdir().unwrap();
    // One count is within the limit on points, and one is past it.
    for count in [350_000_000_u32, 4_000_000_000] {
        let ply = |format: &str, vertices: u32, faces: u32| {
            let header = format!(
                "element vertex {vertices}\nproperty float x\nproperty float y\nproperty float z\nelement face {faces}\nproperty list int int vertex_indices"
            );
            format!("ply\nformat {format} 1.0\n{header}\nend_header\n1 2 3      \n").into_bytes()
        };
        let pcd = |data: &str| format!("FIELDS x y z\nPOINTS {count}\nDATA {data}\n").into_bytes();
        let patched = |name: &str, offset: usize| {
            let mut bytes = fs::read(input(name)).unwrap();
            bytes[offset..offset + 4].copy_from_slice(&count.to_le_bytes());
            bytes
        };
        let npy = format!(
            "{:<118}",
            format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({count}, 3)}}")
        );
        for (name, bytes) in [
            ("vertices.off", format!("OFF\n{count} 0 0\n1 2 3\n").into()),
            ("faces.off", format!("OFF\n1 {count} 0\n1 2 3\n").into()),
            (
                "corners.off",
                format!("OFF\n1 1 0\n1 2 3\n{count} 0 0 0\n").into(),
            ),
            ("text.ply", ply("ascii", count, 0)),
            ("binary.ply", ply("binary_little_endian", count, 0)),
            ("faces.ply", ply("binary_little_endian", 1, count)),
            (
                "corners.ply",
                [
                    ply("binary_little_endian", 1, 1),
                    count.to_le_bytes().into(),
                ]
                .concat(),
            ),
            ("text.pcd", [pcd("ascii"), b"1 2 3\n".into()].concat()),
            ("binary.pcd", [pcd("binary"), vec![0; 12]].concat()),
            (
                "compressed.pcd",
                [
                    pcd("binary_compressed"),
                    [count, count.wrapping_mul(12), 0]
                        .map(u32::to_le_bytes)
                        .concat(),
                ]
                .concat(),
            ),
            ("a.pts", format!("{count}\n1 2 3\n").into()),
            (
                "a.npy",
                [b"\x93NUMPY\x01\x00\x76\x00", npy.as_bytes(), &[0; 12]].concat(),
            ),
            ("a.stl", patched("binary-that-says-solid.stl", 80)),
            ("a.las", patched("map-coordinates.las", 107)),
            ("a.laz", patched("map-coordinates.laz", 247)),
        ] {
            let path = folder.path().join(name);
            fs::write(&path, bytes).unwrap();
            let cause = if name.starts_with("corners") {
                ""
            } else {
                &count.to_string()
            };
            assert_fails(
                crate::limited("ulimit -v 1048576", "info").arg(&path),
                1,
                cause,
            );
        }
    }
}
