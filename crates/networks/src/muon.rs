//! Muon (Jordan et al., 2024): momentum whose singular values are all brought near 1.

use tch::{Kind, Tensor};

use crate::adamw::AdamW;

const MOMENTUM: f64 = 0.95;

/// The root mean square of a typical AdamW step. Matching it lets both share a rate and a decay.
const STEP_SIZE: f64 = 0.2;

/// Applies `gradient` to a matrix or a bank of filters, with the first moment as its momentum.
/// Call it with gradients off.
pub(crate) fn update(state: &mut AdamW, gradient: &Tensor, rate: f64, kind: Kind) {
    let _ = state.first.lerp_(gradient, 1.0 - MOMENTUM);
    let ahead = gradient.lerp(&state.first, MOMENTUM).flatten(1, -1);
    let longer = ahead.size()[0].max(ahead.size()[1]) as f64;
    let step = orthogonalised(&ahead, kind).reshape_as(gradient);
    state.value *= 1.0 - rate * state.weight_decay;
    state.value -= step * (rate * STEP_SIZE * longer.sqrt());
}

/// Five Newton-Schulz iterations, with Muon's coefficients.
fn orthogonalised(matrix: &Tensor, kind: Kind) -> Tensor {
    if matrix.size()[0] > matrix.size()[1] {
        return orthogonalised(&matrix.tr(), kind).tr();
    }
    let mut x = (matrix / (matrix.norm() + 1e-12)).to_kind(kind);
    for _ in 0..5 {
        let gram = x.matmul(&x.tr());
        let polynomial = gram.matmul(&gram) * 2.0315 - gram * 4.775;
        let _ = polynomial.diagonal(0, 0, 1).g_add_scalar_(3.4445);
        x = polynomial.matmul(&x);
    }
    x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn singular_values_come_near_1_and_directions_stay() {
        let matrix = Tensor::from_slice2(&[[0.0_f32, 50.0], [-0.5, 0.0], [0.0, 0.0]]);
        let result = orthogonalised(&matrix, Kind::Float);
        assert!(
            result.allclose(&matrix.sign(), 0.35, 0.0, false),
            "{result}"
        );
    }
}
