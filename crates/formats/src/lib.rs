//! Point clouds and meshes, in and out of the files that people have.
//!
//! Reads OFF, OBJ, PLY, STL, GLB, PCD, LAS and LAZ, E57, delimited text, NPY, a lidar's bare records,
//! depth images and ROS 2 bags. Writes PLY, PCD, NPY and XYZ. Coordinates stay in the file's own frame
//! and units. The path `-` is standard input.
//!
//! [`read()`] gives a [`Shape`](gestalt3d_geometry::Shape) to compute with. [`Contents`] is the step
//! before it: the file's own precision, what was dropped, and the way to write.
//!
//! ```
//! use gestalt3d_formats::{Contents, ReadOptions};
//! use gestalt3d_geometry::Shape;
//!
//! let folder = tempfile::tempdir()?;
//! let (survey, ply) = (folder.path().join("survey.csv"), folder.path().join("survey.ply"));
//! std::fs::write(&survey, "id;Z;X;Y\n1;206,875;512345,501;5403201,782\n2;NaN;0;0\n")?;
//!
//! let contents = Contents::read(&survey, &ReadOptions::default())?;
//! assert_eq!(contents.bounds().0, [512_345.501, 5_403_201.782, 206.875]);
//! assert_eq!(contents.dropped(), 1);
//! contents.write(&ply)?;
//!
//! assert!(matches!(gestalt3d_formats::read(&ply)?, Shape::Cloud(cloud) if cloud.len() == 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A file that is cut short, names a vertex that it lacks, or has a word among its numbers is an
//! [`Error`] with the place and the cause. So is one that could be read in two ways, until
//! [`ReadOptions`] settles which. No count in a header reserves more than the file's size allows.
//!
//! # Features
//!
//! `bag`, `depth`, `e57`, `glb`, `las` and `npy` each bring in the crates for one format, and `picture`
//! draws clouds as PNG. All are on by default. Only `bag` compiles any C.

mod arrays;
#[cfg(feature = "bag")]
mod bag;
mod contents;
mod error;
mod folder;
mod format;
mod kind;
mod options;
mod order;
mod positions;
mod read;
mod sample;
mod write;

pub use arrays::Arrays;
#[cfg(feature = "bag")]
pub use bag::{Bag, Frame, FrameHeader, Frames, Topic};
pub use contents::Contents;
pub use error::{Cause, Error, Place};
pub use folder::{Class, ClassFolder, Listing, Loaded, is_shape_file, list_classes, list_shapes};
pub use format::Format;
pub use gestalt3d_geometry::Color;
pub use kind::Kind;
pub use options::{Columns, Decimal, DepthUnit, FrameRange, Intrinsics, ReadOptions, Sensor};
pub use order::FileOrder;
pub use positions::Positions;
pub use read::{MAX_ELEMENTS, PointCloud2, PointField, parse, read, read_with};
pub use write::{Draft, FileSet, OutputFormat, check_output, write_atomically, write_colored_ply};
#[cfg(feature = "picture")]
pub use write::{Panel, Picture};
#[cfg(feature = "npy")]
pub use write::{write_mask, write_npy, write_npy_blocks};
