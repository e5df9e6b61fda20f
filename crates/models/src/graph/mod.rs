//! patch-graph: L-SHOT-like patches as nodes, joined by edges that carry L-ESF-like pair features.

mod axes;
mod build;
mod link;
mod nearest;
mod net;
mod pairs;

pub use build::Graph;
pub use link::{EDGE_WIDTH, Link, LinkWeights, Winners};
pub use net::{GraphNet, Level};
pub use pairs::EDGE_FEATURES;
