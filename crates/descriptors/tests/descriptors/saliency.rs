use gestalt3d_descriptors::saliency;
use gestalt3d_geometry::{random_rotation, transform};

use crate::clouds::*;
use crate::{outward_normals, placed};

#[test]
fn a_rare_angle_draws_half_the_attention() {
    // Five far-apart couples. Only the last one's normals differ, other than by sign.
    let points: Vec<_> = (0..10)
        .map(|i| [(i / 2 * 10 + i % 2) as f32, 0.0, 0.0])
        .collect();
    let mut normals = [[0.0, 0.0, 1.0]; 10];
    (normals[0], normals[9]) = ([0.0, 0.0, -1.0], [0.0, 0.6, 0.8]);
    let expected = [0.05, 0.05, 0.05, 0.05, 0.05, 0.05, 0.05, 0.05, 0.3, 0.3];
    assert_eq!(saliency(&points, &normals, 2).unwrap(), expected);
}

#[test]
fn planes_and_undefined_normals_are_uniform() {
    for normal in [[0.0, 0.0, 1.0], [f32::NAN; 3]] {
        assert_eq!(
            saliency(&lattice(8), &[normal; 64], 9).unwrap(),
            [1.0 / 64.0; 64]
        );
    }
    assert_eq!(saliency(&[[0.0; 3]], &[[1.0, 0.0, 0.0]], 9).unwrap(), [1.0]);
    assert_eq!(saliency(&cube(0, 1), &cube(0, 1), 9).unwrap(), []);
}

#[test]
fn saliency_is_a_distribution_that_ignores_placement() {
    let points = lump(1000, 1);
    let normals = outward_normals(&points);
    let original = on_every_path(|| saliency(&points, &normals, 9).unwrap());
    assert!((original.iter().sum::<f32>() - 1.0).abs() < 1e-4);
    assert!(original.iter().all(|&p| p >= 0.0005) && original.iter().any(|&p| p > 0.003));
    let moved = saliency(
        &placed(&points, 2, 30.0),
        &transform(&normals, random_rotation(2)),
        9,
    )
    .unwrap();
    assert!(
        original
            .iter()
            .zip(moved)
            .map(|(a, b)| (a - b).abs())
            .sum::<f32>()
            < 0.005
    );
}
