//! Finding, fetching and reading 3D object datasets, and a small generated one.
//!
//! ```
//! use gestalt3d_datasets::{Dataset, Search, Split};
//!
//! let source = Search::new("datasets").find(Dataset::Generated)?;
//! let objects = source.read(|shape| Ok::<_, String>(shape))?;
//! assert!(objects.iter().any(|object| object.class == "chair" && object.split == Split::Test));
//! # Ok::<(), gestalt3d_datasets::Error>(())
//! ```

pub mod clutter;
mod error;
mod facts;
pub mod kitti;
mod known;
mod object;
pub mod poses;
mod progress;
mod rooms;
mod search;
mod simulate;
mod source;
mod storage;

pub use error::{Error, Result};
pub use facts::{
    Clutter, Division, Facts, Headings, Holds, Lineage, Metric, Objects, Poses, Reader, Rooms,
    Scans, Sensor, Supply, Surroundings, Symmetry,
};
pub use known::Dataset;
pub use object::{Object, Split};
pub use progress::Progress;
pub use rooms::{FURNITURE, LabelledRooms, RoomFrame};
pub use search::Search;
pub use simulate::{
    household::{HOUSEHOLD, class_of_scan, household_thing},
    rooms::render_room,
    scenes::{RenderedScene, lone_view, render_scene},
    views::depth_view,
};
pub use source::Source;
