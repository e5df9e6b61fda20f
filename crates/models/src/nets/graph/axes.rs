//! An object's principal axes: a frame that turns with it.

use gestalt3d_geometry::{Point, transform};
use nalgebra::{Matrix3, Vector3};

/// From this skewness on, an axis's direction is fully trusted. Sampling alone gives about 0.06.
const CLEAR_SKEW: f32 = 0.25;

/// What is known of the frame that [`to_principal_axes`] chose.
pub(super) struct Axes {
    /// The points' root-mean-square distance from their centroid, before scaling.
    pub size: f32,
    /// Their standard deviation along each axis, after scaling.
    pub spreads: [f32; 3],
    /// From 0 for an axis that could as well point the other way, to 1.
    pub certainty: [f32; 3],
    /// The matrix that took the points there.
    pub frame: [Point; 3],
}

/// Turns centred `points` to their principal axes, widest first, each pointing to its longer tail,
/// and scales them to a root mean square of 1, which outliers barely move. With `upright`, z stays.
pub(super) fn to_principal_axes(points: &mut Vec<Point>, upright: bool) -> Axes {
    let count = points.len() as f64;
    let columns = points
        .iter()
        .map(|&point| Vector3::from(point).cast::<f64>());
    let mut covariance = columns.map(|p| p * p.transpose()).sum::<Matrix3<f64>>() / count;
    let size = covariance.trace().sqrt();
    if upright {
        covariance.fill_row(2, 0.0);
        covariance.fill_column(2, 0.0);
        covariance[(2, 2)] = -1.0;
    }
    let eigen = covariance.symmetric_eigen();
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let mut frame = order.map(|i| [0, 1, 2].map(|j| (eigen.eigenvectors[(j, i)] / size) as f32));
    if upright {
        frame[2] = [0.0, 0.0, size.recip() as f32];
    }
    *points = transform(points, frame);

    let (mut squares, mut cubes) = ([0.0; 3], [0.0; 3]);
    for point in points.iter() {
        for (axis, x) in point.iter().enumerate() {
            squares[axis] += x * x;
            cubes[axis] += x * x * x;
        }
    }
    let spreads = squares.map(|sum| (sum / count as f32).sqrt());
    let mut skews = [0, 1, 2].map(|i| cubes[i] / count as f32 / (spreads[i].powi(3) + 1e-6));
    if upright {
        skews[2] = CLEAR_SKEW;
    }
    for point in points {
        *point = [0, 1, 2].map(|axis| point[axis] * skews[axis].signum());
    }
    Axes {
        size: size as f32,
        spreads,
        frame: [0, 1, 2].map(|axis| frame[axis].map(|x| x * skews[axis].signum())),
        certainty: skews.map(|skew| (skew / CLEAR_SKEW).powi(2).min(1.0)),
    }
}
