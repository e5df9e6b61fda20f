//! Each kernel against a plain twin or a case worked by hand.

mod bearings;
mod boxes;
mod captures;
mod clouds;
mod clusters;
mod containers;
mod damage;
mod depth_images;
mod frames;
mod ground;
mod neighbors;
mod normals;
mod occupancy;
mod placement;
mod sampling;
mod scenes;
mod strided;
mod touching;
mod voxels;
