//! The settings and the layers.

use serde::{Deserialize, Serialize};

use super::{EDGE_WIDTH, nearest::MAX_CANDIDATES};
use crate::{
    Batch, Error, Ops, Result,
    error::{require_widths, require_within},
    layers::{classifier, dense},
};

/// The input and layers of a patch graph. `nodes`, `links` and `widths` have an entry for each
/// level. The first level pools points into patches, and each later one pools the level before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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

/// The sizes of one level of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    /// Its place, from 0 for the patches.
    pub index: usize,
    /// Its nodes.
    pub nodes: usize,
    /// The edges into each.
    pub links: usize,
    /// The channels of a message along one.
    pub channels: usize,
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

    pub(crate) fn validate(&self) -> Result<()> {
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

    pub(crate) fn levels(&self) -> impl Iterator<Item = Level> {
        (0..self.nodes.len()).map(|index| Level {
            index,
            nodes: self.nodes[index],
            links: self.links[index],
            channels: self.widths[index.saturating_sub(1)],
        })
    }

    pub(crate) fn encode<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        let mut nodes = None;
        for level in self.levels() {
            let messages = ops.link(
                &format!("link{}", level.index),
                batch,
                level,
                nodes.as_ref(),
            );
            let name = format!("mix{}", level.index);
            nodes = Some(dense(ops, &name, &messages, self.widths[level.index]));
        }
        let nodes = nodes.expect("a valid design has a level");
        let wide = dense(ops, "wide", &nodes, self.pooled_width);
        let pooled = [ops.max(&wide).0, ops.mean(&wide)];
        ops.concatenate(&pooled)
    }

    pub(crate) fn hidden<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
        classifier(ops, encoding, &self.classifier, self.dropout)
    }
}
