use gestalt3d_geometry::{Cloud, Point, random_rotation, rotation_about_z, transform};
use gestalt3d_models::{Batch, Design, GraphNet, View, backend::Level, random_stream};
use rand::Rng;

use crate::{architecture, changed};

fn net(upright: bool) -> GraphNet {
    changed(GraphNet::any_pose(), |net| net.upright = upright)
}

/// A lopsided sheet on whole coordinates, so that many distances are tied.
fn gridded() -> Vec<Point> {
    let mut random = random_stream(1, "gridded", 0);
    let point = |_| {
        let [x, y] = random.random::<[f32; 2]>();
        [90.0 * x * x, 50.0 * y * y, 12.0 * (5.0 * x).sin() * y].map(f32::round)
    };
    (0..1024).map(point).collect()
}

fn input(net: &GraphNet, cloud: Cloud) -> Batch {
    let design = Design::Graph(net.clone());
    let prepared = design.prepare(&cloud.into(), 0).unwrap();
    design.input(&prepared, &View::default()).unwrap()
}

/// For each node of each level, the sum of each feature over its edges.
fn features(net: &GraphNet, cloud: Cloud) -> Vec<f32> {
    let graph = &input(net, cloud).graphs[0];
    let mut sums = Vec::new();
    for (index, (&nodes, &links)) in net.nodes.iter().zip(&net.links).enumerate() {
        let level = Level {
            index,
            nodes,
            links,
            channels: 32,
            cues: net.cues,
        };
        for edges in graph.edge_features(level).chunks(links) {
            sums.extend((0..edges[0].len()).map(|i| edges.iter().map(|edge| edge[i]).sum::<f32>()));
        }
    }
    sums
}

/// The share of the features that differ from those of the sheet as it is.
fn difference(upright: bool, matrix: [[f32; 3]; 3], unit: f64) -> f64 {
    let moved = transform(&gridded(), matrix).into_iter();
    let moved = Vec::from_iter(moved.map(|point| point.map(|x| unit * f64::from(x) + 4e6)));
    let before = features(&net(upright), Cloud::new(&gridded()).unwrap());
    let after = features(&net(upright), Cloud::new(&moved).unwrap());
    let differing = before
        .iter()
        .zip(&after)
        .filter(|(a, b)| (*a - *b).abs() > 0.1);
    differing.count() as f64 / before.len() as f64
}

#[test]
fn at_any_pose_features_ignore_turns_mirrors_place_and_unit() {
    for seed in 0..4 {
        assert!(difference(false, random_rotation(seed), 0.01) < 0.005);
    }
    let mirror = random_rotation(9).map(|row| row.map(|x| -x));
    assert!(difference(false, mirror, 300.0) < 0.005);
}

#[test]
fn upright_features_ignore_the_heading_but_not_tilt_size_or_intensity() {
    assert!(difference(true, rotation_about_z(2.0), 1.0) < 0.005);
    assert!(difference(true, random_rotation(0), 1.0) > 0.2);
    // Size and height are two of the 32 features.
    assert!((difference(true, rotation_about_z(0.0), 3.0) - 2.0 / 32.0).abs() < 0.005);
    for upright in [false, true] {
        let plain = Cloud::new(&gridded()).unwrap();
        let bright = plain.clone().with_intensity(vec![0.5; 1024]).unwrap();
        assert_eq!(
            features(&net(upright), plain) != features(&net(upright), bright),
            upright
        );
    }
}

#[test]
fn degenerate_clouds_give_finite_features() {
    let line = Vec::from_iter((0..50).map(|i| [i as f32, 0.0, 0.0]));
    let plane = Vec::from_iter((0..400).map(|i| [(i / 20) as f32, (i % 20) as f32, 0.0]));
    let pole = Vec::from_iter(line.iter().map(|&[x, y, z]| [z, y, x]));
    let clump = [vec![[0.0; 3]; 900], vec![[1.0; 3]]].concat();
    for points in [&line[..2], &line, &plane, &pole, &clump] {
        for upright in [false, true] {
            let cloud = Cloud::new(points)
                .unwrap()
                .with_intensity(vec![f32::NAN; points.len()]);
            assert!(
                features(&net(upright), cloud.unwrap())
                    .iter()
                    .all(|x| x.is_finite())
            );
        }
    }
}

#[test]
fn the_network_is_small_and_refuses_another_design_s_graphs() {
    let network = architecture(Design::Graph(net(false)), 40, &[]);
    assert!(network.parameter_count() < 1_500_000);
    let sheet = || Cloud::new(&gridded()).unwrap();
    assert!(network.check_batch(&input(&net(false), sheet())).is_ok());
    let other = changed(net(false), |net| {
        net.nodes = vec![96, 48, 32, 16];
        net.links = vec![16, 32, 16, 32];
    });
    assert!(network.check_batch(&input(&other, sheet())).is_err());
    for broken in [
        changed(net(false), |net| net.nodes = vec![16, 96, 32, 16]),
        changed(net(false), |net| net.links = vec![16, 16, 16, 20]),
        changed(net(false), |net| net.widths = vec![64]),
    ] {
        assert!(Design::Graph(broken).validate().is_err());
    }
}
