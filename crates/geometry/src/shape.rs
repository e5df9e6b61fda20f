//! What a shape file holds.

use crate::{Cloud, Mesh};

/// A cloud or a mesh.
#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// Points with no surface between them.
    Cloud(Cloud),
    /// A surface of triangles.
    Mesh(Mesh),
}

impl From<Cloud> for Shape {
    fn from(cloud: Cloud) -> Self {
        Self::Cloud(cloud)
    }
}

impl From<Mesh> for Shape {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(mesh)
    }
}
