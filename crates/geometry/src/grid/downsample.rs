//! One point for each occupied cell of a grid.

use std::array::from_fn;

use super::numbering::Numbering;
use crate::shape::origin::check_finite;
use crate::{Error, MAX_POINTS, Point, Result, check_points, error::require, vectorized};

/// The most cells between a grid's zero and any point.
const MAX_CELLS: f64 = 1e9;

/// Points are taken this many at a time, so that their cells never leave the cache.
const BLOCK: usize = 256;

/// What [`downsample`] leaves.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Downsampled<P = Point> {
    /// The centroid of each occupied cell, in the order in which the input reaches them.
    pub points: Vec<P>,
    /// For each input point, the index of its cell's centroid.
    pub owners: Vec<u32>,
}

/// Replaces the points in each cube of this `side` by their centroid, as PCL's `VoxelGrid` does.
/// Empty space costs nothing. A point more than 10⁹ cells from zero is an error.
pub fn downsample(points: &[Point], side: f32) -> Result<Downsampled> {
    Ok(Grid::new(points, [0.0; 3], in_cells(points, side)?)?.centroids(|mean| mean as f32))
}

/// Like [`downsample`], on the same grid, for map coordinates. The 10⁹ cells count from the first point.
pub fn downsample_f64(points: &[[f64; 3]], side: f64) -> Result<Downsampled<[f64; 3]>> {
    Error::check_count("the number of points", points.len(), 0..=MAX_POINTS)?;
    check_finite(points)?;
    require(side.is_normal() && side > 0.0, "a cell's side", "positive")?;
    let scale = side.recip();
    let in_cells = move |value: f64| (value * scale).floor();
    let zero = points.first().map_or([0.0; 3], |first| first.map(in_cells));
    Ok(Grid::new(points, zero, in_cells)?.centroids(|mean| mean))
}

/// The cube of this `side` that each point is in.
pub(crate) fn cells_of(points: &[Point], side: f32) -> Result<Vec<[i32; 3]>> {
    let mut cells = vec![[0; 3]; points.len()];
    Grid::new(points, [0.0; 3], in_cells(points, side)?)?.place(points, &mut cells);
    Ok(cells)
}

/// Numbers the distinct cells as they first appear. Gives each entry's number, and those cells.
pub(crate) fn number_cells(
    entries: impl IntoIterator<Item = [i32; 3]>,
) -> (Vec<u32>, Vec<[i32; 3]>) {
    let (entries, mut owners, mut cells) = (Vec::from_iter(entries), Vec::new(), Vec::new());
    Numbering::new(bounds(&entries), entries.len()).number(&entries, &mut owners);
    for (&cell, &owner) in entries.iter().zip(&owners) {
        if owner as usize == cells.len() {
            cells.push(cell);
        }
    }
    (owners, cells)
}

/// Checks the input, and gives the function from a coordinate to its cell.
fn in_cells(points: &[Point], side: f32) -> Result<impl Fn(f32) -> f64 + use<>> {
    check_points(points)?;
    require(side.is_normal() && side > 0.0, "a cell's side", "positive")?;
    let scale = side.recip();
    Ok(move |value: f32| (value * scale).floor().into())
}

/// Finite points, and the cells that hold them.
struct Grid<'a, T, F> {
    points: &'a [[T; 3]],
    in_cells: F,
    /// The least and the greatest cell on each axis.
    corners: [[i32; 3]; 2],
}

impl<'a, T: Copy + Default + PartialOrd + Into<f64>, F: Fn(T) -> f64> Grid<'a, T, F> {
    fn new(points: &'a [[T; 3]], zero: [f64; 3], in_cells: F) -> Result<Self> {
        let is_far = |point: &[T; 3]| {
            let is_near =
                |cell: f64, zero: f64| cell.abs() < 1e15 && (cell - zero).abs() <= MAX_CELLS;
            !(0..3).all(|axis| is_near(in_cells(point[axis]), zero[axis]))
        };
        let corners = bounds(points);
        if corners.iter().any(is_far) {
            let index = points.iter().position(is_far).unwrap_or(0);
            return Err(Error::OutOfRange { index });
        }
        Ok(Self {
            corners: corners.map(|corner| corner.map(|value| wrapped(in_cells(value)))),
            points,
            in_cells,
        })
    }

    fn place(&self, points: &[[T; 3]], cells: &mut [[i32; 3]]) {
        vectorized!(_ => {
            for (cell, &value) in cells.as_flattened_mut().iter_mut().zip(points.as_flattened()) {
                *cell = wrapped((self.in_cells)(value));
            }
        });
    }

    fn centroids(&self, narrowed: impl Fn(f64) -> T) -> Downsampled<[T; 3]> {
        let mut numbering = Numbering::new(self.corners, self.points.len());
        let (mut owners, mut cells) = (Vec::with_capacity(self.points.len()), [[0; 3]; BLOCK]);
        let mut sums = Vec::with_capacity(self.points.len().min(4 * BLOCK));
        for block in self.points.chunks(BLOCK) {
            let done = owners.len();
            self.place(block, &mut cells);
            numbering.number(&cells[..block.len()], &mut owners);
            sums.resize(numbering.count(), [0.0; 4]);
            for (&[x, y, z], &owner) in block.iter().zip(&owners[done..]) {
                let (sum, own) = (
                    &mut sums[owner as usize],
                    [x.into(), y.into(), z.into(), 1.0],
                );
                *sum = from_fn(|i| sum[i] + own[i]);
            }
        }
        let centroid = |&[x, y, z, count]: &[f64; 4]| [x, y, z].map(|sum| narrowed(sum / count));
        Downsampled {
            points: sums.iter().map(centroid).collect(),
            owners,
        }
    }
}

/// The low 32 bits of a whole number under 2⁵¹ in size. Unlike a cast, this is vectorised.
#[inline(always)]
fn wrapped(whole: f64) -> i32 {
    (whole + (3_u64 << 51) as f64).to_bits() as i32
}

/// The least and the greatest value on each axis, or zeros if there are no points.
fn bounds<T: Copy + Default + PartialOrd>(points: &[[T; 3]]) -> [[T; 3]; 2] {
    #[inline(always)]
    fn widen<T: Copy + PartialOrd, const N: usize>([low, high]: &mut [[T; N]; 2], values: &[T; N]) {
        for i in 0..N {
            low[i] = if values[i] < low[i] {
                values[i]
            } else {
                low[i]
            };
            high[i] = if values[i] > high[i] {
                values[i]
            } else {
                high[i]
            };
        }
    }
    let first = points.first().copied().unwrap_or_default();
    // Sixteen points fill whole vectors, and each lane keeps to one axis.
    let (runs, rest) = points.as_flattened().as_chunks::<48>();
    let lanes = vectorized!(_ => {
        let mut lanes = [from_fn(|lane| first[lane % 3]); 2];
        for run in runs {
            widen(&mut lanes, run);
        }
        lanes
    });
    let mut corners = [first; 2];
    for values in [lanes.as_flattened(), rest] {
        (values.as_chunks().0.iter()).for_each(|point| widen(&mut corners, point));
    }
    corners
}
