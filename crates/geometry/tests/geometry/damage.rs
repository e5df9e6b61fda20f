use gestalt3d_geometry::{Cloud, Damage, Point};

/// 1,000 points along x from 0 to 99.9, each with its index as its intensity.
fn line() -> Cloud {
    let points = (0..1000).map(|i| [0.1 * i as f32, 0.0, 0.0]).collect();
    let intensity = (0..1000).map(|i| i as f32).collect();
    let cloud = Cloud::from_points(points).unwrap();
    cloud.with_intensity(intensity).unwrap()
}

fn length([x, y, z]: Point) -> f32 {
    (x * x + y * y + z * z).sqrt()
}

/// The number of unbroken runs of the line's points.
fn runs(cloud: &Cloud) -> usize {
    let indices = cloud.intensity().unwrap();
    indices.chunk_by(|a, b| a + 1.0 == *b).count()
}

#[test]
fn removal_keeps_the_stated_number_in_order_with_their_intensity() {
    for (damage, count) in [
        (Damage::Density(128), 128),
        (Damage::Density(5000), 1000),
        (Damage::Occlusion(0.3), 700),
        (Damage::Occlusion(1.0), 0),
    ] {
        let damaged = damage.apply(&line(), 1).unwrap();
        let indices = damaged.intensity().unwrap();
        assert_eq!(damaged.len(), count);
        assert!(indices.is_sorted());
        let mut pairs = damaged.points().iter().zip(indices);
        assert!(pairs.all(|(point, i)| point[0] == 0.1 * i));
    }
}

#[test]
fn occlusion_cuts_one_hole_and_scan_lines_keep_a_quarter() {
    for seed in 0..10 {
        assert!(runs(&Damage::Occlusion(0.3).apply(&line(), seed).unwrap()) <= 2);
        let scanned = Damage::ScanLines(8).apply(&line(), seed).unwrap();
        assert_eq!(runs(&scanned), 8);
        assert!(scanned.len().abs_diff(250) <= 8);
    }
}

#[test]
fn noise_is_a_share_of_the_diameter() {
    let noisy = Damage::Noise(0.02).apply(&line(), 3).unwrap();
    let squares: f32 = noisy.points().iter().map(|p| p[1] * p[1]).sum();
    assert!(((squares / 1000.0).sqrt() - 2.0).abs() < 0.15);
}

#[test]
fn outliers_fill_the_sphere() {
    let damaged = Damage::Outliers(0.05).apply(&line(), 3).unwrap();
    let moved = damaged.points().iter().filter(|point| point[1] != 0.0);
    let radii = Vec::from_iter(moved.map(|&[x, y, z]| length([x - 49.95, y, z])));
    assert_eq!(radii.len(), 50);
    assert!(radii.iter().all(|&r| r < 50.0) && radii.iter().any(|&r| r > 45.0));
}

#[test]
fn a_turn_has_its_angle() {
    let axes = Cloud::new(&[[1.0_f32, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).unwrap();
    let turned = Damage::Turn(1.0).apply(&axes, 4).unwrap();
    // The trace of a rotation by θ is 1 + 2 cos θ.
    let trace: f32 = (0..3).map(|i| turned.points()[i][i]).sum();
    assert!((trace - 1.0 - 2.0 * 1f32.cos()).abs() < 1e-5);
}

#[test]
fn senseless_strengths_and_empty_clouds_are_errors() {
    for damage in [
        Damage::Occlusion(1.5),
        Damage::Noise(f32::NAN),
        Damage::Outliers(-0.1),
        Damage::ScanLines(0),
        Damage::Turn(f32::INFINITY),
    ] {
        assert!(damage.apply(&line(), 0).is_err(), "{damage:?}");
    }
    assert!(Damage::Density(1).apply(&Cloud::default(), 0).is_err());
}
