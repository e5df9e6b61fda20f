use gestalt3d_geometry::{Error, Facing, Point, estimate_normals};
use nalgebra::{Matrix3, Vector3};

use crate::clouds::*;

const ABOVE: Facing = Facing::Toward([0.0, 0.0, 9.0]);

fn plain_normal(points: &[Point], center: Point, k: usize) -> Point {
    let nearest = by_distance(points, center);
    let nearest: Vec<_> = nearest[..k]
        .iter()
        .map(|&i| Vector3::from(points[i]).cast::<f64>())
        .collect();
    let mean = nearest.iter().sum::<Vector3<f64>>() / k as f64;
    let covariance: Matrix3<f64> = nearest
        .iter()
        .map(|p| (p - mean) * (p - mean).transpose())
        .sum();
    let eigen = covariance.symmetric_eigen();
    let normal: Point = eigen
        .eigenvectors
        .column(eigen.eigenvalues.imin())
        .into_owned()
        .cast()
        .into();
    normal.map(|x| x * dot(normal, center).signum())
}

#[test]
fn normals_match_a_plain_eigen_decomposition() {
    let points = lump(700, 1);
    for k in [5, 10, 40] {
        let normals =
            on_every_path(|| estimate_normals(&points, k, Facing::AwayFrom([0.0; 3])).unwrap());
        for (&point, normal) in points.iter().zip(normals) {
            assert!(distance_squared(normal, plain_normal(&points, point, k)) < 1e-7);
        }
    }
}

#[test]
fn a_plane_faces_the_side_asked_for_at_any_scale() {
    for scale in [1e-9, 1.0, 1e12] {
        let points: Vec<Point> = lattice(9).iter().map(|p| p.map(|x| x * scale)).collect();
        for (facing, z) in [(ABOVE, 1.0), (Facing::AwayFrom([0.0, 0.0, 9.0]), -1.0)] {
            let normals = estimate_normals(&points, 9, facing).unwrap();
            assert!(
                normals
                    .iter()
                    .all(|&normal| distance_squared(normal, [0.0, 0.0, z]) < 1e-12)
            );
        }
    }
}

#[test]
fn points_that_span_no_plane_have_no_normal() {
    for points in [
        vec![],
        cube(1, 1),
        cube(2, 1),
        line(500),
        vec![[2.0; 3]; 200_000],
    ] {
        let normals = estimate_normals(&points, 10, ABOVE).unwrap();
        assert_eq!(normals.len(), points.len());
        assert!(
            normals.as_flattened().iter().all(|x| x.is_nan()),
            "{} points",
            points.len()
        );
    }
}

#[test]
fn a_far_outlier_changes_no_other_normal() {
    let points = lump(2000, 2);
    let alone = estimate_normals(&points, 10, ABOVE).unwrap();
    let with = estimate_normals(&[points, vec![[1e12, -1e12, 1e9]]].concat(), 10, ABOVE).unwrap();
    assert!(
        alone
            .iter()
            .zip(&with)
            .all(|(&a, &b)| distance_squared(a, b) < 1e-8)
    );
    assert!(with[2000][0].is_nan());
}

#[test]
fn bad_settings_are_refused() {
    for k in [2, 1025] {
        assert!(matches!(
            estimate_normals(&cube(9, 1), k, ABOVE),
            Err(Error::Count { .. })
        ));
    }
    let nowhere = Facing::Toward([f32::NAN; 3]);
    assert!(matches!(
        estimate_normals(&cube(9, 1), 5, nowhere),
        Err(Error::Setting { .. })
    ));
}
