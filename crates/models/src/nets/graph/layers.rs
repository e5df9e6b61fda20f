//! A link and a dense layer at each level, and the pooling of the last nodes.

use super::{CUE_FEATURES, EDGE_FEATURES, GraphNet};
use crate::{Batch, backend::Ops, nets::layers::dense};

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
    /// Whether an edge has the features of the cues after its own.
    pub cues: bool,
}

impl Level {
    /// The number of an edge's features.
    pub fn features(self) -> usize {
        EDGE_FEATURES + if self.cues { CUE_FEATURES } else { 0 }
    }
}

impl GraphNet {
    pub(crate) fn levels(&self) -> impl Iterator<Item = Level> {
        (0..self.nodes.len()).map(|index| Level {
            index,
            nodes: self.nodes[index],
            links: self.links[index],
            channels: self.widths[index.saturating_sub(1)],
            cues: self.cues,
        })
    }

    pub(super) fn pooled<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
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
}
