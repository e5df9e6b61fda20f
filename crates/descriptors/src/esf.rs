//! ESF-640: histograms of the angles, areas and sides of random triangles.

use gestalt3d_geometry::simd::*;
use gestalt3d_geometry::{Cell, Coordinates, Local, OccupancyGrid, Point, Trace, vectorized};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::angle::right_angles;
use crate::{Error, Result, draw};

/// The number of values in an ESF descriptor.
pub const ESF_LEN: usize = 640;

/// The number of triangles that an ESF descriptor draws. Each has three lines traced.
pub const ESF_TRIANGLES: usize = 20_000;

const BINS: usize = 64;

/// How many triangles one task draws: a whole number of vectors.
const TASK_TRIANGLES: usize = 2000;

/// How many draws a task may spend for each triangle that it needs.
const ATTEMPTS: usize = 200;

/// Triangles whose squared area is no more than this, in cells, are drawn again.
const LEAST_SQUARED_AREA: f32 = 0.001;

/// Where the groups of three histograms start, and where the lone last one is.
const ANGLES: i32 = 0;
const AREAS: i32 = 3;
const SIDES: i32 = 6;
const RATIOS: i32 = 9;

/// The order within a group: on the surface, off it, and partly on it.
const ON: i32 = 0;
const OFF: i32 = 1;
const PARTLY: i32 = 2;

/// What one count adds to each histogram. An angle is counted once for each cell of the opposite side.
const WEIGHTS: [f32; 10] = [
    1.0 / 64.0,
    1.0 / 64.0,
    1.0 / 64.0,
    0.5,
    0.5,
    1.0,
    0.5,
    2.0,
    2.0,
    1.0,
];

/// PCL's ESF-640 of a whole object, from random triangles. The values sum to one.
///
/// There are ten histograms of 64 bins: the triangles' angles, the roots of their areas and their
/// sides' lengths, each split into those on the surface, off it and partly on it; and last the
/// occupied share of the sides that are partly on it. Position and size make no difference, and
/// rotation little.
///
/// Gives an error where hardly any three points span a triangle at the scale of the whole: fewer
/// than three, a line, or a cloud that a far outlier shrinks to a speck.
pub fn esf(points: &[impl Coordinates], seed: u64) -> Result<[f32; ESF_LEN]> {
    esf_from(points, ESF_TRIANGLES, seed)
}

/// [`esf`] from another number of `triangles`, up to a million, rounded up to a multiple of 2,000.
/// Fewer are quicker and noisier.
pub fn esf_from(
    points: &[impl Coordinates],
    triangles: usize,
    seed: u64,
) -> Result<[f32; ESF_LEN]> {
    local_esf(&Local::new(points)?.points, triangles, seed)
}

fn local_esf(points: &[Point], triangles: usize, seed: u64) -> Result<[f32; ESF_LEN]> {
    gestalt3d_geometry::Error::check_count("the number of triangles", triangles, 1..=1_000_000)?;
    let grid = OccupancyGrid::new(points)?;
    let streams: Vec<_> = draw::streams(seed)
        .take(triangles.div_ceil(TASK_TRIANGLES))
        .collect();
    let draw = |random| vectorized!(simd => Triangles::draw(simd, points, &grid, random));
    let tasks: Vec<Triangles> = streams.into_par_iter().map(draw).collect::<Result<_>>()?;

    let scales = tasks.iter().fold([0.0; 4], |scales: [f32; 4], task| {
        let side = greatest(task.sizes[..3].as_flattened()).max(scales[0]);
        [side, side, side, greatest(&task.sizes[3]).max(scales[3])]
    });
    let finish = |task: Triangles| vectorized!(simd => task.into_counts(simd, scales));
    let counts: Vec<_> = tasks.into_par_iter().map(finish).collect();

    let total = |i: usize| counts.iter().map(|counts| counts[i]).sum::<u32>();
    let weighted: [f32; ESF_LEN] = std::array::from_fn(|i| total(i) as f32 * WEIGHTS[i / BINS]);
    let sum: f32 = weighted.iter().sum();
    Ok(weighted.map(|value| value / sum))
}

/// The greatest of values that are not negative, and so order as their bits do.
fn greatest(values: &[f32]) -> f32 {
    f32::from_bits(vectorized!(_ => values.iter().map(|value| value.to_bits()).fold(0, u32::max)))
}

