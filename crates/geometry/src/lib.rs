//! Point clouds, meshes, neighbours, normals, local frames and voxel grids.

mod bresenham;
mod cloud;
mod error;
mod frame;
mod mesh;
#[doc(hidden)]
pub mod neighborhood;
mod normals;
mod occupancy;
mod origin;
mod point;
mod rotation;
mod sampling;
mod search;
mod selection;
mod shape;
#[doc(hidden)]
pub mod simd;
mod sphere;
mod symmetric;
#[doc(hidden)]
pub mod tree;
mod voxels;

pub use bresenham::Trace;
pub use cloud::Cloud;
pub use error::{Error, Result};
pub use frame::{Frame, local_frames};
pub use mesh::Mesh;
pub use normals::{Facing, estimate_normals};
pub use occupancy::{Cell, OccupancyGrid};
#[doc(hidden)]
pub use origin::Local;
pub use point::{Coordinates, MAX_COORDINATE, MAX_POINTS, Point, check_points};
pub use rotation::{random_rotation, rotation_about_z, transform};
pub use sampling::{MAX_SAMPLES, sample_surface};
pub use search::{Neighbor, NeighborSearch};
pub use shape::Shape;
pub use simd::InstructionSet;
pub use sphere::{Sphere, to_unit_sphere};
pub use tree::{MAX_NEIGHBOR_VISITS, MAX_NEIGHBORS, nearest_neighbors};
pub use voxels::{VoxelGrid, VoxelSettings, voxelize};
