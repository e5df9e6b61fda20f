//! A 3³ convolution with the max-pool that follows it.
//!
//! The forward convolution is Winograd's, or libtorch's own in bf16, on all but the cells that the pool would drop. Behind the pool
//! only one sum in eight has a gradient, and the backward pass visits those alone. It takes 32 input
//! channels at a time, and one plane of each window, so that what it reads stays in the nearest cache.

use std::marker::PhantomData;

use gestalt3d_geometry::{InstructionSet, simd::*, vectorized};
use gestalt3d_models::Batch;
use rayon::prelude::*;
use tch::Tensor;

use super::{
    Cut, Kernel,
    max_pool::max_pool,
    memory::{Number, Scratch, convert, filled, plain, slice, total},
    winograd,
};
use crate::{
    backend::{CHANNELS_LAST, CHANNELS_SECOND},
    weights::{dimensions, shape},
};

/// The channels that are taken together.
const GROUP: usize = 2 * LANES;
/// Their values in three cells along z, and in three such runs along y.
const RUN: usize = 3 * GROUP;
const PLANE: usize = 3 * RUN;
/// The weights' gradient is summed in this many parts, however many threads there are.
const PARTS: usize = 8;

struct Call<N> {
    x: Tensor,
    /// For each object's each pooled value, the winning sum's index in its grid of sums.
    winners: Vec<Vec<i32>>,
    format: PhantomData<N>,
}

/// A pooled value's gradient.
#[derive(Clone, Copy, Default)]
struct Term {
    /// Where the plane that it multiplies starts.
    start: u32,
    slope: f32,
}

/// Whether [`cut`] can take this input and convolution.
pub(crate) fn fits(x: &Tensor, filters: usize, kernel: usize, stride: usize) -> bool {
    (kernel, stride) == (3, 1) && filters.is_multiple_of(LANES) && shape(x)[4].is_multiple_of(GROUP)
}

/// Runs the kernel. Its inputs are `x` and the `weight`.
pub(crate) fn cut<N: Number>(x: &Tensor, weight: &Tensor) -> Cut {
    let even = |x: Tensor, axis: usize| x.narrow(axis as i64, 0, x.size()[axis] / 2 * 2);
    let used = (1..4).fold(x.detach(), even);
    let sums = if winograd::fits(&used, shape(weight)[0], 3, 1) {
        winograd::convolve(&used, weight)
    } else {
        let [used, filters] = [&used, weight].map(|part| plain::<N>(part).permute(CHANNELS_SECOND));
        let sums = used.conv3d::<Tensor>(&filters, None, [1; 3], [0; 3], [1; 3], 1);
        sums.permute(CHANNELS_LAST)
    };
    let (pooled, winners) = max_pool::<N>(&plain::<N>(&sums));
    let call = Call::<N> {
        x: plain::<N>(x),
        winners,
        format: PhantomData,
    };
    let inputs = vec![x.shallow_clone(), weight.shallow_clone()];
    Cut::new(inputs, call, pooled)
}

/// AVX-512 has registers for the sums of a plane's three runs, and the other sets for one.
macro_rules! tiled {
    ($layout:ident.$kernel:ident($($argument:expr),*)) => {
        match InstructionSet::current() {
            InstructionSet::Avx512 => vectorized!(simd => $layout.$kernel::<_, _, 3>(simd, $($argument),*)),
            _ => vectorized!(simd => $layout.$kernel::<_, _, 1>(simd, $($argument),*)),
        }
    };
}

impl<N: Number> Kernel for Call<N> {
    fn backward(&self, _: &Batch, gradient: &Tensor, inputs: &[Tensor]) -> Vec<Tensor> {
        let (sizes, gradient) = (shape(&self.x), plain::<f32>(gradient));
        let layout = Layout::new(&sizes, &shape(&gradient));
        let (objects, groups) = (sizes[0], sizes[4] / GROUP);
        let x = Vec::from_iter(slice::<N>(&self.x).chunks(self.x.numel() / objects));
        let each = gradient.numel() / objects;
        let pairs = (self.winners.par_iter()).zip(slice::<f32>(&gradient).par_chunks(each));
        let terms: Vec<_> = pairs
            .map(|(won, slopes)| layout.terms(won, slopes))
            .collect();

        // The weights and their gradient are laid out as `[group, x, filter, y and z, channel]`.
        let split = dimensions(&[layout.filters, 3, 9, groups, GROUP]);
        let packed = plain::<f32>(&inputs[1].detach().view(&split[..]).permute([3, 1, 0, 2, 4]));
        let weights = slice::<f32>(&packed);
        let by_x = filled::<N>(&sizes, |i, by_x| {
            for (group, weights) in weights.chunks(weights.len() / groups).enumerate() {
                tiled!(layout.by_input(&terms[i], weights, &mut by_x[group * GROUP..]));
            }
        });

        let together = (objects * groups).div_ceil(PARTS);
        let by_weight = (0..groups).into_par_iter().map(|group| {
            let parts = x.par_chunks(together).zip(terms.par_chunks(together));
            let parts = parts.map(|(x, terms)| {
                let mut sums = Scratch::new(weights.len() / groups);
                let mut wide = Scratch::new(layout.values);
                for (x, terms) in x.iter().zip(terms) {
                    tiled!(layout.by_weights(terms, &x[group * GROUP..], &mut wide, &mut sums));
                }
                sums
            });
            Tensor::from_slice(&total(parts.collect::<Vec<_>>()))
        });
        let by_weight = Tensor::cat(&by_weight.collect::<Vec<_>>(), 0).view_as(&packed);
        vec![by_x, by_weight.permute([2, 1, 3, 0, 4])]
    }
}

