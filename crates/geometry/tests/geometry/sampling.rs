use gestalt3d_geometry::{Error, Mesh, sample_surface};

/// A triangle of area 1/2 at z = 0, one with none, and one of area 3/2 at z = 1.
fn steps(unused: &[[f64; 3]]) -> Mesh {
    let low = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let high = [[0.0, 0.0, 1.0], [3.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
    Mesh::new(
        &[&low, &high, unused].concat(),
        vec![[0, 1, 2], [0, 3, 3], [3, 4, 5]],
    )
    .unwrap()
}

#[test]
fn any_prefix_is_uniform_by_area() {
    let cloud = sample_surface(&steps(&[]), 40_000, 1).unwrap();
    for points in [cloud.points(), &cloud.points()[..4000]] {
        let share = |test: fn(&&[f32; 3]) -> bool| {
            points.iter().filter(test).count() as f32 / points.len() as f32
        };
        assert_eq!(
            share(|&&[x, y, z]| x >= 0.0 && y >= 0.0 && x / (1.0 + 2.0 * z) + y <= 1.000_001),
            1.0
        );
        assert_eq!(share(|p| p[2] == 0.0 || p[2] == 1.0), 1.0);
        assert!((share(|p| p[2] == 1.0) - 0.75).abs() < 0.02);
        assert!((share(|p| p[1] > 0.5) - 0.25).abs() < 0.02);
        assert!((share(|p| p[0] > 1.5) - 0.1875).abs() < 0.02);
    }
}

#[test]
fn only_the_seed_and_the_surface_matter() {
    let sample = |unused, seed| sample_surface(&steps(unused), 50, seed).unwrap();
    assert_eq!(sample(&[], 1), sample(&[[1e9; 3]; 99], 1));
    assert_ne!(sample(&[], 1), sample(&[], 2));
}

#[test]
fn no_area_and_huge_counts_are_refused() {
    for triangles in [vec![], vec![[0, 1, 2]]] {
        let mesh = Mesh::new(&[[0.0; 3], [1.0; 3], [2.0_f32; 3]], triangles).unwrap();
        assert_eq!(sample_surface(&mesh, 5, 1), Err(Error::NoArea));
    }
    assert!(matches!(
        sample_surface(&steps(&[]), usize::MAX, 1),
        Err(Error::Count { .. })
    ));
}
