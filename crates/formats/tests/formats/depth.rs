//! Depth images.

use std::fs;

use gestalt3d_formats::{Contents, ReadOptions};

use crate::encoders::depth_png;
use crate::{assert_near, assert_refused, parse_with, points};

/// Two rows of two pixels, with a hole, and their points for fx 2, fy 4, cx 0.5, cy 1.
const PIXELS: [u16; 4] = [1000, 0, 2000, 500];
const POINTS: [[f64; 3]; 3] = [[-0.25, -0.25, 1.0], [-0.5, 0.0, 2.0], [0.125, 0.0, 0.5]];

fn camera(unit: Option<&str>) -> ReadOptions {
    ReadOptions {
        intrinsics: "2,4,0.5,1".parse().ok(),
        depth_unit: unit.map(|unit| unit.parse().unwrap()),
        ..ReadOptions::default()
    }
}

#[test]
fn pixels_become_metres_in_the_cameras_frame() {
    for (unit, pixels) in [
        (None, PIXELS),
        (Some("5000"), PIXELS.map(|mm| 5 * mm)),
        (Some("sunrgbd"), PIXELS.map(|mm| mm.rotate_left(3))),
    ] {
        let contents = parse_with("a.png", depth_png(2, &pixels), &camera(unit));
        assert_eq!(
            (points(&contents), contents.dropped(), contents.viewpoint()),
            (POINTS.into(), 1, Some([0.0; 3]))
        );
    }
    let far = parse_with(
        "a.png",
        depth_png(1, &[9000_u16.rotate_left(3)]),
        &camera(Some("sunrgbd")),
    );
    assert_near(
        &points(&far),
        &[[-2.25, -2.25, 9.0]],
        1e-6,
        "beyond 13 bits",
    );
}

#[test]
fn the_camera_is_found_beside_the_image_or_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let image = folder.path().join("frame/depth/a.png");
    fs::create_dir_all(image.parent().unwrap()).unwrap();
    fs::write(&image, depth_png(2, &PIXELS)).unwrap();
    let read =
        || Contents::read(&image, &ReadOptions::default()).map_err(|error| error.to_string());
    assert!(read().unwrap_err().contains("--intrinsics"));

    let file = folder.path().join("frame/intrinsics.txt");
    for text in [
        "2 0 0.5\n0 4 1\n0 0 1\n",
        "2, 4, 0.5, 1",
        "2 0 0.5 0\n0 4 1 0\n0 0 1 0\n0 0 0 1",
    ] {
        fs::write(&file, text).unwrap();
        assert_eq!(points(&read().unwrap()), POINTS);
    }
    fs::write(&file, "2 0 0\n0 4 0\n0.5 1 1\n").unwrap();
    assert!(
        read()
            .unwrap_err()
            .contains("intrinsics.txt: expected fx fy cx cy")
    );
}

#[test]
fn values_that_are_unlike_millimetres_ask_for_the_unit() {
    for (step, is_asked) in [(1, false), (10, false), (40, false), (5, true), (8, true)] {
        let pixels: Vec<u16> = (1001..1102).map(|depth| depth * step).collect();
        let outcome = Contents::parse("a.png".as_ref(), &depth_png(101, &pixels), &camera(None));
        assert_eq!(
            outcome.is_err_and(|error| error.to_string().contains("--depth-unit")),
            is_asked,
            "{step}"
        );
    }
}

#[test]
fn a_picture_or_an_image_cut_anywhere_is_refused() {
    let mut picture = Vec::new();
    png::Encoder::new(&mut picture, 1, 1)
        .write_header()
        .unwrap()
        .write_image_data(&[9])
        .unwrap();
    assert_refused("a.png", picture, "one 16-bit channel");

    let bytes = depth_png(2, &PIXELS);
    for length in 0..bytes.len() {
        assert!(
            Contents::parse("a.png".as_ref(), &bytes[..length], &camera(None)).is_err(),
            "cut to {length}"
        );
    }
}