/// Room for a task's triangles, and for a last vector that overshoots.
const ROOM: usize = TASK_TRIANGLES + LANES;

/// The coordinates of each triangle's three corners.
type Corners = [[[f32; ROOM]; 3]; 3];

/// The corners that each side joins.
const SIDE_ENDS: [[usize; 2]; 3] = [[0, 1], [0, 2], [1, 2]];

/// One task's triangles. Their sizes wait to be counted until the greatest of all tasks is known.
struct Triangles {
    /// The unweighted histograms of angles and ratios.
    counts: [u32; ESF_LEN],
    /// The three sides and the root of the area, in cells.
    sizes: Vec<[f32; TASK_TRIANGLES]>,
    /// The histogram that each size belongs in.
    histograms: Vec<[u8; TASK_TRIANGLES]>,
}

impl Triangles {
    #[inline(always)]
    fn draw<S: Simd>(
        simd: S,
        points: &[Point],
        grid: &OccupancyGrid,
        mut random: Pcg64Mcg,
    ) -> Result<Self> {
        let to_cells = f32x16::splat(
            simd,
            (OccupancyGrid::SIDE / 2) as f32 / grid.sphere().radius,
        );
        let mut corners: Corners = [[[0.0; ROOM]; 3]; 3];
        let mut drawn = 0;
        for _ in 0..ATTEMPTS * TASK_TRIANGLES / LANES {
            let mut triangle = [Points::splat(simd, [0.0; 3]); 3];
            for corner in &mut triangle {
                *corner = Points::gather(
                    simd,
                    points,
                    &draw::indices(simd, &mut random, points.len()),
                );
            }
            let [a, b, c] = triangle;
            let area = squared_area(b.minus(a).scaled(to_cells), c.minus(a).scaled(to_cells));
            let keep = area.simd_gt(LEAST_SQUARED_AREA);
            for (corner, columns) in triangle.into_iter().zip(&mut corners) {
                corner.compress(keep).store(columns, drawn);
            }
            drawn += count(keep);
            if drawn >= TASK_TRIANGLES {
                return Ok(Self::measure(&corners, grid, to_cells));
            }
        }
        Err(Error::NoTriangles)
    }

    #[inline(always)]
    fn measure<S: Simd>(corners: &Corners, grid: &OccupancyGrid, to_cells: f32x16<S>) -> Self {
        let simd = to_cells.simd;
        let traces = trace_sides(simd, corners, grid);
        let mut triangles = Self {
            counts: [0; ESF_LEN],
            sizes: vec![[0.0; TASK_TRIANGLES]; 4],
            histograms: vec![[0; TASK_TRIANGLES]; 4],
        };
        for start in (0..TASK_TRIANGLES).step_by(LANES) {
            let zero = i32x16::splat(simd, 0);
            let (mut cells, mut hits) = ([zero; 3], [zero; 3]);
            let (mut sides, mut lengths) = ([Points::splat(simd, [0.0; 3]); 3], [to_cells; 3]);
            for (side, [from, to]) in SIDE_ENDS.into_iter().enumerate() {
                let traces = &traces[side * TASK_TRIANGLES + start..][..LANES];
                cells[side] = i32x16::from_fn(simd, |lane| traces[lane].length.into());
                hits[side] = i32x16::from_fn(simd, |lane| traces[lane].hits.into());
                let line = Points::load(simd, &corners[to], start).minus(Points::load(
                    simd,
                    &corners[from],
                    start,
                ));
                sides[side] = line.scaled(to_cells);
                lengths[side] = sides[side].norm_squared().sqrt();
            }

            let (all_cells, all_hits) =
                (cells[0] + cells[1] + cells[2], hits[0] + hits[1] + hits[2]);
            let on_or_partly = (all_cells - all_hits)
                .simd_le(3)
                .select(zero + ON, zero + PARTLY);
            let triangle = all_hits.simd_le(21).select(zero + OFF, on_or_partly);
            triangles.keep(
                3,
                start,
                squared_area(sides[0], sides[1]).sqrt().sqrt(),
                triangle + AREAS,
            );

            for side in 0..3 {
                let (next, last) = ((side + 1) % 3, (side + 2) % 3);
                let opposite =
                    right_angles(sides[next].dot(sides[last]) / (lengths[next] * lengths[last]));
                add(
                    &mut triangles.counts,
                    triangle + ANGLES,
                    opposite,
                    cells[side],
                );

                let off_or_partly = hits[side].simd_le(7).select(zero + OFF, zero + PARTLY);
                let line = (cells[side] - hits[side])
                    .simd_le(1)
                    .select(zero + ON, off_or_partly);
                triangles.keep(side, start, lengths[side], line + SIDES);
                let ratio =
                    hits[side].to_float::<f32x16<S>>() / cells[side].to_float::<f32x16<S>>();
                add(
                    &mut triangles.counts,
                    zero + RATIOS,
                    ratio,
                    line.simd_eq(PARTLY).select(zero + 1, zero),
                );
            }
        }
        triangles
    }

