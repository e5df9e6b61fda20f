use gestalt3d::geometry::Point;
use gestalt3d::{Classifier, Cloud, Shape};

use super::{Blocks, chair, labels, lines, mesh, points, save_points};
use crate::gestalt3d;

/// The chair is 0.45 wide and 0.96 tall, and these lie from 0.3 to a billion off it.
fn strays() -> Vec<Vec<Point>> {
    let along_x = [0.8, 1.2, 1.8, 3.0, 50.0, 1e9].map(|x| vec![[x, 0.2, 0.4]]);
    let clump = (0..8)
        .map(|i| [0.2, -1.0 - 0.002 * i as f32, 0.5])
        .collect();
    let scattered = vec![
        [1.5, 0.0, 0.0],
        [0.0, 1.4, 0.9],
        [0.2, 0.2, -1.0],
        [0.1, 0.3, 2.0],
    ];
    along_x.into_iter().chain([clump, scattered]).collect()
}

#[test]
fn strays_at_any_distance_do_not_change_a_label() {
    let folder = tempfile::tempdir().unwrap();
    for (number, strays) in strays().into_iter().enumerate() {
        let all = [points(&chair(0.45, 0.5), 3000), strays].concat();
        save_points(folder.path().join(format!("{number}.ply")), all);
    }
    for model in ["orion", "furniture", "modelnet40", "everyday"] {
        let mut command = gestalt3d("classify");
        let (answers, _) = lines(command.arg(folder.path()).args(["--model", model]), 0);
        assert_eq!(labels(&answers), ["chair"; 8], "{model}");
    }
}

/// A voxel grid does not depend on the order of the points, so nothing at all may change.
#[test]
fn every_stray_is_dropped_and_nothing_else() {
    let orion = Classifier::bundled("orion").unwrap();
    let pooled = |points| {
        let shape = Shape::Cloud(Cloud::from_points(points).unwrap());
        orion.embedding(&shape).unwrap()
    };
    let clean = points(&chair(0.45, 0.5), 1000);
    let expected = pooled(clean.clone());
    for strays in strays() {
        assert!(
            pooled([clean.clone(), strays.clone()].concat()) == expected,
            "{strays:?}"
        );
    }
    // A detached part of a twentieth of the points is no speck.
    let stool = points(&vec![([0.9, 0.1, 0.0], [0.2; 3])], 50);
    assert!(pooled([clean, stool].concat()) != expected);
}

#[test]
fn a_speck_beside_a_mesh_is_dropped() {
    let speck: Blocks = vec![([1.8, 0.2, 0.4], [0.02; 3])];
    let shape = Shape::Mesh(mesh(&[chair(0.45, 0.5), speck].concat()));
    let prediction = Classifier::bundled("orion").unwrap().classify(&shape);
    assert_eq!(prediction.unwrap().label, "chair");
}
