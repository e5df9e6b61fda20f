//! Shapes of known symmetry, turned by known angles.

use std::f32::consts::{PI, TAU};

use gestalt3d_descriptors::{Error, align};
use gestalt3d_geometry::{Point, rotation_about_z, transform};

use crate::clouds::{cube, line, on_every_path};

/// Makes a point of a surface from a random one in the cube.
type Surface = fn(Point) -> Point;

/// A seat with a back at +y, which is its own mirror image along x.
fn seat([x, y, z]: Point) -> Point {
    if z > 0.0 {
        [x, 1.0, 1.0 + y]
    } else {
        [x, y, 0.0]
    }
}

fn square_box(point: Point) -> Point {
    let farthest = point.iter().fold(0.0_f32, |most, x| most.max(x.abs()));
    point.map(|x| x / farthest)
}

fn long_box(point: Point) -> Point {
    let [x, y, z] = square_box(point);
    [x, 2.0 * y, z]
}

fn tube([around, _, z]: Point) -> Point {
    [(PI * around).cos(), (PI * around).sin(), z]
}

fn turn(object: usize) -> f32 {
    (0.7 + 2.4 * object as f32) % TAU
}

/// Samples of a surface, each with its own height, turn, size and place.
fn class(surface: Surface, objects: usize, points: usize) -> Vec<Vec<Point>> {
    let object = |i: usize| {
        let sample = Vec::from_iter(cube(points, i as u64).into_iter().map(surface));
        let (height, size) = (1.0 + 0.1 * (i % 4) as f32, [0.001, 1.0, 500.0][i % 3]);
        let place = |[x, y, z]: Point| [x + 9.0, y - i as f32, z * height].map(|x| x * size);
        Vec::from_iter(
            transform(&sample, rotation_about_z(turn(i)))
                .into_iter()
                .map(place),
        )
    };
    (0..objects).map(object).collect()
}

/// The seats' headings are their turns, or all are half a turn from them.
fn assert_recovered(headings: &[f32], degrees: f32) {
    let side = (headings[0] - turn(0)).cos().signum();
    for (i, heading) in headings.iter().enumerate() {
        assert!((0.0..TAU).contains(heading));
        let cosine = side * (heading - turn(i)).cos();
        assert!(cosine > degrees.to_radians().cos(), "object {i}: {heading}");
    }
}

#[test]
fn headings_are_measured_from_the_mirror_plane() {
    // The largest class has more objects than are compared pair by pair.
    for (objects, points, degrees) in [(1, 100_000, 3.0), (2, 2000, 4.0), (200, 400, 10.0)] {
        let found = align(&class(seat, objects, points), 12).unwrap();
        assert_eq!((found.headings.len(), found.orientations), (objects, 12));
        assert_recovered(&found.headings, degrees);
    }
}

#[test]
fn orientation_counts_follow_the_symmetry_and_divide_the_rotations() {
    let cases: [(Surface, _); 4] = [
        (seat, [12, 18, 5]),
        (long_box, [6, 9, 5]),
        (square_box, [3, 9, 5]),
        (tube, [1, 1, 1]),
    ];
    for (surface, expected) in cases {
        for size in [1, 2, 12] {
            let objects = class(surface, size, 2000);
            let found = [12, 18, 5].map(|turns| align(&objects, turns).unwrap().orientations);
            assert_eq!(found, expected, "{size} objects");
        }
    }
}

#[test]
fn the_order_of_the_points_does_not_matter() {
    let mut objects = class(seat, 4, 20_000);
    objects[1].sort_by(|a, b| a[0].total_cmp(&b[0]));
    objects[2].sort_by(|a, b| a[2].total_cmp(&b[2]));
    assert_recovered(&align(&objects, 12).unwrap().headings, 4.0);
}

#[test]
fn odd_objects_leave_the_others_aligned() {
    let mut objects = class(seat, 10, 1000);
    objects.extend(class(tube, 2, 1000));
    objects.extend([cube(13, 0), line(50), vec![[1.0; 3]; 20], Vec::new()]);
    let found = on_every_path(|| align(&objects, 12).unwrap());
    assert_recovered(&found.headings[..10], 6.0);
    assert!(found.headings.iter().all(|h| (0.0..TAU).contains(h)));
    assert_eq!(found.orientations, 12);
}

#[test]
fn bad_input_is_named_and_an_empty_class_is_not_bad() {
    let mut objects = class(seat, 3, 50);
    assert!(matches!(align(&objects, 0), Err(Error::Geometry(_))));
    assert!(align(&objects[..0], 12).unwrap().headings.is_empty());
    objects[2][7][1] = f32::NAN;
    let cause = gestalt3d_geometry::Error::NonFinite { index: 7 };
    assert_eq!(align(&objects, 12), Err(Error::Object { index: 2, cause }));
}
