//! Between a grid's cells and the 6³ values that stand for each tile of them.

use gestalt3d_geometry::{simd::*, vectorized};
use tch::Tensor;

use crate::{
    kernels::memory::{filled, slice},
    weights::shape,
};

/// The side of a tile of sums, and of the patch of cells that it is made from.
pub(super) const TILE: usize = 4;
pub(super) const PATCH: usize = TILE + 2;
/// The values that stand for a tile, in each channel.
pub(super) const POINTS: usize = PATCH.pow(3);

/// What is applied along each axis. It has a row for each of the points, and a column for each cell.
pub(super) trait Basis<const SIDE: usize> {
    const MATRIX: [[f32; SIDE]; PATCH];
}

/// The tiles that cover a grid of sums.
#[derive(Clone, Copy)]
pub(super) struct Tiles([usize; 3]);

impl Tiles {
    /// Those of the sums that an input of this shape gives.
    pub fn of(input: &[usize]) -> Self {
        Self([1, 2, 3].map(|axis| (input[axis] - 2).div_ceil(TILE)))
    }

    pub fn count(self) -> usize {
        self.0.iter().product()
    }

    /// From a contiguous `grid` to `[POINTS, objects × tiles, channels]`. Cells beyond it are zeros.
    pub fn spread<const SIDE: usize, B: Basis<SIDE>>(self, grid: &Tensor) -> Tensor {
        let sizes = shape(grid);
        let (channels, each) = (sizes[4], grid.numel() / sizes[0]);
        let (values, places) = (slice::<f32>(grid), self.places::<SIDE>(&sizes));
        let rows = [sizes[0] * self.count(), POINTS, channels];
        let spread = filled::<f32>(&rows, |row, points| {
            let values = &values[row / self.count() * each..][..each];
            let places = &places[row % self.count() * SIDE.pow(3)..][..SIDE.pow(3)];
            vectorized!(simd => {
                let mut cube = Cube::new(simd);
                for channel in (0..channels).step_by(LANES) {
                    cube.apply::<SIDE, PATCH>(
                        B::MATRIX,
                        #[inline(always)]
                        |cell| match places[cell] {
                            Some(place) => load(simd, values, place + channel),
                            None => f32x16::splat(simd, 0.0),
                        },
                        #[inline(always)]
                        |point, value| store(value, points, point * channels + channel),
                    );
                }
            });
        });
        spread.transpose(0, 1)
    }

    /// The transpose of [`Self::spread`], from contiguous `points` to a grid of these `sizes`.
    pub fn gather<const SIDE: usize, B: Basis<SIDE>>(
        self,
        points: &Tensor,
        sizes: &[usize],
    ) -> Tensor {
        let (channels, step) = (sizes[4], points.numel() / POINTS);
        let (points, places) = (slice::<f32>(points), self.places::<SIDE>(sizes));
        filled::<f32>(sizes, |object, grid| {
            vectorized!(simd => {
                let mut cube = Cube::new(simd);
                for (tile, places) in places.chunks(SIDE.pow(3)).enumerate() {
                    let points = &points[(object * self.count() + tile) * channels..];
                    for channel in (0..channels).step_by(LANES) {
                        cube.apply::<PATCH, SIDE>(
                            const { transposed(B::MATRIX) },
                            #[inline(always)]
                            |point| load(simd, points, point * step + channel),
                            #[inline(always)]
                            |cell, value| {
                                if let Some(place) = places[cell] {
                                    let sum: f32x16<_> = load(simd, grid, place + channel);
                                    store(sum + value, grid, place + channel);
                                }
                            },
                        );
                    }
                }
            });
        })
    }

    /// Where each tile's each cell starts in one object's grid, if it lies within that.
    fn places<const SIDE: usize>(self, sizes: &[usize]) -> Vec<Option<usize>> {
        let indices = |[xs, ys, zs]: [usize; 3]| {
            (0..xs * ys * zs).map(move |i| [i / zs / ys, i / zs % ys, i % zs])
        };
        let cells = indices(self.0).flat_map(|tile| {
            indices([SIDE; 3]).map(move |cell| [0, 1, 2].map(|i| TILE * tile[i] + cell[i]))
        });
        let place = |[x, y, z]: [usize; 3]| {
            let is_within = x < sizes[1] && y < sizes[2] && z < sizes[3];
            is_within.then(|| ((x * sizes[2] + y) * sizes[3] + z) * sizes[4])
        };
        cells.map(place).collect()
    }
}

const fn transposed<const SIDE: usize>(matrix: [[f32; SIDE]; PATCH]) -> [[f32; PATCH]; SIDE] {
    let (mut turned, mut i) = ([[0.0; PATCH]; SIDE], 0);
    while i < SIDE * PATCH {
        turned[i / PATCH][i % PATCH] = matrix[i % PATCH][i / PATCH];
        i += 1;
    }
    turned
}

/// Sixteen channels of one tile, between one axis and the next.
struct Cube<S: Simd> {
    simd: S,
    values: [[[f32x16<S>; PATCH]; PATCH]; PATCH],
}

impl<S: Simd> Cube<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let values = [[[f32x16::splat(simd, 0.0); PATCH]; PATCH]; PATCH];
        Self { simd, values }
    }

    /// Applies `matrix` along all three axes, from I³ values that it reads to O³ that it writes.
    #[inline(always)]
    fn apply<const I: usize, const O: usize>(
        &mut self,
        matrix: [[f32; I]; O],
        read: impl Fn(usize) -> f32x16<S>,
        mut write: impl FnMut(usize, f32x16<S>),
    ) {
        let (simd, values) = (self.simd, &mut self.values);
        let mut line = [f32x16::splat(simd, 0.0); I];
        for (x, plane) in values[..I].iter_mut().enumerate() {
            for (y, row) in plane[..I].iter_mut().enumerate() {
                for (z, value) in line.iter_mut().enumerate() {
                    *value = read((x * I + y) * I + z);
                }
                row[..O].copy_from_slice(&times(simd, matrix, line));
            }
            for z in 0..O {
                for (value, row) in line.iter_mut().zip(&*plane) {
                    *value = row[z];
                }
                for (value, row) in times(simd, matrix, line).into_iter().zip(&mut *plane) {
                    row[z] = value;
                }
            }
        }
        for y in 0..O {
            for z in 0..O {
                for (value, plane) in line.iter_mut().zip(&*values) {
                    *value = plane[y][z];
                }
                for (x, value) in times(simd, matrix, line).into_iter().enumerate() {
                    write((x * O + y) * O + z, value);
                }
            }
        }
    }
}

/// The `matrix` is a constant, so its zeros cost nothing once the loops are unrolled.
#[inline(always)]
fn times<S: Simd, const I: usize, const O: usize>(
    simd: S,
    matrix: [[f32; I]; O],
    line: [f32x16<S>; I],
) -> [f32x16<S>; O] {
    let mut sums = [f32x16::splat(simd, -0.0); O];
    for o in 0..O {
        for i in 0..I {
            if matrix[o][i] != 0.0 {
                sums[o] = line[i].mul_add(f32x16::splat(simd, matrix[o][i]), sums[o]);
            }
        }
    }
    sums
}
