//! From the points that stand clear of the supports to objects with boxes.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{
    Bearings, Scene, Segment, Segmenter, Support, parts, pick,
    survey::Survey,
    tiers::{Role, Tiers},
    touching::{Networks, Patchwork, Surroundings},
};
use crate::{
    Cloud, Downsampled, Error, Point, Result, UprightBox, downsample, euclidean_clusters, leveling,
    surfel::thinned, transform, turn_back, viewpoint::Viewpoints,
};

/// The defaults, in point spacings.
const VOXEL: f32 = 2.5;
const TOLERANCE: f32 = 8.0;
/// An object stands on its support if it reaches within this many spacings of it.
const FOOT: f32 = 5.0;
/// In metres: the finest detail that is needed to tell things apart, and a small thing's longest side.
const DETAIL: f32 = 0.0035;
const SMALL: f64 = 0.45;

/// What stands clear of a scene's supports.
pub(super) struct Standing<'a> {
    pub settings: &'a Segmenter,
    pub cloud: &'a Cloud,
    pub bearings: &'a Bearings,
    pub survey: &'a Survey,
    pub scene: Scene,
    /// The points' indices in the cloud.
    pub indices: Vec<u32>,
    pub tiers: Tiers,
    /// The metres in a unit. `None` where things are only clustered, as in a street.
    pub unit: Option<f32>,
}

/// The standing points in the level frame, their voxels, and the clusters of those.
struct Clustered {
    level: [Point; 3],
    voxels: Downsampled,
    clusters: Vec<Vec<u32>>,
}

