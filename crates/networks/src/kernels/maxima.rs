//! A set network's last layer: a linear map, batch normalisation, and each set's maximum.
//!
//! The map's sums are the largest tensor of the network, and here they are never stored. Their batch
//! statistics follow from the covariance of the inputs, which are far fewer. Normalising keeps the
//! order of a channel's sums or reverses it, so each winner is found among the bare sums.

use std::marker::PhantomData;

use gestalt3d_geometry::{simd::*, vectorized};
use gestalt3d_models::Batch;
use rayon::prelude::*;
use tch::{Kind, Tensor};

use super::{
    Cut, Kernel,
    activation::{EPSILON, MOMENTUM},
    memory::{Number, filled, plain, slice, slice_mut, total},
};
use crate::weights::{dimensions, shape};

/// About this many sums are computed at a time, so that they stay in the second cache.
const SUMS: usize = 1 << 18;

struct Call<N> {
    format: PhantomData<N>,
    /// The input less its mean.
    centered: Tensor,
    /// `[sets × channels]`: the winning rows of `centered`, counted over all sets.
    winners: Vec<usize>,
    /// The weights times the inputs' covariance.
    spread: Tensor,
}

/// Whether [`cut`] and [`scored`] can take this input for so many outputs.
pub(crate) fn fits(x: &Tensor, outputs: usize) -> bool {
    shape(x)[2].is_multiple_of(LANES) && outputs.is_multiple_of(LANES)
}

/// Runs the kernel, and updates the running statistics. `norm` is the scale, shift, mean and variance.
/// Its inputs are `x` and the `weight`. Its output is for [`normalized`]: a row of winning sums for
/// each set, less the batch's mean, and then a row with the batch's variance.
pub(crate) fn cut<N: Number>(x: &Tensor, weight: &Tensor, norm: [&Tensor; 4]) -> Cut {
    let (centered, mean) = center::<N>(&plain::<N>(x));
    let rows = centered.flatten(0, 1);
    let count = rows.size()[0] as f64;
    // A product in bf16 is rounded at its end, and the errors of many parts cancel.
    let parts = rows.split(4096, 0).into_iter();
    let products = parts.map(|part| part.tr().matmul(&part).to_kind(Kind::Float));
    let covariance = products.sum::<Tensor>() / count;
    let master = weight.detach();
    let spread = master.matmul(&covariance);
    let variance = (&spread * &master).sum_dim_intlist(1, false, None).relu();

    let [scale, _, running_mean, running_variance] = norm.map(Tensor::detach);
    let unbiased = &variance * (count / (count - 1.0));
    for (mut running, fresh) in [
        (running_mean, master.mv(&mean)),
        (running_variance, unbiased),
    ] {
        let _ = running.lerp_(&fresh, MOMENTUM);
    }
    let (sums, winners) = winning_sums::<N>(&centered, &master, &scale);
    let call = Call::<N> {
        format: PhantomData,
        centered,
        winners,
        spread,
    };
    let output = Tensor::cat(&[sums, variance.unsqueeze(0)], 0);
    Cut::new(
        vec![x.shallow_clone(), weight.shallow_clone()],
        call,
        output,
    )
}

/// The layer's result, from the `output` of a [`cut`].
pub(crate) fn normalized(output: &Tensor, [scale, shift, ..]: [&Tensor; 4]) -> Tensor {
    let (sums, variance) = (output.slice(0, 0, -1, 1), output.select(0, -1));
    sums * (scale * (variance + EPSILON).rsqrt()) + shift
}

/// Outside training: the winning sums, which the running statistics then normalise.
pub(crate) fn scored<N: Number>(x: &Tensor, weight: &Tensor, scale: &Tensor) -> Tensor {
    winning_sums::<N>(&plain::<N>(x), weight, scale).0
}

/// `x` less the mean of its rows, and that mean.
fn center<N: Number>(x: &Tensor) -> (Tensor, Tensor) {
    let (sizes, all) = (shape(x), slice::<N>(x));
    let (width, each) = (sizes[2], sizes[1] * sizes[2]);
    let share = width as f32 / all.len() as f32;
    let parts = all.par_chunks(each).map(|set| {
        let mut sums = vec![0.0; width];
        vectorized!(simd => set.chunks(width).for_each(|row| add(simd, share, row, &mut sums)));
        sums
    });
    let mean = total(parts.collect::<Vec<_>>());
    let centered = filled::<N>(&sizes, |set, centered| {
        let rows = all[set * each..].chunks(width);
        vectorized!(simd => {
            for (row, centered) in rows.zip(centered.chunks_mut(width)) {
                for at in (0..width).step_by(LANES) {
                    N::store(N::load(simd, row, at) - f32::load(simd, &mean, at), centered, at);
                }
            }
        });
    });
    (centered, Tensor::from_slice(&mean))
}

/// Adds `factor` times `values` to `sums`.
#[inline(always)]
fn add<S: Simd, N: Number>(simd: S, factor: f32, values: &[N], sums: &mut [f32]) {
    for at in (0..sums.len()).step_by(LANES) {
        let sum = N::load(simd, values, at).mul_add(factor, f32::load(simd, sums, at));
        store(sum, sums, at);
    }
}

