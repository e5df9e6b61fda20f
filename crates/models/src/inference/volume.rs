//! Layers over `[batch, x, y, z, channels]`.

use gestalt3d_geometry::vectorized;

use super::product::{Packed, Rows};
use crate::Array;

/// Every index of a grid of these sides, last axis fastest.
fn indices([batch, xs, ys, zs]: [usize; 4]) -> impl Iterator<Item = [usize; 4]> {
    let columns =
        (0..batch).flat_map(move |b| (0..xs).flat_map(move |x| (0..ys).map(move |y| [b, x, y])));
    columns.flat_map(move |[b, x, y]| (0..zs).map(move |z| [b, x, y, z]))
}

fn flat([_, xs, ys, zs]: [usize; 4], [b, x, y, z]: [usize; 4]) -> usize {
    ((b * xs + x) * ys + y) * zs + z
}

fn sides(x: &Array) -> ([usize; 4], usize) {
    ([0, 1, 2, 3].map(|axis| x.shape[axis]), x.shape[4])
}

/// The grid that a window of this side and stride leaves.
fn shrunk([batch, x, y, z]: [usize; 4], window: usize, stride: usize) -> [usize; 4] {
    let [x, y, z] = [x, y, z].map(|side| (side - window) / stride + 1);
    [batch, x, y, z]
}

pub(super) fn convolve(
    x: &Array,
    weights: &Packed,
    [filters, kernel, stride]: [usize; 3],
) -> Array {
    let (from, channels) = sides(x);
    let to = shrunk(from, kernel, stride);
    let values = if channels == 1 {
        vectorized!(_ => scatter(x, weights, [filters, kernel, stride]))
    } else {
        let start = |[b, i, j, k]: [usize; 4]| flat(from, [b, stride * i, stride * j, stride * k]);
        // A window's cells along z, with their channels, are one run.
        let offsets = indices([1, kernel, kernel, 1]).map(|tap| flat(from, tap) * channels);
        weights.multiply(&Rows {
            values: &x.values,
            starts: &Vec::from_iter(indices(to).map(|cell| start(cell) * channels)),
            offsets: &Vec::from_iter(offsets),
        })
    };
    Array {
        shape: [&to[..], &[filters]].concat(),
        values,
    }
}

/// An occupancy grid is nearly empty, so each full voxel adds its taps to the windows that hold it.
#[inline(always)]
fn scatter(x: &Array, weights: &Packed, [filters, kernel, stride]: [usize; 3]) -> Vec<f32> {
    let (from @ [_, xs, ys, zs], _) = sides(x);
    let to = shrunk(from, kernel, stride);
    let mut sums = vec![0.0; to.iter().product::<usize>() * filters];
    let windows = |place: usize, count: usize| {
        (place + 1).saturating_sub(kernel).div_ceil(stride)..count.min(place / stride + 1)
    };
    for (cell, &value) in x.values.iter().enumerate() {
        if value == 0.0 {
            continue;
        }
        let [b, x, y, z] = [
            cell / zs / ys / xs,
            cell / zs / ys % xs,
            cell / zs % ys,
            cell % zs,
        ];
        let (rows, layers) = (windows(y, to[2]), windows(z, to[3]));
        for i in windows(x, to[1]) {
            for j in rows.clone() {
                for k in layers.clone() {
                    let tap =
                        ((x - stride * i) * kernel + y - stride * j) * kernel + z - stride * k;
                    weights.add(tap, value, &mut sums[flat(to, [b, i, j, k]) * filters..]);
                }
            }
        }
    }
    sums
}

/// The maximum of 2³ blocks, every `step` cells along x and y, and every second along z.
pub(crate) fn max_pool(x: &Array, step: usize) -> Array {
    let (from, channels) = sides(x);
    let [batch, xs, ys, _] = shrunk(from, 2, step);
    let to = [batch, xs, ys, from[3] / 2];
    let taps = Vec::from_iter(indices([1, 2, 2, 2]).map(|tap| flat(from, tap)));
    let mut values = vec![f32::NEG_INFINITY; to.iter().product::<usize>() * channels];
    vectorized!(_ => {
        for ([b, i, j, k], row) in indices(to).zip(values.chunks_mut(channels)) {
            let start = flat(from, [b, step * i, step * j, 2 * k]);
            for tap in &taps {
                for (best, value) in row.iter_mut().zip(&x.values[(start + tap) * channels..]) {
                    *best = best.max(*value);
                }
            }
        }
    });
    Array {
        shape: [&to[..], &[channels]].concat(),
        values,
    }
}
