//! Weights times rows of input: the one kernel behind linear layers and convolutions.

use gestalt3d_geometry::{InstructionSet, simd::*, vectorized};

use crate::Array;

/// The outputs that are summed together.
const GROUP: usize = 2 * LANES;

/// Where the input of each output row lies: a run of values at its start plus each offset.
pub(super) struct Rows<'a> {
    pub values: &'a [f32],
    pub starts: &'a [usize],
    pub offsets: &'a [usize],
}

/// A matrix or a bank of filters, as `[group][input][output in the group]`.
pub(super) struct Packed {
    rows: Vec<[f32; GROUP]>,
    inputs: usize,
    outputs: usize,
}

impl Packed {
    pub fn new(weight: &Array) -> Self {
        let (outputs, inputs) = (weight.shape[0], weight.shape[1..].iter().product::<usize>());
        let mut rows = vec![[0.0; GROUP]; outputs.div_ceil(GROUP) * inputs];
        for (output, weights) in weight.values.chunks(inputs).enumerate() {
            for (row, &value) in rows[output / GROUP * inputs..].iter_mut().zip(weights) {
                row[output % GROUP] = value;
            }
        }
        Self {
            rows,
            inputs,
            outputs,
        }
    }

    /// `[rows, outputs]`.
    pub fn multiply(&self, rows: &Rows) -> Vec<f32> {
        let mut out = vec![0.0; rows.starts.len() * self.outputs];
        // AVX-512 has registers for the sums of eight rows, and the other sets for two.
        match InstructionSet::current() {
            InstructionSet::Avx512 => vectorized!(simd => self.fill::<_, 8>(simd, rows, &mut out)),
            _ => vectorized!(simd => self.fill::<_, 2>(simd, rows, &mut out)),
        }
        out
    }

    /// Adds `value` times the weights of one `input` to a row of `sums`.
    #[inline(always)]
    pub fn add(&self, input: usize, value: f32, sums: &mut [f32]) {
        for (group, sums) in sums[..self.outputs].chunks_mut(GROUP).enumerate() {
            for (sum, weight) in sums.iter_mut().zip(&self.rows[group * self.inputs + input]) {
                *sum += value * weight;
            }
        }
    }

    #[inline(always)]
    fn fill<S: Simd, const T: usize>(&self, simd: S, rows: &Rows, out: &mut [f32]) {
        let (tiles, rest) = rows.starts.as_chunks::<T>();
        for (group, weights) in self.rows.chunks(self.inputs).enumerate() {
            let width = GROUP.min(self.outputs - group * GROUP);
            let mut targets = out[group * GROUP..].chunks_mut(self.outputs);
            for starts in tiles {
                for (sums, target) in tile(simd, weights, rows, starts).iter().zip(&mut targets) {
                    target[..width].copy_from_slice(&sums[..width]);
                }
            }
            for (&start, target) in rest.iter().zip(targets) {
                target[..width].copy_from_slice(&tile(simd, weights, rows, &[start])[0][..width]);
            }
        }
    }
}

#[inline(always)]
fn tile<S: Simd, const T: usize>(
    simd: S,
    weights: &[[f32; GROUP]],
    rows: &Rows,
    starts: &[usize; T],
) -> [[f32; GROUP]; T] {
    let run = weights.len() / rows.offsets.len();
    let mut sums = [[f32x16::splat(simd, 0.0); 2]; T];
    for (weights, offset) in weights.chunks_exact(run).zip(rows.offsets) {
        let inputs = starts.map(|start| &rows.values[start + offset..][..weights.len()]);
        for (k, weights) in weights.iter().enumerate() {
            let [low, high]: [f32x16<S>; 2] = [load(simd, weights, 0), load(simd, weights, LANES)];
            for row in 0..T {
                let input = f32x16::splat(simd, inputs[row][k]);
                sums[row] = [
                    low.mul_add(input, sums[row][0]),
                    high.mul_add(input, sums[row][1]),
                ];
            }
        }
    }
    let mut out = [[0.0; GROUP]; T];
    for row in 0..T {
        store(sums[row][0], &mut out[row], 0);
        store(sums[row][1], &mut out[row], LANES);
    }
    out
}
