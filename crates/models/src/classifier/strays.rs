//! The points that are no part of an object: a sensor's mixed pixels, dust and reflections.
//!
//! One of them is enough to shrink the object in a voxel grid, which is fitted to its bounds.

use gestalt3d_geometry::{Cloud, Point, downsample, euclidean_clusters, point_spacing, quantile};
use nalgebra::Vector3;

use crate::{Design, Result};

/// Whatever lies this many times as far out as the bulk is a stray.
const FAR: f32 = 4.0;
/// Nearer in, a speck is a stray if a gap parts it from the rest: this many point spacings, and at
/// least this share of the bulk's radius.
const GAP_IN_SPACINGS: f32 = 4.5;
const GAP_IN_BULKS: f32 = 0.1;
/// One view of an object has real specks too, such as the tip of a leg. Unless the network
/// [uses bounds](crate::Traits::uses_bounds), a speck stays within this many times the rest's radius.
const REACH: f32 = 1.25;
/// The points that the spacing is measured on.
const SPACING_POINTS: usize = 512;
/// The greatest share of the points that one speck holds.
const SPECK: f32 = 0.01;
/// Where specks hold over this share of the points, they are the object itself.
const MOST: f32 = 0.15;

/// A sample without its strays.
pub(super) struct Body {
    /// The other points, in order.
    pub cloud: Cloud,
    /// The distance from the middle within which nine tenths of the sample lay.
    pub bulk: f32,
}

impl Body {
    /// Looks among a `sample` of distinct points in random order.
    pub fn of(sample: &Cloud, design: &Design) -> Result<Self> {
        Self::without_specks(SPECK, sample, design)
    }

    /// The same where a speck may hold this `share` of the points.
    pub fn without_specks(share: f32, sample: &Cloud, design: &Design) -> Result<Self> {
        let points = sample.points();
        let middle = middle(points);
        let from_middle = |&point: &Point| (Vector3::from(point) - middle).norm();
        let distances = Vec::from_iter(points.iter().map(from_middle));
        let bulk = quantile(distances.clone(), 0.9).unwrap_or(0.0);
        let mut kept = Vec::from_iter((0..points.len()).filter(|&i| distances[i] <= FAR * bulk));
        let specks = specks(
            &Vec::from_iter(kept.iter().map(|&i| points[i])),
            bulk,
            share,
        )?;
        if specks.iter().filter(|&&speck| speck).count() as f32 <= MOST * kept.len() as f32 {
            let body = kept.iter().zip(&specks).filter(|&(_, &speck)| !speck);
            let reach = match design.traits().uses_bounds {
                true => 0.0,
                false => REACH * body.map(|(&i, _)| distances[i]).fold(0.0, f32::max),
            };
            let mut specks = specks.into_iter();
            kept.retain(|&i| specks.next() == Some(false) || distances[i] < reach);
        }
        let cloud = sample.select(&Vec::from_iter(kept.into_iter().map(|i| i as u32)));
        Ok(Self { cloud, bulk })
    }
}

/// The median along each axis.
fn middle(points: &[Point]) -> Vector3<f32> {
    let median = |axis: usize| quantile(points.iter().map(|point| point[axis]).collect(), 0.5);
    Vector3::from([0, 1, 2].map(|axis| median(axis).unwrap_or(0.0)))
}

/// Whether each point is in a detached speck: up to a `share` of the points or, in a small
/// cloud, up to four points and one in twelve. A lidar's larger specks are often real parts.
fn specks(points: &[Point], bulk: f32, share: f32) -> Result<Vec<bool>> {
    let largest = ((share * points.len() as f32) as usize).max((points.len() / 12).min(4));
    let some = &points[..points.len().min(SPACING_POINTS)];
    let (1.., Ok(spacing)) = (largest, point_spacing(some, 0)) else {
        return Ok(vec![false; points.len()]);
    };
    let spacing = spacing * (some.len() as f32 / points.len() as f32).sqrt();
    let gap = (GAP_IN_SPACINGS * spacing).max(GAP_IN_BULKS * bulk);
    // A dense cloud's cells are far fewer than its points.
    let cells = downsample(points, gap / 2.0)?;
    let mut counts = vec![0; cells.points.len()];
    (cells.owners.iter()).for_each(|&cell| counts[cell as usize] += 1);
    let mut is_speck = vec![false; counts.len()];
    for part in euclidean_clusters(&cells.points, gap)? {
        let small = part
            .iter()
            .map(|&cell| counts[cell as usize])
            .sum::<usize>()
            <= largest;
        part.iter()
            .for_each(|&cell| is_speck[cell as usize] = small);
    }
    let owners = cells.owners.iter();
    Ok(owners.map(|&cell| is_speck[cell as usize]).collect())
}
