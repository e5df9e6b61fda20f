//! From a scene to its objects.

mod bearings;
pub(crate) mod clusters;
mod evident;
pub(crate) mod ground;
mod objects;
mod parts;
pub(crate) mod plane;
mod planes;
mod scale;
mod skin;
mod street;
mod support;
mod survey;
mod terraces;
mod tiers;
pub mod touching;
mod vertical;
mod view;

pub use bearings::Bearings;
pub use evident::is_evident_scene;

use crate::{
    Cloud, Plane, Point, Result, UprightBox, error::require, leveling, transform, turn_back,
};
use objects::Standing;
use touching::Patchwork;

/// On the ground, no spacing under this many metres is used: a denser scan has the same gaps between
/// a lidar's rings, and behind a car's windows.
const STREET_SPACING: f32 = 0.04;

/// What a scene's objects stand on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Support {
    /// Ground under a street that is not flat, else a plane if there is one.
    #[default]
    Auto,
    /// A floor or a tabletop, and any tables or shelves over it or floor under it. Walls behind the objects, and a ceiling, are removed too.
    Plane,
    /// Uneven ground, in metres unless [`Bearings::unit`] shows another unit.
    Ground,
    /// Nothing: every point belongs to an object.
    None,
}

/// How to cut up a scene. A length left as `None` follows from [`Scene::spacing`].
///
/// ```
/// use gestalt3d_geometry::{Cloud, Segmenter};
///
/// let grid = |side: i32| (0..side * side).map(move |i| ((i / side) as f32, (i % side) as f32));
/// let floor = grid(100).map(|(x, y)| [x, y, 0.0]);
/// let boards = [20.0, 70.0].map(|y| grid(20).map(move |(x, z)| [40.0 + x, y, z]));
/// let cloud = Cloud::from_points(floor.chain(boards.into_iter().flatten()).collect())?;
///
/// let scene = Segmenter::default().segment(&cloud)?;
/// assert_eq!(scene.objects.len(), 2);
/// assert!(scene.up[2] > 0.999);
/// # Ok::<(), gestalt3d_geometry::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Segmenter {
    /// What to remove before clustering.
    pub support: Support,
    /// Roughly the vertical. The one that is found is within 60° of it.
    pub up: Option<[f64; 3]>,
    /// The side of the voxels that are clustered: 2.5 spacings.
    pub voxel: Option<f32>,
    /// The widest gap within one object: 8 spacings.
    pub tolerance: Option<f32>,
    /// The height up to which a point belongs to the support: its noise, or 0.25 m on ground.
    pub clearance: Option<f32>,
    /// The fewest points of an object: 100, or 20 in a street or in a cloud of under 10,000, and
    /// more where frames were laid over each other.
    pub min_points: Option<usize>,
    /// Leaves things that touch as one object, and the pieces of a partly hidden thing apart.
    pub keep_touching: bool,
    /// The metres in one of the cloud's units: metres, centimetres or millimetres, by the scene's size.
    /// It tells furniture from the things on it. A street has its own, in [`Bearings::unit`].
    pub unit: Option<f64>,
    /// Seeds the search for planes.
    pub seed: u64,
}

/// A scene's objects, and what they stand on.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// What was found and removed. Never [`Support::Auto`].
    pub support: Support,
    /// The main supporting plane, facing up, in the cloud's local frame.
    pub plane: Option<Plane>,
    /// The vertical: the plane's normal, or else [`Bearings::up`].
    pub up: [f64; 3],
    /// The objects, those with most points first.
    pub objects: Vec<Segment>,
    /// The points that lie on the support, under it, or on a wall.
    pub removed: usize,
    /// The cloud's [`point_spacing`](crate::point_spacing), or one frame's where several lie
    /// over each other. 0 if it has no two distinct points.
    pub spacing: f32,
    /// The metres in one of the cloud's units, if it is a street's scan: see [`Bearings::unit`].
    pub unit: Option<f64>,
    /// Where the sensor was, in the caller's frame, if the objects are one view from there: the
    /// cloud's viewpoint, or else the place from which they hide least of each other. It is sought
    /// only where touching things are parted.
    pub viewpoint: Option<[f64; 3]>,
}

/// One object of a scene, with an upright box along its faces.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Segment {
    /// Its points' indices in the cloud, in order.
    pub indices: Vec<u32>,
    /// The box's middle, in the caller's frame.
    pub center: [f64; 3],
    /// The box's length, width and height.
    pub size: [f64; 3],
    /// The directions of those three, in the caller's frame. The last is [`Scene::up`].
    pub axes: [[f64; 3]; 3],
    /// Whether it is a thing such as stands on a table, with no side over 0.45 m by
    /// [`Segmenter::unit`]. Never in a street, nor from [`Segment::around`].
    pub is_small: bool,
}

