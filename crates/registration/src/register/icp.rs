//! Point-to-plane ICP: first between the cells' means, and then between the points themselves.

use gestalt3d_geometry::quantile;

use super::scan::{Pair, Sighting, least};
use crate::step::{Step, tukey};
use crate::surfel::{Rigid, Surfel, Vector, thinned};

/// How many of the source's cells take part in the approach.
const ROUGH_CELLS: usize = 1000;

/// The most steps between the points themselves.
const POLISH_STEPS: usize = 10;

/// A gap that is this many times a typical one counts for nothing.
const OUTLIER: f32 = 5.0;

/// Holds still what the surfaces leave free, such as a slide along a corridor.
const DAMPING: f32 = 1e-5;

/// How far apart, in cells, points may be matched at each stage, and the most steps of that stage.
pub(super) type Schedule = &'static [(f32, usize)];

pub(super) const FROM_AFAR: Schedule = &[(8.0, 4), (4.0, 6), (2.0, 10), (1.2, 6)];
pub(super) const TO_REST: Schedule = &[(1.5, 12)];
pub(super) const FROM_NEARBY: Schedule = &[(2.5, 3), (1.2, 3)];

/// Brings the source's cells onto the target's, to within a small share of a cell.
pub(super) fn approach(pair: &Pair, mut motion: Rigid, schedule: Schedule) -> Rigid {
    let sample = thinned(&pair.source.surfels, pair.share_of_source(ROUGH_CELLS));
    let (mut search, mut sightings) = (pair.search(), vec![Sighting::default(); sample.len()]);
    for &(cells, steps) in schedule {
        let limit = cells * pair.cell;
        for _ in 0..steps {
            let mut step = Step::default();
            for (surfel, last) in sample.iter().zip(&mut sightings) {
                let own = surfel.moved(&motion);
                if let Some(other) = search
                    .partner_again(&own, cells.max(1.5), last)
                    .map(|index| pair.target.surfels[index])
                {
                    let normal = mean_normal(&own, &other);
                    let gap = normal.dot(&(own.position - other.position));
                    step.add(own.position, normal, gap, tukey(gap * gap, limit * 0.6));
                }
            }
            let Some((change, size)) = step.solve(DAMPING) else {
                return motion;
            };
            motion = change * motion;
            if size < 0.005 * limit {
                break;
            }
        }
    }
    motion
}

/// Fits the scans' own points, so that the cells' size does not limit the precision. The limit
/// shrinks to the scans' noise. Also gives the root mean square of the gaps that are left.
pub(super) fn polish(pair: &Pair, mut motion: Rigid) -> (Rigid, f32) {
    let mut limit = 0.5 * pair.cell;
    let mut sample = shared_points(pair, &motion);
    for round in 0..POLISH_STEPS {
        if round == 2 {
            sample = shared_points(pair, &motion);
        }
        let gaps = Vec::from_iter(sample.iter().map(|point| gap(pair, point, &motion)));
        let mut step = Step::default();
        for &(position, normal, gap) in &gaps {
            step.add(position, normal, gap, tukey(gap * gap, limit));
        }
        let Some((change, size)) = step.solve(DAMPING) else {
            break;
        };
        motion = change * motion;
        let noise =
            quantile(gaps.iter().map(|(_, _, gap)| gap.abs()).collect(), 0.6).unwrap_or(0.0);
        if round >= 2 && size < 0.1 * noise + 1e-6 {
            break;
        }
        limit = (OUTLIER * noise).clamp(0.4 * limit, limit);
    }
    let squares: f32 = sample
        .iter()
        .map(|point| gap(pair, point, &motion).2.powi(2))
        .sum();
    (motion, (squares / sample.len().max(1) as f32).sqrt())
}

/// A point from each of the source's cells that has a partner, with that partner's index.
fn shared_points(pair: &Pair, motion: &Rigid) -> Vec<(Surfel, usize)> {
    let cells = Vec::from_iter(0..pair.source.surfels.len());
    let mut search = pair.search();
    let shared = |cell: usize| {
        let points = pair.source.points_of(cell);
        let point = Surfel {
            position: points[points.len() / 2],
            ..pair.source.surfels[cell]
        };
        Some((point, search.host(&point.moved(motion))?))
    };
    thinned(&cells, pair.share_of_source(3000))
        .into_iter()
        .filter_map(shared)
        .collect()
}

/// A moved point, the surface's normal, and its height above the nearest point of its partner's cell.
fn gap(pair: &Pair, (point, partner): &(Surfel, usize), motion: &Rigid) -> (Vector, Vector, f32) {
    let (own, other) = (point.moved(motion), &pair.target.surfels[*partner]);
    let points = pair.target.points_of(*partner);
    let nearest = points[least(
        points
            .iter()
            .map(|point| (point - own.position).norm_squared()),
    )
    .unwrap_or(0)];
    let normal = mean_normal(&own, other);
    (own.position, normal, normal.dot(&(own.position - nearest)))
}

/// Measuring along both normals' mean is exact on any evenly curved surface (Rusinkiewicz, 2019).
pub(super) fn mean_normal(own: &Surfel, other: &Surfel) -> Vector {
    (other.normal + own.normal * own.normal.dot(&other.normal).signum()).normalize()
}
