//! The two small networks that give the odds of two regions being one object.

use std::sync::LazyLock;

use super::{CUES, Question};
use crate::vectorized;

/// The width of both hidden layers.
pub const HIDDEN: usize = 64;

/// A perceptron with two rectified layers. Each layer has a row for each input, and then its biases.
#[derive(Clone)]
pub struct Network {
    layers: [Vec<[f32; HIDDEN]>; 2],
    /// The output's weights, and then a row that starts with its bias.
    last: [[f32; HIDDEN]; 2],
}

/// The network for neighbouring regions, and the one for whole pieces.
#[derive(Clone)]
pub struct Networks(pub [Network; 2]);

impl Networks {
    /// Those that `fit_touching` wrote into this crate.
    pub fn fitted() -> &'static Self {
        static FITTED: LazyLock<Networks> = LazyLock::new(|| {
            Networks::from_bytes(include_bytes!("weights.f32")).expect("the weights fit the cues")
        });
        &FITTED
    }

    /// Reads each network's rows in order, as little-endian `f32`. `None` unless they are as many as the cues need.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let values = Vec::from_iter(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&value| f32::from_le_bytes(value)),
        );
        let mut rows: &[[f32; HIDDEN]] = values.as_chunks().0;
        let mut take = |count: usize| rows.split_off(..count);
        let [near, whole] = CUES.map(|cues| {
            let layers = [take(cues + 1)?.to_vec(), take(HIDDEN + 1)?.to_vec()];
            Some(Network {
                layers,
                last: take(2)?.try_into().ok()?,
            })
        });
        Some(Self([near?, whole?])).filter(|_| rows.is_empty())
    }

    /// The log-odds that the two regions are one object.
    pub fn answer(&self, question: &Question) -> f32 {
        let Network { layers, last } = &self.0[question.network];
        let hidden = vectorized!(_ => layer(&layers[1], &layer(&layers[0], question.cues)));
        last[1][0] + hidden.iter().zip(&last[0]).map(|(x, w)| x * w).sum::<f32>()
    }
}

#[inline(always)]
fn layer(rows: &[[f32; HIDDEN]], inputs: &[f32]) -> [f32; HIDDEN] {
    let mut sums = rows[inputs.len()];
    for (row, input) in rows.iter().zip(inputs) {
        for unit in 0..HIDDEN {
            sums[unit] += input * row[unit];
        }
    }
    for sum in &mut sums {
        *sum = sum.max(0.0);
    }
    sums
}
