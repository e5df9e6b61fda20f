//! The convolutions, the max-pool and the dense layer.

use super::VoxelNet;
use crate::{
    Batch,
    backend::{Activation, Ops},
};

const LEAK: f64 = 0.1;

impl VoxelNet {
    /// The cells that the convolutions leave of a grid's `side`.
    pub(crate) fn convolved(&self, side: usize) -> usize {
        (side - self.first_kernel) / 2 + 1 - 2 * (self.filters.len() - 1)
    }

    /// The convolutions over a grid of any size, up to the max-pool.
    pub(crate) fn convolve<O: Ops>(&self, ops: &mut O, grid: &O::Tensor) -> O::Tensor {
        let sums = self.convolutions(ops, grid, false);
        if self.normalizes_first() {
            return ops.normalize(&format!("conv{}", self.filters.len() - 1), sums);
        }
        sums
    }

    /// What follows the max-pool. Pooling commutes with the rectifier, which then has an eighth of
    /// the work.
    pub(crate) fn after_pool<O: Ops>(&self, ops: &mut O, pooled: O::Tensor) -> O::Tensor {
        let normalize = self.batch_norm && self.pool_first;
        self.activate(ops, self.filters.len() - 1, pooled, normalize)
    }

    fn normalizes_first(&self) -> bool {
        self.batch_norm && !self.pool_first
    }

    /// The last convolution's sums or, with `pool`, their max-pool.
    fn convolutions<O: Ops>(&self, ops: &mut O, grid: &O::Tensor, pool: bool) -> O::Tensor {
        let layer = |ops: &mut O, layer: usize, x: &O::Tensor, kernel, stride| {
            let (name, filters, bias) = (
                format!("conv{layer}"),
                self.filters[layer],
                !self.batch_norm,
            );
            match pool && layer + 1 == self.filters.len() {
                true => ops.convolve_and_pool(&name, x, filters, kernel, stride, bias),
                false => ops.convolve(&name, x, filters, kernel, stride, bias),
            }
        };
        let mut x = layer(ops, 0, grid, self.first_kernel, 2);
        for next in 1..self.filters.len() {
            x = self.activate(ops, next - 1, x, self.batch_norm);
            x = layer(ops, next, &x, 3, 1);
        }
        x
    }

    fn activate<O: Ops>(
        &self,
        ops: &mut O,
        layer: usize,
        x: O::Tensor,
        normalize: bool,
    ) -> O::Tensor {
        let (slope, dropout) = (LEAK, self.dropout[layer]);
        ops.activate(
            &format!("conv{layer}"),
            x,
            Activation {
                normalize,
                slope,
                dropout,
            },
        )
    }

    /// The grid, less any far faces that reach only the odd layer which the max-pool drops. In
    /// training they still count, towards the batch's statistics.
    fn used_cells<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        let [xs, ys, zs] = self.sides();
        let used = self
            .sides()
            .map(|side| side - 2 * (self.convolved(side) % 2));
        let is_whole = batch.cells.len() == batch.size * xs * ys * zs;
        if ops.is_training() || used == self.sides() || !is_whole {
            return ops.fractions(&batch.cells, &[batch.size, xs, ys, zs, 1]);
        }
        let planes = batch
            .cells
            .chunks(xs * ys * zs)
            .flat_map(|grid| grid.chunks(ys * zs).take(used[0]));
        let rows = planes.flat_map(|plane| plane.chunks(zs).take(used[1]));
        let cells = Vec::from_iter(rows.flat_map(|row| &row[..used[2]]).copied());
        ops.fractions(&cells, &[&[batch.size][..], &used, &[1]].concat())
    }

    pub(super) fn pooled<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        let grid = self.used_cells(ops, batch);
        let x = if self.normalizes_first() {
            let normalized = self.convolve(ops, &grid);
            ops.max_pool(&normalized)
        } else {
            self.convolutions(ops, &grid, true)
        };
        let x = self.after_pool(ops, x);
        let features = ops.shape(&x)[1..].iter().product();
        ops.reshape(x, &[batch.size, features])
    }

    pub(super) fn dense<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
        let x = ops.linear("dense", encoding, self.hidden, true);
        let x = ops.rectify(x, 0.0);
        ops.dropout("dense", x, self.dropout[self.filters.len()])
    }
}
