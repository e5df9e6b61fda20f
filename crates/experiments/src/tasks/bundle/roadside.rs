//! What `segment` cuts from KITTI's scans, with all that KITTI's labels say of it.

use anyhow::Result;
use gestalt3d_datasets::kitti::Frame;
use gestalt3d_geometry::{Cloud, Segmenter, quantile};
use gestalt3d_models::random_stream;
use rand::seq::SliceRandom;

use super::real::patch;
use crate::training::mixture::Sample;

/// Each of KITTI's kinds, and Sydney's classes that name it.
const KINDS: [(&str, &[&str]); 4] = [
    ("Car", &["car", "4wd", "ute"]),
    ("Van", &["van"]),
    ("Truck", &["truck"]),
    ("Pedestrian", &["pedestrian"]),
];
/// KITTI labels all of those, so what has no label is one of these or nothing.
const UNLABELLED: [&str; 7] = [
    "building",
    "pillar",
    "pole",
    "traffic_lights",
    "traffic_sign",
    "tree",
    "trunk",
];
const POINTS: usize = 1024;
/// The patches of road in a frame, and their radii in metres.
const ROADS: usize = 6;
const ROAD_RADIUS: [f32; 2] = [0.8, 4.0];

/// The objects of a `frame` that are clearly of one kind or of none, as samples of these `classes`.
pub fn objects(frame: &Frame, classes: &[String], number: u64) -> Result<Vec<Sample>> {
    let random = &mut random_stream(0, "roadside", number);
    let indices = |names: &[&str]| {
        Vec::from_iter((0..classes.len()).filter(|&class| names.contains(&classes[class].as_str())))
    };
    let (ignored, labelled): (Vec<_>, Vec<_>) = frame
        .labels
        .iter()
        .partition(|label| label.kind == "DontCare");
    let mut samples = Vec::new();
    for mut object in Segmenter::default().segment(&frame.scan)?.objects {
        let cloud = frame
            .scan
            .select(object.indices.partial_shuffle(random, POINTS).0);
        let shares = labelled.iter().map(|label| {
            let bounds = frame.calibration.scan_box(label);
            let inside = cloud
                .points()
                .iter()
                .filter(|&&point| bounds.holds(cloud.to_global(point), 0.2));
            (inside.count() as f32 / cloud.len() as f32, &label.kind)
        });
        let is_ignored = frame.calibration.pixel(object.center).is_none_or(|[x, y]| {
            let mut boxes = ignored.iter().map(|label| label.image_box);
            boxes.any(|[left, top, right, bottom]| {
                (left..right).contains(&x) && (top..bottom).contains(&y)
            })
        });
        let mut allowed = match shares.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((0.5.., kind)) => KINDS
                .iter()
                .find(|(own, _)| own == kind)
                .map_or(Vec::new(), |(_, names)| indices(names)),
            Some((0.02.., _)) => Vec::new(),
            _ if is_ignored => Vec::new(),
            _ => [indices(&UNLABELLED), vec![classes.len()]].concat(),
        };
        if let Some(class) = allowed.pop() {
            samples.push(Sample {
                others: allowed,
                ..Sample::new(cloud, class)
            });
        }
    }
    Ok(samples)
}

/// Patches of the road in a `frame`: of the points that are about as low as the lowest quarter.
pub fn roads(frame: &Frame, number: u64) -> Result<Vec<Cloud>> {
    let (random, points) = (&mut random_stream(0, "roads", number), frame.scan.points());
    let Some(level) = quantile(points.iter().map(|point| point[2]).collect(), 0.25) else {
        return Ok(Vec::new());
    };
    let low = Vec::from_iter(
        points
            .iter()
            .copied()
            .filter(|point| point[2] < level + 0.1),
    );
    let sensor = frame.scan.local_viewpoint().map(f64::from);
    let patches = (0..ROADS).map(|_| {
        let kept = patch(&low, ROAD_RADIUS, random)
            .partial_shuffle(random, POINTS)
            .0
            .to_vec();
        Ok(Cloud::from_points(kept)?.with_viewpoint(sensor))
    });
    patches.collect()
}