/// For each set and channel, the greatest sum, or the least where `scale` is negative, and its row.
fn winning_sums<N: Number>(x: &Tensor, weight: &Tensor, scale: &Tensor) -> (Tensor, Vec<usize>) {
    let ([sets, members], channels) = ([0, 1].map(|axis| shape(x)[axis]), shape(weight)[0]);
    let signs = scale.ge(0.0).to_kind(Kind::Float) * 2.0 - 1.0;
    let signed = plain::<N>(&(weight * signs.unsqueeze(1))).tr();
    let mut best = vec![f32::NEG_INFINITY; sets * channels];
    let mut within = vec![0; sets * channels];
    let mut first = 0;
    for part in x.flatten(0, 1).split((SUMS / channels).max(1) as i64, 0) {
        let product = part.matmul(&signed);
        let mut sums = slice::<N>(&product);
        while !sums.is_empty() {
            let (set, member) = (first / members, first % members);
            let (own, rest) = sums.split_at(sums.len().min((members - member) * channels));
            let (best, within) = (&mut best[set * channels..], &mut within[set * channels..]);
            vectorized!(simd => compete(simd, own, member, &mut best[..channels], within));
            (sums, first) = (rest, first + own.len() / channels);
        }
    }
    let rows = within.iter().enumerate();
    let rows = rows.map(|(i, &member)| i / channels * members + member as usize);
    let best = Tensor::from_slice(&best).view(&dimensions(&[sets, channels])[..]);
    (best * signs, rows.collect())
}

/// Raises each channel's `best` by rows of `sums`, whose first is this `member` of its set.
#[inline(always)]
fn compete<S: Simd, N: Number>(
    simd: S,
    sums: &[N],
    member: usize,
    best: &mut [f32],
    winners: &mut [i32],
) {
    /// A channel's leader stays in a register across this many rows.
    const BLOCK: usize = 8;
    let channels = best.len();
    for (block, sums) in sums.chunks(BLOCK * channels).enumerate() {
        for at in (0..channels).step_by(LANES) {
            let (mut most, mut winner) = (f32::load(simd, best, at), load(simd, winners, at));
            for (row, sums) in sums.chunks_exact(channels).enumerate() {
                let sum = N::load(simd, sums, at);
                let number = i32x16::splat(simd, (member + block * BLOCK + row) as i32);
                let wins = sum.simd_gt(most);
                (most, winner) = (wins.select(sum, most), wins.select(number, winner));
            }
            store(most, best, at);
            store(winner, winners, at);
        }
    }
}

impl<N: Number> Kernel for Call<N> {
    fn backward(&self, _: &Batch, gradient: &Tensor, inputs: &[Tensor]) -> Vec<Tensor> {
        let (sizes, weight) = (shape(&self.centered), plain::<f32>(&inputs[1]));
        let (members, width, channels) = (sizes[1], sizes[2], shape(&weight)[0]);
        let (by_sums, by_variance) = (gradient.slice(0, 0, -1, 1), gradient.select(0, -1));
        let by_variance = by_variance.unsqueeze(1) * 2.0;
        let (slopes, weights) = (slice::<f32>(&by_sums), slice::<f32>(&weight));
        let winners = &self.winners;

        // Every member moves the mean and the variance.
        let count = (sizes[0] * members) as f64;
        let by_mean = by_sums.sum_dim_intlist(0, false, None).matmul(&weight) / -count;
        let by_spread = weight.tr().matmul(&(&weight * &by_variance)) / count;
        let rows = self.centered.flatten(0, 1);
        let by_all = plain::<N>(&by_mean).addmm(&rows, &plain::<N>(&by_spread));
        let by_all = slice::<N>(&by_all);
        let by_x = filled::<N>(&sizes, |set, by_x| {
            by_x.copy_from_slice(&by_all[set * by_x.len()..][..by_x.len()]);
            vectorized!(simd => {
                for (channel, weights) in weights.chunks(width).enumerate() {
                    let term = set * channels + channel;
                    let by_x = &mut by_x[(winners[term] - set * members) * width..];
                    for at in (0..width).step_by(LANES) {
                        let part = f32::load(simd, weights, at);
                        N::store(part.mul_add(slopes[term], N::load(simd, by_x, at)), by_x, at);
                    }
                }
            });
        });

        let (mut by_weight, rows) = (&self.spread * by_variance, slice::<N>(&rows));
        // SAFETY: the tensor was made on the line above, and nothing shares it.
        let sums = unsafe { slice_mut(&mut by_weight) }.par_chunks_mut(width);
        sums.enumerate().for_each(|(channel, sums)| {
            vectorized!(simd => {
                for term in (channel..slopes.len()).step_by(channels) {
                    add(simd, slopes[term], &rows[winners[term] * width..], sums);
                }
            });
        });
        vec![by_x, by_weight]
    }
}
