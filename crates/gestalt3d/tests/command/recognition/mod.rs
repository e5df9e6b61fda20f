//! The subcommands that use the bundled models.

mod classify;
mod detect;
mod everyday;
mod explain;
mod rooms;
mod saving;
mod scenes;
mod sensors;
mod strays;
mod teach;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use gestalt3d::geometry::{Point, sample_surface};
use gestalt3d::{Cloud, Contents, Mesh, Shape};
use serde_json::Value;

/// Each block is its least corner and its sides.
type Blocks = Vec<(Point, Point)>;

fn mesh(blocks: &Blocks) -> Mesh {
    let corner = |(low, sides): (Point, Point), i: usize| {
        [0, 1, 2].map(|axis| low[axis] + sides[axis] * (i >> axis & 1) as f32)
    };
    let corners = blocks
        .iter()
        .flat_map(|&block| (0..8).map(move |i| corner(block, i)));
    let faces = [
        [0, 1, 3, 2],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 3, 7, 6],
        [0, 2, 6, 4],
        [1, 3, 7, 5],
    ];
    let quads =
        (0..blocks.len() as u32).flat_map(|block| faces.map(|face| face.map(|i| 8 * block + i)));
    let triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Mesh::new(&Vec::from_iter(corners), triangles.collect()).unwrap()
}

fn points(blocks: &Blocks, count: usize) -> Vec<Point> {
    let cloud = sample_surface(&mesh(blocks), count, 1).unwrap();
    cloud
        .points()
        .iter()
        .map(|&point| cloud.to_global(point).map(|x| x as f32))
        .collect()
}

fn table(length: f32, width: f32, height: f32) -> Blocks {
    let legs = [0.0, length - 0.05]
        .into_iter()
        .flat_map(|x| [0.0, width - 0.05].map(|y| ([x, y, 0.0], [0.05, 0.05, height])));
    legs.chain([([0.0, 0.0, height], [length, width, 0.04])])
        .collect()
}

fn chair(side: f32, back: f32) -> Blocks {
    [
        table(side, side, 0.42),
        vec![([0.0, side - 0.04, 0.46], [side, 0.04, back])],
    ]
    .concat()
}

fn bookshelf(width: f32, height: f32) -> Blocks {
    let shelves = (0..6).map(|i| ([0.0, 0.0, height * i as f32 / 5.0], [width, 0.3, 0.02]));
    let sides = [0.0, width].map(|x| ([x, 0.0, 0.0], [0.02, 0.3, height]));
    shelves
        .chain(sides)
        .chain([([0.0, 0.3, 0.0], [width, 0.01, height])])
        .collect()
}

fn save(path: PathBuf, cloud: &Cloud) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    Contents::from(cloud).write(&path).unwrap();
    path
}

fn save_points(path: PathBuf, points: Vec<Point>) -> PathBuf {
    save(path, &Cloud::from_points(points).unwrap())
}

fn read_cloud(path: &Path) -> Cloud {
    match gestalt3d::read(path).unwrap() {
        Shape::Cloud(cloud) => cloud,
        Shape::Mesh(_) => panic!("{path:?} is a mesh"),
    }
}

/// A run's lines of JSON, and its standard error.
#[track_caller]
fn lines(command: &mut Command, status: i32) -> (Vec<Value>, String) {
    let output = command.arg("--json").output().unwrap();
    let notes = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{notes}");
    let printed = String::from_utf8(output.stdout).unwrap();
    (
        printed
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect(),
        notes,
    )
}

fn labels(lines: &[Value]) -> Vec<&str> {
    lines
        .iter()
        .map(|line| line["label"].as_str().unwrap_or("none"))
        .collect()
}

/// A file of `../shared`, if this machine has it.
fn shared(path: &str) -> Option<PathBuf> {
    let found = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared")
        .join(path);
    if !found.exists() {
        assert!(env::var_os("CI").is_none(), "CI needs ../shared/{path}");
        eprintln!("skipped: needs ../shared/{path}");
        return None;
    }
    Some(found)
}
