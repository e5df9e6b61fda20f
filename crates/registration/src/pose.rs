//! Poses as 4 × 4 matrices, and shapes moved by them.

use gestalt3d_geometry::{Cloud, Mesh, Point, Pose, Shape};
use nalgebra::{Matrix4, Point3, Rotation3, UnitQuaternion, Vector3};

use crate::Result;
use crate::error::require;

/// How far a written rotation may be from a true one: its entries may be rounded to two places.
const ROUNDING: f64 = 0.02;

/// A pose's 4 × 4 matrix, as four rows.
pub fn pose_to_rows(pose: &Pose) -> [[f64; 4]; 4] {
    pose.to_matrix().transpose().into()
}

/// The pose of a 4 × 4 matrix, given as four rows. Rounding in the rotation is mended, but a matrix
/// that scales, mirrors or is transposed is an error.
pub fn pose_from_rows(rows: [[f64; 4]; 4]) -> Result<Pose> {
    let matrix = Matrix4::from(rows).transpose();
    require(
        matrix.iter().all(|value| value.is_finite()),
        "a pose",
        "finite",
    )?;
    require(
        rows[3] == [0.0, 0.0, 0.0, 1.0],
        "a pose's last row",
        "0 0 0 1",
    )?;
    let turn = matrix.fixed_view::<3, 3>(0, 0).into_owned();
    let is_rotation = turn.is_orthogonal(ROUNDING) && turn.determinant() > 0.0;
    require(is_rotation, "a pose's upper left 3 x 3 block", "a rotation")?;
    let rotation = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(turn));
    let shift = Vector3::new(rows[0][3], rows[1][3], rows[2][3]);
    Ok(Pose::from_parts(
        shift.into(),
        UnitQuaternion::new_normalize(*rotation),
    ))
}

/// A copy of a shape at a pose. A cloud's normals and viewpoint move with it, and it keeps its intensities.
pub fn moved(shape: &Shape, pose: &Pose) -> Result<Shape> {
    let place = |origin: [f64; 3], points: &[Point]| {
        Vec::from_iter(
            points
                .iter()
                .map(|&point| pose * (Point3::from(origin) + Vector3::from(point).cast())),
        )
    };
    let cloud = match shape {
        Shape::Mesh(mesh) => {
            let vertices = place(mesh.origin(), mesh.vertices());
            let mut copy = Mesh::new(&vertices, mesh.triangles().to_vec())?;
            if let Some(colors) = mesh.colors() {
                copy = copy.with_colors(colors.to_vec())?;
            }
            return Ok(copy.into());
        }
        Shape::Cloud(cloud) => cloud,
    };
    let mut copy = Cloud::new(&place(cloud.origin(), cloud.points()))?;
    if let Some(normals) = cloud.normals() {
        let turn = pose.rotation.cast::<f32>();
        copy = copy.with_normals(
            normals
                .iter()
                .map(|&normal| (turn * Vector3::from(normal)).into())
                .collect(),
        )?;
    }
    if let Some(intensity) = cloud.intensity() {
        copy = copy.with_intensity(intensity.to_vec())?;
    }
    if let Some(colors) = cloud.colors() {
        copy = copy.with_colors(colors.to_vec())?;
    }
    if let Some(viewpoint) = cloud.viewpoint() {
        copy = copy.with_viewpoint((pose * Point3::from(viewpoint)).into());
    }
    Ok(copy.into())
}
