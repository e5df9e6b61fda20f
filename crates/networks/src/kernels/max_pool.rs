//! The forward pass of a 2³ max-pool.

use gestalt3d_geometry::{simd::*, vectorized};
use rayon::prelude::*;
use tch::Tensor;

use super::memory::{Number, convert, filled, slice};
use crate::weights::shape;

/// Pools `[objects, x, y, z, channels]`, whose sides are even. Also gives each object's winners, as indices into its
/// grid. Of equal values the first wins, as in libtorch.
pub(super) fn max_pool<N: Number>(grids: &Tensor) -> (Tensor, Vec<Vec<i32>>) {
    let [objects, xs, ys, zs, channels] = [0, 1, 2, 3, 4].map(|axis| shape(grids)[axis]);
    let is_corner = |cell: &usize| ((cell / zs / ys) | (cell / zs) | cell).is_multiple_of(2);
    let corners = Vec::from_iter((0..xs * ys * zs).filter(is_corner));
    let offsets = [0, 1, 2, 3, 4, 5, 6, 7].map(|i| (i / 4 * ys + i / 2 % 2) * zs + i % 2);
    let grids = slice::<N>(grids).par_chunks(xs * ys * zs * channels);
    let pooled =
        grids.map(|grid| vectorized!(simd => pool(simd, grid, &corners, offsets, channels)));
    let (values, winners): (Vec<_>, Vec<_>) = pooled.unzip();
    let sizes = [objects, xs / 2, ys / 2, zs / 2, channels];
    let pooled = filled::<N>(&sizes, |object, pooled| {
        vectorized!(simd => convert(simd, &values[object], pooled));
    });
    (pooled, winners)
}

/// A window's cells lie at these `offsets` from its corner.
#[inline(always)]
fn pool<S: Simd, N: Number>(
    simd: S,
    grid: &[N],
    corners: &[usize],
    offsets: [usize; 8],
    channels: usize,
) -> (Vec<f32>, Vec<i32>) {
    let count = corners.len() * channels;
    let (mut values, mut winners) = (vec![0.0; count], vec![0; count]);
    for (window, &corner) in corners.iter().enumerate() {
        for at in (0..channels).step_by(LANES) {
            let mut most = N::load(simd, grid, corner * channels + at);
            let mut winner = i32x16::splat(simd, corner as i32);
            for offset in &offsets[1..] {
                let value = N::load(simd, grid, (corner + offset) * channels + at);
                let (wins, cell) = (value.simd_gt(most), (corner + offset) as i32);
                most = wins.select(value, most);
                winner = wins.select(i32x16::splat(simd, cell), winner);
            }
            store(most, &mut values, window * channels + at);
            store(winner, &mut winners, window * channels + at);
        }
    }
    (values, winners)
}
