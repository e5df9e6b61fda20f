//! What a point's neighbours say of the surface: normals and local frames.

pub(crate) mod frame;
pub(crate) mod normals;
pub mod surfel;
pub(crate) mod symmetric;
pub mod viewpoint;
