//! What may be known of an object besides its points: which way is up, and where the sensor stood.

use std::ops::RangeInclusive;

use gestalt3d_geometry::{Cloud, Point, Sphere, leveling, transform, vectorized};
use nalgebra::Vector3;

use crate::{Design, Prepared, Result};

/// A sensor is so many of an object's radii from its middle.
const SENSOR_RANGE: RangeInclusive<f32> = 1.2..=100.0;
/// So many points are each compared with the nearest of so many others, as the sensor sees them.
const TESTED: usize = 128;
const COMPARED: usize = 1024;
/// Two such points lie on different surfaces if they are this many radii apart, or more in a sparse cloud.
const APART: f32 = 0.15;
/// One view has at most this share of such pairs, along its edges. A closed shape has nearly half.
const HIDDEN: f32 = 0.2;

/// The inside of a hemisphere has about 0.05 of the covariance that tells a dish, and a flat patch none.
const CLEARLY_HOLLOW: f32 = 0.02;

/// The cues of a [`Prepared`] object, in the frame of its points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cues {
    /// The vertical.
    pub up: Option<Point>,
    /// The place of the sensor whose view the points are.
    pub sensor: Option<Point>,
}

impl Design {
    /// [`Self::prepare_sample`], with the cues if the design takes any.
    ///
    /// Files state a viewpoint whether or not they have one, so the cloud's own, or else its zero, counts
    /// only if the points look like one view from there.
    pub fn prepare_with_cues(&self, sample: Cloud, up: Option<Point>) -> Result<Prepared> {
        if !self.takes_cues() {
            return self.prepare_sample(sample);
        }
        let (sphere, viewpoint) = (Sphere::around(sample.points())?, sample.local_viewpoint());
        let object = self.prepare_sample(sample)?;
        let sensor = sensor_of(&object.points, sphere, viewpoint);
        Ok(Prepared {
            cues: Cues { up, sensor },
            ..object
        })
    }
}

impl Prepared {
    /// Whether it is a view whose middle lies farther from the sensor than its rim does.
    pub(crate) fn is_dish(&self) -> bool {
        let Some(toward) = self
            .cues
            .sensor
            .map(|sensor| Vector3::from(sensor).normalize())
        else {
            return false;
        };
        // The points are about their centroid, so this is the covariance of nearness with the squared distance from the line of sight.
        let moment = |&point: &Point| {
            let point = Vector3::from(point);
            point.dot(&toward) * point.cross(&toward).norm_squared()
        };
        self.points.iter().map(moment).sum::<f32>() > CLEARLY_HOLLOW * self.points.len() as f32
    }
}

/// The `viewpoint` in the frame of `points`, which were moved from `sphere` to the unit one, if they are one view from there.
pub(crate) fn sensor_of(points: &[Point], sphere: Sphere, viewpoint: Point) -> Option<Point> {
    let sensor = [0, 1, 2].map(|axis| (viewpoint[axis] - sphere.center[axis]) / sphere.radius);
    is_one_view(points, sensor).then_some(sensor)
}

/// Whether few of the `points`, which fill the unit sphere in random order, hide each other from `sensor`.
fn is_one_view(points: &[Point], sensor: Point) -> bool {
    let range = Vector3::from(sensor).norm();
    let (true, Ok(facing)) = (
        SENSOR_RANGE.contains(&range),
        leveling(sensor.map(f64::from)),
    ) else {
        return false;
    };
    let seen = transform(&points[..points.len().min(COMPARED)], facing);
    let [columns, rows] = [0, 1].map(|axis| {
        Vec::from_iter(
            seen.iter()
                .map(|point| point[axis] * range / (range - point[2])),
        )
    });
    let apart = APART.max(4.5 / (seen.len() as f32).sqrt());
    let is_hidden = |&own: &usize| {
        // The bits of a square order as the square does, so they and an index make one integer to compare.
        let ranks = columns
            .iter()
            .zip(&rows)
            .enumerate()
            .map(|(other, (x, y))| {
                let squared = (x - columns[own]).powi(2) + (y - rows[own]).powi(2);
                let rank = (squared.to_bits() & !(COMPARED as u32 - 1) | other as u32) as i32;
                if other == own { i32::MAX } else { rank }
            });
        let nearest = vectorized!(_ => ranks.min()).unwrap_or(0) as usize % COMPARED;
        (seen[nearest][2] - seen[own][2]).abs() > apart
    };
    let tested = seen.len().min(TESTED);
    (0..tested).filter(is_hidden).count() as f32 <= HIDDEN * tested as f32
}
