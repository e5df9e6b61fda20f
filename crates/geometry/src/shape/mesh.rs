//! Triangle meshes.

use crate::{Color, Coordinates, Error, Point, Result, shape::origin};

/// Triangles over finite vertices, kept like a [`Cloud`](crate::Cloud)'s points about an origin.
#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    origin: [f64; 3],
    vertices: Vec<Point>,
    triangles: Vec<[u32; 3]>,
    colors: Option<Vec<Color>>,
}

impl Mesh {
    /// Copies `vertices`, which must be finite and include every one that a triangle names.
    ///
    /// Triangles may have no area, and their winding is not relied on.
    pub fn new(vertices: &[impl Coordinates], triangles: Vec<[u32; 3]>) -> Result<Self> {
        origin::check_finite(vertices)?;
        Error::check_corners(&triangles, vertices.len())?;
        let corners = triangles.as_flattened();
        let origin = match corners {
            [] => origin::choose(vertices.len(), |i| vertices[i].coordinates()),
            _ => origin::choose(corners.len(), |i| {
                vertices[corners[i] as usize].coordinates()
            }),
        };
        let vertices = origin::offsets(vertices, origin)?;
        Ok(Self {
            origin,
            vertices,
            triangles,
            colors: None,
        })
    }

    /// Attaches one colour a vertex, which samples of the surface blend.
    pub fn with_colors(mut self, colors: Vec<Color>) -> Result<Self> {
        Error::check_length("colours", colors.len(), self.vertices.len())?;
        self.colors = Some(colors);
        Ok(self)
    }

    /// The attached colours.
    pub fn colors(&self) -> Option<&[Color]> {
        self.colors.as_deref()
    }

    /// The vertices, as offsets from [`Mesh::origin`].
    pub fn vertices(&self) -> &[Point] {
        &self.vertices
    }

    /// Each triangle's three indices into [`Mesh::vertices`].
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The vertices' zero, in the frame that they were given in.
    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }
}
