use gestalt3d_descriptors::pair_features;
use gestalt3d_geometry::{OccupancyGrid, random_rotation, transform};

use crate::clouds::*;
use crate::{outward_normals, placed};

#[test]
fn two_points_give_the_features_worked_by_hand() {
    let normals = [[0.6, 0.8, 0.0], [0.0, -1.0, 0.0]];
    let rows = pair_features(&[[1.0, 0.0, 0.0], [5.0, 0.0, 0.0]], &normals, 40, 1).unwrap();
    let (forth, back) = (
        [2.0, -0.8, 0.6, 0.0, 3.0 / 63.0],
        [2.0, -0.8, 0.0, 0.6, 3.0 / 63.0],
    );
    assert!(rows.iter().all(|row| [forth, back].contains(row)));
    assert!(rows.contains(&forth) && rows.contains(&back));
}

#[test]
fn rows_match_a_plain_twin_and_cover_the_pairs_evenly() {
    let points = lump(12, 1);
    let normals: Vec<_> = cube(12, 2)
        .iter()
        .map(|&n| n.map(|x| x / dot(n, n).sqrt()))
        .collect();
    let grid = OccupancyGrid::new(&points).unwrap();
    let plain = |(i, j): (usize, usize)| {
        let (line, length) = (
            minus(points[j], points[i]),
            distance_squared(points[i], points[j]).sqrt(),
        );
        let trace = grid.trace(&[[grid.cell(points[i]), grid.cell(points[j])]])[0];
        let along = |normal| dot(line, normal).abs() / length;
        let share = f32::from(trace.hits) / f32::from(trace.length);
        [
            length / grid.sphere().radius,
            dot(normals[i], normals[j]),
            along(normals[i]),
            along(normals[j]),
            share,
        ]
    };
    let expected: Vec<_> = (0..144)
        .map(|n| (n / 12, n % 12))
        .filter(|(i, j)| i != j)
        .map(plain)
        .collect();
    let mut draws = [0; 132];
    for row in on_every_path(|| pair_features(&points, &normals, 13_201, 2).unwrap()) {
        let matches = |twin: &[f32; 5]| twin.iter().zip(row).all(|(a, b)| (a - b).abs() < 1e-5);
        draws[expected.iter().position(matches).unwrap()] += 1;
    }
    assert!(
        draws.iter().all(|count| (60..140).contains(count)),
        "{draws:?}"
    );
}

#[test]
fn features_ignore_position_size_and_nearly_rotation() {
    let points = lump(2048, 3);
    let normals = outward_normals(&points);
    let original = pair_features(&points, &normals, 4096, 4).unwrap();
    for (seed, scale) in [(1, 1.0), (2, 0.001), (3, 750.0)] {
        let turned = transform(&normals, random_rotation(seed));
        let rows = pair_features(&placed(&points, seed, scale), &turned, 4096, 4).unwrap();
        let (mut change, mut bias) = (0.0, 0.0);
        for (a, b) in original.iter().zip(&rows) {
            assert!((0..4).all(|column| (a[column] - b[column]).abs() < 1e-3));
            change += (a[4] - b[4]).abs() / 4096.0;
            bias += (a[4] - b[4]) / 4096.0;
        }
        println!("occupancy changes by {change} a pair, and its mean by {bias}");
        assert!(change < 0.08 && bias.abs() < 0.04, "{change}, {bias}");
    }
    let doubled: Vec<_> = points.iter().map(|point| point.map(|x| 2.0 * x)).collect();
    assert_eq!(
        pair_features(&doubled, &normals, 4096, 4).unwrap(),
        original
    );
}

#[test]
fn undefined_normals_and_repeated_points_stay_finite() {
    for points in [cube(3, 1).repeat(9), line(50), lattice(6)] {
        let rows = pair_features(&points, &vec![[f32::NAN; 3]; points.len()], 300, 1).unwrap();
        assert!(
            rows.iter()
                .all(|row| row[0] <= 2.000_01 && row[1..4] == [0.0; 3] && row[4] <= 1.0)
        );
    }
}

#[test]
fn bad_input_is_refused() {
    let points = cube(5, 1);
    assert!(pair_features(&points, &points[1..], 9, 1).is_err());
    assert!(pair_features(&points, &points, usize::MAX, 1).is_err());
    for points in [vec![], vec![[1.0; 3]], vec![[1.0; 3]; 99]] {
        assert!(pair_features(&points, &points, 9, 1).is_err());
    }
}
