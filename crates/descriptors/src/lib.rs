//! Shape descriptors.

mod error;
mod pairs;
mod patches;
mod poisson;
mod saliency;

pub use error::{Error, Result};
pub use pairs::{MAX_PAIRS, pair_features};
pub use patches::{MAX_PATCH_POINTS, Patches, sample_patches};
pub use saliency::saliency;
