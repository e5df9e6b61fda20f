//! Point clouds, meshes, neighbours, normals, local frames and voxel grids.

mod cloud;
mod error;
mod mesh;
mod origin;
mod point;
mod shape;

pub use cloud::Cloud;
pub use error::{Error, Result};
pub use mesh::Mesh;
pub use point::{Coordinates, Point};
pub use shape::Shape;
