//! Points in cubic cells: voxel grids, occupancy and downsampling.

pub(crate) mod bresenham;
pub(crate) mod downsample;
mod numbering;
pub(crate) mod occupancy;
pub(crate) mod voxels;
