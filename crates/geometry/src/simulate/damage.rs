//! What sensors do to a clean cloud, one fault at a time.

use std::{f32::consts::TAU, ops::RangeInclusive};

use rand::{Rng, SeedableRng, seq::index};
use rand_pcg::Pcg64Mcg;

use crate::grid::downsample::{cells_of, number_cells};
use crate::shape::point::dot;
use crate::{Cloud, Error, Point, Result, Sphere, random_rotation, rotation_about_z, transform};

/// The share of the gap between two scan lines that a line covers.
const LINE_WIDTH: f32 = 0.25;

/// One kind of damage, with its strength. Shares run from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Damage {
    /// Keeps this many points, chosen at random.
    Density(usize),
    /// Removes this share of the points: those nearest a random one.
    Occlusion(f32),
    /// Adds Gaussian noise to each coordinate. Its σ is this share of the cloud's diameter.
    Noise(f32),
    /// Moves this share of the points to random places within the cloud's [`Sphere`].
    Outliers(f32),
    /// Keeps the points on this many parallel slices, in a random direction. The slices cover a
    /// quarter of the cloud.
    ScanLines(usize),
    /// Turns the cloud by this many radians about a random axis through its local zero.
    Turn(f32),
    /// Keeps roughly the points that can be seen from far away in a random direction.
    OneSide,
}

impl Damage {
    /// The damaged cloud, in `cloud`'s local frame. Points keep their order and their intensity.
    /// Normals are dropped, since they must be estimated after the damage.
    ///
    /// A cloud without extent, or a strength out of range, is an error.
    pub fn apply(self, cloud: &Cloud, seed: u64) -> Result<Cloud> {
        let sphere = Sphere::around(cloud.points())?;
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut points = cloud.points().to_vec();
        let count = points.len();
        let mut kept = vec![true; count];
        let share_of = |share| {
            require(share, 0.0..=1.0, "from 0 to 1").map(|share| (share * count as f32) as usize)
        };
        match self {
            Self::Density(wanted) => {
                kept.fill(false);
                for i in index::sample(&mut random, count, wanted.min(count)) {
                    kept[i] = true;
                }
            }
            Self::Occlusion(share) => {
                let center = points[random.random_range(0..count)];
                for i in nearest(&points, center, share_of(share)?) {
                    kept[i as usize] = false;
                }
            }
            Self::Noise(share) => {
                let sigma = require(share, 0.0..=1.0, "from 0 to 1")? * diameter(&points, sphere);
                for value in points.as_flattened_mut() {
                    *value += sigma * gaussian(&mut random);
                }
            }
            Self::Outliers(share) => {
                for i in index::sample(&mut random, count, share_of(share)?.min(count)) {
                    let place = in_unit_ball(&mut random);
                    points[i] = [0, 1, 2].map(|a| sphere.center[a] + sphere.radius * place[a]);
                }
            }
            Self::ScanLines(lines) => {
                Error::check_count("the number of scan lines", lines, 1..=1 << 16)?;
                kept = on_slices(&points, random_rotation(random.random())[0], lines);
            }
            Self::OneSide => {
                kept = in_sight(
                    &transform(&points, random_rotation(random.random())),
                    sphere,
                )?;
            }
            Self::Turn(radians) => {
                let turn = rotation_about_z(require(radians, f32::MIN..=f32::MAX, "finite")?);
                let there = random_rotation(random.random());
                let back = [0, 1, 2].map(|column| there.map(|row| row[column]));
                points = transform(&transform(&transform(&points, there), turn), back);
            }
        }
        let damaged = Cloud::about(cloud.origin(), keep(&points, &kept));
        match cloud.intensity() {
            Some(intensity) => damaged.with_intensity(keep(intensity, &kept)),
            None => Ok(damaged),
        }
    }
}

fn require(value: f32, range: RangeInclusive<f32>, requirement: &'static str) -> Result<f32> {
    let what = "the damage's strength";
    (range.contains(&value).then_some(value)).ok_or(Error::Setting { what, requirement })
}

/// A standard normal number, by Box and Muller's transform.
pub fn gaussian(random: &mut (impl Rng + ?Sized)) -> f32 {
    let [level, angle]: [f32; 2] = random.random();
    (-2.0 * (1.0 - level).ln()).sqrt() * (TAU * angle).cos()
}

fn in_unit_ball(random: &mut impl Rng) -> Point {
    loop {
        let point = random.random::<Point>().map(|x| 2.0 * x - 1.0);
        if dot(point, point) <= 1.0 {
            return point;
        }
    }
}

fn keep<T: Copy>(values: &[T], kept: &[bool]) -> Vec<T> {
    let pairs = values.iter().zip(kept);
    pairs.filter(|(_, kept)| **kept).map(|(v, _)| *v).collect()
}

/// The squared distance's bits above the point's index: these order as the distances do.
fn ranks(points: &[Point], center: Point) -> impl Iterator<Item = u64> {
    points.iter().zip(0..).map(move |(point, i)| {
        let gap = [0, 1, 2].map(|axis| point[axis] - center[axis]);
        u64::from(dot(gap, gap).to_bits()) << 32 | i
    })
}

fn nearest(points: &[Point], center: Point, count: usize) -> impl Iterator<Item = u32> {
    let mut ranks = Vec::from_iter(ranks(points, center));
    if count < ranks.len() {
        ranks.select_nth_unstable(count);
    }
    ranks.into_iter().take(count).map(|rank| rank as u32)
}

/// The longest distance between two points, as three hops to the farthest point find it.
fn diameter(points: &[Point], sphere: Sphere) -> f32 {
    let hop = |from| ranks(points, from).max().unwrap_or_default();
    let last = (0..2).fold(hop(sphere.center), |rank, _| {
        hop(points[rank as u32 as usize])
    });
    f32::from_bits((last >> 32) as u32).sqrt()
}

fn on_slices(points: &[Point], across: Point, lines: usize) -> Vec<bool> {
    let heights = || points.iter().map(|&point| dot(point, across));
    let low = heights().fold(f32::INFINITY, f32::min);
    let gap = (heights().fold(low, f32::max) - low) / lines as f32;
    let on_line = |height: f32| (((height - low) / gap).fract() - 0.5).abs() < LINE_WIDTH / 2.0;
    heights().map(on_line).collect()
}

/// Looks along z through pixels so coarse that a surface puts a few points in each.
fn in_sight(points: &[Point], sphere: Sphere) -> Result<Vec<bool>> {
    let side = 3.5 * sphere.radius / (points.len() as f32).sqrt();
    let pixels = cells_of(points, side)?
        .into_iter()
        .map(|[x, y, _]| [x, y, 0]);
    let (owners, pixels) = number_cells(pixels);
    let mut nearest = vec![f32::INFINITY; pixels.len()];
    for (point, &owner) in points.iter().zip(&owners) {
        nearest[owner as usize] = nearest[owner as usize].min(point[2]);
    }
    let seen = |(point, owner): (&Point, u32)| point[2] <= nearest[owner as usize] + 1.2 * side;
    Ok(points.iter().zip(owners).map(seen).collect())
}
