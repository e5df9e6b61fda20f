//! Stacks of layers that several networks share.

use crate::backend::{Activation, Ops, Pooled};

/// A linear map, batch normalisation and a ReLU.
pub(crate) fn dense<O: Ops>(ops: &mut O, name: &str, x: &O::Tensor, width: usize) -> O::Tensor {
    let x = ops.linear(name, x, width, false);
    let x = ops.normalize(name, x);
    ops.rectify(x, 0.0)
}

/// The dense layers between a pooled vector and the scores, each with dropout.
pub(crate) fn classifier<O: Ops>(
    ops: &mut O,
    encoding: &O::Tensor,
    widths: &[usize],
    dropout: f64,
) -> O::Tensor {
    let mut layer = |layer: usize, x: &O::Tensor| {
        let name = format!("dense{layer}");
        let x = dense(ops, &name, x, widths[layer]);
        ops.dropout(&name, x, dropout)
    };
    let first = layer(0, encoding);
    (1..widths.len()).fold(first, |x, number| layer(number, &x))
}

/// The second paper's learned histogram: `[sets, members, features]` to `[sets, last width]`.
///
/// With `batch_norm`, every layer has it. Without, only the pooled vector does.
pub(crate) fn pool_set<O: Ops>(
    ops: &mut O,
    name: &str,
    members: &O::Tensor,
    widths: &[usize],
    batch_norm: bool,
) -> O::Tensor {
    let last = widths.len() - 1;
    let (top, width) = (format!("{name}{last}"), widths[last]);
    let inner = |ops: &mut O, members: &O::Tensor| {
        inner_layers(ops, name, members, &widths[..last], batch_norm)
    };
    let pooled = if batch_norm {
        // Batch statistics make every member matter, not only the winners.
        let (x, _) = inner(ops, members);
        ops.normalize_and_pool(&top, x.as_ref().unwrap_or(members), width)
    } else {
        let pooled = ops.pool_winners(members, |ops, members| {
            let (x, mut winners) = inner(ops, members);
            let sums = ops.linear(&top, x.as_ref().unwrap_or(members), width, false);
            let (values, winner) = ops.max(&sums);
            winners.push(winner);
            Pooled { values, winners }
        });
        ops.normalize(name, pooled)
    };
    ops.rectify(pooled, 0.0)
}

/// The output of the layers before the last, if there are any, and the winners of their maxima. Each
/// ends by subtracting a learned share of its set's maximum. After the last, that would only rescale
/// the pooled value.
fn inner_layers<O: Ops>(
    ops: &mut O,
    name: &str,
    members: &O::Tensor,
    widths: &[usize],
    batch_norm: bool,
) -> (Option<O::Tensor>, Vec<O::Tensor>) {
    const NORMALIZED: Activation = Activation {
        normalize: true,
        slope: 0.0,
        dropout: 0.0,
    };
    let (mut x, mut winners) = (None, Vec::new());
    for (layer, &width) in widths.iter().enumerate() {
        let name = format!("{name}{layer}");
        let sums = ops.linear(&name, x.as_ref().unwrap_or(members), width, !batch_norm);
        let active = match batch_norm {
            true => ops.activate(&name, sums, NORMALIZED),
            false => ops.rectify(sums, 0.0),
        };
        let (maximum, winner) = ops.max(&active);
        winners.push(winner);
        x = Some(ops.subtract_share(&name, &active, &maximum));
    }
    (x, winners)
}
