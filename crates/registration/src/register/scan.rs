//! Two scans thinned to cells of one size, with normals.
//!
//! Inside, each scan's middle is its zero, and the smaller one's radius is the unit of length.

use gestalt3d_geometry::{
    Cloud, Facing, Point, Pose, check_points, downsample, estimate_normals, vectorized,
};
use gestalt3d_geometry::{neighborhood::Neighborhood, tree::Tree};
use nalgebra::{Matrix3, Translation3, Vector3};

use super::{Overlap, Registration};
use crate::surfel::{Rigid, Surfel, Vector, extent, positions, thinned, widened};
use crate::{Error, Input, Result};

/// Enough to reach from one of a lidar's rings to the next.
const NEIGHBORS: usize = 16;

/// A scan that fills fewer cells shows no shape.
const MIN_CELLS: usize = 24;

/// The larger scan may have this many times the cells that are asked for.
const LARGER: f32 = 16.0;

/// Surfaces match only if the cosine between their normals is greater.
const ALIGNED: f32 = 0.7;

/// The source and the target.
pub(super) struct Pair {
    pub source: Scan,
    pub target: Scan,
    /// A cell's side.
    pub cell: f32,
    /// The unit of length, in the caller's.
    unit: f64,
    tree: Tree,
}

/// One scan.
pub(super) struct Scan {
    /// The mean of each cell's points. Normals may face either way.
    pub surfels: Vec<Surfel>,
    /// The points themselves, cell after cell, and where each surfel's lie.
    points: Vec<Vector>,
    spans: Vec<[u32; 2]>,
    /// Its zero on the grid that it was thinned with, in cells.
    on_grid: Vector,
    /// Its zero, in the caller's frame.
    middle: Vector3<f64>,
}

impl Pair {
    /// Thins both scans so that the smaller fills about this many `cells`. The source and the target
    /// keep up to `points_a_cell` of their points for each, on average.
    pub fn new(
        source: &Cloud,
        target: &Cloud,
        cells: usize,
        points_a_cell: [usize; 2],
    ) -> Result<Self> {
        let (first, second) = rayon::join(
            || Sizing::of(source, cells, Input::Source),
            || Sizing::of(target, cells, Input::Target),
        );
        let (first, second) = (first?, second?);
        let (fine, coarse) = (first.side.min(second.side), first.side.max(second.side));
        // Scans of like size meet in the middle. Neither is cut finer than its points allow.
        let side = (fine * coarse)
            .sqrt()
            .min(1.5 * fine)
            .max(coarse / LARGER.sqrt())
            .max(first.least)
            .max(second.least);
        let unit = first.extent.min(second.extent) / 2.0;
        let scan = |cloud: &Cloud, sizing: &Sizing, points_a_cell: usize, input| {
            let own_cells = cells as f32 * (sizing.side / side).powi(2).max(1.0);
            let few = match (own_cells as usize).saturating_mul(points_a_cell) {
                most if most < cloud.len() => &thinned(cloud.points(), most),
                _ => cloud.points(),
            };
            Scan::new(few, cloud.origin(), side, unit, input)
        };
        let (source, target) = rayon::join(
            || scan(source, &first, points_a_cell[0], Input::Source),
            || scan(target, &second, points_a_cell[1], Input::Target),
        );
        let (source, target) = (source?, target?);
        Ok(Self {
            tree: Tree::new(&positions(&target.surfels))?,
            source,
            target,
            cell: side / unit,
            unit: unit.into(),
        })
    }

    /// A search for the target's nearest surfels.
    pub fn search(&self) -> Search<'_> {
        Search {
            pair: self,
            found: Neighborhood::default(),
        }
    }

    /// How many of the source's cells to look at, so that `count` could fall on a smaller target.
    pub fn share_of_source(&self, count: usize) -> usize {
        count.max(count * self.source.surfels.len() / self.target.surfels.len())
    }

    /// A motion between the inner frames, as a pose between the caller's.
    pub fn pose(&self, motion: &Rigid) -> Pose {
        Translation3::from(self.target.middle)
            * widened(motion, self.unit)
            * Translation3::from(-self.source.middle)
    }

    /// The reverse of [`Pair::pose`].
    pub fn motion(&self, pose: &Pose) -> Rigid {
        let inner =
            Translation3::from(-self.target.middle) * pose * Translation3::from(self.source.middle);
        let shift = (inner.translation.vector / self.unit).cast::<f32>();
        Rigid::from_parts(shift.into(), inner.rotation.to_rotation_matrix().cast())
    }

    pub fn registration(&self, motion: &Rigid, overlap: &Overlap, rmse: f32) -> Registration {
        Registration {
            pose: self.pose(motion),
            fitness: overlap.fitness().into(),
            rmse: f64::from(rmse) * self.unit,
        }
    }
}

