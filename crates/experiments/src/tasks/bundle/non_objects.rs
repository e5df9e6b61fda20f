//! Things that are no object, for training on and for scoring `unknown`.

use std::f32::consts::TAU;

use anyhow::{Context as _, Result};
use gestalt3d_datasets::{HOUSEHOLD, household_thing};
use gestalt3d_geometry::{
    Cloud, Damage, Mesh, NeighborSearch, Point, Sphere, gaussian, leveling, random_rotation,
    rotation_about_z, sample_surface, transform,
};
use gestalt3d_models::{Design, Model};
use rand::{
    Rng,
    seq::{IndexedRandom, SliceRandom},
};

use super::{
    judge::judge_samples,
    viewing::{self, STANDING, put_beside, surface_of},
};
use crate::{
    results::{
        record::Record,
        statistics::{mean, percent},
    },
    training::{
        data::objects::Labelled,
        mixture::{Mixture, Part, Random, Sample},
    },
};

/// The non-objects of each kind that are scored.
const SCORED: usize = 200;

/// What non-objects are made of.
#[derive(Clone, Copy)]
pub struct NonObjects<'a> {
    pub design: &'a Design,
    /// The index that stands for no class.
    pub class: usize,
    /// Objects to break and to merge.
    pub objects: &'a [Labelled],
    /// Real patches of wall and floor.
    pub surfaces: &'a [Cloud],
    /// Real patches of road. There may be none.
    pub roads: &'a [Cloud],
}

impl<'a> NonObjects<'a> {
    /// Each kind with its name. Their shares add up to about `share`.
    pub fn kinds(self, share: f64) -> Vec<(&'static str, Part<'a>)> {
        let part = |weight: f64, make: fn(Self, Random) -> Result<Cloud>| {
            Part::new(share * weight, move |random| {
                let cloud = make(self, random)?;
                Ok(Some(Sample::new(self.lit(cloud, random)?, self.class)))
            })
        };
        let mut kinds = vec![
            ("noise", part(0.12, Self::noise)),
            ("planes", part(0.16, Self::plane)),
            (
                "walls",
                part(0.2, |own, random| any(own.surfaces, random).cloned()),
            ),
            ("fragments", part(0.24, Self::fragment)),
            ("merged", part(0.28, Self::merged)),
        ];
        if !self.roads.is_empty() {
            kinds.push((
                "roads",
                part(0.12, |own, random| any(own.roads, random).cloned()),
            ));
        }
        kinds
    }

    /// Notes the share of each kind that is unknown to a `model` or gets no label, and the mean of those.
    pub fn measure(self, model: &Model, record: &mut Record) -> Result<()> {
        let mut shares = Vec::new();
        for (name, part) in self.kinds(1.0) {
            let (parts, left_right_axes) = (vec![part], Vec::new());
            let samples = Mixture {
                parts,
                left_right_axes,
            }
            .samples(self.design, name, SCORED)?;
            let verdicts = judge_samples(model, &samples)?.into_iter();
            let share = percent(
                verdicts.map(|(answer, _)| answer.is_none_or(|answer| answer.is_unknown())),
            );
            record.note(&format!("{name}_rejected"), share);
            shares.push(share);
        }
        record.note("non_objects_rejected", mean(shares));
        Ok(())
    }

    /// A lack of intensity must not be what tells a non-object.
    fn lit(self, cloud: Cloud, random: Random) -> Result<Cloud> {
        if !self.design.is_metric() || cloud.intensity().is_some() || random.random_bool(0.4) {
            return Ok(cloud);
        }
        let (level, range) = (random.random_range(0.0..0.5), random.random_range(0.0..0.5));
        let intensity = (0..cloud.len())
            .map(|_| level + range * random.random::<f32>())
            .collect();
        Ok(cloud.with_intensity(intensity)?)
    }

    fn count(self, random: Random) -> usize {
        let most = self.design.traits().points_in_a_look as f32;
        (most * 8_f32.powf(random.random_range(-1.0..0.7))).min(most) as usize
    }

    /// One cloud of random points or a few, each Gaussian or even within a box or an ellipsoid.
    fn noise(self, random: Random) -> Result<Cloud> {
        let (kind, size) = (
            random.random_range(0..4),
            0.2 * 20_f32.powf(random.random()),
        );
        let (clouds, oblong) = (
            if random.random_bool(0.75) { 1 } else { 4 },
            random.random_range(1.0..2.5_f32),
        );
        let centers = Vec::from_iter((0..clouds).map(|_| evenly(random).map(|x| 2.0 * x)));
        let sides = evenly(random).map(|x| size * oblong.powf(x));
        let points = (0..self.count(random)).map(|number| {
            let point = match kind {
                0 => evenly(random),
                1 => std::iter::repeat_with(|| evenly(random))
                    .find(|[x, y, z]| x * x + y * y + z * z < 1.0)
                    .unwrap_or_default(),
                _ => [(); 3].map(|()| 0.5 * gaussian(random)),
            };
            [0, 1, 2].map(|axis| sides[axis] * (point[axis] + centers[number % clouds][axis]))
        });
        let points = Vec::from_iter(points);
        Ok(Cloud::from_points(transform(&points, any_lie(random)?))?)
    }

