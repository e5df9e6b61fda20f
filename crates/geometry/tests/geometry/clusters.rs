use std::collections::{BTreeMap, BTreeSet};

use gestalt3d_geometry::{Point, downsample, euclidean_clusters, point_spacing, remove_outliers};

use crate::clouds::{cube, distance_squared, lattice};

fn flooded(points: &[Point], tolerance: f32) -> BTreeSet<Vec<u32>> {
    let (mut free, mut clusters) = (Vec::from_iter(0..points.len() as u32), BTreeSet::new());
    while let Some(seed) = free.pop() {
        let (mut cluster, mut next) = (vec![seed], 0);
        while let Some(&member) = cluster.get(next) {
            let gap =
                |other: u32| distance_squared(points[member as usize], points[other as usize]);
            cluster.extend(free.extract_if(.., |other| gap(*other) <= tolerance * tolerance));
            next += 1;
        }
        cluster.sort();
        clusters.insert(cluster);
    }
    clusters
}

#[test]
fn clusters_match_a_flood_fill() {
    // Crowded clumps take the path that halves a cell.
    let clump = |(center, seed): (Point, u64)| {
        cube(80, seed)
            .into_iter()
            .map(move |p| [0, 1, 2].map(|i| center[i] + 0.02 * p[i]))
    };
    let clumps = Vec::from_iter(cube(25, 1).into_iter().zip(0..).flat_map(clump));
    for (points, tolerances) in [
        (cube(1500, 0), [0.05, 0.14, 0.2]),
        (clumps, [0.3, 0.45, 0.6]),
        (lattice(12), [0.99, 1.0, 3.0]),
    ] {
        for tolerance in tolerances {
            let clusters = euclidean_clusters(&points, tolerance).unwrap();
            assert!(clusters.is_sorted_by(|a, b| a.len() >= b.len()));
            assert_eq!(BTreeSet::from_iter(clusters), flooded(&points, tolerance));
        }
    }
}

#[test]
fn downsampling_gives_each_cell_s_centroid() {
    let points = cube(3000, 3);
    let mut cells = BTreeMap::<_, Vec<usize>>::new();
    for (index, point) in points.iter().enumerate() {
        cells
            .entry(point.map(|x| (4.0 * x).floor() as i32))
            .or_default()
            .push(index);
    }
    let voxels = downsample(&points, 0.25).unwrap();
    assert_eq!(voxels.points.len(), cells.len());
    for members in cells.values() {
        let mean = [0, 1, 2].map(|axis| {
            members.iter().map(|&i| points[i][axis]).sum::<f32>() / members.len() as f32
        });
        let is_at_mean =
            |&i: &usize| distance_squared(voxels.points[voxels.owners[i] as usize], mean) < 1e-12;
        assert!(members.iter().all(is_at_mean));
    }
}

#[test]
fn outliers_are_the_points_with_too_few_neighbours() {
    let points = cube(1000, 4);
    let others = |i: u32| {
        points
            .iter()
            .filter(|&&p| distance_squared(p, points[i as usize]) <= 0.04)
            .count()
            - 1
    };
    let expected = Vec::from_iter((0..1000).filter(|&i| others(i) >= 3));
    assert!((200..900).contains(&expected.len()));
    assert_eq!(remove_outliers(&points, 0.2, 3).unwrap(), expected);
}

#[test]
fn a_lattice_s_spacing_is_its_step_at_any_size() {
    for side in [30, 400] {
        assert!((point_spacing(&lattice(side), 0).unwrap() - 1.0).abs() < 0.15);
    }
    assert!(point_spacing(&[[1.0; 3]; 50], 0).is_err());
}

#[test]
fn bad_lengths_and_points_are_errors() {
    for length in [0.0, -1.0, f32::NAN, 1e-30] {
        assert!(downsample(&cube(5, 0), length).is_err(), "{length}");
        assert!(euclidean_clusters(&cube(5, 0), length).is_err(), "{length}");
    }
    assert!(euclidean_clusters(&[[f32::NAN; 3]], 1.0).is_err());
    assert!(euclidean_clusters(&[], 1.0).unwrap().is_empty());
}
