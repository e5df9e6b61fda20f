use gestalt3d_geometry::{
    Error, Sphere, random_rotation, rotation_about_z, to_unit_sphere, transform,
};
use nalgebra::Matrix3;

use crate::clouds::*;

#[test]
fn the_unit_sphere_is_about_the_centroid() {
    let mut points = [[1.0, 5.0, 0.0], [1.0, 5.0, 0.0], [7.0, 5.0, 0.0]].repeat(11);
    assert_eq!(
        to_unit_sphere(&mut points),
        Ok(Sphere {
            center: [3.0, 5.0, 0.0],
            radius: 4.0
        })
    );
    assert_eq!(
        points,
        [[-0.5, 0.0, 0.0], [-0.5, 0.0, 0.0], [1.0, 0.0, 0.0]].repeat(11)
    );
    on_every_path(|| Sphere::around(&lump(1001, 1)).unwrap());
}

#[test]
fn no_extent_cannot_be_scaled() {
    for count in [0, 1, 1000] {
        assert_eq!(
            to_unit_sphere(&mut vec![[0.1, 0.7, 1e5]; count]),
            Err(Error::NoExtent)
        );
    }
}

#[test]
fn matrices_are_row_major() {
    let matrix = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
    assert_eq!(
        on_every_path(|| transform(&[[1.0, 0.0, 2.0]; 50], matrix)),
        [[7.0, 16.0, 25.0]; 50]
    );
    let turned = transform(
        &[[1.0, 0.0, 2.0]],
        rotation_about_z(std::f32::consts::FRAC_PI_2),
    );
    assert!(distance_squared(turned[0], [0.0, 1.0, 2.0]) < 1e-12);
}

#[test]
fn random_rotations_are_proper_and_uniform() {
    // Under uniform rotations every entry is uniform from -1 to 1.
    let mut quarters = [[0; 4]; 9];
    for seed in 0..4000 {
        let matrix = Matrix3::from(random_rotation(seed));
        assert!((matrix * matrix.transpose()).is_identity(1e-6) && matrix.determinant() > 0.0);
        for (quarters, entry) in quarters.iter_mut().zip(&matrix) {
            quarters[((entry + 1.0) * 1.99999) as usize] += 1;
        }
    }
    assert!(
        quarters
            .as_flattened()
            .iter()
            .all(|count| (890..1110).contains(count)),
        "{quarters:?}"
    );
}
