use gestalt3d_descriptors::{ESF_LEN, Error, esf};

use crate::clouds::*;
use crate::placed;

pub fn distance(a: &[f32; ESF_LEN], b: &[f32; ESF_LEN]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum()
}

#[test]
fn one_triangle_fills_the_bins_worked_by_hand() {
    // Sides of 3, 4 and 5, with angles of 36.9°, 53.1° and 90°, and every line off the surface.
    let histogram = esf(&[[0.0_f32, 0.0, 0.0], [3.0, 0.0, 0.0], [0.0, 4.0, 0.0]], 1).unwrap();
    let filled = (0..ESF_LEN)
        .filter(|&i| histogram[i] > 0.0)
        .map(|i| (i / 64, i % 64));
    assert!(filled.eq([
        (1, 26),
        (1, 37),
        (1, 63),
        (4, 63),
        (7, 38),
        (7, 50),
        (7, 63)
    ]));
    assert_eq!(histogram[7 * 64 + 38], 4.0 * histogram[4 * 64 + 63]);
}

#[test]
fn histograms_ignore_position_size_and_nearly_rotation() {
    let points = lump(5000, 1);
    let original = on_every_path(|| esf(&points, 2).unwrap());
    assert!((original.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    let moved: Vec<_> = points
        .iter()
        .map(|point| point.map(|x| 300.0 * x + 70.0))
        .collect();
    assert!(distance(&original, &esf(&moved, 2).unwrap()) < 0.002);
    assert!(distance(&original, &esf(&placed(&points, 3, 1.0), 2).unwrap()) < 0.15);
    assert!(distance(&original, &esf(&points, 3).unwrap()) > 0.01);
    assert!(distance(&original, &esf(&cube(5000, 1), 2).unwrap()) > 0.5);
}

#[test]
fn a_dense_plane_is_all_on_the_surface() {
    let histogram = esf(&lattice(100), 1).unwrap();
    assert!(
        [2, 5, 7, 8, 9]
            .iter()
            .all(|&i| histogram[64 * i..][..64] == [0.0; 64])
    );
}

#[test]
fn clouds_without_triangles_are_refused() {
    for points in [
        cube(2, 1),
        line(500),
        [lump(500, 1), vec![[1e9; 3]]].concat(),
    ] {
        assert_eq!(esf(&points, 1), Err(Error::NoTriangles));
    }
    for points in [vec![], cube(1, 1), vec![[1.0; 3]; 500]] {
        assert_eq!(
            esf(&points, 1),
            Err(gestalt3d_geometry::Error::NoExtent.into())
        );
    }
}
