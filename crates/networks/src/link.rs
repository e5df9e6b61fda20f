//! A patch graph's links: in tensor operations on a GPU, and in our own kernel on a CPU.
//!
//! tch cannot register a function with autograd. So the kernel's output starts a new graph, and
//! [`gradients`] carries the gradient back across each such cut by hand.

use std::collections::BTreeMap;

use gestalt3d_models::{Batch, EDGE_FEATURES, Level, Link, LinkWeights, Winners};
use rayon::prelude::*;
use tch::{Kind, Tensor};

use crate::weights::{Tensors, dimensions};

/// One call of the kernel, with all that its gradient needs.
pub(crate) struct Cut {
    name: String,
    level: Level,
    link: Link,
    /// The nodes of the level before, as the end of the graph before the cut, and their values.
    input: Option<(Tensor, Vec<f32>)>,
    winners: Vec<Winners>,
    /// The start of the graph after the cut.
    pub output: Tensor,
}

fn values(tensor: &Tensor) -> Vec<f32> {
    let mut values = vec![0.0; tensor.numel()];
    let count = values.len();
    tensor
        .detach()
        .to_kind(Kind::Float)
        .copy_data(&mut values, count);
    values
}

/// Object `index`'s part of a batch's `values`, which may be empty.
fn part<'a>(values: &'a [f32], batch: &Batch, index: usize) -> &'a [f32] {
    let length = values.len() / batch.size;
    &values[index * length..][..length]
}

impl Cut {
    pub fn forward(
        weights: &Tensors,
        name: &str,
        batch: &Batch,
        level: Level,
        input: Option<&Tensor>,
        kind: Kind,
    ) -> Self {
        let mut packed = LinkWeights::default();
        for (part, suffix) in packed.parts.iter_mut().zip(LinkWeights::names(level)) {
            *part = values(&weights[&format!("{name}.{suffix}")]);
        }
        let link = Link::new(level, packed);
        let input = input.map(|input| (input.shallow_clone(), values(input)));
        let before = input.as_ref().map_or(&[][..], |(_, values)| values);
        let mut output = vec![0.0; batch.size * level.nodes * link.outputs()];
        let objects = output
            .par_chunks_mut(level.nodes * link.outputs())
            .enumerate();
        let winners = objects
            .map(|(i, output)| link.forward(&batch.graphs[i], part(before, batch, i), output));
        let winners = winners.collect();
        let shape = dimensions(&[batch.size, level.nodes, link.outputs()]);
        Self {
            name: name.into(),
            output: Tensor::from_slice(&output)
                .to_kind(kind)
                .view(&shape[..])
                .detach(),
            level,
            link,
            input,
            winners,
        }
    }

    /// Notes the weights' gradients, and gives a tensor whose sum carries the rest further back.
    fn backward(&self, batch: &Batch, gradient: &Tensor, found: &mut Tensors) -> Option<Tensor> {
        let before = self.input.as_ref().map_or(&[][..], |(_, values)| values);
        let (gradient, link, winners) = (values(gradient), &self.link, &self.winners);
        let objects = (0..batch.size).into_par_iter().map(|i| {
            let input = part(before, batch, i);
            let mut by_input = vec![0.0; input.len()];
            let gradient = part(&gradient, batch, i);
            (
                link.backward(
                    &batch.graphs[i],
                    input,
                    &winners[i],
                    gradient,
                    &mut by_input,
                ),
                by_input,
            )
        });
        let (by_weights, by_input): (Vec<_>, Vec<_>) = objects.unzip();
        for (number, suffix) in LinkWeights::names(self.level).iter().enumerate() {
            // In the objects' order, so that the sum does not depend on the threads.
            let mut sum = vec![0.0; by_weights[0].parts[number].len()];
            for object in &by_weights {
                sum.iter_mut()
                    .zip(&object.parts[number])
                    .for_each(|(sum, part)| *sum += part);
            }
            found.insert(format!("{}.{suffix}", self.name), Tensor::from_slice(&sum));
        }
        let (input, _) = self.input.as_ref()?;
        Some(
            input
                * Tensor::from_slice(&by_input.concat())
                    .to_kind(input.kind())
                    .view_as(input),
        )
    }
}