    /// A rough patch of a plane or of a gentle curve: square or round, and scattered or in a scanner's lines.
    fn plane(self, random: Random) -> Result<Cloud> {
        let (size, width) = (
            0.3 * 20_f32.powf(random.random()),
            0.35_f32.powf(random.random::<f32>().powi(2)),
        );
        let roughness = 0.002 * 25_f32.powf(random.random());
        let bend = evenly(random).map(|x| 0.15 * x.powi(5));
        let lines = random
            .random_bool(0.3)
            .then(|| random.random_range(3.0..20.0_f32));
        let (is_round, is_seen) = (random.random_bool(0.25), random.random_bool(0.5));
        let mut points = Vec::new();
        for _ in 0..self.count(random) {
            let [x, y, _] = evenly(random);
            let y = lines.map_or(y, |lines| (y * lines).round() / lines);
            let z = roughness * gaussian(random) + bend[0] * x * x + bend[1] * y * y * width;
            points.extend(
                (!is_round || x * x + y * y < 1.0).then_some([x, width * y, z].map(|x| size * x)),
            );
        }
        let (lie, [x, y, _]) = (any_lie(random)?, evenly(random));
        let sensor = [x, y, 0.8].map(|x| x * size * random.random_range(2.0..8.0));
        let cloud = Cloud::from_points(transform(&points, lie))?;
        Ok(match is_seen {
            true => cloud.with_viewpoint(transform(&[sensor], lie)[0].map(f64::from)),
            false => cloud,
        })
    }

    /// From 6% to 15% of an object, about one of its points.
    fn fragment(self, random: Random) -> Result<Cloud> {
        let whole = any(self.objects, random)?.prepared.cloud()?;
        let count = (whole.len() as f32 * random.random_range(0.06..0.15)) as usize;
        let near =
            NeighborSearch::new(whole.points())?.nearest(*any(whole.points(), random)?, count);
        let mut kept = Vec::from_iter(near.iter().map(|neighbor| neighbor.index as u32));
        kept.sort_unstable();
        let fragment = whole.select(&kept);
        // So that few points are not what tells a fragment.
        let dense = (!self.design.is_metric() && count > 16 && random.random_bool(0.6))
            .then(|| surface_of(fragment.points()).ok())
            .flatten()
            .and_then(|surface| sample_surface(&surface, self.count(random), random.random()).ok());
        Ok(dense.unwrap_or(fragment))
    }

    /// Two or three objects of different classes that touch.
    fn merged(self, random: Random) -> Result<Cloud> {
        if self.design.takes_cues() && random.random_bool(0.4) {
            return viewing::view(&merged_things(random)?, STANDING, [15.0, 65.0], random);
        }
        let (mut points, mut classes) = (Vec::new(), Vec::new());
        for _ in 0..random.random_range(2..=3) {
            let object = any(self.objects, random)?;
            if !classes.contains(&object.class) {
                let size = if self.design.is_metric() {
                    object.prepared.radius
                } else {
                    random.random_range(0.7..1.0)
                };
                put_beside(
                    &mut points,
                    &object.prepared.points,
                    turned(size, random),
                    random,
                );
                classes.push(object.class);
            }
        }
        let count = if classes.len() > 1 {
            self.design.traits().points_in_a_look
        } else {
            0
        };
        let cloud =
            Cloud::from_points(points.partial_shuffle(&mut &mut *random, count).0.to_vec())?;
        Ok(
            match count > 0 && !self.design.is_upright() && random.random_bool(0.25) {
                true => Damage::OneSide.apply(&cloud, random.random())?,
                false => cloud,
            },
        )
    }
}

/// Two or three household things that touch.
fn merged_things(random: Random) -> Result<Mesh> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for _ in 0..random.random_range(2..=3) {
        let class = if random.random_bool(0.3) {
            "box"
        } else {
            any(&HOUSEHOLD, random)?
        };
        let thing = household_thing(class, random.random())?;
        let first = vertices.len() as u32;
        triangles.extend(
            thing
                .triangles()
                .iter()
                .map(|corners| corners.map(|corner| first + corner)),
        );
        let size = random.random_range(0.7..1.0) / Sphere::around(thing.vertices())?.radius;
        put_beside(
            &mut vertices,
            thing.vertices(),
            turned(size, random),
            random,
        );
    }
    Ok(Mesh::new(&vertices, triangles)?)
}

/// One of some `items`. It is an error if there is none.
pub fn any<'a, T>(items: &'a [T], random: Random) -> Result<&'a T> {
    items.choose(random).context("a source of samples is empty")
}

fn turned(scale: f32, random: Random) -> [Point; 3] {
    rotation_about_z(random.random_range(0.0..TAU)).map(|row| row.map(|x| scale * x))
}

/// Level, plumb, or at any slant.
fn any_lie(random: Random) -> Result<[Point; 3]> {
    Ok(match random.random_range(0..5) {
        0 | 1 => STANDING,
        2 | 3 => leveling([0.0, 1.0, 0.0])?,
        _ => random_rotation(random.random()),
    })
}

/// A point of the cube from −1 to 1.
fn evenly(random: Random) -> Point {
    random.random::<Point>().map(|x| 2.0 * x - 1.0)
}
