//! Clouds and meshes, neighbours, normals, grids, boxes, scenes and a simulated camera.
//!
//! Lengths are in the caller's units. Whatever is random takes a seed, and no result depends on the
//! number of threads. These come from the crate `gestalt3d-geometry`, which can be used alone.

pub use gestalt3d_geometry::{Error, InstructionSet, Result};

// Shapes.
pub use gestalt3d_geometry::{
    Cloud, Color, Coordinates, Datatype, Field, Layout, MAX_COORDINATE, MAX_POINTS, MAX_SAMPLES,
    Mesh, Point, Shape, Sphere, UprightBox, sample_surface, to_unit_sphere,
};

// Poses.
pub use gestalt3d_geometry::{
    Placement, Pose, leveling, random_rotation, rotation_about_z, transform, turn_back,
};

// Neighbours and surfaces.
pub use gestalt3d_geometry::{
    Facing, Frame, MAX_NEIGHBOR_VISITS, MAX_NEIGHBORS, Neighbor, NeighborSearch, RADII,
    estimate_normals, local_frames, nearest_neighbors, point_spacing, remove_outliers,
};

// Grids.
pub use gestalt3d_geometry::{
    Cell, Downsampled, Fit, OccupancyGrid, Trace, VoxelGrid, VoxelSettings, downsample,
    downsample_f64, voxelize, voxelize_fitted,
};

// Scenes.
pub use gestalt3d_geometry::{
    Bearings, Ground, Plane, Scene, Segment, Segmenter, Support, euclidean_clusters, find_plane,
    is_evident_scene,
};

// Simulated sensors.
pub use gestalt3d_geometry::{Camera, Capture, Damage, DepthImage, Hit};
