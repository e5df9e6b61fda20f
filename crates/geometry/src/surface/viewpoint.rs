//! Where a scene was seen from, when its file does not say.
//!
//! No point of one view hides another from the sensor. So a scan that was moved into a robot's or a
//! map's frame still shows where its sensor stood, and a scan from all round shows that it had several.

use rayon::prelude::*;

use super::surfel::{Surfel, Vector, directions, extent, project, thinned, turning_to_z};
use crate::{Cloud, Facing, Point, Result, estimate_normals, nearest_neighbors, quantile};

const SAMPLE: usize = 4096;
const NEIGHBORS: usize = 9;

/// In one view, no more than this share of the points seem hidden, along the edges of things.
const ONE_VIEW: f32 = 0.04;

/// A viewpoint more than this many extents away is a map's origin, not a sensor.
const FARTHEST: f32 = 100.0;

/// The side of the table of pixels. A wider image wraps around it.
const TABLE: usize = 256;

/// Where to look at a scene from.
pub enum Viewpoints {
    /// The scene has too few points, or they lie on a line.
    None,
    /// The file's own, or zero.
    Stated(Vector),
    /// Those that hide the least, in different directions.
    Estimated(Vec<Vector>),
}

impl Viewpoints {
    /// Trusts the stated viewpoint if it hides little, and else searches.
    pub fn of(scene: &Cloud) -> Result<Self> {
        let (points, stated) = (scene.points(), Vector::from(scene.local_viewpoint()));
        let Some(occlusion) = Occlusion::new(points)? else {
            return Ok(Self::None);
        };
        let limit = FARTHEST * extent(points);
        let is_near = thinned(points, 256)
            .iter()
            .any(|&point| stated.metric_distance(&Vector::from(point)) < limit);
        // A file that has no viewpoint often states zero.
        let is_known = scene
            .viewpoint()
            .is_some_and(|viewpoint| viewpoint != [0.0; 3]);
        if is_near && is_known {
            return Ok(Self::Stated(stated));
        }
        let hidden = if is_near {
            occlusion.hidden_from(stated)
        } else {
            1.0
        };
        if hidden < ONE_VIEW {
            return Ok(Self::Stated(stated));
        }
        let (least, estimated) = occlusion.search();
        Ok(match hidden < 1.5 * least && hidden < 4.0 * ONE_VIEW {
            true => Self::Stated(stated),
            false => Self::Estimated(estimated),
        })
    }
}

/// A sample of a scan, for measuring how much of it a viewpoint would not see.
pub struct Occlusion {
    /// Each point, with the distance to its neighbours.
    surfels: Vec<(Surfel, f32)>,
    middle: Vector,
}

impl Occlusion {
    /// `None` if the points show no surface.
    pub fn new(points: &[Point]) -> Result<Option<Self>> {
        let sample = thinned(points, SAMPLE);
        let normals = estimate_normals(&sample, NEIGHBORS, Facing::Toward([0.0; 3]))?;
        let nearest = nearest_neighbors(&sample, NEIGHBORS)?;
        let mut surfels = Vec::new();
        for ((&point, normal), row) in sample.iter().zip(normals).zip(nearest.chunks(NEIGHBORS)) {
            let surfel = Surfel {
                position: point.into(),
                normal: normal.into(),
            };
            let distances = row.iter().map(|&i| {
                surfel
                    .position
                    .metric_distance(&Vector::from(sample[i as usize]))
            });
            surfels.extend(
                normal[0]
                    .is_finite()
                    .then(|| (surfel, distances.fold(0.0, f32::max))),
            );
        }
        if surfels.len() < 2 * NEIGHBORS {
            return Ok(None);
        }
        let middle = surfels.iter().map(|(s, _)| s.position).sum::<Vector>() / surfels.len() as f32;
        Ok(Some(Self { surfels, middle }))
    }

    /// Whether a sensor there would see nearly all of the points.
    pub fn is_one_view_from(&self, viewpoint: Vector) -> bool {
        self.hidden_from(viewpoint) < ONE_VIEW
    }

    /// The share of the points that lie behind another surface in their pixel, or are seen edge-on.
    fn hidden_from(&self, viewpoint: Vector) -> f32 {
        let turn = turning_to_z(
            (self.middle - viewpoint)
                .try_normalize(0.0)
                .unwrap_or(Vector::z()),
        );
        let angles = self
            .surfels
            .iter()
            .step_by(16)
            .map(|(s, reach)| reach / s.position.metric_distance(&viewpoint));
        let scale = 2.0 / quantile(angles.collect(), 0.5).unwrap_or(1.0);
        let mut firsts = vec![u16::MAX; TABLE * TABLE];
        let mut places: Vec<(usize, f32)> = Vec::with_capacity(self.surfels.len());
        for ((surfel, _), index) in self.surfels.iter().zip(0..) {
            let ray = turn * (surfel.position - viewpoint);
            let range = ray.norm();
            let [column, row] =
                project(ray, range).map(|place| ((place + 2.0) * scale) as usize % TABLE);
            let first = &mut firsts[row * TABLE + column];
            if places
                .get(usize::from(*first))
                .is_none_or(|&(_, nearest)| range < nearest)
            {
                *first = index;
            }
            places.push((row * TABLE + column, range));
        }
        let is_hidden = |((surfel, reach), (pixel, range)): &(&(Surfel, f32), &(usize, f32))| {
            let first = &self.surfels[usize::from(firsts[*pixel])].0;
            first
                .height(surfel.position)
                .abs()
                .max(surfel.height(first.position).abs())
                > *reach
                || surfel.height(viewpoint).abs() < 0.05 * range
        };
        self.surfels.iter().zip(&places).filter(is_hidden).count() as f32 / places.len() as f32
    }

    /// The least hidden share, and the viewpoints that come near it from clearly different sides.
    fn search(&self) -> (f32, Vec<Vector>) {
        let distances = self
            .surfels
            .iter()
            .map(|(s, _)| s.position.metric_distance(&self.middle));
        let radius = quantile(distances.collect(), 0.7).unwrap_or(1.0);
        let shell =
            |distance: f32| directions(80).map(move |way| self.middle + way * distance * radius);
        let tried = Vec::from_iter([1.5, 2.5, 5.0].into_iter().flat_map(shell));
        let mut tried: Vec<_> = tried
            .into_par_iter()
            .map(|place| (self.hidden_from(place), place))
            .collect();
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut starts: Vec<(f32, Vector)> = Vec::new();
        for (hidden, place) in tried {
            if starts
                .iter()
                .all(|(_, other)| (other - self.middle).angle(&(place - self.middle)) > 1.3)
            {
                starts.push((hidden, place));
            }
        }
        let found: Vec<_> = starts
            .into_par_iter()
            .map(|start| self.descend(start, radius))
            .collect();
        let least = found.iter().map(|(hidden, _)| *hidden).fold(1.0, f32::min);
        let good = found
            .into_iter()
            .filter(|(hidden, _)| *hidden <= 2.0 * least + 0.01);
        (least, good.map(|(_, place)| place).collect())
    }

    /// Moves a viewpoint to whichever place about it hides less, in ever smaller steps.
    fn descend(&self, mut best: (f32, Vector), radius: f32) -> (f32, Vector) {
        for step in [0.5, 0.35, 0.25, 0.15, 0.1] {
            for way in directions(10) {
                let place = best.1 + way * step * radius;
                let hidden = self.hidden_from(place);
                if hidden < best.0 && place.metric_distance(&self.middle) > radius {
                    best = (hidden, place);
                }
            }
        }
        best
    }
}