/// Where things lie in one group of channels of one object's input.
struct Layout {
    /// The start of the window behind each sum.
    windows: Vec<u32>,
    /// The step along x and along y.
    steps: [usize; 2],
    /// The group's values, and the input's channels.
    values: usize,
    channels: usize,
    filters: usize,
    /// The pooled cells that share their x.
    slab: usize,
}

/// One object's terms in two orders.
struct Terms {
    /// By slab and then by filter. Each starts at its window.
    by_filter: Vec<Term>,
    /// By window, between `bounds`. Each starts at its filter's weights.
    by_window: Vec<Term>,
    bounds: Vec<u32>,
}

impl Layout {
    fn new(input: &[usize], pooled: &[usize]) -> Self {
        let steps = [input[2] * input[3] * GROUP, input[3] * GROUP];
        let [xs, ys, zs] = [1, 2, 3].map(|axis| 2 * pooled[axis]);
        let start = |i: usize| i / zs / ys * steps[0] + i / zs % ys * steps[1] + i % zs * GROUP;
        Self {
            windows: (0..xs * ys * zs).map(|i| start(i) as u32).collect(),
            steps,
            values: input[1] * steps[0],
            channels: input[4],
            filters: pooled[4],
            slab: pooled[2] * pooled[3],
        }
    }

    fn terms(&self, winners: &[i32], slopes: &[f32]) -> Terms {
        let mut bounds = vec![0; self.windows.len() + 1];
        winners
            .iter()
            .for_each(|&window| bounds[window as usize] += 1);
        (1..bounds.len()).for_each(|window| bounds[window] += bounds[window - 1]);
        let mut by_filter = vec![Term::default(); winners.len()];
        let mut by_window = by_filter.clone();
        let cells = winners
            .chunks(self.filters)
            .zip(slopes.chunks(self.filters));
        for (cell, (winners, slopes)) in cells.enumerate() {
            let first = cell / self.slab * self.slab * self.filters + cell % self.slab;
            for (filter, (&window, &slope)) in winners.iter().zip(slopes).enumerate() {
                let term = |start| Term { start, slope };
                by_filter[first + filter * self.slab] = term(self.windows[window as usize]);
                bounds[window as usize] -= 1;
                by_window[bounds[window as usize] as usize] = term((filter * PLANE) as u32);
            }
        }
        Terms {
            by_filter,
            by_window,
            bounds,
        }
    }

    /// Each window gets the sum of all the filters that it won for.
    #[inline(always)]
    fn by_input<S: Simd, N: Number, const T: usize>(
        &self,
        simd: S,
        terms: &Terms,
        weights: &[f32],
        by_x: &mut [N],
    ) {
        let mut sums = Scratch::new(self.values);
        for (plane, weights) in weights.chunks(self.filters * PLANE).enumerate() {
            let sums = &mut sums[plane * self.steps[0]..];
            for (&window, bounds) in self.windows.iter().zip(terms.bounds.windows(2)) {
                let terms = &terms.by_window[bounds[0] as usize..bounds[1] as usize];
                if !terms.is_empty() {
                    add::<S, T>(
                        simd,
                        terms,
                        (weights, RUN),
                        (&mut sums[window as usize..], self.steps[1]),
                    );
                }
            }
        }
        for (sums, cell) in sums
            .as_chunks::<GROUP>()
            .0
            .iter()
            .zip(by_x.chunks_mut(self.channels))
        {
            convert(simd, sums, &mut cell[..GROUP]);
        }
    }

    /// Each filter gets the sum of all the windows that won for it. `wide` takes a copy of the input.
    #[inline(always)]
    fn by_weights<S: Simd, N: Number, const T: usize>(
        &self,
        simd: S,
        terms: &Terms,
        x: &[N],
        wide: &mut [f32],
        sums: &mut [f32],
    ) {
        for (cell, wide) in x.chunks(self.channels).zip(wide.as_chunks_mut::<GROUP>().0) {
            convert(simd, &cell[..GROUP], wide);
        }
        for (plane, sums) in sums.chunks_mut(self.filters * PLANE).enumerate() {
            let x = (&wide[plane * self.steps[0]..], self.steps[1]);
            for slab in terms.by_filter.chunks(self.filters * self.slab) {
                for (terms, sums) in slab.chunks(self.slab).zip(sums.chunks_mut(PLANE)) {
                    add::<S, T>(simd, terms, x, (sums, RUN));
                }
            }
        }
    }
}

/// Adds each term's slope times its plane of `values` to the plane of `sums`, T runs at a time. Each
/// slice comes with the step between its runs.
#[inline(always)]
fn add<S: Simd, const T: usize>(
    simd: S,
    terms: &[Term],
    (values, from): (&[f32], usize),
    (sums, to): (&mut [f32], usize),
) {
    for top in (0..3).step_by(T) {
        let mut held = [[f32x16::splat(simd, 0.0); RUN / LANES]; T];
        for term in terms {
            let slope = f32x16::splat(simd, term.slope);
            for (run, held) in held.iter_mut().enumerate() {
                let values = &values[term.start as usize + (top + run) * from..][..RUN];
                for (i, sum) in held.iter_mut().enumerate() {
                    *sum = slope.mul_add(f32::load(simd, values, i * LANES), *sum);
                }
            }
        }
        for (run, held) in held.iter().enumerate() {
            let sums = &mut sums[(top + run) * to..][..RUN];
            for (i, &sum) in held.iter().enumerate() {
                store(sum + f32::load(simd, sums, i * LANES), sums, i * LANES);
            }
        }
    }
}