/// Finds the target's nearest surfel to point after point.
pub(super) struct Search<'a> {
    pair: &'a Pair,
    found: Neighborhood,
}

/// The surfel that was nearest to a position, and how far that may move before another could be nearer.
#[derive(Clone, Copy, Default)]
pub(super) struct Sighting {
    position: Vector,
    slack: f32,
    index: usize,
}

impl Search<'_> {
    /// The surfel's index and its distance in cells, if it is within `reach` cells. The bound makes
    /// it quick to give up on points outside the overlap, which are often half of them.
    #[inline]
    pub fn nearest(&mut self, point: Vector, reach: f32) -> Option<(usize, f32)> {
        let (Pair { tree, cell, .. }, found) = (self.pair, &mut self.found);
        let nearest = vectorized!(simd => {
            tree.within(simd, point.into(), [-1.0, (reach.min(1.5) * cell).powi(2)], found);
            if found.is_empty() && reach > 1.5 {
                tree.within(simd, point.into(), [-1.0, (reach * cell).powi(2)], found);
            }
            least(found.distances_squared().iter().copied())
        })?;
        Some((
            found.indices()[nearest] as usize,
            found.distances_squared()[nearest].sqrt() / cell,
        ))
    }

    /// That surfel's index, if it also lies the same way as `own`.
    #[inline]
    fn partner(&mut self, own: &Surfel, reach: f32) -> Option<usize> {
        let (index, _) = self.nearest(own.position, reach)?;
        self.if_aligned(index, own)
    }

    /// The same, for a `reach` of 1.5 or more. A surfel that has hardly moved since its `last` search needs no other.
    #[inline]
    pub fn partner_again(
        &mut self,
        own: &Surfel,
        reach: f32,
        last: &mut Sighting,
    ) -> Option<usize> {
        if (own.position - last.position).norm_squared() >= last.slack * last.slack {
            let (index, _) = self.nearest(own.position, reach)?;
            let (mut first, mut second) = (f32::INFINITY, (1.5 * self.pair.cell).powi(2));
            for &square in self.found.distances_squared() {
                let (less, more) = if square < first {
                    (square, first)
                } else {
                    (first, square)
                };
                (first, second) = (less, if more < second { more } else { second });
            }
            *last = Sighting {
                position: own.position,
                slack: 0.49 * (second.sqrt() - first.sqrt()).max(0.0),
                index,
            };
        }
        self.if_aligned(last.index, own)
    }

    #[inline]
    fn if_aligned(&self, index: usize, own: &Surfel) -> Option<usize> {
        let cosine = self.pair.target.surfels[index].normal.dot(&own.normal);
        (cosine.abs() > ALIGNED).then_some(index)
    }

    /// A partner, or rather the surfel of the cell that `own` is in, which holds its nearest points.
    pub fn host(&mut self, own: &Surfel) -> Option<usize> {
        let partner = self.partner(own, 1.2)?;
        let Pair { target, cell, .. } = self.pair;
        let cell_of = |point: Vector| (point / *cell + target.on_grid).map(|x| x.floor());
        let (home, mut near) = (
            cell_of(own.position),
            self.found.indices().iter().map(|&index| index as usize),
        );
        Some(
            near.find(|&index| cell_of(target.surfels[index].position) == home)
                .unwrap_or(partner),
        )
    }
}

/// The position of the least of some squared distances, which order as their bits do.
#[inline(always)]
pub(super) fn least(squares: impl Iterator<Item = f32>) -> Option<usize> {
    let ranked = squares
        .zip(0..)
        .map(|(square, index)| u64::from(square.to_bits()) << 32 | index);
    ranked.reduce(u64::min).map(|least| least as u32 as usize)
}

