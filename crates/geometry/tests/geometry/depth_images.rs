use std::f32::consts::FRAC_PI_2;

use gestalt3d_geometry::{Camera, DepthImage, Error, Mesh, Placement};
use nalgebra::{Matrix3, Vector3};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Faces the unmoved camera, at depth `z`.
fn square(half: f64, z: f64) -> Mesh {
    let corners = [
        [-half, -half, z],
        [half, -half, z],
        [half, half, z],
        [-half, half, z],
    ];
    Mesh::new(&corners, vec![[0, 1, 2], [0, 3, 2]]).unwrap()
}

fn render(camera: Camera, meshes: &[Mesh]) -> DepthImage {
    let mut image = DepthImage::new(camera).unwrap();
    for (mesh, label) in meshes.iter().zip(0..) {
        image.draw(mesh, &Placement::IDENTITY, label).unwrap();
    }
    image
}

/// How many `direction`s from `eye` a ray meets a triangle.
fn cast(eye: Vector3<f64>, direction: Vector3<f64>, corners: &[[f32; 3]; 3]) -> Option<f64> {
    let [a, b, c] = corners.map(|corner| Vector3::from(corner.map(f64::from)));
    let found = Matrix3::from_columns(&[b - a, c - a, -direction]).try_inverse()? * (eye - a);
    (found.min() >= 0.0 && found.x + found.y <= 1.0).then_some(found.z)
}

#[test]
fn the_buffer_agrees_with_casting_rays_among_triangles_all_around() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut hits = 0;
    for _ in 0..20 {
        let mut point = || [(); 3].map(|()| random.random_range(-1.0f32..1.0));
        let (eye, target) = (point().map(f64::from), point().map(f64::from));
        let triangles = [(); 12].map(|()| [point(), point(), point()]);
        let meshes = triangles.map(|corners| Mesh::new(&corners, vec![[0, 1, 2]]).unwrap());
        let camera = Camera::KINECT.binned(20).looking(eye, target).unwrap();
        let image = render(camera, &meshes);

        let mut labels = image.hits().map(|hit| hit.label);
        for (index, &depth) in image.depths().iter().enumerate() {
            let ahead = Vector3::from(camera.back_project([index % 32, index / 32], 1.0));
            let meet = |(corners, label)| {
                Some((
                    cast(eye.into(), ahead - Vector3::from(eye), corners)?,
                    label,
                ))
            };
            let met = triangles.iter().zip(0..).filter_map(meet);
            match met.min_by(|a, b| a.0.total_cmp(&b.0)) {
                None => assert_eq!(depth, f32::INFINITY),
                Some((expected, label)) => {
                    assert!((f64::from(depth) - expected).abs() < 1e-5);
                    assert_eq!(labels.next(), Some(label));
                    hits += 1;
                }
            }
        }
    }
    assert!(hits > 5_000, "{hits}");
}

#[test]
fn a_square_covers_its_pixels_without_a_crack_along_its_diagonal() {
    // 0.4 m at 2.1 m is 100 pixels at a focal length of 525. The diagonal runs through pixels' centres.
    let image = render(Camera::KINECT, &[square(9.0, 3.0), square(0.2, 2.1)]);
    let near = Vec::from_iter(image.hits().filter(|hit| hit.label == 1));
    assert_eq!((image.hits().count(), near.len()), (640 * 480, 100 * 100));
    assert_eq!(near[0].pixel, [270, 190]);
    assert!((Vector3::from(near[0].position) - Vector3::new(-0.198, -0.198, 2.1)).norm() < 1e-6);
}

#[test]
fn a_camera_in_map_coordinates_sees_east_to_its_right_and_the_sky_above() {
    let eye = [500_000.0, 5_400_000.0, 200.0];
    let camera = Camera::KINECT
        .binned(4)
        .looking(eye, [eye[0], eye[1] + 1.0, eye[2]])
        .unwrap();
    let wall = Placement {
        matrix: [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]],
        offset: eye,
    };
    let mut image = DepthImage::new(camera).unwrap();
    image.draw(&square(9.0, 1.3125), &wall, 0).unwrap();
    let cloud = image.cloud().unwrap();
    assert_eq!((cloud.len(), cloud.viewpoint()), (160 * 120, Some(eye)));
    // At this depth a pixel is 1 cm wide.
    let top_right = Vector3::from(cloud.to_global(cloud.points()[159])) - Vector3::from(eye);
    assert!((top_right - Vector3::new(0.795, 1.3125, 0.595)).norm() < 1e-4);
}

#[test]
fn noise_grows_with_the_square_of_the_depth() {
    for (depth, expected) in [(1.0, 0.002), (3.0, 0.018)] {
        let mut image = render(Camera::KINECT.binned(4), &[square(9.0, depth.into())]);
        image.add_noise(0.002, 1).unwrap();
        let squares = image.depths().iter().map(|noisy| (noisy - depth).powi(2));
        let deviation = (squares.sum::<f32>() / (160.0 * 120.0)).sqrt();
        assert!((deviation / expected - 1.0).abs() < 0.03, "{deviation}");
    }
}

#[test]
fn a_mesh_stands_by_its_surface_and_not_by_stray_vertices() {
    let vertices = [
        [10.0, 0.0, 5.0],
        [14.0, 0.0, 5.0],
        [10.0, 2.0, 6.0],
        [99.0f32; 3],
    ];
    let mesh = Mesh::new(&vertices, vec![[0, 1, 2], [0, 3, 3]]).unwrap();
    let (placement, sides) = Placement::standing(&mesh, 2.0, FRAC_PI_2, [0.0, 3.0, -1.0]).unwrap();
    assert_eq!(sides, [2.0, 1.0, 0.5]);
    let corner = Vector3::from(placement.apply([14.0, 0.0, 5.0]));
    assert!((corner - Vector3::new(0.5, 4.0, -1.0)).norm() < 1e-6);

    let line = Mesh::new(&vertices, vec![[0, 3, 3]]).unwrap();
    assert_eq!(
        Placement::standing(&line, 1.0, 0.0, [0.0; 3]),
        Err(Error::NoArea)
    );
}

#[test]
fn senseless_settings_are_refused() {
    let kinect = Camera::KINECT;
    let flat = Placement {
        matrix: [[1.0; 3]; 3],
        ..Placement::IDENTITY
    };
    let cameras = [
        kinect.binned(0),
        kinect.binned(481),
        Camera {
            size: [usize::MAX; 2],
            ..kinect
        },
        Camera {
            focal: [0.0; 2],
            ..kinect
        },
        Camera {
            center: [f64::NAN; 2],
            ..kinect
        },
        Camera {
            pose: flat,
            ..kinect
        },
    ];
    assert!(
        cameras
            .iter()
            .all(|&camera| DepthImage::new(camera).is_err())
    );
    assert!(kinect.looking([1.0; 3], [1.0; 3]).is_err());

    let mut image = DepthImage::new(kinect.looking([0.0, 0.0, 2.0], [0.0; 3]).unwrap()).unwrap();
    let lost = Placement {
        offset: [f64::NAN; 3],
        ..Placement::IDENTITY
    };
    assert!(image.draw(&square(1.0, 0.0), &lost, 0).is_err());
    assert!(image.add_noise(-1.0, 0).is_err());
}