    #[inline(always)]
    fn keep<S: Simd>(&mut self, which: usize, start: usize, size: f32x16<S>, histogram: i32x16<S>) {
        store(size, &mut self.sizes[which], start);
        for (place, &histogram) in self.histograms[which][start..start + LANES]
            .iter_mut()
            .zip(histogram.iter())
        {
            *place = histogram as u8;
        }
    }

    /// All ten unweighted histograms, with each size measured against its scale.
    #[inline(always)]
    fn into_counts<S: Simd>(mut self, simd: S, scales: [f32; 4]) -> [u32; ESF_LEN] {
        let mut bins = [0_u16; TASK_TRIANGLES];
        for ((sizes, histograms), scale) in self.sizes.iter().zip(&self.histograms).zip(scales) {
            for start in (0..TASK_TRIANGLES).step_by(LANES) {
                let histograms = &histograms[start..start + LANES];
                let histograms = i32x16::from_fn(simd, |lane| histograms[lane].into());
                let found = bin(histograms, load::<S, f32x16<S>>(simd, sizes, start) / scale);
                for (place, &found) in bins[start..start + LANES].iter_mut().zip(found.iter()) {
                    *place = found as u16;
                }
            }
            bins.iter()
                .for_each(|&bin| self.counts[usize::from(bin)] += 1);
        }
        self.counts
    }
}

/// The traces of every triangle's first side, then of the second sides, then of the third.
#[inline(always)]
fn trace_sides<S: Simd>(simd: S, corners: &Corners, grid: &OccupancyGrid) -> Vec<Trace> {
    let mut lines = [[[Cell::default(); 2]; TASK_TRIANGLES]; 3];
    for start in (0..TASK_TRIANGLES).step_by(LANES) {
        let mut cells = [[Cell::default(); LANES]; 3];
        for (cells, corner) in cells.iter_mut().zip(corners) {
            *cells = grid.cells(Points::load(simd, corner, start));
        }
        for (lines, [from, to]) in lines.iter_mut().zip(SIDE_ENDS) {
            for (lane, line) in lines[start..start + LANES].iter_mut().enumerate() {
                *line = [cells[from][lane], cells[to][lane]];
            }
        }
    }
    grid.trace(lines.as_flattened())
}

#[inline(always)]
fn squared_area<S: Simd>(u: Points<S>, v: Points<S>) -> f32x16<S> {
    let cross = Points {
        x: u.y * v.z - u.z * v.y,
        y: u.z * v.x - u.x * v.z,
        z: u.x * v.y - u.y * v.x,
    };
    cross.norm_squared() * 0.25
}

/// The place in the descriptor of a histogram's bin nearest a `value` from 0 to 1.
#[inline(always)]
fn bin<S: Simd>(histogram: i32x16<S>, value: f32x16<S>) -> i32x16<S> {
    histogram * BINS as i32 + (value * (BINS - 1) as f32 + 0.5).to_int::<i32x16<S>>()
}

#[inline(always)]
fn add<S: Simd>(
    counts: &mut [u32; ESF_LEN],
    histogram: i32x16<S>,
    value: f32x16<S>,
    amount: i32x16<S>,
) {
    let bins = bin(histogram, value);
    for lane in set_bits(amount.simd_gt(0).to_bitmask()) {
        counts[bins[lane % LANES] as usize] += amount[lane % LANES] as u32;
    }
}
