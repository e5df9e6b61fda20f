//! Real files from `../shared/samples`. Without that folder these tests skip, except in CI.

use std::fs;
use std::path::{Path, PathBuf};

use gestalt3d_formats::{Contents, ReadOptions};

use crate::points;

fn samples() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/samples");
    if !folder.is_dir() {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI needs {}",
            folder.display()
        );
        eprintln!("skipped: {} is missing", folder.display());
        return None;
    }
    Some(folder)
}

fn read(path: &Path) -> Contents {
    Contents::read(path, &ReadOptions::default()).unwrap()
}

#[test]
fn counts_are_those_of_open3d() {
    let Some(folder) = samples() else { return };
    for (name, points, triangles, dropped, normals) in [
        ("pcl/bun0.pcd", 397, 0, 0, true),
        ("pcl/car6.pcd", 10_031, 0, 0, false),
        ("pcl/colored_cloud.pcd", 1_000, 0, 0, true),
        ("pcl/cturtle.pcd", 167_198, 0, 0, false),
        ("pcl/cube.ply", 24, 12, 0, false),
        ("pcl/lamppost.pcd", 1_771, 0, 0, false),
        ("pcl/milk.pcd", 13_704, 0, 0, false),
        (
            "pcl/milk_cartoon_all_small_clorox.pcd",
            241_407,
            0,
            65_793,
            false,
        ),
        ("modelnet/bathtub_0001.off", 3_514, 3_546, 0, false),
        ("modelnet/chair_0890.off", 1_658, 2_996, 0, false),
        ("modelnet/monitor_0466.off", 255, 138, 0, false),
        ("modelnet/table_0394.off", 576, 400, 0, false),
        ("modelnet/toilet_0346.off", 2_008, 2_838, 0, false),
    ] {
        let contents = read(&folder.join(name));
        let found = (
            contents.positions().len(),
            contents.triangles().len(),
            contents.dropped(),
            contents.normals().is_some(),
        );
        assert_eq!(found, (points, triangles, dropped, normals), "{name}");
    }
}

#[test]
fn a_kitti_scan_is_its_floats() {
    let Some(folder) = samples() else { return };
    let path = folder.join("kitti/000001.bin");
    let floats: Vec<f32> = fs::read(&path)
        .unwrap()
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect();
    let (expected, intensity): (Vec<_>, Vec<_>) = floats
        .as_chunks()
        .0
        .iter()
        .map(|&[x, y, z, i]| ([x, y, z].map(f64::from), i))
        .unzip();
    let contents = read(&path);
    assert!(points(&contents) == expected && contents.intensity() == Some(&intensity));
}

#[test]
fn sydney_has_its_coordinates_in_columns_4_to_6() {
    let Some(folder) = samples() else { return };
    for name in ["sydney/car.77.10974.csv", "sydney/pedestrian.151.10974.csv"] {
        let text = fs::read_to_string(folder.join(name)).unwrap();
        let point = |line: &str| {
            [3, 4, 5].map(|column| line.split(',').nth(column).unwrap().parse().unwrap())
        };
        assert_eq!(
            points(&read(&folder.join(name))),
            text.lines().map(point).collect::<Vec<[f64; 3]>>()
        );
    }
}

#[test]
fn sunrgbd_frames_are_rooms_in_metres() {
    let Some(folder) = samples() else { return };
    for (name, pixels) in [
        ("img_0063/depth/img_0063_abs.png", 561 * 427),
        (
            "2014-12-18_11-31-54_260595134347/depth/0000144.png",
            730 * 530,
        ),
    ] {
        let contents = read(&folder.join("sunrgbd").join(name));
        let (min, max) = contents.bounds();
        assert_eq!(contents.positions().len() + contents.dropped(), pixels);
        assert!(
            min[2] > 0.5 && max[2] < 4.0,
            "{name}: depths from {} to {}",
            min[2],
            max[2]
        );
    }
}
