//! Point clouds, meshes, neighbours, normals, local frames and voxel grids.
//!
//! ```
//! use gestalt3d_geometry::{Facing, estimate_normals, local_frames};
//!
//! // A ramp that rises along x, surveyed in map coordinates.
//! let points: Vec<[f64; 3]> = (0..400)
//!     .map(|i| (f64::from(i / 20) * 0.01, f64::from(i % 20) * 0.01))
//!     .map(|(x, y)| [500_000.0 + x, 5_400_000.0 + y, 200.0 + 0.75 * x])
//!     .collect();
//! let sensor = [500_000.0, 5_400_000.0, 210.0];
//!
//! let normals = estimate_normals(&points, 10, Facing::Toward(sensor))?;
//! let [x, y, z] = normals[0];
//! assert!((x + 0.6).abs() < 1e-4 && y.abs() < 1e-4 && (z - 0.8).abs() < 1e-4);
//!
//! // The sensor has no neighbours within 5 cm, so its frame is undefined.
//! let frames = local_frames(&points, &[points[210], sensor], 0.05)?;
//! assert!(frames[0][2][2].abs() > 0.79 && frames[1][2][2].is_nan());
//! # Ok::<(), gestalt3d_geometry::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Hold a shape | [`Cloud`], [`Mesh`], [`Shape`] |
//! | Take points from a driver's bytes | [`Cloud::from_strided`] |
//! | Get points from a mesh | [`sample_surface`] |
//! | Place them | [`to_unit_sphere`], [`transform`], [`rotation_about_z`], [`random_rotation`] |
//! | See meshes through a depth camera | [`Camera`], [`Placement`], [`DepthImage`] |
//! | Find neighbours | [`nearest_neighbors`] for every point, [`NeighborSearch`] for any position |
//! | Fit the surface | [`estimate_normals`], [`local_frames`] |
//! | Spoil a cloud as a sensor would | [`Damage`] |
//! | Cut a scene into objects | [`Segmenter`], or its steps: [`downsample`], [`remove_outliers`], [`find_plane`], [`Ground`], [`euclidean_clusters`] |
//! | Fit and compare boxes | [`UprightBox`] |
//! | Fill a grid | [`voxelize`], [`OccupancyGrid`] |
//!
//! Functions that are generic over [`Coordinates`] take `f32` or `f64` arrays or nalgebra's points.
//! The rest take [`Point`]s, which a [`Cloud`] makes from any of those. Lengths are in the caller's
//! units. Bad input gives an [`Error`], and a row that the input leaves undefined is NaN.
//!
//! Kernels run on the current rayon pool, with the best [`InstructionSet`] that the processor has.
//! Their results depend on neither. Whatever is random takes a seed.

mod boxes;
mod bresenham;
mod camera;
mod cloud;
mod clusters;
mod damage;
mod depth_image;
mod downsample;
mod error;
mod frame;
mod ground;
mod mesh;
#[doc(hidden)]
pub mod neighborhood;
mod normals;
mod occupancy;
mod origin;
mod placement;
mod plane;
mod point;
mod rotation;
mod sampling;
mod search;
mod segment;
mod selection;
mod shape;
#[doc(hidden)]
pub mod simd;
mod spacing;
mod sphere;
mod strided;
mod symmetric;
#[doc(hidden)]
pub mod tree;
mod voxels;

pub use boxes::UprightBox;
pub use bresenham::Trace;
pub use camera::Camera;
pub use cloud::Cloud;
pub use clusters::euclidean_clusters;
pub use damage::Damage;
pub use depth_image::{DepthImage, Hit};
pub use downsample::{Downsampled, downsample};
pub use error::{Error, Result};
pub use frame::{Frame, local_frames};
pub use ground::Ground;
pub use mesh::Mesh;
pub use normals::{Facing, estimate_normals};
pub use occupancy::{Cell, OccupancyGrid};
#[doc(hidden)]
pub use origin::Local;
pub use placement::Placement;
pub use plane::{Plane, find_plane};
pub use point::{Coordinates, MAX_COORDINATE, MAX_POINTS, Point, check_points};
pub use rotation::{leveling, random_rotation, rotation_about_z, transform};
pub use sampling::{MAX_SAMPLES, sample_surface};
pub use search::{Neighbor, NeighborSearch};
pub use segment::{Scene, Segment, Segmenter, Support, is_evident_scene};
pub use shape::Shape;
pub use simd::InstructionSet;
#[doc(hidden)]
pub use spacing::quantile;
pub use spacing::{point_spacing, remove_outliers};
pub use sphere::{Sphere, to_unit_sphere};
pub use strided::{Datatype, Field, Layout};
pub use tree::{MAX_NEIGHBOR_VISITS, MAX_NEIGHBORS, RADII, nearest_neighbors};
pub use voxels::{Fit, VoxelGrid, VoxelSettings, voxelize, voxelize_fitted};
