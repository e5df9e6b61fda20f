//! Telling touching things apart, and joining the pieces of a partly hidden one.
//!
//! The surface is cut into small patches, which are then joined, the surest pairs first, for as long
//! as a small network takes two regions for one object. What is public here is for the program that
//! fits that network, `fit_touching` in the datasets crate.

mod contact;
mod cues;
mod joining;
mod network;
mod patches;
mod region;
mod sight;
mod whole;

pub use joining::{Judge, Question};
pub use network::{HIDDEN, Network, Networks};

use crate::{
    Point, Result, UprightBox, downsample,
    surfel::{Surfel, Vector, thinned},
};
use contact::Link;
use sight::Sight;

/// The number of cues about neighbouring regions, and about any two.
pub const CUES: [usize; 2] = [cues::COUNT, cues::COUNT + whole::COUNT];

/// What is known of the scene around the voxels, in their level frame.
pub(super) struct Surroundings<'a> {
    /// The side of the voxels that were clustered, and of those to work with.
    pub sides: [f32; 2],
    /// The metres in one unit.
    pub unit: f32,
    /// Where the sensor may have been.
    pub eyes: &'a [Point],
    /// The height of the support under a place, if that is known.
    pub base: &'a dyn Fn(Point) -> Option<f32>,
    /// Whether pieces of different clusters may be joined.
    pub joins_clusters: bool,
}

/// What stands on a scene's supports, as patches. Lengths are in voxels, and z is up.
pub struct Patchwork {
    /// Each voxel's place, and its normal, which faces out.
    voxels: Vec<Surfel>,
    patches: Vec<Patch>,
    links: Vec<Link>,
    clusters: Vec<Cluster>,
    sight: Option<Sight>,
    /// A voxel's side in metres.
    metres: f32,
    /// The median of the voxels' distances from their neighbours' planes.
    noise: f32,
    joins_clusters: bool,
    /// For each of the clusters' members in turn, its voxel here.
    pub(super) owners: Vec<u32>,
    /// Which of the possible eyes saw it all, if any did.
    pub(super) eye: Option<Point>,
}

/// A small and nearly flat piece of one cluster.
struct Patch {
    voxels: Vec<u32>,
    /// The mean of its voxels.
    mean: Surfel,
    cluster: usize,
    /// The height of its support.
    base: f32,
}

/// Voxels that only small gaps part: one thing, or several that touch.
struct Cluster {
    voxels: f32,
    bounds: UprightBox,
}

impl Patchwork {
    /// Takes the `clusters` of some `points`. `None` if they are too few to show a surface.
    pub(super) fn new(
        points: &[Point],
        clusters: &[Vec<u32>],
        around: &Surroundings,
    ) -> Result<Option<Self>> {
        let Some(&first) = clusters.first().and_then(|cluster| cluster.first()) else {
            return Ok(None);
        };
        let (zero, [fine, side]) = (Vector::from(points[first as usize]), around.sides);
        let inward = |point: Point| (Vector::from(point) - zero) / side;
        let (mut places, mut homes, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        let mut summaries = Vec::new();
        for (number, cluster) in clusters.iter().enumerate() {
            let mut own = Vec::from_iter(
                cluster
                    .iter()
                    .map(|&i| Point::from(inward(points[i as usize]))),
            );
            let start = places.len() as u32;
            if side > fine {
                let coarse = downsample(&own, 1.0)?;
                owners.extend(coarse.owners.iter().map(|owner| start + owner));
                own = coarse.points;
            } else {
                owners.extend(start..start + own.len() as u32);
            }
            let bounds = UprightBox::around(&thinned(&own, 64));
            summaries.extend(bounds.map(|bounds| Cluster {
                voxels: own.len() as f32,
                bounds,
            }));
            places.extend(own);
            homes.resize(places.len(), number);
        }
        if places.len() < 2 * patches::NEIGHBORS {
            return Ok(None);
        }

        let mut surface = patches::Surface::of(&places, &homes)?;
        let members = surface.patches();
        let seen = around
            .eyes
            .iter()
            .map(|&eye| (eye, Sight::of(&surface.voxels, inward(eye))));
        let seen = seen.min_by(|a, b| a.1.hidden.total_cmp(&b.1.hidden));
        let (eye, sight) = seen.filter(|(_, sight)| sight.is_one_view()).unzip();
        sight::face_outward(&mut surface.voxels, &members, sight.as_ref());

        let patches = Vec::from_iter(members.into_iter().map(|voxels| {
            let mean = patches::mean(&surface.voxels, &voxels);
            let cluster = homes[voxels[0] as usize];
            let UprightBox { center, size, .. } = summaries[cluster].bounds;
            let base = (around.base)((mean.position * side + zero).into());
            let base = base.map_or((center[2] - size[2] / 2.0) as f32 - 1.0, |z| {
                (z - zero.z) / side
            });
            Patch {
                voxels,
                mean,
                cluster,
                base,
            }
        }));
        Ok(Some(Self {
            links: contact::links(&surface, &patches, sight.as_ref()),
            noise: crate::quantile(thinned(&surface.roughness, 512), 0.5).unwrap_or(0.0),
            voxels: surface.voxels,
            patches,
            clusters: summaries,
            sight,
            metres: side * around.unit,
            joins_clusters: around.joins_clusters,
            owners,
            eye,
        }))
    }
}

/// A logarithm to base 2 that is straight between whole numbers: quick, and the same on every machine.
fn log(value: f32) -> f32 {
    value.max(1e-4).to_bits() as f32 / (1 << 23) as f32 - 127.0
}

/// The same for a signed length, which keeps small ones as they are.
fn signed_log(value: f32) -> f32 {
    log(1.0 + value.abs()).copysign(value)
}
