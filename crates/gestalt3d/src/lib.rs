//! 3D object recognition for robots.
//!
//! This crate is the front door: it gathers the `gestalt3d-*` crates that need no libtorch.
//!
//! ```
//! use gestalt3d::Shape;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("corner.obj");
//! std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
//! let cloud = match gestalt3d::read(&path)? {
//!     Shape::Cloud(cloud) => cloud,
//!     Shape::Mesh(mesh) => gestalt3d::geometry::sample_surface(&mesh, 1024, 0)?,
//! };
//! assert_eq!(cloud.len(), 1024);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! `cli`, which is on by default, builds the `gestalt3d` command with every file format. A program
//! can turn it off and pick from `las`, `npy` and `depth`.

pub use gestalt3d_descriptors as descriptors;
pub use gestalt3d_formats as formats;
pub use gestalt3d_geometry as geometry;

pub use formats::{Contents, ReadOptions, read, read_with};
pub use geometry::{Cloud, Mesh, Shape};
