//! The architectures' tensor operations on libtorch.

use gestalt3d_models::{
    Batch,
    backend::{Activation, Hop, Level, Ops, Pooled, normalize_and_pool_in_steps},
};
use tch::{Kind, Tensor};

use crate::{
    Device,
    dropout::Masks,
    kernels::{Cut, activation, link, maxima, memory::Bf16, pooled, relay, sparse, winograd},
    weights::{self, Tensors, dimensions},
    winners,
};

/// Below this many members a set, finding the winners first costs more than it saves.
const MIN_MEMBERS_FOR_WINNERS: i64 = 256;

/// libtorch puts channels second. Viewing our tensors that way gives its channels-last layout, in
/// which convolution and pooling are fastest, with no copy.
pub(crate) const CHANNELS_SECOND: [i64; 5] = [0, 4, 1, 2, 3];
pub(crate) const CHANNELS_LAST: [i64; 5] = [0, 2, 3, 4, 1];

/// A kernel's function for activations of this kind.
macro_rules! in_format {
    ($kind:expr, $kernel:ident::$function:ident) => {
        match $kind {
            Kind::BFloat16 => $kernel::$function::<Bf16>,
            _ => $kernel::$function::<f32>,
        }
    };
}

/// One pass over one batch.
pub(crate) struct Backend<'a> {
    pub weights: &'a Tensors,
    pub device: Device,
    /// The activations' number format.
    pub kind: Kind,
    /// In training, the dropout masks and the step's number.
    pub training: Option<(&'a mut Masks, u64)>,
    /// The calls of our own kernels so far.
    pub cuts: Vec<Cut>,
}

impl<'a> Backend<'a> {
    pub fn new(
        weights: &'a Tensors,
        device: Device,
        kind: Kind,
        training: Option<(&'a mut Masks, u64)>,
    ) -> Self {
        Self {
            weights,
            device,
            kind,
            training,
            cuts: Vec::new(),
        }
    }

    fn master(&self, layer: &str, part: &str) -> &Tensor {
        &self.weights[&format!("{layer}.{part}")]
    }

    /// Autocast does nothing on a CPU, so each use casts by hand. Gradients reach the f32 master.
    fn cast(&self, layer: &str, part: &str) -> Tensor {
        self.master(layer, part).to_kind(self.kind)
    }

    fn norm(&self, layer: &str) -> [&Tensor; 4] {
        ["scale", "shift", "mean", "variance"].map(|part| self.master(layer, part))
    }

    /// The sparse and the pooled convolution save on the gradient, which scoring does not have.
    fn trains_with_kernels(&self) -> bool {
        self.device.tuned && self.training.is_some()
    }

    fn cross(&mut self, cut: Cut) -> Tensor {
        let output = cut.output();
        self.cuts.push(cut);
        output
    }

    fn biased(&self, layer: &str, sums: Tensor, bias: bool) -> Tensor {
        if bias {
            sums + self.cast(layer, "bias")
        } else {
            sums
        }
    }

    fn upload(&self, values: Tensor, shape: &[usize]) -> Tensor {
        values
            .to_device(self.device.torch)
            .to_kind(self.kind)
            .reshape(dimensions(shape))
    }
}

impl Ops for Backend<'_> {
    type Tensor = Tensor;

    fn floats(&mut self, values: &[f32], shape: &[usize]) -> Tensor {
        self.upload(Tensor::from_slice(values), shape)
    }

    fn fractions(&mut self, values: &[u8], shape: &[usize]) -> Tensor {
        self.upload(Tensor::from_slice(values), shape)
            .g_div_scalar_(255.0)
    }

    fn shape(&self, x: &Tensor) -> Vec<usize> {
        weights::shape(x)
    }

    fn reshape(&mut self, x: Tensor, shape: &[usize]) -> Tensor {
        x.reshape(dimensions(shape))
    }

    fn concatenate(&mut self, parts: &[Tensor]) -> Tensor {
        Tensor::cat(parts, -1)
    }

    fn add(&mut self, x: Tensor, y: &Tensor) -> Tensor {
        x + y
    }

    fn linear(&mut self, name: &str, x: &Tensor, _: usize, bias: bool) -> Tensor {
        x.linear(
            &self.cast(name, "weight"),
            bias.then(|| self.cast(name, "bias")),
        )
    }

