use gestalt3d_geometry::{Cloud, Error, Mesh, Point, check_points};

use crate::clouds::{cube, distance_squared};

#[test]
fn a_cloud_near_zero_keeps_its_bits() {
    let points = cube(100, 1);
    let cloud = Cloud::new(&points).unwrap();
    assert_eq!((cloud.origin(), cloud.points()), ([0.0; 3], &points[..]));
}

#[test]
fn map_coordinates_survive_a_far_outlier() {
    let place = |p: Point| {
        [
            5e6 + f64::from(p[0]),
            -4e6 + f64::from(p[1]),
            f64::from(p[2]),
        ]
    };
    let mut positions: Vec<_> = cube(3000, 2).into_iter().map(place).collect();
    positions[0] = [1e12, 0.0, -1e12];
    let cloud = Cloud::new(&positions).unwrap().with_viewpoint(positions[7]);
    for (&point, position) in cloud.points().iter().zip(&positions).skip(1) {
        let restored = cloud.to_global(point);
        assert!((0..3).all(|axis| (restored[axis] - position[axis]).abs() < 1e-6));
    }
    assert_eq!(
        distance_squared(cloud.local_viewpoint(), cloud.points()[7]),
        0.0
    );
}

#[test]
fn every_kind_of_point_gives_the_same_cloud() {
    let cloud = Cloud::new(&[[1.0_f32, 2.0, 3.0]]);
    assert_eq!(Cloud::new(&[[1.0_f64, 2.0, 3.0]]), cloud);
    assert_eq!(
        Cloud::new(&[nalgebra::Point3::new(1.0_f32, 2.0, 3.0)]),
        cloud
    );
    assert_eq!(
        Cloud::new(&[nalgebra::Vector3::new(1.0_f64, 2.0, 3.0)]),
        cloud
    );
}

#[test]
fn bad_points_are_named() {
    let nan = [[0.0; 3], [0.0, f32::NAN, 0.0]];
    assert_eq!(Cloud::new(&nan), Err(Error::NonFinite { index: 1 }));
    assert_eq!(
        Cloud::from_points(nan.to_vec()),
        Err(Error::NonFinite { index: 1 })
    );
    assert_eq!(check_points(&nan), Err(Error::NonFinite { index: 1 }));
    assert_eq!(
        check_points(&[[0.0; 3], [0.0, 0.0, -1e20]]),
        Err(Error::OutOfRange { index: 1 })
    );
    assert_eq!(
        Cloud::new(&[[0.0; 3], [1.0; 3], [1e300; 3]]),
        Err(Error::OutOfRange { index: 2 })
    );
}

#[test]
fn attributes_need_one_entry_a_point() {
    let empty = || Cloud::new(&[] as &[Point]).unwrap();
    assert!(matches!(
        empty().with_normals(vec![[0.0; 3]]),
        Err(Error::LengthMismatch { .. })
    ));
    assert!(matches!(
        empty().with_intensity(vec![0.0]),
        Err(Error::LengthMismatch { .. })
    ));
}

#[test]
fn a_triangle_past_the_vertices_is_named() {
    let error = Mesh::new(&cube(3, 1), vec![[0, 1, 2], [0, 3, 1]]).unwrap_err();
    assert_eq!(
        error,
        Error::MissingVertex {
            triangle: 1,
            vertex: 3,
            vertices: 3
        }
    );
}

#[test]
fn colours_follow_their_points() {
    // Red grows with x and green with y, so a point's colour is known from its place.
    let corners = [[0.0_f32, 0.0, 0.0], [250.0, 0.0, 0.0], [0.0, 250.0, 0.0]];
    let mesh = Mesh::new(&corners, vec![[0, 1, 2]]).unwrap();
    assert!(mesh.clone().with_colors(vec![[0; 3]]).is_err());
    let mesh = mesh.with_colors(vec![[0, 0, 9], [250, 0, 9], [0, 250, 9]]);
    let cloud = gestalt3d_geometry::sample_surface(&mesh.unwrap(), 100, 1).unwrap();
    let cloud = cloud.select(&[70, 3, 41]);
    assert_eq!(cloud.colors().map(<[_]>::len), Some(3));
    for (&point, &color) in cloud.points().iter().zip(cloud.colors().unwrap()) {
        let [x, y, _] = cloud.to_global(point);
        assert_eq!(color, [x.round() as u8, y.round() as u8, 9]);
    }
}