impl Standing<'_> {
    /// Clusters the points, parts the things that touch, and fits a box to each.
    pub fn into_scene(mut self) -> Result<Scene> {
        let mut clustered = self.cluster()?;
        if let Some(work) = self.patchwork(&clustered)? {
            let objects = work.join(&|question| Networks::fitted().answer(question))?;
            let owners = numbers(&objects, work.owners.len());
            let members = clustered.clusters.concat();
            clustered.clusters = vec![Vec::new(); objects.len()];
            for (member, &voxel) in members.into_iter().zip(&work.owners) {
                clustered.clusters[owners[voxel as usize]].push(member);
            }
            let eye = work
                .eye
                .map(|eye| turn_back(clustered.level, eye.map(f64::from)));
            self.scene.viewpoint = eye.map(|eye| self.cloud.to_global(eye));
        }
        self.scene.removed = self.cloud.len() - self.indices.len();
        self.add_objects(&clustered);
        self.scene
            .objects
            .sort_by_key(|object| (Reverse(object.indices.len()), object.indices[0]));
        Ok(self.scene)
    }

    /// The patches that would be joined, and the voxel there of each of the cloud's points.
    pub fn into_patchwork(self) -> Result<Option<(Patchwork, Vec<Option<u32>>)>> {
        let clustered = self.cluster()?;
        Ok(self.patchwork(&clustered)?.map(|work| {
            let mut voxels = vec![None; clustered.voxels.points.len()];
            for (member, &voxel) in clustered.clusters.concat().into_iter().zip(&work.owners) {
                voxels[member as usize] = Some(voxel);
            }
            let mut owners = vec![None; self.cloud.len()];
            for (&index, &voxel) in self.indices.iter().zip(&clustered.voxels.owners) {
                owners[index as usize] = voxels[voxel as usize];
            }
            (work, owners)
        }))
    }

    fn voxel(&self) -> f32 {
        self.settings.voxel.unwrap_or(VOXEL * self.scene.spacing)
    }

    fn cluster(&self) -> Result<Clustered> {
        let level = leveling(self.scene.up)?;
        let points = transform(&pick(self.cloud.points(), &self.indices), level);
        let voxels = downsample(&points, self.voxel()).map_err(|error| match error {
            Error::OutOfRange { index } => Error::OutOfRange {
                index: self.indices[index] as usize,
            },
            error => error,
        })?;
        let tolerance = self
            .settings
            .tolerance
            .unwrap_or(TOLERANCE * self.scene.spacing);
        let mut clusters = Vec::new();
        for own in self.by_support(&voxels.points, tolerance)? {
            let found = parts::cluster(&pick(&voxels.points, &own), tolerance, &self.scene)?;
            clusters.extend(found.iter().map(|cluster| pick(&own, cluster)));
        }
        Ok(Clustered {
            level,
            voxels,
            clusters,
        })
    }

    /// The voxels on each support. Those that hang together go by their lowest, so a chair at a table stays whole.
    fn by_support(&self, voxels: &[Point], tolerance: f32) -> Result<Vec<Vec<u32>>> {
        if self.tiers.is_empty() {
            return Ok(vec![(0..voxels.len() as u32).collect()]);
        }
        let mut supports = BTreeMap::<_, Vec<u32>>::new();
        for piece in euclidean_clusters(voxels, 0.6 * tolerance)? {
            let lowest = pick(voxels, &piece)
                .into_iter()
                .min_by(|a, b| a[2].total_cmp(&b[2]));
            supports
                .entry(lowest.and_then(|place| self.tiers.under(place)))
                .or_default()
                .extend(piece);
        }
        Ok(supports.into_values().collect())
    }

    /// `None` where the clusters are the objects.
    fn patchwork(
        &self,
        Clustered {
            level,
            voxels,
            clusters,
        }: &Clustered,
    ) -> Result<Option<Patchwork>> {
        let (survey, is_supported) = (self.survey, self.scene.support == Support::Plane);
        // Without a support or a sensor, the cloud is more likely one model than a scene.
        let is_scene = is_supported || self.bearings.sees_from_viewpoint;
        let Some(unit) = self
            .unit
            .filter(|_| is_scene && !self.settings.keep_touching && !clusters.is_empty())
        else {
            return Ok(None);
        };
        // Finer voxels than the noise, or than any gap that matters, would only cost time.
        let fine = self.voxel();
        let side = (DETAIL / unit)
            .min(survey.radius / 100.0)
            .max((2.2 * survey.roughness).min(2.0 * fine));
        let around = Surroundings {
            sides: [fine, if side > 1.2 * fine { side } else { fine }],
            unit,
            eyes: &transform(&self.eyes()?, *level),
            base: &|place| self.tiers.base(place),
            joins_clusters: is_supported && self.settings.tolerance.is_none(),
        };
        Patchwork::new(&voxels.points, clusters, &around)
    }

    /// The places from which the scene may have been seen. None is under the support.
    fn eyes(&self) -> Result<Vec<Point>> {
        let is_above = |eye: &Point| {
            self.scene
                .plane
                .is_none_or(|plane| plane.height(*eye) > 0.0)
        };
        if self.bearings.sees_from_viewpoint && is_above(&self.survey.sensor) {
            return Ok(vec![self.survey.sensor]);
        }
        let eyes = match Viewpoints::of(self.cloud)? {
            Viewpoints::None => Vec::new(),
            Viewpoints::Stated(eye) => vec![eye],
            Viewpoints::Estimated(eyes) => eyes,
        };
        Ok(eyes.into_iter().map(Point::from).filter(is_above).collect())
    }

    fn add_objects(
        &mut self,
        Clustered {
            level,
            voxels,
            clusters,
        }: &Clustered,
    ) {
        let numbers = numbers(clusters, voxels.points.len());
        let mut members = vec![Vec::new(); clusters.len() + 1];
        for (&index, &voxel) in self.indices.iter().zip(&voxels.owners) {
            members[numbers[voxel as usize]].push(index);
        }
        let (mut furniture, least) = (self.tiers.furniture(), self.min_points());
        for (indices, cluster) in members
            .into_iter()
            .zip(clusters)
            .filter(|(own, _)| own.len() >= least)
        {
            let Some(bounds) = self.bounds(&indices, &pick(&voxels.points, cluster), *level) else {
                continue;
            };
            match self.tiers.role(&bounds) {
                Role::Object => self.add(indices, bounds, *level),
                Role::Frame(number) => furniture[number].extend(indices),
                Role::Nothing => self.scene.removed += indices.len(),
            }
        }
        let skins: usize = self.tiers.furniture().iter().map(Vec::len).sum();
        self.scene.removed -= skins;
        for mut indices in furniture {
            indices.sort_unstable();
            let points = transform(&pick(self.cloud.points(), &indices), *level);
            if let Some(bounds) = self.bounds(&indices, &points, *level) {
                self.add(indices, bounds, *level);
            }
        }
    }

    /// The box around an object's voxels. Its faces are sought among its points, since voxels lie in rows of their own.
    fn bounds(&self, indices: &[u32], voxels: &[Point], level: [Point; 3]) -> Option<UprightBox> {
        let points = transform(&pick(self.cloud.points(), &thinned(indices, 2048)), level);
        Some(UprightBox::turned(voxels, UprightBox::along_faces(&points)?.yaw).lengthwise())
    }

    /// An object loses its foot with its support's points, so a box that ends just above that is carried down to it.
    fn add(&mut self, indices: Vec<u32>, mut bounds: UprightBox, level: [Point; 3]) {
        let [x, y, z] = bounds.center.map(|x| x as f32);
        let foot = z - bounds.size[2] as f32 / 2.0;
        let base = self
            .tiers
            .base([x, y, foot])
            .or(self.scene.plane.map(|plane| -plane.offset));
        let reach = self.settings.clearance.unwrap_or(0.0) + FOOT * self.scene.spacing;
        if let Some(gap) = base.map(|base| foot - base).filter(|gap| gap.abs() < reach) {
            bounds.center[2] -= f64::from(gap) / 2.0;
            bounds.size[2] += f64::from(gap);
        }
        let mut segment = Segment::new(indices, bounds, level, self.cloud);
        let is_small = |unit: f32| {
            bounds
                .size
                .iter()
                .all(|side| side * f64::from(unit) < SMALL)
        };
        segment.is_small = self.unit.is_some_and(is_small);
        self.scene.objects.push(segment);
    }

    fn min_points(&self) -> usize {
        let (survey, scene) = (self.survey, &self.scene);
        let crowding = survey.crowding * (scene.spacing / survey.spacing).powi(2);
        let is_street = scene.support == Support::Ground || scene.unit.is_some();
        let is_sparse = is_street || (survey.points as f32) < 10_000.0 * crowding;
        let usual = crowding * if is_sparse { 20.0 } else { 100.0 };
        self.settings.min_points.unwrap_or(usual.round() as usize)
    }
}

/// For each of so many members, the number of its group, or the number of groups if it is in none.
fn numbers(groups: &[Vec<u32>], members: usize) -> Vec<usize> {
    let mut numbers = vec![groups.len(); members];
    for (number, group) in groups.iter().enumerate() {
        group
            .iter()
            .for_each(|&member| numbers[member as usize] = number);
    }
    numbers
}
