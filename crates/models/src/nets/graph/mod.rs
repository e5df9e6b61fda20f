//! patch-graph: L-SHOT-like patches as nodes, joined by edges that carry L-ESF-like pair features.

mod axes;
mod cued;
mod input;
mod layers;
mod link;
mod nearest;
mod pairs;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use cued::CUE_FEATURES;
pub use input::Graph;
pub use layers::Level;
pub use link::{EDGE_WIDTH, Link, LinkWeights, Winners};
pub use pairs::EDGE_FEATURES;
pub(crate) use {
    cued::CueBlock,
    link::Wiring,
    pairs::{Block, write},
};

use super::{Family, Passes, Pose, Traits, layers::classifier};
use crate::{
    Batch, Error, Prepared, Result, View,
    backend::Ops,
    error::{require_widths, require_within},
};
use nearest::MAX_CANDIDATES;

/// The input and layers of a patch graph. `nodes`, `links` and `widths` have an entry for each
/// level. The first level pools points into patches, and each later one pools the level before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GraphNet {
    /// Points sampled from a mesh, or the most kept from a cloud.
    pub points: usize,
    /// One look uses a random subset of up to this many of them.
    pub patch_cloud: usize,
    /// Neighbours behind each normal.
    pub neighbors: usize,
    /// Whether z is up and lengths are in metres. The network then also sees height, size and
    /// intensity, and is invariant to heading only.
    pub upright: bool,
    /// Whether an upright network does without size and intensity, and so takes any unit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub any_unit: bool,
    /// Whether an edge also has features from the vertical and the viewpoint, where those are known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cues: bool,
    /// Whether an edge has the angles between its normals and its line.
    pub angles: bool,
    /// Whether an edge has its place along the object's principal axes.
    pub axes: bool,
    /// Nodes at each level: the first so many patches in farthest-point order.
    pub nodes: Vec<usize>,
    /// Edges into each node at each level, a multiple of 16.
    pub links: Vec<usize>,
    /// Channels of each level's nodes, a multiple of 32.
    pub widths: Vec<usize>,
    /// Channels of the last nodes when their maximum and their mean are taken.
    pub pooled_width: usize,
    /// Widths of the dense layers before the class scores.
    pub classifier: Vec<usize>,
    /// Dropout after each dense layer.
    pub dropout: f64,
}

impl GraphNet {
    /// The network for objects at any pose and in any unit.
    pub fn any_pose() -> Self {
        Self {
            points: 2048,
            patch_cloud: 1024,
            neighbors: 12,
            upright: false,
            any_unit: false,
            cues: false,
            angles: true,
            axes: true,
            nodes: vec![96, 96, 32, 16],
            links: vec![16, 16, 16, 32],
            widths: vec![64, 96, 128, 256],
            pooled_width: 512,
            classifier: vec![256],
            dropout: 0.4,
        }
    }
}

impl Family for GraphNet {
    fn traits(&self) -> Traits {
        Traits {
            points: self.points,
            points_in_a_look: self.patch_cloud,
            // Each draw takes a run of the sample. In a long one they share few points, so that no
            // one sample's luck decides the label.
            points_in_use: self.points.max(8 * self.patch_cloud.min(1024)),
            neighbors: None,
            passes: Passes::Draws,
            pose: if self.upright {
                Pose::Upright
            } else {
                Pose::Any
            },
            metric: self.upright && !self.any_unit,
            uses_bounds: false,
            pooled_maxima: Some(self.pooled_width),
        }
    }

    fn optional_keys(&self) -> Vec<(&'static str, Value)> {
        vec![("any_unit", self.any_unit.into())]
    }

    fn validate(&self) -> Result<()> {
        require_within("patch_cloud", self.patch_cloud, 16..=MAX_CANDIDATES)?;
        require_within("neighbors", self.neighbors, 3..=256)?;
        require_within("pooled_width", self.pooled_width, 1..=8192)?;
        require_within("dropout", self.dropout, 0.0..=0.95)?;
        require_widths("classifier", &self.classifier)?;
        require_widths("nodes", &self.nodes)?;
        let refuse = |key, problem| Err(Error::Setting { key, problem });
        require_within("nodes", self.nodes[0], 1..=MAX_CANDIDATES)?;
        if !self.nodes.is_sorted_by(|a, b| a >= b) {
            return refuse("nodes", "must not grow from one level to the next".into());
        }
        for (key, list, step, most) in [
            ("links", &self.links, 16, 256),
            ("widths", &self.widths, EDGE_WIDTH, 2048),
        ] {
            let fits = |value: &usize| value.is_multiple_of(step) && (1..=most).contains(value);
            if list.len() != self.nodes.len() || !list.iter().all(fits) {
                let levels = self.nodes.len();
                return refuse(
                    key,
                    format!("must list {levels} multiples of {step}, up to {most}"),
                );
            }
        }
        Ok(())
    }

    fn input(&self, object: &Prepared, view: &View) -> Result<Batch> {
        self.graph(object, view)
    }

    fn encode<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        self.pooled(ops, batch)
    }

    fn hidden<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
        classifier(ops, encoding, &self.classifier, self.dropout)
    }
}
