//! What a shape file holds.

use gestalt3d_geometry::{Cloud, Color, Mesh, Shape};

use crate::FileOrder;
use crate::error::{Cause, Result};
use crate::order::sift;
use crate::positions::{Positions, either};

/// What a shape file holds, in its own frame, units and precision.
///
/// One from a file has at least one point, and a sensor's frame may have none. Every coordinate is finite, and every triangle's indices are in
/// range. A [`Shape`] keeps `f32` offsets about an origin; this keeps every digit, however wide
/// the cloud.
#[derive(Clone, Debug)]
pub struct Contents {
    pub(crate) positions: Positions,
    pub(crate) normals: Option<Vec<[f32; 3]>>,
    pub(crate) intensity: Option<Vec<f32>>,
    pub(crate) colors: Option<Vec<Color>>,
    /// While a file is being read, colours whose scale only all of them together will show.
    pub(crate) shades: Option<Vec<[f32; 3]>>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) viewpoint: Option<[f64; 3]>,
    /// The sensor's attitude as PCD has it: a quaternion, w first.
    pub(crate) attitude: Option<[f64; 4]>,
    pub(crate) up: Option<[f64; 3]>,
    pub(crate) dropped: usize,
    /// `None` while the points are all of the file's rows.
    pub(crate) order: Option<FileOrder>,
    pub(crate) unread: Vec<String>,
}

impl Contents {
    /// The measured points, or a mesh's vertices, in file order.
    pub fn positions(&self) -> &Positions {
        &self.positions
    }

    /// A normal for each point, as the file has them: they may be NaN, or not of unit length.
    pub fn normals(&self) -> Option<&[[f32; 3]]> {
        self.normals.as_deref()
    }

    /// An intensity for each point, on the file's own scale.
    pub fn intensity(&self) -> Option<&[f32]> {
        self.intensity.as_deref()
    }

    /// A colour for each point, with 8 bits a channel whatever the file's depth.
    pub fn colors(&self) -> Option<&[Color]> {
        self.colors.as_deref()
    }

    /// Indices into [`positions`](Self::positions); none for a cloud.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Where the sensor stood, in the frame of the points.
    pub fn viewpoint(&self) -> Option<[f64; 3]> {
        self.viewpoint
    }

    /// The vertical, where the format has another than z: −z in Sydney's files, y in GLB, and −y from
    /// a level camera. A PLY or PCD file that was written from one of those has it too.
    pub fn up(&self) -> Option<[f64; 3]> {
        self.up
    }

    /// How many points were left out: a cloud's [missing returns](Cloud::missing_returns), a depth
    /// image's pixels of 0 or 65535, or a mesh's vertices that are not finite, with their triangles.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// Which of the file's rows or pixels the points are. Take it before [`into_shape`](Self::into_shape),
    /// which keeps their order.
    pub fn order(&self) -> FileOrder {
        self.order
            .clone()
            .unwrap_or_else(|| FileOrder::whole(self.positions.len()))
    }

    /// What else the file says about its points, such as times, by the file's names for it.
    pub fn unread(&self) -> &[String] {
        &self.unread
    }

    /// The least and the greatest coordinate on each axis.
    pub fn bounds(&self) -> ([f64; 3], [f64; 3]) {
        self.positions.bounds()
    }

    /// A mesh if there are triangles, else a cloud with its normals, intensity and viewpoint. Both keep colours.
    ///
    /// Fails only if the points lie too far apart for `f32` offsets.
    pub fn into_shape(self) -> Result<Shape, gestalt3d_geometry::Error> {
        if !self.triangles.is_empty() {
            return self.into_mesh().map(Shape::Mesh);
        }
        let mut cloud = match self.positions {
            Positions::Single(points) => Cloud::from_points(points)?,
            Positions::Double(points) => Cloud::new(&points)?,
        };
        if let Some(normals) = self.normals {
            cloud = cloud.with_normals(normals)?;
        }
        if let Some(intensity) = self.intensity {
            cloud = cloud.with_intensity(intensity)?;
        }
        if let Some(colors) = self.colors {
            cloud = cloud.with_colors(colors)?;
        }
        if let Some(viewpoint) = self.viewpoint {
            cloud = cloud.with_viewpoint(viewpoint);
        }
        Ok(Shape::Cloud(cloud))
    }

