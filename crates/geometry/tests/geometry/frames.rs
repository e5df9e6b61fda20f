use gestalt3d_geometry::{Error, Frame, Point, local_frames, random_rotation, transform};
use nalgebra::{Matrix3, Vector3};

use crate::clouds::*;

fn plain_frame(points: &[Point], keypoint: Point, radius: f64) -> Option<Frame> {
    let offset = |i: usize| Vector3::from(minus(points[i], keypoint)).cast::<f64>();
    let offsets = by_distance(points, keypoint).into_iter().map(offset);
    let offsets: Vec<_> = offsets
        .filter(|v| v.norm() > 0.0 && v.norm() < radius)
        .collect();
    offsets.get(4)?;
    let covariance: Matrix3<f64> = offsets
        .iter()
        .map(|v| (radius - v.norm()) * v * v.transpose())
        .sum();
    let eigen = covariance.symmetric_eigen();
    let [x, z] = [eigen.eigenvalues.imax(), eigen.eigenvalues.imin()].map(|column| {
        let axis = eigen.eigenvectors.column(column).into_owned();
        let votes =
            |voters: &[Vector3<f64>]| voters.iter().map(|v| v.dot(&axis).signum()).sum::<f64>();
        let middle = offsets.len() / 2;
        axis * (votes(&offsets) + 0.1 * votes(&offsets[middle - 2..=middle + 2])).signum()
    });
    Some([x, z.cross(&x), z].map(|axis| axis.cast().into()))
}

fn agree(a: Frame, b: Frame) -> bool {
    a.into_iter()
        .zip(b)
        .all(|(a, b)| distance_squared(a, b) < 1e-6)
}

#[test]
fn frames_match_a_plain_twin() {
    let points = [lump(5000, 1), lump(50, 1)].concat();
    let keypoints = [&points[..150], &cube(150, 2)].concat();
    let frames = on_every_path(|| local_frames(&points, &keypoints, 0.25).unwrap());
    assert!(frames.iter().any(|frame| frame[0][0].is_nan()));
    for (&keypoint, frame) in keypoints.iter().zip(frames) {
        match plain_frame(&points, keypoint, 0.25) {
            Some(expected) => assert!(agree(frame, expected), "at {keypoint:?}"),
            None => assert!(frame.as_flattened().iter().all(|x| x.is_nan())),
        }
    }
}

#[test]
fn rows_keep_their_order_in_a_large_cloud() {
    let points = lump(300_000, 5);
    let frames = local_frames(&points, &points[..50], 0.03).unwrap();
    for row in [0, 21, 49] {
        assert!(agree(
            frames[row],
            plain_frame(&points, points[row], 0.03).unwrap()
        ));
    }
}

#[test]
fn frames_turn_with_the_cloud() {
    let (points, rotation) = (lump(2000, 3), random_rotation(4));
    let turned = transform(&points, rotation);
    let before = local_frames(&points, &points[..100], 0.3).unwrap();
    let after = local_frames(&turned, &turned[..100], 0.3).unwrap();
    for (before, after) in before.into_iter().zip(after) {
        assert!(agree(
            transform(&before, rotation).try_into().unwrap(),
            after
        ));
    }
}

#[test]
fn planes_and_lines_have_orthonormal_frames() {
    for (points, axis, along) in [
        (lattice(9), 2, [0.0, 0.0, 1.0]),
        (line(81), 0, [0.381, -0.889, 0.254]),
    ] {
        for frame in on_every_path(|| local_frames(&points, &points, 4.5).unwrap()) {
            let matrix = Matrix3::from(frame);
            assert!((matrix * matrix.transpose()).is_identity(1e-5) && matrix.determinant() > 0.0);
            assert!(dot(frame[axis], along).abs() > 0.999);
        }
    }
}

#[test]
fn under_five_neighbours_give_no_frame() {
    let keypoints = [[0.5; 3], [f32::NAN; 3], [1e30; 3]];
    for points in [
        vec![],
        cube(1, 1),
        cube(2, 1),
        [cube(4, 1), vec![[0.5; 3]; 999]].concat(),
    ] {
        let frames = local_frames(&points, &keypoints, 9.0).unwrap();
        assert!(
            frames.len() == 3
                && frames
                    .as_flattened()
                    .as_flattened()
                    .iter()
                    .all(|x| x.is_nan())
        );
    }
    assert!(local_frames(&cube(5, 1), &keypoints, 9.0).unwrap()[0][0][0].is_finite());
}

#[test]
fn senseless_radii_are_refused() {
    let points = cube(110_000, 1);
    for radius in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            local_frames(&points[..9], &points[..9], radius),
            Err(Error::Setting { .. })
        ));
    }
    let error = Error::RadiusTooLarge {
        keypoints: 110_000,
        neighbors: 109_999,
    };
    assert_eq!(local_frames(&points, &points, 1e6), Err(error));
    assert!(local_frames(&points, &points, 0.01).is_ok());
    let repeated = vec![[0.5_f32; 3]; 110_000];
    assert!(local_frames(&repeated, &repeated, 1e6).is_ok());
}
