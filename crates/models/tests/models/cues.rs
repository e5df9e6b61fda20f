use gestalt3d_geometry::{Cloud, Point, random_rotation, transform};
use gestalt3d_models::{
    Design, GraphNet, Prepared, View,
    backend::{EDGE_FEATURES, Level},
    random_stream,
};
use rand::Rng;

use crate::changed;

const SENSOR: Point = [0.0, 0.0, 9.0];

fn design() -> Design {
    Design::Graph(changed(GraphNet::any_pose(), |net| net.cues = true))
}

/// A lopsided egg, or the half of it that faces [`SENSOR`].
fn egg(whole: bool) -> Vec<Point> {
    let random = &mut random_stream(0, "egg", 0);
    let point = |_| {
        let [x, y, z] = random_rotation(random.random())[0];
        [
            1.5 * x + 0.4 * x * x,
            y + 0.3 * y * y,
            0.8 * if whole { z } else { z.abs() },
        ]
    };
    (0..1024).map(point).collect()
}

fn prepared(points: Vec<Point>, viewpoint: Point, up: Option<Point>) -> Prepared {
    let cloud = Cloud::from_points(points)
        .unwrap()
        .with_viewpoint(viewpoint.map(f64::from));
    design().prepare_with_cues(cloud, up).unwrap()
}

/// The mean of each of the cues' features over the edges between the patches.
fn features(object: &Prepared) -> Vec<f32> {
    let level = Level {
        index: 1,
        nodes: 96,
        links: 16,
        channels: 64,
        cues: true,
    };
    let edges = design().input(object, &View::default()).unwrap().graphs[0].edge_features(level);
    let mean =
        |feature: usize| edges.iter().map(|edge| edge[feature]).sum::<f32>() / edges.len() as f32;
    (EDGE_FEATURES..level.features()).map(mean).collect()
}

#[test]
fn a_viewpoint_counts_only_where_the_points_are_one_view_from_it() {
    let counts = |whole, viewpoint| prepared(egg(whole), viewpoint, None).cues.sensor.is_some();
    assert!(counts(false, SENSOR));
    assert!(!counts(true, SENSOR));
    // From the side, from within, and from a map's zero.
    for viewpoint in [[0.0, 9.0, 0.0], [0.0; 3], [0.0, 0.0, 5e5]] {
        assert!(!counts(false, viewpoint), "{viewpoint:?}");
    }
}

#[test]
fn the_cues_turn_with_the_object_and_tell_a_dome_from_a_dish() {
    let up = [0.0, 0.6, 0.8];
    let before = features(&prepared(egg(false), SENSOR, Some(up)));
    let turn = random_rotation(4).map(|row| row.map(|x| 50.0 * x));
    let cues = transform(&[SENSOR, up], turn);
    let after = features(&prepared(
        transform(&egg(false), turn),
        cues[0],
        Some(cues[1]),
    ));
    assert!(
        before.iter().zip(&after).all(|(a, b)| (a - b).abs() < 0.01),
        "{before:?} {after:?}"
    );

    // Its neighbours lie behind a dome's tangent plane, and in front of a dish's.
    let dish = features(&prepared(egg(false), SENSOR.map(|x| -x), None));
    assert!(before[11] < -0.3 && dish[11] > 0.3, "{before:?} {dish:?}");
    assert_eq!(dish[..8], [0.0; 8]);
    assert_eq!(features(&prepared(egg(true), SENSOR, None)), [0.0; 16]);
}
