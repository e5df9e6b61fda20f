//! Finding what a scene's objects stand on, and removing it.

use super::{Scene, Segmenter, Support};
use crate::{
    Cloud, Ground, Plane, Point, Result,
    downsample::{cells_of, number_cells},
    find_plane, leveling,
    point::dot,
    spacing::{median, quantile, random_subset},
    transform,
};

/// Planes are sought and judged in a sample of this many points.
const SAMPLE: usize = 4096;
/// A plane's points are within this many spacings of it.
const THRESHOLD: f32 = 2.0;
const MAX_PLANES: usize = 4;
/// The least share of the points on a support, and on a wall.
const MIN_SUPPORT: f32 = 0.06;
const MIN_WALL: f32 = 0.12;
/// A plane's noise is measured in squares of this many spacings.
const SQUARE: f32 = 24.0;
/// In metres.
const GROUND_CLEARANCE: f32 = 0.25;

/// A large plane, facing the side that is seen.
struct Found {
    plane: Plane,
    /// The shares of the points that are on it and behind it.
    share: f32,
    behind: f32,
    /// The standard deviation of those on it.
    noise: f32,
}

/// The indices of the points that stand clear of the support, which is noted in `scene`.
pub(super) fn remove(settings: &Segmenter, cloud: &Cloud, scene: &mut Scene) -> Result<Vec<u32>> {
    let points = cloud.points();
    let sample = random_subset(points, SAMPLE, settings.seed);
    let level = leveling(scene.up)?;
    let mut clear = vec![true; points.len()];
    let on_ground = match settings.support {
        Support::Auto => is_street(&transform(&sample, level), scene.spacing),
        support => support == Support::Ground,
    };
    if on_ground {
        let clearance = settings.clearance.unwrap_or(GROUND_CLEARANCE);
        let ground = Ground::under(&transform(points, level))?;
        clear = ground
            .heights()
            .iter()
            .map(|&height| height > clearance)
            .collect();
        scene.support = Support::Ground;
    } else if settings.support != Support::None {
        let planes = large_planes(&sample, cloud, scene.spacing, settings.seed)?;
        if let Some(floor) = choose(&planes, settings.up.map(|_| level[2]), &sample, cloud) {
            let walls = planes.iter().filter(|wall| {
                let upright = dot(wall.plane.normal, floor.plane.normal).abs() < 0.2;
                upright && wall.share >= MIN_WALL && wall.behind < 0.02
            });
            for found in [floor].into_iter().chain(walls) {
                found.strike(points, scene.spacing, settings.clearance, &mut clear)?;
            }
            (scene.support, scene.plane) = (Support::Plane, Some(floor.plane));
            scene.up = floor.plane.normal.map(f64::from);
        }
    }
    Ok((0..)
        .zip(clear)
        .filter(|(_, clear)| *clear)
        .map(|(index, _)| index)
        .collect())
}

/// In metres, a street is tens wide, far wider than high, and sampled every few centimetres. Its
/// numbers are like no room's in any common unit.
fn is_street(level: &[Point], spacing: f32) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let end = |share| quantile(level.iter().map(|point| point[axis]).collect(), share);
        end(0.95).unwrap_or(0.0) - end(0.05).unwrap_or(0.0)
    });
    x.hypot(y) > 15.0_f32.max(4.0 * z) && spacing < 0.25 && x.hypot(y) > 200.0 * spacing
}