    pub(crate) fn into_mesh(self) -> Result<Mesh, gestalt3d_geometry::Error> {
        let mesh = either!(self.positions, points => Mesh::new(&points, self.triangles))?;
        match self.colors {
            Some(colors) => mesh.with_colors(colors),
            None => Ok(mesh),
        }
    }

    pub(crate) fn new(positions: Positions) -> Self {
        Self {
            positions,
            normals: None,
            intensity: None,
            colors: None,
            shades: None,
            triangles: Vec::new(),
            viewpoint: None,
            attitude: None,
            up: None,
            dropped: 0,
            order: None,
            unread: Vec::new(),
        }
    }

    /// Drops and counts the missing returns. Every reader's result passes through here.
    pub(crate) fn finish(mut self) -> Self {
        self.settle_colors();
        let finite = |point: [f64; 3]| point.iter().all(|value| value.is_finite());
        let missing = if self.triangles.is_empty() {
            either!(&self.positions, points => Cloud::missing_returns(points))
        } else {
            let vertices = self.positions.iter().zip(0..);
            vertices
                .filter_map(|(vertex, index)| (!finite(vertex)).then_some(index))
                .collect()
        };
        if !missing.is_empty() {
            let mut keep = vec![true; self.positions.len()];
            missing
                .iter()
                .for_each(|&index| keep[index as usize] = false);
            self.retain(&keep);
            self.dropped += missing.len();
        }
        self.viewpoint = self.viewpoint.filter(|&viewpoint| finite(viewpoint));
        self
    }

    pub(crate) fn require_points(self) -> Result<Self> {
        let dropped = self.dropped;
        match self.positions.is_empty() {
            true => Err(Cause::NoPoints { dropped }.into()),
            false => Ok(self),
        }
    }

    /// Keeps the marked points, and the triangles that use no others.
    pub(crate) fn retain(&mut self, keep: &[bool]) {
        self.order
            .get_or_insert_with(|| FileOrder::whole(keep.len()))
            .retain(keep);
        either!(&mut self.positions, points => sift(points, keep));
        if let Some(normals) = &mut self.normals {
            sift(normals, keep);
        }
        if let Some(intensity) = &mut self.intensity {
            sift(intensity, keep);
        }
        if let Some(colors) = &mut self.colors {
            sift(colors, keep);
        }
        if !self.triangles.is_empty() {
            let renumbered: Vec<u32> = keep
                .iter()
                .scan(0, |kept, &keep| {
                    Some(std::mem::replace(kept, *kept + u32::from(keep)))
                })
                .collect();
            self.triangles.retain_mut(|triangle| {
                let whole = triangle.iter().all(|&corner| keep[corner as usize]);
                *triangle = triangle.map(|corner| renumbered[corner as usize]);
                whole
            });
        }
    }
}

/// For writing: the cloud's points in the caller's frame, with all that is attached to them.
impl From<&Cloud> for Contents {
    fn from(cloud: &Cloud) -> Self {
        Self {
            normals: cloud.normals().map(<[_]>::to_vec),
            intensity: cloud.intensity().map(<[_]>::to_vec),
            colors: cloud.colors().map(<[_]>::to_vec),
            viewpoint: cloud.viewpoint(),
            ..Self::new(Positions::about(cloud.origin(), cloud.points()))
        }
    }
}

/// For writing: the mesh's vertices in the caller's frame, with its colours and triangles.
impl From<&Mesh> for Contents {
    fn from(mesh: &Mesh) -> Self {
        Self {
            colors: mesh.colors().map(<[_]>::to_vec),
            triangles: mesh.triangles().to_vec(),
            ..Self::new(Positions::about(mesh.origin(), mesh.vertices()))
        }
    }
}

impl From<&Shape> for Contents {
    fn from(shape: &Shape) -> Self {
        match shape {
            Shape::Cloud(cloud) => cloud.into(),
            Shape::Mesh(mesh) => mesh.into(),
        }
    }
}
