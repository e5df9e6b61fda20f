//! Points with normals, and the rigid motions that kernels move them by.

use std::borrow::Cow;

pub(crate) use gestalt3d_geometry::surfel::{
    GOLDEN_ANGLE, Rigid, Surfel, Vector, directions, extent, project, thinned, turning_to_z,
};
use gestalt3d_geometry::{Cloud, Point, Pose, Shape, downsample, sample_surface};
use nalgebra::{Translation3, UnitQuaternion};

use crate::Result;

/// How many points stand for a mesh that is given in place of a scan: a depth frame's worth.
const MESH_POINTS: usize = 300_000;

/// Normals that are closer than this cosine, of 30°, belong to one face.
const SAME_FACE: f32 = 0.866;

pub(crate) fn positions(surfels: &[Surfel]) -> Vec<Point> {
    Vec::from_iter(surfels.iter().map(|surfel| Point::from(surfel.position)))
}

/// The x, y and z of a vector from each item, padded with NaN to a multiple of 64 rows.
pub(crate) fn columns<T>(items: &[T], vector: impl Fn(&T) -> Vector) -> [Vec<f32>; 3] {
    [0, 1, 2].map(|axis| {
        let mut column = Vec::from_iter(items.iter().map(|item| vector(item)[axis]));
        column.resize(items.len().next_multiple_of(64), f32::NAN);
        column
    })
}

/// One surfel for each face in each cube of this `side`, with the number that it is the mean of.
/// Unlike plain downsampling, this keeps both faces at an edge (Vidal et al., 2018).
pub(crate) fn merge(surfels: &[Surfel], side: f32) -> Result<Vec<(Surfel, usize)>> {
    let cells = downsample(&positions(surfels), side)?;
    // Each cell's faces form a list, from its latest to its first.
    let mut latest = vec![usize::MAX; cells.points.len()];
    let mut faces: Vec<(Surfel, usize, usize)> = Vec::with_capacity(2 * latest.len());
    for (surfel, &cell) in surfels.iter().zip(&cells.owners) {
        let mut next = latest[cell as usize];
        while let Some((sum, _, earlier)) = faces.get(next) {
            if sum.normal.dot(&surfel.normal) > SAME_FACE * sum.normal.norm() {
                break;
            }
            next = *earlier;
        }
        if let Some((sum, count, _)) = faces.get_mut(next) {
            sum.position += (surfel.position - sum.position) / (*count + 1) as f32;
            sum.normal += surfel.normal;
            *count += 1;
        } else {
            let earlier = std::mem::replace(&mut latest[cell as usize], faces.len());
            faces.push((*surfel, 1, earlier));
        }
    }
    let mean = |(mut sum, count, _): (Surfel, usize, usize)| {
        sum.normal.normalize_mut();
        (sum, count)
    };
    Ok(faces.into_iter().map(mean).collect())
}

/// A scan's own points, or points from all over a mesh.
pub(crate) fn points_of(shape: &Shape) -> Result<Cow<'_, Cloud>> {
    Ok(match shape {
        Shape::Cloud(cloud) => Cow::Borrowed(cloud),
        Shape::Mesh(mesh) => Cow::Owned(sample_surface(mesh, MESH_POINTS, 0)?),
    })
}

/// The same motion in double precision, with its lengths multiplied by `unit`.
pub(crate) fn widened(motion: &Rigid, unit: f64) -> Pose {
    let rotation = UnitQuaternion::from_rotation_matrix(&motion.rotation.cast::<f64>());
    Pose::from_parts(
        Translation3::from(motion.translation.vector.cast::<f64>() * unit),
        UnitQuaternion::new_normalize(*rotation),
    )
}

/// Whether two poses are nearer than `distance`, and the angle between them has a greater `cosine`.
pub(crate) fn are_alike(a: &Rigid, b: &Rigid, distance: f32, cosine: f32) -> bool {
    a.translation.vector.metric_distance(&b.translation.vector) < distance
        && a.rotation.matrix().dot(b.rotation.matrix()) > 1.0 + 2.0 * cosine
}
