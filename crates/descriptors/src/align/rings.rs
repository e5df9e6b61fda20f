//! An object as three histograms, each a stack of rings round the vertical. Turning the object
//! shifts every ring alike.

use std::array::from_fn;
use std::f32::consts::TAU;

use gestalt3d_geometry::{Error, Facing, Point, check_points, estimate_normals, to_unit_sphere};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::spectrum::{AZIMUTHS, Spectrum};

/// Larger clouds are thinned to this.
const MAX_POINTS: usize = 4096;
const NEIGHBORS: usize = 10;
/// The sine of the tilt below which a normal counts for less.
const LEVEL: f32 = 0.2;

/// An object's description.
pub struct Rings {
    /// The roots of all three histograms.
    pub spectrum: Spectrum,
    /// The squared distance in the first two to expect from another sample of the same surface.
    pub noise: f32,
}

/// By the normal's azimuth, the point's height and the normal's rise.
type Normals = Histogram<4, 5>;
/// By the point's azimuth, height and distance from the axis.
type Places = Histogram<6, 4>;
/// By the point's azimuth in its box, its depth below the box's sides, and whether the surface is
/// level. The bins are finest at the sides, where a flat back differs from a front with handles.
type Relief = Histogram<12, 2>;

impl Rings {
    /// Describes a cloud. One without extent has empty histograms.
    pub fn of(points: &[Point]) -> Result<Self, Error> {
        check_points(points)?;
        let mut points = thinned(points);
        if to_unit_sphere(&mut points).is_err() {
            points.clear();
        }
        let mut normals = estimate_normals(&points, NEIGHBORS, Facing::AwayFrom([0.0; 3]))?;
        for normal in normals.iter_mut().filter(|normal| normal[0].is_nan()) {
            *normal = [0.0, 0.0, 1.0];
        }

        let walls = wall_direction(&normals);
        let (sin, cos) = walls.sin_cos();
        let along = shares(points.iter().map(|[x, y, _]| x * cos + y * sin));
        let across = shares(points.iter().map(|[x, y, _]| y * cos - x * sin));
        let heights = shares(points.iter().map(|point| point[2]));
        let radius = |[x, y, _]: &Point| (x * x + y * y).sqrt();
        let reach = points.iter().map(radius).fold(f32::EPSILON, f32::max);

        let mut histograms = (Normals::new(), Places::new(), Relief::new());
        for (i, (point, &[x, y, rise])) in points.iter().zip(&normals).enumerate() {
            let (facing, places, relief) = &mut histograms;
            // A level surface's normal has no azimuth, only the rounding of one.
            let slope = (radius(&[x, y, rise]) / LEVEL).min(1.0);
            facing.add(i, slope, y.atan2(x), heights[i], 0.5 + 0.5 * rise);
            places.add(
                i,
                1.0,
                point[1].atan2(point[0]),
                heights[i],
                radius(point) / reach,
            );
            let [u, v] = [along[i], across[i]].map(|share| 2.0 * share - 1.0);
            let outward = (u * u).max(v * v);
            relief.add(i, 1.0, walls + v.atan2(u), outward * outward, rise * rise);
        }
        let (facing, places, relief) = histograms;
        let total = points.len().max(1) as f32;
        let rings = facing.rings().chain(places.rings()).chain(relief.rings());
        Ok(Self {
            spectrum: Spectrum::of(rings.map(|ring| ring.map(|count| (count / total).sqrt()))),
            noise: (facing.noise() + places.noise()) / total,
        })
    }

    /// The object turned by `angle`, without its relief: a box makes a round thing look square.
    pub fn turned(&self, angle: f32) -> Self {
        let mut spectrum = self.spectrum.turned(angle);
        spectrum.0.truncate(Normals::RINGS + Places::RINGS);
        Self { spectrum, ..*self }
    }
}

/// At most [`MAX_POINTS`] of the points, in random order.
fn thinned(points: &[Point]) -> Vec<Point> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut kept = Vec::from(&points[..points.len().min(MAX_POINTS)]);
    for (i, &point) in points.iter().enumerate() {
        let place = random.random_range(0..=i as u32) as usize;
        if i < kept.len() {
            kept.swap(i, place);
        } else if place < kept.len() {
            kept[place] = point;
        }
    }
    kept
}

/// The azimuth that the upright surfaces most face, up to a right angle.
fn wall_direction(normals: &[Point]) -> f32 {
    let square = |[x, y]: [f32; 2]| [x * x - y * y, 2.0 * x * y];
    let fourth_powers = normals.iter().map(|&[x, y, _]| square(square([x, y])));
    let [x, y] = fourth_powers.fold([0.0; 2], |sum, [x, y]| [sum[0] + x, sum[1] + y]);
    y.atan2(x) / 4.0
}

/// Each value's place in the range of them all, from 0 to 1. A range that is mere rounding in the
/// unit sphere counts as none.
fn shares(values: impl Iterator<Item = f32> + Clone) -> Vec<f32> {
    let low = values.clone().fold(f32::INFINITY, f32::min);
    let high = values.clone().fold(f32::NEG_INFINITY, f32::max);
    let (middle, range) = (0.5 * (low + high), (high - low).max(1e-3));
    values.map(|x| 0.5 + (x - middle) / range).collect()
}

/// `ROWS` × `COLUMNS` rings. The odd and the even points are counted apart, to measure the noise.
struct Histogram<const ROWS: usize, const COLUMNS: usize>([[[[f32; 2]; AZIMUTHS]; COLUMNS]; ROWS]);

impl<const ROWS: usize, const COLUMNS: usize> Histogram<ROWS, COLUMNS> {
    const RINGS: usize = ROWS * COLUMNS;

    fn new() -> Self {
        Self([[[[0.0; 2]; AZIMUTHS]; COLUMNS]; ROWS])
    }

    /// Shares a point among the eight nearest bins. `row` and `column` run from 0 to 1.
    fn add(&mut self, point: usize, weight: f32, azimuth: f32, row: f32, column: f32) {
        let split = |place: f32, bins: usize| {
            let (bin, share) = (place as usize, place - (place as usize) as f32);
            [(bin % bins, 1.0 - share), ((bin + 1) % bins, share)]
        };
        let clamped = |x: f32, bins: usize| (x * bins as f32 - 0.5).clamp(0.0, bins as f32 - 1.0);
        for (row, a) in split(clamped(row, ROWS), ROWS) {
            for (column, b) in split(clamped(column, COLUMNS), COLUMNS) {
                for (bin, c) in split((azimuth / TAU + 1.0) * AZIMUTHS as f32, AZIMUTHS) {
                    self.0[row][column][bin][point % 2] += weight * a * b * c;
                }
            }
        }
    }

    fn rings(&self) -> impl Iterator<Item = [f32; AZIMUTHS]> {
        let rings = self.0.as_flattened().iter();
        rings.map(|ring| from_fn(|bin| ring[bin][0] + ring[bin][1]))
    }

    /// Half the χ² distance between the halves, which is what two whole samples' roots differ by.
    fn noise(&self) -> f32 {
        let bins = self.0.as_flattened().as_flattened().iter();
        let terms = bins.map(|[a, b]| (a - b) * (a - b) / (a + b + f32::EPSILON));
        0.5 * terms.sum::<f32>()
    }
}