impl Segmenter {
    /// Removes the supports, clusters the rest, and parts the things that touch.
    ///
    /// A scene without a support is clustered whole. One with only a support, or with no points,
    /// has no objects.
    pub fn segment(&self, cloud: &Cloud) -> Result<Scene> {
        self.segment_from(cloud, &Bearings::of(cloud, self.up, self.seed)?)
    }

    /// The same for a cloud whose `bearings` are already known.
    pub fn segment_from(&self, cloud: &Cloud, bearings: &Bearings) -> Result<Scene> {
        let standing = self.standing(cloud, bearings, self.unit_of(bearings)?)?;
        standing.map_or(Ok(Scene::empty(bearings)), Standing::into_scene)
    }

    /// Cuts up all of `cloud`, which is what is left of a scene with these `bearings` once its support is gone.
    pub fn cluster(&self, cloud: &Cloud, bearings: &Bearings) -> Result<Scene> {
        let support = Support::None;
        Self { support, ..*self }.segment_from(cloud, bearings)
    }

    /// The patches that [`Self::segment`] would join, and the voxel there of each of the cloud's points.
    #[doc(hidden)]
    pub fn patchwork(&self, cloud: &Cloud) -> Result<Option<(Patchwork, Vec<Option<u32>>)>> {
        let bearings = Bearings::of(cloud, self.up, self.seed)?;
        let standing = self.standing(cloud, &bearings, self.unit_of(&bearings)?)?;
        standing.map_or(Ok(None), Standing::into_patchwork)
    }

    /// Removes one support, and only clusters the rest.
    fn segment_plainly(&self, cloud: &Cloud, bearings: &Bearings) -> Result<Scene> {
        let standing = self.standing(cloud, bearings, None)?;
        standing.map_or(Ok(Scene::empty(bearings)), Standing::into_scene)
    }

    /// The metres in a unit, unless the scene is a street.
    fn unit_of(&self, bearings: &Bearings) -> Result<Option<f32>> {
        let stated = self.unit.map(|unit| unit as f32);
        let is_sound = stated.is_none_or(|unit| unit.is_normal() && unit > 0.0);
        require(is_sound, "the unit", "positive")?;
        let is_street = bearings.unit.is_some() || self.support == Support::Ground;
        let survey = bearings.survey.as_ref().filter(|_| !is_street);
        Ok(survey.map(|survey| stated.unwrap_or(scale::likely_unit(survey.radius))))
    }

    /// `None` unless two points differ.
    fn standing<'a>(
        &'a self,
        cloud: &'a Cloud,
        bearings: &'a Bearings,
        unit: Option<f32>,
    ) -> Result<Option<Standing<'a>>> {
        let Some(survey) = &bearings.survey else {
            return Ok(None);
        };
        let mut scene = Scene::empty(bearings);
        let (indices, tiers) =
            support::remove(self, cloud, survey, bearings.is_uneven, unit, &mut scene)?;
        if let (Support::Ground, Some(unit)) = (scene.support, scene.unit) {
            scene.spacing = scene.spacing.max(STREET_SPACING / unit as f32);
        }
        Ok(Some(Standing {
            settings: self,
            cloud,
            bearings,
            survey,
            scene,
            indices,
            tiers,
            unit,
        }))
    }
}

impl Scene {
    fn empty(bearings: &Bearings) -> Self {
        Self {
            support: Support::None,
            plane: None,
            up: bearings.up,
            objects: Vec::new(),
            removed: 0,
            spacing: bearings.spacing,
            unit: bearings.unit,
            viewpoint: None,
        }
    }

    /// For each of the cloud's `points`, its object's number from 1, or 0.
    pub fn mask(&self, points: usize) -> Vec<i32> {
        let mut mask = vec![0; points];
        for (object, number) in self.objects.iter().zip(1..) {
            for &index in object.indices.iter().filter(|&&i| (i as usize) < points) {
                mask[index as usize] = number;
            }
        }
        mask
    }
}

impl Segment {
    /// The object that is the points of `cloud` at `indices`, with a box along `up` around some thousand of
    /// them. `None` if there are none.
    pub fn around(cloud: &Cloud, indices: Vec<u32>, up: [f64; 3]) -> Result<Option<Self>> {
        let level = leveling(up)?;
        let some = Vec::from_iter(
            indices
                .iter()
                .copied()
                .step_by(indices.len().div_ceil(1024).max(1)),
        );
        let bounds = UprightBox::along_faces(&transform(cloud.select(&some).points(), level));
        Ok(bounds.map(|bounds| Self::new(indices, bounds, level, cloud)))
    }

    /// `bounds` is in the frame that `level` turns the cloud's local one to.
    fn new(indices: Vec<u32>, bounds: UprightBox, level: [Point; 3], cloud: &Cloud) -> Self {
        Self {
            indices,
            center: cloud.to_global(turn_back(level, bounds.center)),
            size: bounds.size,
            axes: bounds
                .axes()
                .map(|axis| turn_back(level, axis).map(f64::from)),
            is_small: false,
        }
    }
}

fn pick<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices
        .iter()
        .map(|&index| values[index as usize])
        .collect()
}
