//! Drawing points from a mesh's surface.

use nalgebra::Vector3;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Cloud, Error, Mesh, Result};

/// The most points that one call may draw from a surface.
pub const MAX_SAMPLES: usize = 100_000_000;

/// Draws `count` independent points, uniformly by area, so that any prefix is a fair sample too.
///
/// The cloud shares the mesh's origin and has no normals, since winding is not relied on.
/// It has colours if the mesh has. A mesh without area gives [`Error::NoArea`].
pub fn sample_surface(mesh: &Mesh, count: usize, seed: u64) -> Result<Cloud> {
    Error::check_count("the number of samples", count, 0..=MAX_SAMPLES)?;
    let corners = |triangle: &[u32; 3]| {
        triangle.map(|vertex| Vector3::from(mesh.vertices()[vertex as usize].map(f64::from)))
    };
    let mut total = 0.0;
    let running_area = mesh.triangles().iter().map(corners).map(|[a, b, c]| {
        total += (b - a).cross(&(c - a)).norm();
        total
    });
    let running_area: Vec<f64> = running_area.collect();
    if total == 0.0 {
        return Err(Error::NoArea);
    }
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut colors = Vec::new();
    let draw = |_| {
        let target = (1.0 - random.random::<f64>()) * total;
        let triangle = &mesh.triangles()[running_area.partition_point(|&area| area < target)];
        // The gaps between two sorted uniform numbers are uniform barycentric coordinates.
        let (u, v): (f64, f64) = random.random();
        let blend = |[a, b, c]: [Vector3<f64>; 3]| a + (b - a) * u.min(v) + (c - a) * (u - v).abs();
        if let Some(own) = mesh.colors() {
            let color = blend(triangle.map(|vertex| own[vertex as usize].map(f64::from).into()));
            colors.push([color.x, color.y, color.z].map(|value| value.round() as u8));
        }
        let point = blend(corners(triangle));
        [point.x as f32, point.y as f32, point.z as f32]
    };
    let cloud = Cloud::about(mesh.origin(), (0..count).map(draw).collect());
    match mesh.colors() {
        Some(_) => cloud.with_colors(colors),
        None => Ok(cloud),
    }
}
