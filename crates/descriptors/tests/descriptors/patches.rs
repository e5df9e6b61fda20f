use std::collections::HashSet;

use gestalt3d_descriptors::{Error, sample_patches};
use gestalt3d_geometry::Point;

use crate::clouds::*;
use crate::placed;

fn same_set(a: &[Point], b: &[Point]) -> bool {
    let within = |a: &[Point], b: &[Point]| {
        a.iter()
            .all(|&p| b.iter().any(|&q| distance_squared(p, q) < 1e-6))
    };
    within(a, b) && within(b, a)
}

#[test]
fn patches_are_the_nearest_points_and_respect_exclusions() {
    // Few patches are found by brute force, and many through a tree.
    for (total, count) in [(500, 60), (5000, 400)] {
        let points = lump(total, 1);
        let patches =
            on_every_path(|| sample_patches(&points, &vec![1.0; total], count, 20, 2).unwrap());
        let mut excluded = HashSet::new();
        let mut clearings = 0;
        for (&center, patch) in patches.centers.iter().zip(patches.points.chunks(20)) {
            if excluded.len() == total {
                excluded.clear();
                clearings += 1;
            }
            assert!(!excluded.contains(&(center as usize)));
            let nearest = by_distance(&points, points[center as usize]);
            excluded.extend(nearest[..40].iter().copied());
            for (row, &index) in by_distance(patch, [0.0; 3]).into_iter().zip(&nearest) {
                let expected = distance_squared(points[index], points[center as usize]);
                assert!((dot(patch[row], patch[row]) - expected).abs() < 1e-6);
            }
        }
        assert!(clearings > 0);
    }
}

#[test]
fn centres_follow_the_weights() {
    // Each patch excludes the whole cloud, so every draw is afresh.
    let patches = sample_patches(&cube(3, 1), &[2.0, 0.0, 6.0], 4000, 2, 1).unwrap();
    let draws = |center| {
        patches
            .centers
            .iter()
            .filter(|&&drawn| drawn == center)
            .count()
    };
    assert!(draws(1) == 0 && (900..1100).contains(&draws(0)));
}

#[test]
fn patches_ignore_placement_even_on_flat_faces() {
    let onto_box = |p: Point| p.map(|x| x / p.iter().fold(0.0, |most, x| x.abs().max(most)));
    for points in [
        lump(2048, 3),
        cube(2048, 3).into_iter().map(onto_box).collect(),
    ] {
        let sample = |points: &[Point]| sample_patches(points, &[1.0; 2048], 200, 32, 4).unwrap();
        let (original, moved) = (sample(&points), sample(&placed(&points, 5, 1.0)));
        assert_eq!(original.centers, moved.centers);
        let pairs = original.points.chunks(32).zip(moved.points.chunks(32));
        assert_eq!(pairs.filter(|(a, b)| same_set(a, b)).count(), 200);
    }
}

#[test]
fn degenerate_clouds_give_finite_patches() {
    for points in [
        cube(1, 1),
        cube(2, 1),
        cube(5, 1),
        line(90),
        lattice(9),
        vec![[3.0; 3]; 90],
    ] {
        let patches =
            on_every_path(|| sample_patches(&points, &vec![1.0; points.len()], 7, 16, 1).unwrap());
        assert_eq!((patches.centers.len(), patches.points.len()), (7, 7 * 16));
        assert!(patches.points.as_flattened().iter().all(|x| x.is_finite()));
    }
    let couple = sample_patches(&[[0.0; 3], [0.0, 2.0, 0.0]], &[1.0, 0.0], 1, 4, 1)
        .unwrap()
        .points;
    assert_eq!(
        couple.iter().map(|&p| dot(p, p)).collect::<Vec<_>>(),
        [0.0, 4.0, 0.0, 4.0]
    );
}

#[test]
fn bad_input_is_refused() {
    let sample =
        |weights: &[f32], count, size| sample_patches(&cube(2, 1), weights, count, size, 1);
    assert_eq!(
        sample(&[1.0, f32::NAN], 1, 4),
        Err(Error::Weight { index: 1 })
    );
    assert_eq!(sample(&[-1.0, 1.0], 1, 4), Err(Error::Weight { index: 0 }));
    assert_eq!(sample(&[0.0, 0.0], 1, 4), Err(Error::NoWeight));
    for (count, size) in [(1, 0), (usize::MAX, 4), (4, usize::MAX)] {
        assert!(matches!(
            sample(&[1.0, 1.0], count, size),
            Err(Error::Geometry(_))
        ));
    }
    assert!(sample(&[1.0], 1, 4).is_err());
}
