//! Which level surfaces are supports.

use super::{BOARD, LEG, Tier, Tiers};
use crate::{
    Facing, Plane, Point, Result, UprightBox, downsample, estimate_normals, euclidean_clusters,
    search::spacing::median,
    segment::{pick, survey::Survey},
    shape::point::distance_squared,
    surfel::thinned,
    transform,
};

/// Tiers are sought among so many points, in cells of at least this side.
const SAMPLE: usize = 30_000;
const CELL: f32 = 0.025;
/// The least height between a tier and the main support.
const APART: f32 = 0.2;
/// A tier's least length and width, and its least length if it is not seen from close by.
const LENGTH: f32 = 0.5;
const WIDTH: f32 = 0.12;
const FAR_LENGTH: f32 = 0.85;
/// A tier is close within this range, if it is also this many times as long as it is far away.
const CLOSE: f32 = 2.0;
const WIDE: f32 = 0.55;
/// Within this range, even a bare tier is only a support.
const CLOSEST: f32 = 1.3;

impl Tiers {
    /// `level` turns the cloud's `points` upright, and `main` is the main support's height after that.
    pub fn find(
        points: &[Point],
        level: [Point; 3],
        main: Option<f32>,
        survey: &Survey,
        unit: f32,
    ) -> Result<Self> {
        let (metre, sample) = (unit.recip(), transform(&thinned(points, SAMPLE), level));
        let mut all = Self::none(survey, sample.len(), main, metre);
        let [sensor, middle] =
            [survey.sensor, survey.middle].map(|place| transform(&[place], level)[0]);
        let eye = (survey.is_sensor_near() || survey.ahead.is_some()).then_some(sensor);
        let is_in_scene =
            |point: &Point| (0..3).all(|i| (point[i] - middle[i]).abs() < 10.0 * survey.radius);
        let is_off =
            |point: &Point| main.is_none_or(|main| (point[2] - main).abs() > APART * metre);
        let (off, on): (Vec<_>, Vec<_>) =
            sample.iter().copied().filter(is_in_scene).partition(is_off);

        let found = all.surfaces(&off, eye)?;
        let is_lower = |tier: &Tier| main.is_some_and(|main| tier.level() < main);
        let is_close = |tier: &Tier| all.is_close(tier);
        let is_support = |tier: &Tier| {
            let is_large = is_close(tier) || tier.bounds.size[0] as f32 > FAR_LENGTH * metre;
            is_lower(tier)
                || (is_close(tier) && tier.range < CLOSEST)
                || (is_large && all.is_laden(tier, &off))
        };
        // A bare shelf belongs with a laden one, and a far shelf with a close one.
        let supports = Vec::from_iter(found.iter().filter(|tier| is_support(tier)));
        let kinds = Vec::from_iter(found.iter().map(|tier| {
            let in_line =
                Vec::from_iter(supports.iter().filter(|other| other.is_in_line_with(tier)));
            (!in_line.is_empty())
                .then(|| !is_lower(tier) && !in_line.iter().any(|other| is_close(other)))
        }));
        let kept = found.into_iter().zip(kinds);
        all.tiers = Vec::from_iter(kept.filter_map(|(tier, is_object)| {
            Some(Tier {
                skin: is_object?.then(Vec::new),
                ..tier
            })
        }));
        // The main support is then a table's top, or has the lowest shelf just over it.
        if let Some(main) = main.filter(|_| !all.tiers.is_empty()) {
            let has_lower = all.tiers.iter().any(is_lower);
            let is_main = |height: f32| (height - main).abs() < BOARD * metre;
            let on = Vec::from_iter(
                on.into_iter()
                    .filter(|point| has_lower || !is_main(point[2])),
            );
            for tier in all.surfaces(&on, eye)? {
                match all.tiers.iter().find(|other| other.is_in_line_with(&tier)) {
                    _ if is_main(tier.level()) => all.tiers.push(tier),
                    Some(other) => all.tiers.push(Tier {
                        skin: other.skin.clone(),
                        ..tier
                    }),
                    None => {}
                }
            }
        }
        all.tiers.sort_by(|a, b| a.level().total_cmp(&b.level()));
        for number in all.floors()..all.tiers.len() {
            all.tiers[number].panels =
                all.panels(&all.tiers[number], &sample, eye, survey.spacing)?;
        }
        Ok(all)
    }

