//! A patch graph's links: in tensor operations on a GPU, and in our own kernel on a CPU.

use gestalt3d_models::{
    Batch,
    backend::{Level, Link, LinkWeights, Winners},
};
use rayon::prelude::*;
use tch::{Kind, Tensor};

use super::{
    Cut, Kernel,
    memory::{total, values},
};
use crate::weights::{Tensors, dimensions};

struct Call {
    link: Link,
    /// The nodes of the level before. Level 0 has none.
    before: Vec<f32>,
    winners: Vec<Winners>,
}

/// Object `index`'s part of a batch's `values`, which may be empty.
fn part<'a>(values: &'a [f32], batch: &Batch, index: usize) -> &'a [f32] {
    let length = values.len() / batch.size;
    &values[index * length..][..length]
}

/// The kernel with the weights of the layer `name`, and its inputs: those weights and then any `nodes`.
pub(super) fn prepared(
    weights: &Tensors,
    name: &str,
    level: Level,
    nodes: Option<&Tensor>,
) -> (Link, Vec<Tensor>) {
    let packed = LinkWeights::gather(name, level, |part| values(&weights[part]));
    let inputs = LinkWeights::names(name, level).map(|part| &weights[&part]);
    let inputs = inputs.chain(nodes).map(Tensor::shallow_clone).collect();
    (Link::new(level, packed), inputs)
}

/// The gradients of those inputs. Each weight's is summed, in order, over the shares of the work.
pub(super) fn gradients(by_weights: &[impl AsRef<[Vec<f32>]>], by_nodes: Vec<f32>) -> Vec<Tensor> {
    let parts = 0..by_weights[0].as_ref().len();
    let sums = parts.map(|part| total(by_weights.iter().map(|share| &share.as_ref()[part][..])));
    sums.chain([by_nodes])
        .map(|by| Tensor::from_slice(&by))
        .collect()
}

/// Runs the kernel. Its inputs are its weights and then, past level 0, the `nodes`.
pub(crate) fn cut(
    weights: &Tensors,
    name: &str,
    batch: &Batch,
    level: Level,
    nodes: Option<&Tensor>,
    kind: Kind,
) -> Cut {
    let (link, inputs) = prepared(weights, name, level, nodes);
    let before = nodes.map(values).unwrap_or_default();
    let mut output = vec![0.0; batch.size * level.nodes * link.outputs()];
    let objects = output.par_chunks_mut(level.nodes * link.outputs());
    let winners = (objects.enumerate())
        .map(|(i, output)| link.forward(&batch.graphs[i], part(&before, batch, i), output))
        .collect();
    let shape = dimensions(&[batch.size, level.nodes, link.outputs()]);
    let output = Tensor::from_slice(&output).to_kind(kind).view(&shape[..]);
    Cut::new(
        inputs,
        Call {
            link,
            before,
            winners,
        },
        output,
    )
}

impl Kernel for Call {
    fn backward(&self, batch: &Batch, gradient: &Tensor, _: &[Tensor]) -> Vec<Tensor> {
        let gradient = &values(gradient);
        let objects = (0..batch.size).into_par_iter().map(|i| {
            let (before, gradient) = (part(&self.before, batch, i), part(gradient, batch, i));
            let (graph, winners) = (&batch.graphs[i], &self.winners[i]);
            let mut by_nodes = vec![0.0; before.len()];
            let by_weights = self
                .link
                .backward(graph, before, winners, gradient, &mut by_nodes);
            (by_weights.parts, by_nodes)
        });
        let (by_weights, by_nodes): (Vec<_>, Vec<_>) = objects.unzip();
        gradients(&by_weights, by_nodes.concat())
    }
}

/// The same function in libtorch's own operations, which autograd differentiates.
pub(crate) fn composed(
    parameter: impl Fn(&str) -> Tensor,
    batch: &Batch,
    level: Level,
    input: Option<&Tensor>,
) -> Tensor {
    let features: Vec<_> = batch
        .graphs
        .par_iter()
        .flat_map_iter(|graph| graph.edge_features(level))
        .collect();
    let shape = dimensions(&[batch.size, level.nodes, level.links, level.features()]);
    let features = Tensor::from_slice(&features.concat()).view(&shape[..]);
    let Some(input) = input else {
        return messages(parameter, features, None);
    };
    let rows = batch.graphs.iter().zip(0..).flat_map(|(graph, object)| {
        let offset = object * input.size()[1];
        graph
            .sources(level.index)
            .iter()
            .map(move |&source| offset + i64::from(source))
    });
    let pooled = messages(parameter, features, Some((input, rows.collect())));
    Tensor::cat(&[pooled, input.narrow(1, 0, level.nodes as i64)], -1)
}

/// Each node's greatest messages, from `features` of `[objects, nodes, edges, features]` and any input with
/// each edge's row of it.
pub(super) fn messages(
    parameter: impl Fn(&str) -> Tensor,
    features: Tensor,
    sources: Option<(&Tensor, Vec<i64>)>,
) -> Tensor {
    let first = parameter("edge.weight");
    let features = features.to_device(first.device()).to_kind(first.kind());
    let hidden = features.linear(&first, Some(parameter("edge.bias"))).relu();
    let shift = hidden.linear::<Tensor>(&parameter("shift.weight"), None);
    let Some((input, rows)) = sources else {
        return shift.max_dim(2, false).0;
    };
    let rows = Tensor::from_slice(&rows).to_device(first.device());
    let near = input.flatten(0, 1).index_select(0, &rows).view_as(&shift);
    let gate = hidden.linear(&parameter("gate.weight"), Some(parameter("gate.bias")));
    shift.addcmul(&near, &gate).max_dim(2, false).0
}
