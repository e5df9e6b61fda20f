//! Point clouds and meshes, in and out of the files that people have.

mod classes;
mod contents;
mod error;
mod format;
mod positions;
mod read;

pub use classes::{is_shape_file, list_classes};
pub use contents::Contents;
pub use error::{Cause, Error, Place};
pub use format::Format;
pub use positions::Positions;
pub use read::{MAX_ELEMENTS, parse, read};
