//! Each kernel's points, lines or keypoints a second, on one thread.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/geometry/clouds.rs"]
mod clouds;

use criterion::Criterion;
use gestalt3d_geometry::*;

use clouds::lump;

mod rate;
use rate::{on_one_thread, rate};

fn preparation(criterion: &mut Criterion) {
    let points = lump(16_384, 1);
    let mesh = Mesh::new(&points, (0..10_000).map(|i| [i, i + 1, i + 2]).collect()).unwrap();
    let matrix = random_rotation(1);
    let mut moved = points.clone();
    rate(criterion, "sample_surface", points.len(), || {
        sample_surface(&mesh, points.len(), 1)
    });
    rate(criterion, "to_unit_sphere", points.len(), || {
        to_unit_sphere(&mut moved)
    });
    rate(criterion, "transform", points.len(), || {
        transform(&points, matrix)
    });
    for (name, continuous) in [("voxelize/binary", false), ("voxelize/continuous", true)] {
        let settings = VoxelSettings {
            matrix,
            continuous,
            ..Default::default()
        };
        rate(criterion, name, points.len(), || {
            voxelize(&points, &settings)
        });
    }
}

/// Trees are built anew in each run. kiddo is the peer that the batched search has to beat.
fn searches(criterion: &mut Criterion) {
    let points = lump(100_000, 1);
    let keypoints = &points[..2000];
    rate(criterion, "nearest/batched", points.len(), || {
        nearest_neighbors(&points, 10)
    });
    rate(criterion, "nearest/kiddo", points.len(), || {
        let search = NeighborSearch::new(&points).unwrap();
        points
            .iter()
            .map(|&point| search.nearest(point, 10).len())
            .sum::<usize>()
    });
    rate(criterion, "within/batched", keypoints.len(), || {
        let tree = tree::Tree::new(&points).unwrap();
        tree.map_neighborhoods(keypoints, 0.1, 0, |found, _, count| *count = found.len())
    });
    rate(criterion, "within/kiddo", keypoints.len(), || {
        let search = NeighborSearch::new(&points).unwrap();
        keypoints
            .iter()
            .map(|&point| search.within(point, 0.1).len())
            .sum::<usize>()
    });
    rate(criterion, "local_frames", keypoints.len(), || {
        local_frames(&points, keypoints, 0.1)
    });
    for set in InstructionSet::available() {
        set.select().unwrap();
        let normals = || estimate_normals(&points, 10, Facing::AwayFrom([0.0; 3]));
        rate(
            criterion,
            &format!("estimate_normals/{set:?}"),
            points.len(),
            normals,
        );
    }
    InstructionSet::available()
        .next()
        .unwrap()
        .select()
        .unwrap();
}

fn occupancy(criterion: &mut Criterion) {
    let points = lump(2048, 1);
    let grid = OccupancyGrid::new(&points).unwrap();
    let lines: Vec<_> = points
        .windows(2)
        .map(|ends| [grid.cell(ends[0]), grid.cell(ends[1])])
        .collect();
    rate(criterion, "occupancy_grid", points.len(), || {
        OccupancyGrid::new(&points)
    });
    rate(criterion, "trace", lines.len(), || grid.trace(&lines));
}

fn main() {
    on_one_thread(&[preparation, searches, occupancy]);
}
