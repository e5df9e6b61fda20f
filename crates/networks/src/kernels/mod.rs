//! Our own kernels inside libtorch's graphs.
//!
//! tch cannot register a function with autograd. So a kernel's output starts a new graph, and
//! [`gradients`] carries the gradient back across each such cut.

pub(crate) mod activation;
pub(crate) mod link;
mod max_pool;
pub(crate) mod maxima;
pub(crate) mod memory;
pub(crate) mod pooled;
pub(crate) mod relay;
pub(crate) mod sparse;
#[cfg(test)]
mod tests;
pub(crate) mod winograd;

use gestalt3d_models::Batch;
use tch::Tensor;

use crate::Result;

/// What a kernel keeps of one call, for its gradient.
pub(crate) trait Kernel {
    /// From the output's contiguous `gradient`, that of each of the call's `inputs`, with its values
    /// in that input's order.
    fn backward(&self, batch: &Batch, gradient: &Tensor, inputs: &[Tensor]) -> Vec<Tensor>;
}

/// One call of a kernel. Its weights are among its inputs.
pub(crate) struct Cut {
    inputs: Vec<Tensor>,
    kernel: Box<dyn Kernel>,
    /// The start of the graph after the cut.
    output: Tensor,
}

impl Cut {
    pub fn new(inputs: Vec<Tensor>, kernel: impl Kernel + 'static, output: Tensor) -> Self {
        let trained = inputs.iter().any(Tensor::requires_grad);
        Self {
            inputs,
            kernel: Box::new(kernel),
            output: output.detach().set_requires_grad(trained),
        }
    }

    pub fn output(&self) -> Tensor {
        self.output.shallow_clone()
    }

    /// Each input that needs a gradient, with it.
    fn backward(
        &self,
        batch: &Batch,
        gradient: &Tensor,
    ) -> impl Iterator<Item = (&Tensor, Tensor)> {
        let by_inputs = self
            .kernel
            .backward(batch, &gradient.contiguous(), &self.inputs);
        let pairs = self.inputs.iter().zip(by_inputs);
        pairs
            .filter(|(input, _)| input.requires_grad())
            .map(|(input, by)| (input, by.to_kind(input.kind()).reshape_as(input)))
    }
}

/// The gradient of `loss` by each of the `trained` tensors, through `cuts` in the order of their
/// calls. Any tensor may serve in many places, on either side of any cut.
///
/// Only later calls can depend on a cut's output, so its gradient is whole once they are done.
pub(crate) fn gradients(
    loss: &Tensor,
    trained: &[&Tensor],
    cuts: &[Cut],
    batch: &Batch,
) -> Result<Vec<Tensor>> {
    let mut cuts = Vec::from_iter(cuts.iter().filter(|cut| cut.output.requires_grad()));
    let mut wanted = trained.to_vec();
    wanted.extend(cuts.iter().map(|cut| &cut.output));
    let mut sums = Vec::from_iter(wanted.iter().map(|_| None::<Tensor>));
    let mut roots = vec![loss.shallow_clone()];
    loop {
        if !roots.is_empty() {
            // Behind a skip connection, a later pass crosses the same part of the graph again.
            let parts = Tensor::f_run_backward(&roots, &wanted, !cuts.is_empty(), false)?;
            for (sum, part) in sums.iter_mut().zip(parts).filter(|(_, p)| p.defined()) {
                add(sum, part);
            }
            roots.clear();
        }
        let Some(cut) = cuts.pop() else { break };
        wanted.pop();
        let Some(gradient) = sums.pop().flatten() else {
            continue;
        };
        for (input, by) in cut.backward(batch, &gradient) {
            match wanted
                .iter()
                .position(|leaf| input.is_leaf() && leaf.data_ptr() == input.data_ptr())
            {
                // A weight, or another kernel's output, needs no autograd.
                Some(leaf) => add(&mut sums[leaf], by),
                // Autograd starts from a gradient of 1 for each value, which this turns into `by`.
                None => roots.push(input * by),
            }
        }
    }
    let or_zero = |(sum, tensor): (Option<_>, &Tensor)| sum.unwrap_or_else(|| tensor.zeros_like());
    Ok(sums.into_iter().zip(wanted).map(or_zero).collect())
}

fn add(sum: &mut Option<Tensor>, part: Tensor) {
    *sum = Some(match sum.take() {
        Some(sum) => sum + part,
        None => part,
    });
}
