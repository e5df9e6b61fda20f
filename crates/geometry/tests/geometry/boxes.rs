use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

use gestalt3d_geometry::{UprightBox, rotation_about_z, transform};

use crate::clouds::cube;

fn upright(center: [f64; 3], size: [f64; 3], yaw: f64) -> UprightBox {
    UprightBox { center, size, yaw }
}

#[test]
fn overlaps_match_cases_worked_by_hand() {
    let (car, square) = ([4.0, 2.0, 2.0], [2.0; 3]);
    for (a, b, footprint, volume) in [
        (car, upright([0.0; 3], car, 0.0), 1.0, 1.0),
        (
            car,
            upright([2.0, 0.0, 1.0], car, 0.0),
            1.0 / 3.0,
            1.0 / 7.0,
        ),
        (car, upright([0.0; 3], car, FRAC_PI_2), 1.0 / 3.0, 1.0 / 3.0),
        (car, upright([0.0, 2.0, 0.0], car, 0.0), 0.0, 0.0),
        (car, upright([0.0, 0.0, 3.0], square, 0.0), 0.5, 0.0),
        // They share a regular octagon.
        (
            square,
            upright([0.0; 3], square, FRAC_PI_4),
            1.0 / SQRT_2,
            1.0 / SQRT_2,
        ),
        ([0.0; 3], upright([0.0; 3], [0.0; 3], 0.0), 0.0, 0.0),
    ] {
        let a = upright([0.0; 3], a, 0.0);
        for (a, b) in [(a, b), (b, a)] {
            assert!((a.footprint_overlap(&b) - footprint).abs() < 1e-12, "{b:?}");
            assert!((a.overlap(&b) - volume).abs() < 1e-12, "{b:?}");
        }
    }
}

#[test]
fn shared_areas_match_counted_points_far_from_zero() {
    let place =
        |[x, y, _]: [f32; 3], reach: f64| [5e6 + reach * f64::from(x), reach * f64::from(y), 0.0];
    let probes = Vec::from_iter(cube(40_000, 0).into_iter().map(|point| place(point, 4.0)));
    for pair in cube(40, 1).chunks(2) {
        let [a, b] = [0, 1].map(|i| {
            upright(
                place(pair[i], 1.5),
                [4.0, 1.8, 1.0],
                3.0 * f64::from(pair[i][2]),
            )
        });
        let inside = probes
            .iter()
            .filter(|&&p| a.holds(p, 0.0) && b.holds(p, 0.0));
        let counted = 64.0 * inside.count() as f64 / probes.len() as f64;
        assert!((a.shared_area(&b) - counted).abs() < 0.3, "{a:?} {b:?}");
    }
}

#[test]
fn the_box_around_a_turned_block_is_that_block() {
    let block = Vec::from_iter(
        cube(5000, 2)
            .into_iter()
            .map(|[x, y, z]| [x, 2.0 * y, 0.5 * z]),
    );
    let found = UprightBox::around(&transform(&block, rotation_about_z(0.52))).unwrap();
    assert!(found.overlap(&upright([0.0; 3], [2.0, 4.0, 1.0], 0.52)) > 0.97);
    assert!(found.size[0] > found.size[1]);
    assert_eq!(UprightBox::around(&[]), None);
}
