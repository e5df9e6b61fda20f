//! L-ESF's features of random pairs of points.

use gestalt3d_geometry::simd::*;
use gestalt3d_geometry::{Cell, Coordinates, Error, Local, OccupancyGrid, Point, vectorized};

use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::{Result, draw};

/// The most pairs that one call may draw.
pub const MAX_PAIRS: usize = 50_000_000;

/// How many pairs one task draws, from a random stream of its own.
const TASK_PAIRS: usize = 2048;

/// Draws `count` pairs of different points and describes each by five numbers.
///
/// | Column | Feature | Range |
/// |---|---|---|
/// | 0 | The distance, in radii of the sphere about the centroid | 0 to 2 |
/// | 1 | The cosine between the two normals | -1 to 1 |
/// | 2, 3 | The absolute cosine between the pair's line and each normal | 0 to 1 |
/// | 4 | The occupied share of the line's cells in an [`OccupancyGrid`] | 0 to 1 |
///
/// None changes when the cloud is moved or scaled, and only the last, slightly, when it is turned.
/// `normals` are unit vectors. A cosine is 0 where a normal is NaN or the two points coincide.
/// A cloud needs two distinct points.
pub fn pair_features(
    points: &[impl Coordinates],
    normals: &[impl Coordinates],
    count: usize,
    seed: u64,
) -> Result<Vec<[f32; 5]>> {
    local_pairs(
        &Local::new(points)?.points,
        &Local::directions(normals),
        count,
        seed,
    )
}

fn local_pairs(
    points: &[Point],
    normals: &[Point],
    count: usize,
    seed: u64,
) -> Result<Vec<[f32; 5]>> {
    Error::check_length("normals", normals.len(), points.len())?;
    Error::check_count("the number of pairs", count, 0..=MAX_PAIRS)?;
    let grid = OccupancyGrid::new(points)?;
    let mut features = vec![[0.0; 5]; count];
    let tasks: Vec<_> = features
        .chunks_mut(TASK_PAIRS)
        .zip(draw::streams(seed))
        .collect();
    tasks.into_par_iter().for_each(|(rows, random)| {
        let lines = vectorized!(simd => describe(simd, points, normals, &grid, random, rows));
        for (row, trace) in rows.iter_mut().zip(grid.trace(&lines)) {
            row[4] = f32::from(trace.hits) / f32::from(trace.length);
        }
    });
    Ok(features)
}

/// Draws a pair for each row and fills in all but its occupancy. Returns the lines to trace.
#[inline(always)]
fn describe<S: Simd>(
    simd: S,
    points: &[Point],
    normals: &[Point],
    grid: &OccupancyGrid,
    mut random: Pcg64Mcg,
    rows: &mut [[f32; 5]],
) -> Vec<[Cell; 2]> {
    let mut lines = Vec::with_capacity(rows.len());
    for rows in rows.chunks_mut(LANES) {
        let first = draw::indices(simd, &mut random, points.len());
        let other = draw::indices(simd, &mut random, points.len() - 1);
        let second = other.simd_ge(first).select(other + 1, other);
        let (from, to) = (
            Points::gather(simd, points, &first),
            Points::gather(simd, points, &second),
        );
        let (n1, n2) = (
            Points::gather(simd, normals, &first),
            Points::gather(simd, normals, &second),
        );
        let line = to.minus(from);
        let length = line.norm_squared().sqrt();
        let direction = line.scaled(length.recip());
        let columns = [
            length / grid.sphere().radius,
            cosine(n1, n2),
            cosine(direction, n1).abs(),
            cosine(direction, n2).abs(),
        ];
        let (from, to) = (grid.cells(from), grid.cells(to));
        lines.extend((0..rows.len()).map(|lane| [from[lane], to[lane]]));
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = [
                columns[0][lane],
                columns[1][lane],
                columns[2][lane],
                columns[3][lane],
                0.0,
            ];
        }
    }
    lines
}

/// The cosine between unit vectors, or zero where either is undefined.
#[inline(always)]
fn cosine<S: Simd>(a: Points<S>, b: Points<S>) -> f32x16<S> {
    let dot = a.dot(b);
    dot.is_finite()
        .select(dot.max(-1.0).min(1.0), f32x16::splat(dot.simd, 0.0))
}
