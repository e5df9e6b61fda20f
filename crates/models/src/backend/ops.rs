use super::{Hop, Level};
use crate::Batch;

/// The maximum over each set's members, and the members that decided it.
pub struct Pooled<T> {
    /// `[sets, channels]`.
    pub values: T,
    /// For each maximum taken on the way, the index of the winning member: `[sets, channels]`.
    pub winners: Vec<T>,
}

/// What follows a convolution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Activation {
    /// Whether batch normalisation comes first.
    pub normalize: bool,
    /// The rectifier's slope below zero.
    pub slope: f64,
    /// The rate of the dropout that comes last.
    pub dropout: f64,
}

impl Activation {
    /// [`Ops::activate`] as separate operations.
    pub fn in_steps<O: Ops>(self, ops: &mut O, name: &str, mut x: O::Tensor) -> O::Tensor {
        if self.normalize {
            x = ops.normalize(name, x);
        }
        let x = ops.rectify(x, self.slope);
        ops.dropout(name, x, self.dropout)
    }
}

/// [`Ops::normalize_and_pool`] as separate operations.
pub fn normalize_and_pool_in_steps<O: Ops>(
    ops: &mut O,
    name: &str,
    x: &O::Tensor,
    outputs: usize,
) -> O::Tensor {
    let sums = ops.linear(name, x, outputs, false);
    let normalized = ops.normalize(name, sums);
    ops.max(&normalized).0
}

/// The tensor operations that the architectures are written in.
///
/// Tensors are row-major with channels last. A back end finds a layer's parameters by the layer's
/// `name`; [`Architecture::parameters`](crate::Architecture::parameters) lists them.
pub trait Ops: Sized {
    /// The back end's tensor.
    type Tensor;

    /// A tensor of `values`.
    fn floats(&mut self, values: &[f32], shape: &[usize]) -> Self::Tensor;

    /// A tensor of `values`, with 0..=255 mapped to 0..=1.
    fn fractions(&mut self, values: &[u8], shape: &[usize]) -> Self::Tensor;

    /// The length of each axis.
    fn shape(&self, x: &Self::Tensor) -> Vec<usize>;

    /// The same values in another shape.
    fn reshape(&mut self, x: Self::Tensor, shape: &[usize]) -> Self::Tensor;

    /// Joins tensors along their channels.
    fn concatenate(&mut self, parts: &[Self::Tensor]) -> Self::Tensor;

    /// The sum of two tensors of one shape, as a skip connection needs.
    fn add(&mut self, x: Self::Tensor, y: &Self::Tensor) -> Self::Tensor;

    /// Maps the channels to `outputs` by `name.weight` (`[outputs, channels]`) and, with `bias`,
    /// adds `name.bias`.
    fn linear(&mut self, name: &str, x: &Self::Tensor, outputs: usize, bias: bool) -> Self::Tensor;

    /// Correlates `[batch, x, y, z, channels]` with `name.weight`
    /// (`[filters, kernel, kernel, kernel, channels]`), unpadded, and with `bias` adds `name.bias`.
    fn convolve(
        &mut self,
        name: &str,
        x: &Self::Tensor,
        filters: usize,
        kernel: usize,
        stride: usize,
        bias: bool,
    ) -> Self::Tensor;

    /// Batch normalisation of each channel, by `name.scale`, `name.shift` and, outside training,
    /// `name.mean` and `name.variance`. Its epsilon is 1e-5.
    fn normalize(&mut self, name: &str, x: Self::Tensor) -> Self::Tensor;

    /// Multiplies negative values by `slope`: ReLU at 0.
    fn rectify(&mut self, x: Self::Tensor, slope: f64) -> Self::Tensor;

    /// The maximum of each 2³ block of `[batch, x, y, z, channels]`. An odd last layer is dropped.
    fn max_pool(&mut self, x: &Self::Tensor) -> Self::Tensor;

    /// The maximum over the members of `[sets, members, channels]`, and its indices.
    fn max(&mut self, x: &Self::Tensor) -> (Self::Tensor, Self::Tensor);

    /// The mean over the members of `[sets, members, channels]`.
    fn mean(&mut self, x: &Self::Tensor) -> Self::Tensor;

    /// Passes messages along the edges of one `level` of the batch's graphs.
    ///
    /// An edge's features become a hidden vector by `name.edge.weight`, `name.edge.bias` and a ReLU.
    /// Its message is `name.shift.weight` times that. Past level 0, the message also has its source's
    /// row of `nodes` (`[batch, nodes before, channels]`) times a gate, which is `name.gate.weight`
    /// times the hidden vector plus `name.gate.bias`. The result has each node's greatest message in
    /// each channel and, past level 0, its own row after that.
    fn link(
        &mut self,
        name: &str,
        batch: &Batch,
        level: Level,
        nodes: Option<&Self::Tensor>,
    ) -> Self::Tensor;

    /// The same along one `hop` of the batch's rooms, whose patches are rows of `[1, patches, channels]`.
    /// The grains have no rows. The result has only each patch's greatest messages.
    fn relay(
        &mut self,
        name: &str,
        batch: &Batch,
        hop: Hop,
        channels: usize,
        nodes: Option<&Self::Tensor>,
    ) -> Self::Tensor;

    /// These `rows` of `[1, rows, channels]`, which may repeat.
    fn gather(&mut self, x: &Self::Tensor, rows: &[u32]) -> Self::Tensor;

    /// Subtracts `name.share` (`[channels]`) times its set's `maximum` from every member.
    fn subtract_share(
        &mut self,
        name: &str,
        x: &Self::Tensor,
        maximum: &Self::Tensor,
    ) -> Self::Tensor;

    /// Whether batch normalisation takes its statistics from the batch.
    fn is_training(&self) -> bool {
        false
    }

    /// In training, zeroes a `rate` of the values and scales up the rest.
    fn dropout(&mut self, _name: &str, x: Self::Tensor, _rate: f64) -> Self::Tensor {
        x
    }

    /// Normalises, rectifies and drops out. A back end may do so in one pass over the values.
    fn activate(&mut self, name: &str, x: Self::Tensor, how: Activation) -> Self::Tensor {
        how.in_steps(self, name, x)
    }

    /// [`Self::convolve`] and then [`Self::max_pool`]. A back end that trains may differentiate the
    /// winning sums alone.
    fn convolve_and_pool(
        &mut self,
        name: &str,
        x: &Self::Tensor,
        filters: usize,
        kernel: usize,
        stride: usize,
        bias: bool,
    ) -> Self::Tensor {
        let sums = self.convolve(name, x, filters, kernel, stride, bias);
        self.max_pool(&sums)
    }

    /// [`Self::linear`] without a bias, [`Self::normalize`], and then the values of [`Self::max`]. A back
    /// end may do so without storing the sums.
    fn normalize_and_pool(&mut self, name: &str, x: &Self::Tensor, outputs: usize) -> Self::Tensor {
        normalize_and_pool_in_steps(self, name, x, outputs)
    }

    /// Runs a `network` whose result depends only on the `members` that it reports as winners.
    /// A back end that trains may find those first, and differentiate them alone.
    fn pool_winners(
        &mut self,
        members: &Self::Tensor,
        network: impl Fn(&mut Self, &Self::Tensor) -> Pooled<Self::Tensor>,
    ) -> Self::Tensor {
        network(self, members).values
    }
}
