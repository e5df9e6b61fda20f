//! AdamW with its moments in the open, since tch's optimisers cannot be saved.

use tch::Tensor;

const BETA1: f64 = 0.9;
const BETA2: f64 = 0.999;
const EPSILON: f64 = 1e-8;

/// One trained tensor with the optimiser's memory of it.
pub(crate) struct AdamW {
    pub value: Tensor,
    /// The running mean of the gradient.
    pub first: Tensor,
    /// The running mean of its square.
    pub second: Tensor,
    pub weight_decay: f64,
}

impl AdamW {
    /// Applies `gradient` as step number `step`, counted from 1. Call it with gradients off.
    pub fn update(&mut self, gradient: &Tensor, rate: f64, step: u64) {
        let _ = self.first.lerp_(gradient, 1.0 - BETA1);
        let mut scratch = gradient * gradient;
        let _ = self.second.lerp_(&scratch, 1.0 - BETA2);

        // The bias corrections and the rate are folded into the denominator.
        let first_bias = 1.0 - BETA1.powf(step as f64);
        let second_bias = (1.0 - BETA2.powf(step as f64)).sqrt();
        let _ = self.second.sqrt_out(&scratch);
        scratch += EPSILON * second_bias;
        scratch *= -first_bias / (rate * second_bias);
        if self.weight_decay > 0.0 {
            self.value *= 1.0 - rate * self.weight_decay;
        }
        let _ = self.value.addcdiv_(&self.first, &scratch);
    }
}

#[cfg(test)]
mod tests {
    use tch::nn::{self, OptimizerConfig};

    use super::*;

    #[test]
    fn steps_match_libtorch_s_adamw() {
        let start = Tensor::from_slice(&[0.5f32, -1.5, 2.0, 0.0]);
        let store = nn::VarStore::new(tch::Device::Cpu);
        let theirs = store.root().var_copy("x", &start);
        let mut peer = nn::AdamW::default().wd(0.1).build(&store, 0.05).unwrap();
        let (first, second) = (start.zeros_like(), start.zeros_like());
        let mut ours = AdamW {
            value: start.copy(),
            first,
            second,
            weight_decay: 0.1,
        };
        for step in 1..=20 {
            peer.backward_step(&theirs.sin().sum(None));
            ours.update(&ours.value.cos(), 0.05, step);
        }
        assert!(
            ours.value.allclose(&theirs, 0.0, 1e-5, false),
            "{} {theirs}",
            ours.value
        );
    }
}
