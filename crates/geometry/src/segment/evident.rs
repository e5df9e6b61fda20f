//! Telling a whole scene from one object.

use super::{
    Bearings, Scene, Segment, Segmenter, Support,
    survey::{Sheet, Survey},
    view,
};
use crate::{
    Cloud, Plane, Point, UprightBox, leveling,
    search::spacing::random_subset,
    shape::point::{distance_squared, dot},
    transform,
};

/// A smaller cloud is not judged, and a larger one is judged by a sample.
const MIN_POINTS: usize = 2000;
const SAMPLE: usize = 40_000;

/// Whether a cloud is plainly a scene and not one object. It is if it fills a camera's whole frame, if
/// it is a street or a scanner's sweep all around, or if things stand on a support that is much wider than they are.
pub fn is_evident_scene(cloud: &Cloud, seed: u64) -> bool {
    if cloud.len() < MIN_POINTS {
        return false;
    }
    let sample = Cloud::about(cloud.origin(), random_subset(cloud.points(), SAMPLE, seed))
        .with_viewpoint(cloud.viewpoint().unwrap_or_default());
    let Ok(bearings) = Bearings::of(&sample, None, seed) else {
        return false;
    };
    let Some(survey) = bearings.survey.as_deref() else {
        return false;
    };
    // A bare wall is left to be called too flat.
    let is_bare = |sheet: &Sheet| sheet.front + sheet.behind < 0.01;
    if view::fills_a_frame(survey) == Some(true) && !survey.sheets.first().is_some_and(is_bare) {
        return true;
    }
    let segmenter = Segmenter {
        min_points: Some((sample.len() / 500).max(15)),
        seed,
        ..Segmenter::default()
    };
    let Ok(scene) = segmenter.segment_plainly(&sample, &bearings) else {
        return false;
    };
    let Ok(level) = leveling(scene.up) else {
        return false;
    };
    is_a_street(&scene, survey, sample.len())
        || view::is_a_sweep(survey, level)
        || scene
            .plane
            .is_some_and(|plane| stand_on(plane, level, &scene, &sample, survey))
}

/// Whether several things stand on uneven ground, or any on a road that a lidar sees at a glancing angle.
fn is_a_street(scene: &Scene, survey: &Survey, points: usize) -> bool {
    let is_glancing =
        |plane: Plane| (0.0..survey.radius / 3.0).contains(&plane.height(survey.sensor));
    let is_road = scene.plane.is_some_and(is_glancing) && survey.contrast > view::SCANNED;
    let least = if is_road { 1 } else { 5 };
    let is_supported = (is_road || scene.support == Support::Ground) && scene.removed > points / 5;
    is_supported && scene.objects.len() >= least
}

/// Whether things stand on the plane with room around them. A box's sides are as long as its face and
/// lie along its edges, and a table's legs are all as long as each other.
fn stand_on(
    plane: Plane,
    level: [Point; 3],
    scene: &Scene,
    cloud: &Cloud,
    survey: &Survey,
) -> bool {
    let is_on = |point: &&Point| plane.height(**point).abs() < 2.0 * scene.spacing;
    let on_plane = Vec::from_iter(survey.sample.iter().filter(is_on).copied());
    let Some(support) = UprightBox::around(&transform(&on_plane, level)) else {
        return false;
    };
    let top = |object: &Segment| {
        let points = object
            .indices
            .iter()
            .map(|&index| cloud.points()[index as usize]);
        points.map(|point| plane.height(point)).fold(0.0, f32::max)
    };
    let has_room = |object: &&Segment| {
        let center = level.map(|row| f64::from(dot(row, cloud.to_local(object.center))));
        let offset = support.offset(center);
        let is_inside = (0..2).all(|axis| offset[axis].abs() < 0.42 * support.size[axis]);
        let is_small = (0..2).all(|axis| object.size[axis] < 0.55 * support.size[axis]);
        is_inside && is_small && top(object) > 5.0 * scene.spacing
    };
    let things = Vec::from_iter(scene.objects.iter().filter(has_room));
    let tops = || things.iter().map(|object| top(object));
    let are_unlike = tops().fold(0.0, f32::max) > 1.1 * tops().fold(f32::MAX, f32::min);
    // A camera that looks down on a wide plane sees no table's legs, so one thing is enough.
    let is_seen = survey.ahead.is_some()
        && plane.height(survey.sensor) > 0.0
        && support.size[0] as f32 > 0.6 * distance_squared(survey.sensor, survey.middle).sqrt();
    let standing: usize = things.iter().map(|object| object.indices.len()).sum();
    let share = on_plane.len() as f32 / survey.sample.len() as f32;
    (share > 0.5 && are_unlike) || (share > 0.3 && is_seen && standing > cloud.len() / 50)
}