/// The planes that hold many points, largest first.
fn large_planes(sample: &[Point], cloud: &Cloud, spacing: f32, seed: u64) -> Result<Vec<Found>> {
    let threshold = THRESHOLD * spacing;
    let share = |points: &[Point], plane: Plane, is: &dyn Fn(f32) -> bool| {
        let counted = points.iter().filter(|&&p| is(plane.height(p) / threshold));
        counted.count() as f32 / sample.len() as f32
    };
    let (mut rest, mut planes) = (sample.to_vec(), Vec::new());
    for _ in 0..MAX_PLANES {
        let Some(plane) = find_plane(&rest, threshold, seed)? else {
            break;
        };
        let on = share(&rest, plane, &|height| height.abs() <= 1.0);
        if on < MIN_SUPPORT {
            break;
        }
        // Any slice of a curved surface holds points too, but no more than the next slice.
        let beside = share(&rest, plane, &|height| (1.0..3.0).contains(&height.abs()));
        let [above, below] = [1.0, -1.0].map(|side| share(sample, plane, &|h| side * h > 3.0));
        let sensor = plane.height(cloud.local_viewpoint()) / threshold;
        let faces_away = if above.max(below) > 10.0 * above.min(below) || sensor.abs() < 3.0 {
            below > above
        } else {
            sensor < 0.0
        };
        let gaps = rest.iter().map(|&point| plane.height(point).abs());
        let gap = median(gaps.filter(|&gap| gap <= threshold).collect());
        if on > 2.0 * beside {
            planes.push(Found {
                plane: if faces_away { plane.flipped() } else { plane },
                share: on,
                behind: if faces_away { above } else { below },
                noise: 1.48 * gap.unwrap_or(0.0),
            });
        }
        rest.retain(|&point| plane.height(point).abs() > 2.0 * threshold);
    }
    Ok(planes)
}

/// The largest plane that faces `up`. Without one, a cloud that lies in front of its sensor along z is
/// in a camera's frame, where y points down, and any other has z up; failing that, any plane will do.
fn choose<'a>(
    planes: &'a [Found],
    up: Option<Point>,
    sample: &[Point],
    cloud: &Cloud,
) -> Option<&'a Found> {
    let facing = |up: Point, least: f32| planes.iter().find(|f| dot(f.plane.normal, up) > least);
    if let Some(up) = up {
        return facing(up, 0.5);
    }
    let sensor = cloud.local_viewpoint();
    let is_ahead = |point: &Point| {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - sensor[axis]);
        x.abs().max(y.abs()) < 2.0 * z
    };
    let likely = match sample.iter().all(is_ahead) {
        true => facing([0.0, -1.0, 0.0], 0.3),
        false => facing([0.0, 0.0, 1.0], 0.9),
    };
    // A wall is at right angles to the floor. A plane that is not may be the floor itself.
    let largest = planes.first()?;
    let is_wall_of = |floor: &&Found| dot(floor.plane.normal, largest.plane.normal).abs() < 0.2;
    likely
        .filter(is_wall_of)
        .filter(|floor| floor.behind < 0.05)
        .or(Some(largest))
}

impl Found {
    /// Strikes out the points on and behind the plane. Noise grows with range, so it is measured
    /// square by square, from the points that dip behind the plane, where no object is.
    fn strike(
        &self,
        points: &[Point],
        spacing: f32,
        clearance: Option<f32>,
        clear: &mut [bool],
    ) -> Result<()> {
        let least = clearance.unwrap_or((3.0 * self.noise).max(spacing));
        let most = clearance.unwrap_or(4.0 * least);
        let near = Vec::from_iter((0..points.len()).filter(|&i| {
            let height = self.plane.height(points[i]);
            clear[i] &= height > least;
            height.abs() <= most && (clear[i] || height < -0.7 * least)
        }));
        let level = leveling(self.plane.normal.map(f64::from))?;
        let places = transform(&Vec::from_iter(near.iter().map(|&i| points[i])), level);
        let squares = cells_of(&places, SQUARE * spacing)?.into_iter();
        let (owners, squares) = number_cells(squares.map(|[x, y, _]| [x, y, 0]));
        let mut dips = vec![0.0_f32; squares.len()];
        for (&i, &owner) in near.iter().zip(&owners) {
            dips[owner as usize] = dips[owner as usize].max(-self.plane.height(points[i]));
        }
        for (&i, &owner) in near.iter().zip(&owners) {
            clear[i] &= self.plane.height(points[i]) > 1.4 * dips[owner as usize];
        }
        Ok(())
    }
}