    fn convolve(
        &mut self,
        name: &str,
        x: &Tensor,
        filters: usize,
        kernel: usize,
        stride: usize,
        bias: bool,
    ) -> Tensor {
        if self.trains_with_kernels() && sparse::fits(x, filters) {
            let bias = bias.then(|| self.master(name, "bias"));
            return self.cross(in_format!(self.kind, sparse::cut)(
                x,
                self.master(name, "weight"),
                bias,
                stride,
            ));
        }
        if self.device.tuned && winograd::fits(x, filters, kernel, stride) {
            let sums = self.cross(winograd::cut(x, self.master(name, "weight")));
            return self.biased(name, sums, bias);
        }
        let filters = self.cast(name, "weight").permute(CHANNELS_SECOND);
        let bias = bias.then(|| self.cast(name, "bias"));
        x.permute(CHANNELS_SECOND)
            .conv3d(&filters, bias, [stride as i64; 3], [0; 3], [1; 3], 1)
            .permute(CHANNELS_LAST)
    }

    fn convolve_and_pool(
        &mut self,
        name: &str,
        x: &Tensor,
        filters: usize,
        kernel: usize,
        stride: usize,
        bias: bool,
    ) -> Tensor {
        if !self.trains_with_kernels() || !pooled::fits(x, filters, kernel, stride) {
            let sums = self.convolve(name, x, filters, kernel, stride, bias);
            return self.max_pool(&sums);
        }
        let pooled = self.cross(in_format!(self.kind, pooled::cut)(
            x,
            self.master(name, "weight"),
        ));
        self.biased(name, pooled, bias)
    }

    fn activate(&mut self, name: &str, x: Tensor, how: Activation) -> Tensor {
        let kept = match &mut self.training {
            Some((masks, step)) if self.device.tuned && activation::fits(&x) => {
                masks.kept(name, &x, how.dropout, *step)
            }
            _ => return how.in_steps(self, name, x),
        };
        let norm = how.normalize.then(|| self.norm(name));
        self.cross(in_format!(self.kind, activation::cut)(
            x,
            norm,
            how.slope,
            kept,
            how.dropout,
        ))
    }

    fn normalize(&mut self, name: &str, x: Tensor) -> Tensor {
        let [scale, shift, mean, variance] = self.norm(name).map(Some);
        let training = self.training.is_some();
        x.flatten(0, -2)
            .batch_norm(
                scale,
                shift,
                mean,
                variance,
                training,
                activation::MOMENTUM,
                activation::EPSILON,
                true,
            )
            .view_as(&x)
    }

    fn rectify(&mut self, mut x: Tensor, slope: f64) -> Tensor {
        if slope != 0.0 {
            // tch's `leaky_relu` takes no slope. The backward kernel does: it scales its argument
            // where `self` is negative, and is itself differentiable.
            return x.detach().leaky_relu_backward(&x, slope, false);
        }
        // Changing a view in place makes autograd copy its whole base.
        if x.requires_grad() {
            x.relu()
        } else {
            x.relu_()
        }
    }

    fn max_pool(&mut self, x: &Tensor) -> Tensor {
        x.permute(CHANNELS_SECOND)
            .max_pool3d([2; 3], [2; 3], [0; 3], [1; 3], false)
            .permute(CHANNELS_LAST)
    }

    fn max(&mut self, x: &Tensor) -> (Tensor, Tensor) {
        if !self.device.tuned {
            return x.max_dim(1, false);
        }
        // On a CPU, pooling is vectorised across channels and `max_dim` is not.
        let image = x.unsqueeze(1).permute([0, 3, 1, 2]);
        let window = [1, x.size()[1]];
        let (values, indices) =
            image.max_pool2d_with_indices(window, window, [0; 2], [1; 2], false);
        let flat = |pooled: Tensor| pooled.permute([0, 2, 3, 1]).flatten(1, -1);
        (flat(values), flat(indices))
    }

    fn normalize_and_pool(&mut self, name: &str, x: &Tensor, outputs: usize) -> Tensor {
        if !self.device.tuned || !maxima::fits(x, outputs) {
            return normalize_and_pool_in_steps(self, name, x, outputs);
        }
        let (weight, norm) = (self.master(name, "weight"), self.norm(name));
        let pooled = if self.training.is_some() {
            let output = self.cross(in_format!(self.kind, maxima::cut)(x, weight, norm));
            maxima::normalized(&output, self.norm(name))
        } else {
            let sums = in_format!(self.kind, maxima::scored)(x, weight, norm[0]);
            self.normalize(name, sums)
        };
        pooled.to_kind(self.kind)
    }

    fn mean(&mut self, x: &Tensor) -> Tensor {
        x.mean_dim(1, false, None)
    }

