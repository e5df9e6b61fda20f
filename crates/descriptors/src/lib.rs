//! Shape descriptors.

mod angle;
mod draw;
mod error;
mod esf;
mod pairs;
mod patches;
mod poisson;
mod saliency;
mod shot;

pub use error::{Error, Result};
pub use esf::{ESF_LEN, ESF_TRIANGLES, esf};
pub use pairs::{MAX_PAIRS, pair_features};
pub use patches::{MAX_PATCH_POINTS, Patches, sample_patches};
pub use saliency::saliency;
pub use shot::{MAX_SHOT_KEYPOINTS, SHOT_LEN, shot};
