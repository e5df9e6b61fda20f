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

mod archive;
mod dataset;
mod download;
mod error;
mod generated;
pub mod kitti;
mod location;
mod modelnet;
mod nyu;
mod object;
mod progress;
mod scenes;
mod search;
mod source;
mod sydney;
mod views;

pub use dataset::Dataset;
pub use error::{Error, Result};
pub use object::{Object, Split};
pub use progress::Progress;
pub use scenes::{RenderedScene, lone_view, render_scene};
pub use search::Search;
pub use source::Source;
pub use views::depth_view;