    fn link(&mut self, name: &str, batch: &Batch, level: Level, nodes: Option<&Tensor>) -> Tensor {
        if !self.device.tuned {
            return link::composed(|part| self.cast(name, part), batch, level, nodes);
        }
        self.cross(link::cut(
            self.weights,
            name,
            batch,
            level,
            nodes,
            self.kind,
        ))
    }

    fn relay(
        &mut self,
        name: &str,
        batch: &Batch,
        hop: Hop,
        channels: usize,
        nodes: Option<&Tensor>,
    ) -> Tensor {
        if !self.device.tuned {
            return relay::composed(|part| self.cast(name, part), batch, hop, nodes);
        }
        self.cross(relay::cut(
            self.weights,
            name,
            batch,
            hop,
            channels,
            nodes,
            self.kind,
        ))
    }

    fn gather(&mut self, x: &Tensor, rows: &[u32]) -> Tensor {
        let rows = Vec::from_iter(rows.iter().map(|&row| i64::from(row)));
        x.squeeze_dim(0)
            .index_select(0, &Tensor::from_slice(&rows).to_device(x.device()))
            .unsqueeze(0)
    }

    fn subtract_share(&mut self, name: &str, x: &Tensor, maximum: &Tensor) -> Tensor {
        // Adding spares the backward pass a negation of the whole gradient.
        x + (maximum * self.cast(name, "share").neg()).unsqueeze(1)
    }

    fn is_training(&self) -> bool {
        self.training.is_some()
    }

    fn dropout(&mut self, name: &str, x: Tensor, rate: f64) -> Tensor {
        match &mut self.training {
            Some((masks, step)) if rate > 0.0 => masks.mask(name, &x, rate, *step) * x,
            _ => x,
        }
    }

    fn pool_winners(
        &mut self,
        members: &Tensor,
        network: impl Fn(&mut Self, &Tensor) -> Pooled<Tensor>,
    ) -> Tensor {
        if self.training.is_none() || members.size()[1] < MIN_MEMBERS_FOR_WINNERS {
            return network(self, members).values;
        }
        let all = tch::no_grad(|| network(self, members));
        network(self, &winners::gather(members, &all.winners)).values
    }
}

#[cfg(test)]
mod tests {
    use gestalt3d_models::{Architecture, Design, SetNet, random_stream};
    use rand::Rng;

    use super::*;

    /// Training finds the winners first only in sets of some size, so repeating the members of a
    /// small set sends the same problem down the other path.
    #[test]
    fn winners_alone_give_the_gradients_of_the_whole_set() {
        let architecture = |pairs| {
            let mut net = SetNet::paper();
            (net.pairs, net.patches) = (pairs, 0);
            (net.pair_widths, net.batch_norm) = (vec![8, 8, 16], false);
            Architecture::new(Design::Sets(net), vec![String::new(); 2], vec![]).unwrap()
        };
        let mut arrays = weights::initial(&architecture(1), 0);
        for name in ["pairs0.share", "pairs1.share"] {
            arrays.get_mut(name).unwrap().values.fill(0.6);
        }
        let weights = weights::to_tensors(&arrays, Device::CPU).unwrap();
        let names = [
            "pairs0.weight",
            "pairs0.share",
            "pairs1.bias",
            "pairs2.weight",
        ];
        let trained = names.map(|name| weights[name].set_requires_grad(true));

        let mut random = random_stream(0, "pairs", 0);
        let members = MIN_MEMBERS_FOR_WINNERS as usize - 1;
        let pairs: Vec<_> = (0..4 * members)
            .map(|_| random.random::<[f32; 5]>())
            .collect();
        let [whole, winners] = [1, 2].map(|copies| {
            let sets = pairs.chunks(members).flat_map(|set| set.repeat(copies));
            let mut batch = Batch::default();
            batch.put("pairs", sets.flatten().collect());
            batch.size = 4;
            let training = Some((&mut Masks::new(0), 0));
            let mut backend = Backend::new(&weights, Device::CPU, Kind::Float, training);
            let pooled = architecture(copies * members).encode(&mut backend, &batch);
            Tensor::run_backward(&[pooled.get(0).sum(None)], &trained, false, false)
        });
        for (whole, winners) in whole.iter().zip(&winners) {
            let scale = whole.abs().max().double_value(&[]);
            assert!(scale > 1e-3 && whole.allclose(winners, 0.0, 1e-3 * scale, false));
        }
    }
}
