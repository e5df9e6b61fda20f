//! What a depth camera sees of a scene of meshes: a z-buffer over their triangles.

use std::ops::Range;

use nalgebra::Vector3;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::{
    Camera, Cloud, Mesh, Placement, Result, error::require, pose::placement::from_rows,
    simulate::damage::gaussian,
};

/// The nearest surface that each pixel's centre sees, among the meshes drawn so far.
///
/// ```
/// use gestalt3d_geometry::{Camera, DepthImage, Mesh, Placement};
///
/// let corners = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0f32]];
/// let floor = Mesh::new(&corners, vec![[0, 1, 2]])?;
/// let camera = Camera::KINECT.binned(4).looking([0.0, -2.0, 1.5], [0.0; 3])?;
///
/// let mut image = DepthImage::new(camera)?;
/// image.draw(&floor, &Placement::IDENTITY, 0)?;
/// assert!(image.hits().all(|hit| hit.position[2].abs() < 1e-5));
/// # Ok::<(), gestalt3d_geometry::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct DepthImage {
    camera: Camera,
    depths: Vec<f32>,
    labels: Vec<u32>,
}

/// What one pixel sees.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// Its column and row.
    pub pixel: [usize; 2],
    /// The point, in the scene's frame.
    pub position: [f64; 3],
    /// The label that the point's mesh was drawn with.
    pub label: u32,
}

impl DepthImage {
    /// The image of an empty scene.
    pub fn new(camera: Camera) -> Result<Self> {
        camera.check()?;
        let pixels = camera.size[0] * camera.size[1];
        Ok(Self {
            camera,
            depths: vec![f32::INFINITY; pixels],
            labels: vec![0; pixels],
        })
    }

    /// Adds a mesh to the scene. Both sides of a triangle are seen, and it may reach behind the camera.
    pub fn draw(&mut self, mesh: &Mesh, placement: &Placement, label: u32) -> Result<()> {
        require(placement.is_finite(), "a placement", "finite")?;
        let projection = self.camera.projection();
        let matrix = projection * from_rows(placement.matrix);
        let origin = Vector3::from(placement.apply(mesh.origin()));
        let offset = projection * (origin - Vector3::from(self.camera.pose.offset));
        let project = |vertex: &[f32; 3]| matrix * Vector3::from(vertex.map(f64::from)) + offset;
        let vertices = Vec::from_iter(mesh.vertices().iter().map(project));
        for corners in mesh.triangles() {
            self.fill(corners.map(|index| vertices[index as usize]), label);
        }
        Ok(())
    }

    /// Each corner is depth × (column, row, 1). A pixel's ray meets the triangle if it lies inside the
    /// three planes through the camera and an edge, so nothing needs clipping. Neighbours compute the
    /// same plane for the edge that they share, so no pixel falls between them.
    fn fill(&mut self, corners: [Vector3<f64>; 3], label: u32) {
        let [a, b, c] = corners;
        let (near, far) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
        let [columns, rows] = [0, 1].map(|axis| {
            let [a, b, c] = corners.map(|corner| corner[axis] / corner.z);
            let last = self.camera.size[axis] as f64 - 1.0;
            match near > 0.0 {
                true => (
                    (a.min(b).min(c) - 1e-6).max(0.0),
                    (a.max(b).max(c) + 1e-6).min(last),
                ),
                false => (0.0, last),
            }
        });
        let volume = a.dot(&b.cross(&c));
        if far <= 0.0 || volume == 0.0 || whole_numbers(columns).is_empty() {
            return;
        }
        let planes = [b.cross(&c), c.cross(&a), a.cross(&b)].map(|plane| plane * volume.signum());
        let inverse_depth = (planes[0] + planes[1] + planes[2]) / volume.abs();

        for row in whole_numbers(rows) {
            let (mut left, mut right) = columns;
            for plane in planes {
                let rest = plane.y * row as f64 + plane.z;
                if plane.x > 0.0 {
                    left = left.max(-rest / plane.x);
                } else if plane.x < 0.0 {
                    right = right.min(-rest / plane.x);
                } else if rest < 0.0 {
                    right = -1.0;
                }
            }
            let rest = inverse_depth.y * row as f64 + inverse_depth.z;
            for column in whole_numbers((left, right)) {
                // Rounding can throw the depth far off a triangle that is seen edge-on.
                let depth = (inverse_depth.x * column as f64 + rest)
                    .recip()
                    .max(near)
                    .min(far) as f32;
                let index = row * self.camera.size[0] + column;
                if depth > 0.0 && depth < self.depths[index] {
                    (self.depths[index], self.labels[index]) = (depth, label);
                }
            }
        }
    }

    /// Moves each point along its ray by Gaussian noise whose deviation in depth is `deviation` ×
    /// depth², as for a camera that triangulates. A point that ends behind the camera is lost.
    pub fn add_noise(&mut self, deviation: f32, seed: u64) -> Result<()> {
        let sound = deviation >= 0.0 && deviation.is_finite();
        require(sound, "the depth noise", "finite and not negative")?;
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        for depth in self.depths.iter_mut().filter(|depth| depth.is_finite()) {
            let noisy = *depth + deviation * depth.powi(2) * gaussian(&mut random);
            *depth = if noisy > 0.0 { noisy } else { f32::INFINITY };
        }
        Ok(())
    }

    /// Distances along the camera's axis, row by row. Infinite where a pixel sees nothing.
    pub fn depths(&self) -> &[f32] {
        &self.depths
    }

    /// What each pixel that sees something was drawn with.
    pub(crate) fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The pixels that see something, row by row.
    pub fn hits(&self) -> impl Iterator<Item = Hit> {
        let seen = self.depths.iter().enumerate();
        seen.filter(|(_, depth)| depth.is_finite())
            .map(|(index, &depth)| {
                let pixel = [index % self.camera.size[0], index / self.camera.size[0]];
                Hit {
                    pixel,
                    position: self.camera.back_project(pixel, depth.into()),
                    label: self.labels[index],
                }
            })
    }

    /// The points seen, in the scene's frame, with the camera as their viewpoint.
    pub fn cloud(&self) -> Result<Cloud> {
        let positions = Vec::from_iter(self.hits().map(|hit| hit.position));
        Ok(Cloud::new(&positions)?.with_viewpoint(self.camera.pose.offset))
    }
}

/// Those from `low` to `high`, both included, that are not negative.
fn whole_numbers((low, high): (f64, f64)) -> Range<usize> {
    low.ceil() as usize..(high.floor() + 1.0) as usize
}
