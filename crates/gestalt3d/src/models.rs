//! Trained models, the classifier and the detector, and their answers.
//!
//! The crate `gestalt3d-models` also has what training needs: each network's input and layers.

pub use gestalt3d_models::{Error, Result};

// Models.
pub use gestalt3d_models::{
    Architecture, BUNDLED, Bundled, Calibration, Design, Model, Provenance,
};

// Naming objects.
pub use gestalt3d_models::{
    Classifier, Evidence, Example, Explanation, Joining, NamedObject, Prediction, Tally, Taught,
    UNKNOWN, Unclear, Vertical, Views,
};

// Naming rooms.
pub use gestalt3d_models::{Room, Rooms, Setting};

// Finding cars.
pub use gestalt3d_models::{Detection, Detector};
