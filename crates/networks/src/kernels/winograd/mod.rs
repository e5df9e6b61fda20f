//! A 3³ convolution in f32 by Winograd's method, as Lavin and Gray (2016) use it for images.
//!
//! A tile of 4³ sums takes 6³ products for each pair of channels, where the plain way takes eight times as many. Along each
//! axis, cells and filters become the values of polynomials at six points. Those are multiplied, and the sums are
//! interpolated. The points are 0, ±√½, ±√2 and infinity, which lose fewer digits than whole numbers do.

mod tiles;

use std::f32::consts::{FRAC_1_SQRT_2 as A, SQRT_2 as B};

use gestalt3d_geometry::simd::LANES;
use gestalt3d_models::Batch;
use tch::{Kind, Tensor};

use super::{Cut, Kernel, memory::plain};
use crate::weights::shape;
use tiles::{Basis, PATCH, POINTS, TILE, Tiles};

/// Objects are taken together until they have this many tiles, so that the products stay in the caches.
const ROWS: usize = 64;

/// For the input's cells.
struct Cells;

impl Basis<PATCH> for Cells {
    const MATRIX: [[f32; PATCH]; PATCH] = [
        [1.0, 0.0, -2.5, 0.0, 1.0, 0.0],
        [0.0, -B, -2.0, A, 1.0, 0.0],
        [0.0, B, -2.0, -A, 1.0, 0.0],
        [0.0, -A, -0.5, B, 1.0, 0.0],
        [0.0, A, -0.5, -B, 1.0, 0.0],
        [0.0, 1.0, 0.0, -2.5, 0.0, 1.0],
    ];
}

/// For the sums: each point's powers.
struct Sums;

impl Basis<TILE> for Sums {
    const MATRIX: [[f32; TILE]; PATCH] = [
        [1.0, 0.0, 0.0, 0.0],
        [1.0, A, 0.5, 0.5 * A],
        [1.0, -A, 0.5, -0.5 * A],
        [1.0, B, 2.0, 2.0 * B],
        [1.0, -B, 2.0, -2.0 * B],
        [0.0, 0.0, 0.0, 1.0],
    ];
}

/// `[POINTS, 27]`, for the filters: each point's powers, over the product of its distances from the others.
fn for_filters() -> Tensor {
    let row = |point: f32, product: f32| [1.0, point, point * point].map(|power| power / product);
    let line = Tensor::from_slice2(&[
        row(0.0, 1.0),
        row(A, -1.5),
        row(-A, -1.5),
        row(B, 6.0),
        row(-B, 6.0),
        [0.0, 0.0, 1.0],
    ]);
    line.kron(&line).kron(&line)
}

/// Whether [`convolve`] and [`cut`] can take this input and convolution.
pub(crate) fn fits(x: &Tensor, filters: usize, kernel: usize, stride: usize) -> bool {
    let widths = [shape(x)[4], filters];
    (x.kind(), kernel, stride) == (Kind::Float, 3, 1)
        && widths.iter().all(|width| width.is_multiple_of(LANES))
}

/// The sums alone, outside any graph.
pub(crate) fn convolve(x: &Tensor, weight: &Tensor) -> Tensor {
    Call::new(x, weight).forward()
}

/// Runs the kernel. Its inputs are `x` and the `weight`.
pub(crate) fn cut(x: &Tensor, weight: &Tensor) -> Cut {
    let call = Call::new(x, weight);
    let sums = call.forward();
    Cut::new(vec![x.shallow_clone(), weight.shallow_clone()], call, sums)
}

struct Call {
    x: Tensor,
    /// `[POINTS, filters, channels]`.
    filters: Tensor,
    tiles: Tiles,
}

impl Call {
    fn new(x: &Tensor, weight: &Tensor) -> Self {
        let taps = plain::<f32>(&weight.detach().flatten(1, 3).transpose(0, 1));
        let filters = for_filters().matmul(&taps.flatten(1, 2));
        Self {
            x: plain::<f32>(x),
            filters: filters.view([POINTS as i64, weight.size()[0], -1]),
            tiles: Tiles::of(&shape(x)),
        }
    }

    fn groups(&self, objects: &Tensor) -> Vec<Tensor> {
        objects.split(ROWS.div_ceil(self.tiles.count()) as i64, 0)
    }

    fn forward(&self) -> Tensor {
        let sums = self.groups(&self.x).into_iter().map(|x| {
            let cells = self.tiles.spread::<PATCH, Cells>(&x);
            let mut sizes = shape(&x);
            sizes[1..4].iter_mut().for_each(|side| *side -= 2);
            sizes[4] = shape(&self.filters)[1];
            let products = cells.bmm(&self.filters.transpose(1, 2));
            self.tiles.gather::<TILE, Sums>(&products, &sizes)
        });
        Tensor::cat(&Vec::from_iter(sums), 0)
    }
}

impl Kernel for Call {
    fn backward(&self, _: &Batch, gradient: &Tensor, _: &[Tensor]) -> Vec<Tensor> {
        let mut by_filters = self.filters.zeros_like();
        let groups = self.groups(&self.x).into_iter().zip(self.groups(gradient));
        let by_x = groups.map(|(x, gradient)| {
            let slopes = self.tiles.spread::<TILE, Sums>(&gradient);
            let cells = self.tiles.spread::<PATCH, Cells>(&x);
            let _ = by_filters.baddbmm_(&slopes.transpose(1, 2), &cells);
            let by_cells = slopes.bmm(&self.filters);
            self.tiles.gather::<PATCH, Cells>(&by_cells, &shape(&x))
        });
        let by_x = Tensor::cat(&Vec::from_iter(by_x), 0);
        let by_taps = for_filters().tr().matmul(&by_filters.flatten(1, 2));
        let by_taps = by_taps.view([27, by_filters.size()[1], -1]);
        vec![by_x, by_taps.transpose(0, 1)]
    }
}
