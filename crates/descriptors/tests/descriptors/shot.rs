use gestalt3d_descriptors::{SHOT_LEN, shot};
use gestalt3d_geometry::{random_rotation, transform};

use crate::clouds::*;
use crate::{outward_normals, placed};

pub fn cosine(a: &[f32; SHOT_LEN], b: &[f32; SHOT_LEN]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn rows_ignore_placement() {
    let points = lump(3000, 1);
    let normals = outward_normals(&points);
    let original = on_every_path(|| shot(&points, &normals, &points[..70], 0.3).unwrap());
    let (moved, turned) = (
        placed(&points, 2, 40.0),
        transform(&normals, random_rotation(2)),
    );
    let moved = shot(&moved, &turned, &moved[..70], 12.0).unwrap();
    assert!(
        original
            .iter()
            .zip(&moved)
            .all(|(a, b)| (cosine(a, b) - 1.0).abs() < 1e-3)
    );
    assert!(cosine(&original[0], &original[1]) < 0.9);
}

#[test]
fn a_plane_fills_only_the_end_slots() {
    let points = lattice(12);
    for row in on_every_path(|| shot(&points, &[[0.0_f32, 0.0, 1.0]; 144], &points, 3.5).unwrap()) {
        assert!((cosine(&row, &row) - 1.0).abs() < 1e-5);
        assert!(row.chunks(11).all(|slots| slots[1..10] == [0.0; 9]));
    }
}

#[test]
fn points_without_normals_are_left_out() {
    let points = lump(2000, 3);
    let mut normals = outward_normals(&points);
    let whole = shot(&points, &normals, &points[..1], 0.5).unwrap()[0];
    normals[1000..].fill([f32::NAN; 3]);
    let half = shot(&points, &normals, &points[..1], 0.5).unwrap()[0];
    assert!((0.7..0.999).contains(&cosine(&whole, &half)));
}

#[test]
fn degenerate_clouds_give_undefined_rows() {
    for points in [cube(1, 1), cube(2, 1), line(50), vec![[1.0; 3]; 500]] {
        let rows = shot(&points, &outward_normals(&points), &points, 9.0).unwrap();
        assert!(rows.len() == points.len() && rows.as_flattened().iter().all(|x| x.is_nan()));
    }
}

#[test]
fn a_far_outlier_changes_no_other_row() {
    let describe =
        |points: &[[f32; 3]]| shot(points, &outward_normals(points), &points[1950..], 0.3).unwrap();
    let alone = describe(&lump(2000, 4));
    let with = describe(&[lump(2000, 4), vec![[1e12; 3]]].concat());
    assert!(alone.iter().zip(&with).all(|(a, b)| cosine(a, b) > 0.9999) && with[50][0].is_nan());
}

#[test]
fn bad_input_is_refused() {
    let points = cube(9, 1);
    assert!(shot(&points, &points[1..], &points, 1.0).is_err());
    assert!(shot(&points, &points, &points, 0.0).is_err());
}
