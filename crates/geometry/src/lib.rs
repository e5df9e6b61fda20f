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
//! | See meshes through a depth camera | [`Camera`], [`Placement`], [`DepthImage`], or [`Capture`] for one object with real faults |
//! | Find neighbours | [`nearest_neighbors`] for every point, [`NeighborSearch`] for any position |
//! | Fit the surface | [`estimate_normals`], [`local_frames`] |
//! | Spoil a cloud as a sensor would | [`Damage`] |
//! | Find a scene's vertical | [`Bearings`] |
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

mod error;
mod grid;
mod pose;
mod search;
mod segment;
mod shape;
#[doc(hidden)]
pub mod simd;
mod simulate;
mod surface;

pub use error::{Error, Result};
pub use grid::bresenham::Trace;
pub use grid::downsample::{Downsampled, downsample, downsample_f64};
pub use grid::occupancy::{Cell, OccupancyGrid};
pub use grid::voxels::{Fit, VoxelGrid, VoxelSettings, voxelize, voxelize_fitted};
pub use pose::Pose;
pub use pose::placement::Placement;
pub use pose::rotation::{leveling, random_rotation, rotation_about_z, transform, turn_back};
pub use search::anywhere::{Neighbor, NeighborSearch};
#[doc(hidden)]
pub use search::spacing::quantile;
pub use search::spacing::{point_spacing, remove_outliers};
pub use search::tree::{MAX_NEIGHBOR_VISITS, MAX_NEIGHBORS, RADII, nearest_neighbors};
#[doc(hidden)]
pub use search::{neighborhood, tree};
pub use segment::clusters::euclidean_clusters;
pub use segment::ground::Ground;
pub use segment::plane::{Plane, find_plane};
#[doc(hidden)]
pub use segment::touching;
pub use segment::{Bearings, Scene, Segment, Segmenter, Support, is_evident_scene};
pub use shape::Shape;
pub use shape::boxes::UprightBox;
pub use shape::cloud::{Cloud, Color};
pub use shape::mesh::Mesh;
#[doc(hidden)]
pub use shape::origin::Local;
pub use shape::point::{Coordinates, MAX_COORDINATE, MAX_POINTS, Point, check_points};
pub use shape::sampling::{MAX_SAMPLES, sample_surface};
pub use shape::sphere::{Sphere, to_unit_sphere};
pub use shape::strided::{Datatype, Field, Layout};
pub use simd::InstructionSet;
pub use simulate::camera::Camera;
pub use simulate::capture::Capture;
pub use simulate::damage::Damage;
#[doc(hidden)]
pub use simulate::damage::gaussian;
pub use simulate::depth_image::{DepthImage, Hit};
pub use surface::frame::{Frame, local_frames};
pub use surface::normals::{Facing, estimate_normals};
#[doc(hidden)]
pub use surface::{surfel, viewpoint};