    /// Whether a sensor's view is of shelves from close by, or is largely of one close table, with things on them.
    pub fn fill_the_view(survey: &Survey, level: [Point; 3], unit: f32) -> Result<bool> {
        let sample = transform(&survey.sample, level);
        let all = Self::none(survey, sample.len(), None, unit.recip());
        let mut close = all.surfaces(&sample, Some(transform(&[survey.sensor], level)[0]))?;
        close.retain(|tier| tier.range < CLOSE);
        let is_shelf = |tier: &Tier| {
            let is_apart = |other: &Tier| (other.level() - tier.level()).abs() > APART * all.metre;
            close
                .iter()
                .any(|other| is_apart(other) && other.is_in_line_with(tier))
        };
        let is_table = |tier: &Tier| {
            let is_on = |point: &&Point| {
                tier.plane.height(**point).abs() < all.cell / 2.0 && tier.covers(**point, all.cell)
            };
            tier.range < CLOSEST
                && all.is_close(tier)
                && 4 * sample.iter().filter(is_on).count() > sample.len()
        };
        Ok(close
            .iter()
            .any(|tier| (is_shelf(tier) || is_table(tier)) && all.is_laden(tier, &sample)))
    }

    /// No tiers yet, with cells that suit a sample of so many points.
    fn none(survey: &Survey, sample: usize, main: Option<f32>, metre: f32) -> Self {
        let sparseness = (survey.points as f32 / survey.crowding / sample as f32).max(1.0);
        let cell = (CELL * metre).max(2.0 * sparseness.sqrt() * survey.spacing);
        Self {
            tiers: Vec::new(),
            main,
            metre,
            cell,
        }
    }

    fn is_close(&self, tier: &Tier) -> bool {
        tier.range < CLOSE && tier.bounds.size[0] as f32 > WIDE * tier.range * self.metre
    }

    /// The level surfaces among some points that are large enough.
    fn surfaces(&self, points: &[Point], eye: Option<Point>) -> Result<Vec<Tier>> {
        let cells = downsample(points, self.cell)?.points;
        let normals = estimate_normals(&cells, 7, Facing::Toward([0.0; 3]))?;
        let level = cells
            .iter()
            .zip(normals)
            .filter(|(_, normal)| normal[2].abs() > 0.93);
        let level = Vec::from_iter(level.map(|(&cell, _)| cell));
        let stretched = Vec::from_iter(level.iter().map(|&[x, y, z]| [x, y, 4.0 * z]));
        let clusters = euclidean_clusters(&stretched, 2.5 * self.cell)?;
        let large = clusters.iter().take_while(|cluster| cluster.len() >= 12);
        let tiers = large.filter_map(|cluster| {
            let own = pick(&level, cluster);
            let bounds = UprightBox::around(&thinned(&own, 512))?;
            let [length, width, _] = bounds
                .size
                .map(|side| (side as f32 + self.cell) / self.metre);
            let plane = Some(Plane::fit(&own)?.0).filter(|_| length > LENGTH && width > WIDTH)?;
            let center = bounds.center.map(|x| x as f32);
            let range = eye.map_or(f32::INFINITY, |eye| distance_squared(eye, center).sqrt());
            let mut tier = Tier {
                plane,
                noise: 0.0,
                bounds,
                range: range / self.metre,
                skin: None,
                panels: Vec::new(),
            };
            self.fit(&mut tier, points)?;
            Some(tier)
        });
        Ok(tiers.collect())
    }

    /// Fits a tier's plane to the points themselves. `None` unless they lie on a level one.
    fn fit(&self, tier: &mut Tier, points: &[Point]) -> Option<()> {
        let is_near =
            |point: &Point| tier.plane.height(*point).abs() < self.cell && tier.covers(*point, 0.0);
        let mut near = thinned(
            &Vec::from_iter(points.iter().copied().filter(is_near)),
            2048,
        );
        for _ in 0..3 {
            let gap = |point: &Point| tier.plane.height(*point).abs();
            tier.noise = 1.48 * median(near.iter().map(gap).collect())?;
            let reach = 2.5 * tier.noise + 0.01 * self.cell;
            near.retain(|point| gap(point) <= reach);
            tier.plane = Plane::fit(&near)?.0;
        }
        if tier.plane.normal[2] < 0.0 {
            tier.plane = tier.plane.flipped();
        }
        tier.bounds.center[2] -= f64::from(tier.plane.height(tier.bounds.center.map(|x| x as f32)));
        (tier.plane.normal[2] > 0.99).then_some(())
    }

    /// Whether something stands on a tier, clear of its edges, where a sofa has its back and arms.
    fn is_laden(&self, tier: &Tier, points: &[Point]) -> bool {
        let low = (4.0 * tier.noise).max(0.015 * self.metre);
        let is_on = |point: &&Point| {
            (low..low + LEG * self.metre).contains(&tier.plane.height(**point))
                && tier.covers(**point, -self.cell)
        };
        points.iter().filter(is_on).count() >= 10
    }
}