/// The gradient of `loss` by each of the `trained` tensors. Each serves between two cuts only, or
/// in one, and nothing but a cut's input reaches across it.
pub(crate) fn gradients(
    loss: &Tensor,
    trained: &[(&str, &Tensor)],
    cuts: &[Cut],
    batch: &Batch,
) -> crate::Result<Vec<Tensor>> {
    let mut found = BTreeMap::new();
    let (mut root, mut cuts) = (Some(loss.shallow_clone()), cuts.iter().rev());
    while let Some(end) = root {
        let cut = cuts.next();
        let mut wanted = Vec::from_iter(trained.iter().map(|&(_, tensor)| tensor));
        wanted.extend(cut.map(|cut| &cut.output));
        let mut gradients = Tensor::f_run_backward(&[end], &wanted, false, false)?;
        root = cut.and_then(|cut| cut.backward(batch, &gradients.pop()?, &mut found));
        let reached = trained
            .iter()
            .zip(gradients)
            .filter(|(_, gradient)| gradient.defined());
        found.extend(reached.map(|(&(name, _), gradient)| (name.to_owned(), gradient)));
    }
    Ok(trained
        .iter()
        .map(|&(name, tensor)| found[name].reshape_as(tensor))
        .collect())
}

/// The same function in libtorch's own operations, which autograd differentiates.
pub(crate) fn composed(
    parameter: impl Fn(&str) -> Tensor,
    batch: &Batch,
    level: Level,
    input: Option<&Tensor>,
) -> Tensor {
    let first = parameter("edge.weight");
    let features: Vec<_> = batch
        .graphs
        .par_iter()
        .flat_map_iter(|graph| graph.edge_features(level))
        .collect();
    let shape = dimensions(&[batch.size, level.nodes, level.links, EDGE_FEATURES]);
    let features = Tensor::from_slice(features.as_flattened()).to_device(first.device());
    let features = features.to_kind(first.kind()).view(&shape[..]);
    let hidden = features.linear(&first, Some(parameter("edge.bias"))).relu();
    let shift = hidden.linear::<Tensor>(&parameter("shift.weight"), None);
    let Some(input) = input else {
        return shift.max_dim(2, false).0;
    };
    let rows = batch.graphs.iter().zip(0..).flat_map(|(graph, object)| {
        let offset = object * input.size()[1];
        graph
            .sources(level.index)
            .iter()
            .map(move |&source| offset + i64::from(source))
    });
    let rows = Tensor::from_slice(&Vec::from_iter(rows)).to_device(first.device());
    let near = input.flatten(0, 1).index_select(0, &rows).view_as(&shift);
    let gate = hidden.linear(&parameter("gate.weight"), Some(parameter("gate.bias")));
    let pooled = shift.addcmul(&near, &gate).max_dim(2, false).0;
    Tensor::cat(&[pooled, input.narrow(1, 0, level.nodes as i64)], -1)
}

#[cfg(test)]
mod tests {
    use gestalt3d_geometry::InstructionSet;
    use gestalt3d_models::{Architecture, Design, GraphNet, View, random_stream};
    use rand::Rng;

    use super::*;
    use crate::{Device, backend::Backend, weights};

    #[test]
    fn the_kernel_matches_libtorch_and_autograd_on_every_instruction_set() {
        let design = Design::Graph(GraphNet {
            nodes: vec![40, 20, 6],
            links: vec![16, 32, 16],
            widths: vec![64, 32, 32],
            pooled_width: 8,
            ..GraphNet::any_pose()
        });
        let mut random = random_stream(0, "clouds", 0);
        let objects = [300, 90, 9].map(|count| {
            let points = (0..count).map(|_| random.random()).collect();
            design
                .input(&design.prepare_points(points).unwrap(), &View::default())
                .unwrap()
        });
        let batch = Batch::from_iter(objects);
        let architecture = Architecture::new(design, vec![String::new(); 2], vec![]).unwrap();
        let weights =
            weights::to_tensors(&weights::initial(&architecture, 0), Device::CPU).unwrap();
        let trained = weights.iter().filter(|(name, _)| {
            name.starts_with("link") || name.starts_with("mix") && name.ends_with("weight")
        });
        let trained = Vec::from_iter(trained.map(|(name, tensor)| (name.as_str(), tensor)));
        trained
            .iter()
            .for_each(|(_, tensor)| drop(tensor.set_requires_grad(true)));

        let run = |kernels| {
            let mut backend = Backend::new(&weights, Device::CPU, Kind::Float, None);
            backend.kernels = kernels;
            let encoding = architecture.encode(&mut backend, &batch);
            let loss = (&encoding * 50.0).sin().sum(None);
            assert_eq!(backend.cuts.len(), if kernels { 3 } else { 0 });
            let mut all = gradients(&loss, &trained, &backend.cuts, &batch).unwrap();
            all.push(encoding);
            all
        };
        let expected = run(false);
        for set in InstructionSet::available()
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
        {
            set.select().unwrap();
            for (ours, theirs) in run(true).iter().zip(&expected) {
                let scale = theirs.abs().max().double_value(&[]);
                assert!(
                    scale > 1e-4 && ours.allclose(theirs, 0.0, 1e-4 * scale, false),
                    "{set:?}"
                );
            }
        }
    }
}
