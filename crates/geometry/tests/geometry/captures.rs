use gestalt3d_geometry::{Capture, Mesh, Point, quantile, random_rotation};

/// A cube whose sides are 2 × `half`, about a point far from zero.
fn cube(half: f64) -> Mesh {
    let corners =
        (0..8).map(|i| [0, 1, 2].map(|axis| half * (900.0 + f64::from(i >> axis & 1) * 2.0)));
    let faces = [
        [0, 1, 3, 2],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 3, 7, 6],
        [0, 2, 6, 4],
        [1, 3, 7, 5],
    ];
    let triangles = faces
        .into_iter()
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Mesh::new(&Vec::from_iter(corners), triangles.collect()).unwrap()
}

fn capture(pose: [Point; 3]) -> Capture {
    Capture {
        pose,
        elevation: 0.6,
        points: 500,
    }
}

#[test]
fn a_capture_lies_on_the_near_faces_in_the_mesh_s_unit() {
    let standing = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    for (seed, half) in (0..30).zip([0.04, 1.0, 250.0].into_iter().cycle()) {
        let view = capture(standing).of(&cube(half), seed).unwrap();
        assert!((100..=500).contains(&view.len()), "{seed}: {}", view.len());
        let [x, y, z] = view.viewpoint().unwrap();
        assert!((z.atan2(x.hypot(y)) - 0.6).abs() < 1e-5);
        // The distance from the nearest of the three faces that are turned to the camera.
        let gaps = view.points().iter().map(|point| {
            let along = [x, y, z].into_iter().zip(point);
            let gaps = along.map(|(way, &at)| (f64::from(at) * way.signum() / half - 1.0).abs());
            gaps.fold(f64::MAX, f64::min) as f32
        });
        let gap = quantile(gaps.collect(), 0.5).unwrap();
        assert!(gap > 0.0 && gap < 0.12, "{seed}: {gap}");
    }
}

#[test]
fn a_capture_follows_from_its_seed_and_a_mesh_without_extent_is_refused() {
    let view = |mesh: &Mesh, seed| capture(random_rotation(3)).of(mesh, seed);
    let [first, again, other] = [1, 1, 2].map(|seed| view(&cube(1.0), seed).unwrap());
    assert!(first == again && first != other);
    assert!(view(&cube(0.0), 0).is_err());
    let faceless = Mesh::new(cube(1.0).vertices(), Vec::new());
    assert!(faceless.and_then(|mesh| view(&mesh, 0)).is_err());
}