impl Scan {
    fn new(cloud: &[Point], origin: [f64; 3], side: f32, unit: f32, input: Input) -> Result<Self> {
        let cells = downsample(cloud, side)?;
        let normals = estimate_normals(&cells.points, NEIGHBORS, Facing::Toward([0.0; 3]))?;
        let middle = median(&cells.points);
        let inner = |point: Point| (Vector::from(point) - middle) / unit;

        let mut spans = vec![[0; 2]; cells.points.len()];
        cells
            .owners
            .iter()
            .for_each(|&owner| spans[owner as usize][1] += 1);
        let mut total = 0;
        for span in &mut spans {
            (*span, total) = ([total; 2], total + span[1]);
        }
        let mut points = vec![Vector::zeros(); cloud.len()];
        for (&point, &owner) in cloud.iter().zip(&cells.owners) {
            let [_, end] = &mut spans[owner as usize];
            points[*end as usize] = inner(point);
            *end += 1;
        }
        let surfels = cells
            .points
            .iter()
            .zip(normals)
            .map(|(&point, normal)| Surfel {
                position: inner(point),
                normal: normal.into(),
            });
        let (surfels, spans): (Vec<_>, Vec<_>) = surfels
            .zip(spans)
            .filter(|(surfel, _)| surfel.normal.x.is_finite())
            .unzip();
        if surfels.len() < MIN_CELLS {
            return Err(Error::NoSurface(input));
        }
        check_shape(&surfels, side / unit, input)?;
        Ok(Self {
            surfels,
            points,
            spans,
            on_grid: middle / side,
            middle: Vector3::from(origin) + middle.cast(),
        })
    }

    /// The points that a surfel is the mean of.
    #[inline]
    pub fn points_of(&self, surfel: usize) -> &[Vector] {
        let [start, end] = self.spans[surfel];
        &self.points[start as usize..end as usize]
    }
}

fn median(points: &[Point]) -> Vector {
    let sample = thinned(points, 512);
    Vector::from_fn(|axis, _| {
        gestalt3d_geometry::quantile(sample.iter().map(|point| point[axis]).collect(), 0.5)
            .unwrap_or(0.0)
    })
}

/// Refuses a scan that is no thicker than a small share of a cell, in one direction or in two.
fn check_shape(surfels: &[Surfel], cell: f32, input: Input) -> Result<()> {
    let wide = |surfel: &Surfel| surfel.position.cast::<f64>();
    let mean = surfels.iter().map(wide).sum::<Vector3<f64>>() / surfels.len() as f64;
    let scatter: Matrix3<f64> = surfels
        .iter()
        .map(|surfel| (wide(surfel) - mean) * (wide(surfel) - mean).transpose())
        .sum();
    let variances = scatter.symmetric_eigenvalues() / surfels.len() as f64;
    match variances
        .iter()
        .filter(|variance| variance.sqrt() > 0.05 * f64::from(cell))
        .count()
    {
        3 => Ok(()),
        2 => Err(Error::Flat(input)),
        _ => Err(Error::NoSurface(input)),
    }
}

/// The side of cell that suits one scan.
struct Sizing {
    side: f32,
    /// The least side at which most cells would still have neighbours.
    least: f32,
    extent: f32,
}

impl Sizing {
    /// Counts the cells that a sample fills, and corrects the side as if the count fell with its square.
    fn of(cloud: &Cloud, cells: usize, input: Input) -> Result<Self> {
        check_points(cloud.points())?;
        let extent = extent(cloud.points());
        if cloud.len() < MIN_CELLS || !extent.is_normal() {
            return Err(Error::NoSurface(input));
        }
        let sample = thinned(cloud.points(), 3 * cells);
        let wanted = (cells as f32).min(0.7 * cloud.len() as f32);
        let mut side = extent / wanted.sqrt();
        for _ in 0..3 {
            let filled = downsample(&sample, side)?.points.len() as f32;
            // A sample misses the cells that have few points.
            let missed = if sample.len() < cloud.len() {
                1.25
            } else {
                1.0
            };
            side *= (missed * filled / wanted).powf(0.6).max(0.4);
        }
        Ok(Self {
            side,
            least: side * (wanted / (0.7 * cloud.len() as f32)).sqrt(),
            extent,
        })
    }
}
