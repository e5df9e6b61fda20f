//! ORION's loss: (1 − γ) × class loss + γ × orientation loss.

use gestalt3d_models::Architecture;
use tch::{Kind, Reduction, Tensor};

/// What a training sample truly is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// The index of its class.
    pub class: usize,
    /// The steps that it was turned from its class's common heading.
    pub rotation: usize,
}

/// Without orientation outputs, the class loss alone. Smoothing applies to both cross-entropies.
pub(crate) fn loss(
    architecture: &Architecture,
    classes: &Tensor,
    orientations: Option<&Tensor>,
    labels: &[Label],
    others: &[Vec<usize>],
    gamma: f64,
    smoothing: f64,
) -> Tensor {
    let cross_entropy = |logits: &Tensor, targets: Vec<usize>| {
        let targets: Vec<i64> = targets.into_iter().map(|target| target as i64).collect();
        let targets = Tensor::from_slice(&targets).to_device(logits.device());
        let logits = logits.to_kind(Kind::Float);
        logits.cross_entropy_loss::<Tensor>(&targets, None, Reduction::Mean, -100, smoothing)
    };
    let classes = match others.iter().all(Vec::is_empty) {
        true => cross_entropy(classes, labels.iter().map(|label| label.class).collect()),
        false => among(classes, labels, others, smoothing),
    };
    let Some(orientations) = orientations else {
        return classes;
    };
    let targets = labels
        .iter()
        .filter_map(|l| architecture.orientation_label(l.class, l.rotation));
    classes * (1.0 - gamma) + cross_entropy(orientations, targets.collect()) * gamma
}

/// The cross-entropy where a sample's own class and any of its `others` are all right.
fn among(logits: &Tensor, labels: &[Label], others: &[Vec<usize>], smoothing: f64) -> Tensor {
    let chances = logits.log_softmax(-1, Kind::Float);
    let width = chances.size()[1] as usize;
    let mut barred = vec![f32::NEG_INFINITY; labels.len() * width];
    for ((row, label), others) in barred.chunks_mut(width).zip(labels).zip(others) {
        (others.iter().chain([&label.class])).for_each(|&class| row[class] = 0.0);
    }
    let barred = Tensor::from_slice(&barred).to_device(logits.device());
    let right = (&chances + barred.view_as(&chances)).logsumexp(-1, false);
    right.mean(None) * (smoothing - 1.0) - chances.mean(None) * smoothing
}

#[cfg(test)]
mod tests {
    use gestalt3d_models::{Design, VoxelNet};

    use super::*;

    #[test]
    fn gamma_weighs_the_two_cross_entropies() {
        let classes = vec!["a".into(), "b".into()];
        let orion =
            Architecture::new(Design::Voxel(VoxelNet::orion()), classes, vec![1, 3]).unwrap();
        let logits = |odds: &[f32]| Tensor::from_slice(odds).log().unsqueeze(0);
        let (classes, orientations) = (logits(&[1., 3.]), logits(&[1., 2., 4., 1.]));
        // Class 1 has chance 3/4. Turn 4 of it is output 1 + 4 mod 3 = 2, with chance 4/8.
        let value = loss(
            &orion,
            &classes,
            Some(&orientations),
            &[Label {
                class: 1,
                rotation: 4,
            }],
            &[],
            0.25,
            0.0,
        );
        let expected = -0.75 * 0.75f64.ln() - 0.25 * 0.5f64.ln();
        assert!((value.double_value(&[]) - expected).abs() < 1e-6);
    }

    #[test]
    fn the_chances_of_all_the_classes_that_are_right_add_up() {
        let logits = Tensor::from_slice(&[1_f32, 2., 5.]).log().unsqueeze(0);
        let label = Label {
            class: 0,
            rotation: 0,
        };
        let value = among(&logits, &[label], &[vec![2]], 0.3);
        let expected = -0.7 * 0.75f64.ln() - 0.1 * (10.0f64 / 512.0).ln();
        assert!((value.double_value(&[]) - expected).abs() < 1e-6);
    }
}
