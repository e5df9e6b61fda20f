use std::collections::{BTreeMap, BTreeSet};

use gestalt3d_geometry::{
    Error, Point, downsample, downsample_f64, euclidean_clusters, point_spacing, remove_outliers,
};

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
fn threads_join_their_clusters() {
    let points = cube(7000, 7);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build();
    let clusters = pool.unwrap().install(|| euclidean_clusters(&points, 0.095));
    let expected = flooded(&points, 0.095);
    assert!((100..2000).contains(&expected.len()));
    assert_eq!(BTreeSet::from_iter(clusters.unwrap()), expected);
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
fn a_far_point_changes_no_other_cell() {
    // It makes the grid too large for a table of every cell.
    let mut points = cube(1000, 5);
    let near = downsample(&points, 0.25).unwrap();
    points.push([3e6, -2e7, 1e8]);
    let all = downsample(&points, 0.25).unwrap();
    assert_eq!(all.points, [&near.points[..], &points[1000..]].concat());
    assert_eq!(all.owners[..1000], near.owners);
    points.insert(7, [0.0, -3e8, 0.0]);
    assert_eq!(
        downsample(&points, 0.25),
        Err(Error::OutOfRange { index: 7 })
    );
}

#[test]
fn map_coordinates_share_the_grid() {
    let points = cube(1000, 6);
    let near = downsample(&points, 0.25).unwrap();
    // The cells' numbers pass 2³¹ within the cloud along x, and 2³² along y.
    let shift = [2_f64.powi(29), -(2_f64.powi(30)), 200.0];
    let placed = |point: &Point| [0, 1, 2].map(|axis| f64::from(point[axis]) + shift[axis]);
    let far = downsample_f64(&Vec::from_iter(points.iter().map(placed)), 0.25).unwrap();
    assert_eq!(far.owners, near.owners);
    for (found, expected) in far.points.iter().zip(near.points.iter().map(placed)) {
        assert!((0..3).all(|axis| (found[axis] - expected[axis]).abs() < 1e-5));
    }
    assert!(downsample_f64(&[[0.0; 3], [1e9, 0.0, 0.0]], 0.25).is_err());
    assert!(downsample_f64(&[[f64::NAN; 3]], 0.25).is_err());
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
