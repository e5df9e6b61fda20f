//! Fitting one of the perceptrons to weighted examples, with Adam.

use gestalt3d_geometry::touching::HIDDEN;
use nalgebra::DMatrix;
use rand::{Rng, seq::SliceRandom};

use crate::Random;

const BATCH: usize = 256;
const RATE: f32 = 0.004;
const DECAY: f32 = 0.03;

pub struct Example {
    pub cues: Box<[f32]>,
    pub is_same: bool,
    pub weight: f32,
}

/// Each layer's matrix has a column for each input, and a last one of biases.
pub struct Learner {
    layers: [DMatrix<f32>; 3],
    /// Each cue's mean and deviation.
    scales: Vec<[f32; 2]>,
}

impl Learner {
    pub fn new(examples: &[Example], random: &mut Random) -> Self {
        let cues = examples[0].cues.len();
        let mean = |of: &dyn Fn(&Example) -> f32| {
            (examples.iter().map(|e| f64::from(of(e))).sum::<f64>() / examples.len() as f64) as f32
        };
        let scales = (0..cues).map(|cue| {
            let middle = mean(&|example| example.cues[cue]);
            [
                middle,
                mean(&|example| (example.cues[cue] - middle).powi(2))
                    .sqrt()
                    .max(0.05),
            ]
        });
        let layers = [(HIDDEN, cues), (HIDDEN, HIDDEN), (1, HIDDEN)].map(|(outputs, inputs)| {
            DMatrix::from_fn(outputs, inputs + 1, |_, _| {
                random.random_range(-1.0..1.0) * (3.0 / inputs as f32).sqrt()
            })
        });
        Self {
            layers,
            scales: scales.collect(),
        }
    }

    /// Takes so many steps at a falling rate, and gives the mean loss of the last tenth.
    pub fn fit(&mut self, examples: &[Example], steps: usize, random: &mut Random) -> f32 {
        let zeros = || self.layers.each_ref().map(|layer| layer * 0.0);
        let (mut first, mut second, mut losses) = (zeros(), zeros(), Vec::new());
        let mut order = Vec::from_iter(examples);
        let mut next = order.len();
        for step in 1..=steps {
            if next + BATCH > order.len() {
                order.shuffle(random);
                next = 0;
            }
            let (gradients, loss) = self.gradients(&order[next..order.len().min(next + BATCH)]);
            next += BATCH;
            losses.push(loss);
            let rate = RATE * (step as f32 / 100.0).min(1.0 - (step - 1) as f32 / steps as f32);
            let correction = (1.0 - 0.99_f32.powi(step as i32)).sqrt();
            for (((layer, gradient), first), second) in self
                .layers
                .iter_mut()
                .zip(&gradients)
                .zip(&mut first)
                .zip(&mut second)
            {
                let moments = first.as_mut_slice().iter_mut().zip(second.as_mut_slice());
                for ((weight, slope), (first, second)) in layer
                    .as_mut_slice()
                    .iter_mut()
                    .zip(gradient.as_slice())
                    .zip(moments)
                {
                    // The tiny terms keep the moments from becoming subnormal, which is slow.
                    *first = 0.9 * *first + 0.1 * slope + 1e-20;
                    *second = 0.99 * *second + 0.01 * slope * slope + 1e-20;
                    *weight -=
                        rate * (correction * *first / (second.sqrt() + 1e-7) + DECAY * *weight);
                }
            }
        }
        let last = &losses[steps - steps.div_ceil(10)..];
        last.iter().sum::<f32>() / last.len() as f32
    }

    /// Those of the weighted cross-entropy, and that loss.
    fn gradients(&self, batch: &[&Example]) -> ([DMatrix<f32>; 3], f32) {
        let mut inputs = DMatrix::repeat(self.scales.len() + 1, batch.len(), 1.0);
        for (column, example) in inputs
            .as_mut_slice()
            .chunks_mut(self.scales.len() + 1)
            .zip(batch)
        {
            for ((input, cue), [mean, deviation]) in
                column.iter_mut().zip(&example.cues).zip(&self.scales)
            {
                *input = (cue - mean) / deviation;
            }
        }
        let rectified = |layer: &DMatrix<f32>, inputs: &DMatrix<f32>| {
            let mut outputs = DMatrix::repeat(HIDDEN + 1, batch.len(), 1.0);
            outputs.rows_mut(0, HIDDEN).gemm(1.0, layer, inputs, 0.0);
            outputs
                .as_mut_slice()
                .iter_mut()
                .for_each(|x| *x = x.max(0.0));
            outputs
        };
        let lower = rectified(&self.layers[0], &inputs);
        let upper = rectified(&self.layers[1], &lower);
        let (mut slopes, mut loss) = (&self.layers[2] * &upper, 0.0);
        for (odds, example) in slopes.iter_mut().zip(batch) {
            let (chance, truth) = (
                1.0 / (1.0 + (-odds.clamp(-20.0, 20.0)).exp()),
                f32::from(example.is_same),
            );
            loss -= example.weight * (1.0 - (chance - truth).abs()).max(1e-6).ln() / BATCH as f32;
            *odds = example.weight * (chance - truth) / BATCH as f32;
        }
        let back = |layer: &DMatrix<f32>, slopes: &DMatrix<f32>, outputs: &DMatrix<f32>| {
            let mut earlier = layer.columns(0, HIDDEN).transpose() * slopes;
            for (slopes, outputs) in earlier
                .as_mut_slice()
                .chunks_mut(HIDDEN)
                .zip(outputs.as_slice().chunks(HIDDEN + 1))
            {
                slopes
                    .iter_mut()
                    .zip(outputs)
                    .for_each(|(slope, &output)| *slope *= f32::from(output > 0.0));
            }
            earlier
        };
        let upper_slopes = back(&self.layers[2], &slopes, &upper);
        let lower_slopes = back(&self.layers[1], &upper_slopes, &lower);
        let gradients = [
            (inputs, lower_slopes),
            (lower, upper_slopes),
            (upper, slopes),
        ];
        (
            gradients.map(|(inputs, slopes)| (inputs * slopes.transpose()).transpose()),
            loss,
        )
    }

    /// As `Networks::from_bytes` reads them, with the cues' scales taken into the first layer.
    pub fn bytes(&self) -> Vec<u8> {
        let [mut first, second, last] = self.layers.clone();
        for (cue, [mean, deviation]) in self.scales.iter().enumerate() {
            let weights = first.column(cue) / *deviation;
            first.set_column(cue, &weights);
            first
                .column_mut(self.scales.len())
                .axpy(-mean, &weights, 1.0);
        }
        let values = first
            .iter()
            .chain(&second)
            .chain(&last)
            .chain(&[0.0; HIDDEN - 1]);
        values.flat_map(|value| value.to_le_bytes()).collect()
    }
}
