//! What each gestalt3d model eats, its architecture and its weights file. No libtorch.
//!
//! Data flows one way: a shape becomes a [`Prepared`] cloud ([`Design::prepare`]), a cloud becomes
//! a [`Batch`] of network input ([`Design::input`]), and an [`Architecture`] turns that into scores
//! on any back end. [`Inference`] is the back end in plain Rust, on which a
//! [`Classifier`] names shapes and a [`Detector`] finds cars.
//!
//! ```
//! use gestalt3d_models::{Architecture, Design, VoxelNet};
//!
//! let classes = vec!["chair".to_owned(), "table".to_owned()];
//! let orion = Architecture::new(Design::Voxel(VoxelNet::orion()), classes, vec![12, 3])?;
//! assert_eq!(orion.orientation_label(1, 7), Some(12 + 7 % 3));
//! println!("{} parameters", orion.parameter_count());
//! # Ok::<(), gestalt3d_models::Error>(())
//! ```

#[doc(hidden)]
pub mod backend;
mod bundled;
mod calibration;
mod classifier;
mod detector;
mod error;
mod file;
mod inference;
mod nets;
mod novelty;
mod rooms;
mod seed;
mod vote;

pub use bundled::{BUNDLED, Bundled};
pub use calibration::{Calibration, ForViews, fit_temperature};
pub use classifier::{
    Classifier, Evidence, Example, Explanation, Joining, NamedObject, Prediction, Tally, Taught,
    UNKNOWN, Unclear, Vertical, Views,
};
pub use detector::{Candidate, Detection, Detector, Window, suppress};
pub use error::{Error, Result};
pub use file::{Array, Arrays, Model, Provenance, fingerprint};
pub use inference::Inference;
pub use nets::*;
pub use novelty::{Known, Limits, Rejection};
pub use rooms::{Room, Rooms, Setting};
pub use vote::{Vote, softmax};

// These serve the workspace's own crates.
#[doc(hidden)]
pub use {classifier::proportions, error::require_within, file::Format, seed::random_stream};
