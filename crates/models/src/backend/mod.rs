//! What a back end needs: the operations that architectures are written in, and our own kernels.
//!
//! This serves `gestalt3d-networks`. It is no part of the product, and changes with any release.

mod ops;
mod tracer;

pub use ops::{Activation, Ops, Pooled, normalize_and_pool_in_steps};
pub(crate) use tracer::Tracer;
pub use tracer::{Parameter, Role};

pub use crate::nets::graph::{
    CUE_FEATURES, EDGE_FEATURES, EDGE_WIDTH, Graph, Level, Link, LinkWeights, Winners,
};
pub use crate::nets::scene::{Hop, SceneGraph, Span};
