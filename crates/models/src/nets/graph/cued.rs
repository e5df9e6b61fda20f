//! What the vertical and the viewpoint say of an edge. The features of a cue that is not known are 0.

use gestalt3d_geometry::{Point, simd::*};
use nalgebra::Vector3;

use super::write;

/// The number of an edge's features that come from the cues.
pub const CUE_FEATURES: usize = 16;

/// Those of sixteen edges into one node, as `[feature][edge]`.
pub(crate) type CueBlock = [[f32; LANES]; CUE_FEATURES];

/// A normal is fully trusted to face the sensor from this cosine with the ray on.
const CLEAR_FACING: f32 = 0.2;

/// An object's cues, in its principal axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bearing {
    /// The vertical, and the points' standard deviation along it.
    up: Option<(Point, f32)>,
    /// The direction of the sensor, and its distance.
    sensor: Option<(Point, f32)>,
}

impl Bearing {
    pub fn new(points: &[Point], up: Option<Point>, sensor: Option<Point>) -> Self {
        let up = up.map(|up| {
            let up = Vector3::from(up).normalize();
            let squares = points
                .iter()
                .map(|&point| up.dot(&Vector3::from(point)).powi(2));
            (
                up.into(),
                (squares.sum::<f32>() / points.len() as f32).sqrt(),
            )
        });
        let sensor = sensor.map(Vector3::from);
        Self {
            up,
            sensor: sensor.map(|sensor| (sensor.normalize().into(), sensor.norm())),
        }
    }

    pub fn is_known(&self) -> bool {
        self.up.is_some() || self.sensor.is_some()
    }

    /// For edges along `line`, from sources at `q` with normals `m` to a node with the normal `n`.
    #[inline(always)]
    pub fn describe<S: Simd>(
        &self,
        simd: S,
        [n, q, m, line]: [Points<S>; 4],
        length: f32x16<S>,
        block: &mut CueBlock,
    ) {
        let (upright, sighted) = block.split_at_mut(CUE_FEATURES / 2);
        if let Some((up, spread)) = self.up {
            let up = Points::splat(simd, up);
            let height = q.dot(up);
            write(
                upright,
                [
                    f32x16::splat(simd, 1.0),
                    f32x16::splat(simd, 5.0 * (spread - 0.5)),
                    height * 1.7,
                    (q.cross(up).norm_squared().sqrt() - 0.75) * 3.0,
                    line.dot(up) * 1.7,
                    (line.dot(up).abs() - 0.5) * 2.0,
                    (n.dot(up).abs() - 0.5) * 3.0,
                    (m.dot(up).abs() - 0.5) * 3.0,
                ],
            );
        }
        if let Some((toward, range)) = self.sensor {
            let elevation =
                (self.up).map_or(0.0, |(up, _)| Vector3::from(up).dot(&Vector3::from(toward)));
            let toward = Points::splat(simd, toward);
            let (n, m) = (facing(n, toward), facing(m, toward));
            write(
                sighted,
                [
                    f32x16::splat(simd, 1.0),
                    f32x16::splat(simd, range.ln() - 2.5),
                    f32x16::splat(simd, 2.0 * elevation),
                    n.dot(line) * 3.0 / (length + 1e-2),
                    m.dot(line) * 3.0 / (length + 1e-2),
                    m.dot(q) * 2.0,
                    q.dot(toward) * 2.0,
                    (m.dot(toward) - 0.7) * 3.0,
                ],
            );
        }
    }
}

/// Normals that face `toward` the sensor, and fade as they near a right angle with that.
#[inline(always)]
fn facing<S: Simd>(normals: Points<S>, toward: Points<S>) -> Points<S> {
    normals.scaled((normals.dot(toward) / CLEAR_FACING).max(-1.0).min(1.0))
}
