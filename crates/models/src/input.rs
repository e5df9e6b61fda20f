//! From a shape to network input. Training, evaluation and inference all come through here.

use std::f32::consts::TAU;

use gestalt3d_descriptors::{pair_features, saliency, sample_patches};
use gestalt3d_geometry::{
    Facing, Point, Shape, VoxelSettings, estimate_normals, rotation_about_z, sample_surface,
    to_unit_sphere, voxelize,
};
use rand::{Rng, seq::index};

use crate::{Design, Result, SetNet, VoxelNet, random_stream, set_net::PAIR_FEATURES};

/// Roughly the mean and spread of each pair feature on furniture. Without batch statistics in the
/// set layers, centred inputs train faster.
const PAIR_MEAN: [f32; PAIR_FEATURES] = [0.8, 0.0, 0.4, 0.4, 0.5];
const PAIR_SPREAD: [f32; PAIR_FEATURES] = [0.35, 0.55, 0.3, 0.3, 0.3];

/// What is computed once for an object: its points in random order, about their centroid, scaled to
/// the unit sphere.
#[derive(Clone, Debug, PartialEq)]
pub struct Prepared {
    /// The points.
    pub points: Vec<Point>,
    /// Unit normals that face away from the centroid, or 0 where undefined. Empty for voxel nets.
    pub normals: Vec<Point>,
    /// Each point's chance of becoming a patch's centre. Empty for voxel nets.
    pub saliency: Vec<f32>,
}

/// One look at a prepared object. The default shows it as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Factors along the object's own axes, applied first. A negative one mirrors.
    pub stretch: [f32; 3],
    /// Steps of [`Design::rotations`] to turn about z, anticlockwise from above.
    pub rotation: usize,
    /// Voxels to move the object in its grid, up to ±2.
    pub shift: [i32; 3],
    /// Patches to draw, in place of the design's number.
    pub patches: Option<usize>,
    /// Chooses the pairs and patches.
    pub seed: u64,
}

impl Default for View {
    fn default() -> Self {
        Self {
            stretch: [1.0; 3],
            rotation: 0,
            shift: [0; 3],
            patches: None,
            seed: 0,
        }
    }
}

/// Network input for some objects, one after another. Collect single inputs to join them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// The number of objects.
    pub size: usize,
    /// 32³ voxels an object, 255 where full.
    pub cells: Vec<u8>,
    /// The same number of standardised pairs for each object.
    pub pairs: Vec<[f32; PAIR_FEATURES]>,
    /// The same number of patches for each object, as points in their patches' frames.
    pub patches: Vec<Point>,
}

impl FromIterator<Batch> for Batch {
    fn from_iter<I: IntoIterator<Item = Batch>>(parts: I) -> Self {
        let mut batch = Self::default();
        for part in parts {
            batch.size += part.size;
            batch.cells.extend(part.cells);
            batch.pairs.extend(part.pairs);
            batch.patches.extend(part.patches);
        }
        batch
    }
}

impl Design {
    /// Samples and normalises a shape of any size and unit. A file's own normals are not used,
    /// since their signs follow no rule that turns with the object.
    ///
    /// A mesh without area, or a cloud without extent, is an error.
    pub fn prepare(&self, shape: &Shape, seed: u64) -> Result<Prepared> {
        let points = match shape {
            Shape::Mesh(mesh) => sample_surface(mesh, self.points(), seed)?.points().to_vec(),
            Shape::Cloud(cloud) => {
                let mut random = random_stream(seed, "subset", 0);
                let kept = index::sample(&mut random, cloud.len(), self.points().min(cloud.len()));
                kept.iter().map(|index| cloud.points()[index]).collect()
            }
        };
        self.prepare_points(points)
    }

    /// The second half of [`Self::prepare`], for points that are already a sample in random order.
    pub fn prepare_points(&self, mut points: Vec<Point>) -> Result<Prepared> {
        to_unit_sphere(&mut points)?;
        let Some(neighbors) = self.neighbors() else {
            return Ok(Prepared {
                points,
                normals: Vec::new(),
                saliency: Vec::new(),
            });
        };
        let mut normals = estimate_normals(&points, neighbors, Facing::AwayFrom([0.0; 3]))?;
        let saliency = saliency(&points, &normals, neighbors)?;
        normals
            .iter_mut()
            .filter(|normal| normal[0].is_nan())
            .for_each(|normal| *normal = [0.0; 3]);
        Ok(Prepared {
            points,
            normals,
            saliency,
        })
    }

    /// The network's input for one view of an object that this design prepared.
    pub fn input(&self, object: &Prepared, view: &View) -> Result<Batch> {
        match self {
            Self::Voxel(net) => grid_input(net, object, view),
            Self::Sets(net) => set_input(net, object, view),
        }
    }
}

fn grid_input(net: &VoxelNet, object: &Prepared, view: &View) -> Result<Batch> {
    let turn = rotation_about_z(TAU * view.rotation as f32 / net.rotations as f32);
    let settings = VoxelSettings {
        matrix: turn.map(|row| scale(row, view.stretch)),
        shift: view.shift,
        continuous: net.continuous,
    };
    let cells = voxelize(&object.points, &settings)?.cells().to_vec();
    Ok(Batch {
        size: 1,
        cells,
        ..Batch::default()
    })
}

fn set_input(net: &SetNet, object: &Prepared, view: &View) -> Result<Batch> {
    let mut random = random_stream(view.seed, "sets", 0);
    let mut points: Vec<Point> = object
        .points
        .iter()
        .map(|&p| scale(p, view.stretch))
        .collect();
    to_unit_sphere(&mut points)?;
    let mut batch = Batch {
        size: 1,
        ..Batch::default()
    };

    if net.pairs > 0 {
        // Normals transform by the inverse transpose.
        let inverse = view.stretch.map(f32::recip);
        let normals: Vec<Point> = object
            .normals
            .iter()
            .map(|&n| unit(scale(n, inverse)))
            .collect();
        batch.pairs = pair_features(&points, &normals, net.pairs, random.random())?;
        for pair in &mut batch.pairs {
            *pair = std::array::from_fn(|i| (pair[i] - PAIR_MEAN[i]) * PAIR_SPREAD[i].recip());
        }
    }
    if net.patches > 0 {
        // The points are in random order, so any run of them is a fair subset.
        let length = net.patch_cloud.min(points.len());
        let start = random.random_range(0..=points.len() - length);
        let weights = object
            .saliency
            .get(start..start + length)
            .unwrap_or_default();
        let subset = &points[start..start + length];
        let patches = sample_patches(
            subset,
            weights,
            view.patches.unwrap_or(net.patches),
            net.patch_size,
            random.random(),
        )?;
        // A patch's radius goes as the root of its share of the surface: bring it near 2.
        let gain = 1.5 * (length as f32 / net.patch_size as f32).sqrt();
        batch.patches = patches
            .points
            .iter()
            .map(|&p| scale(p, [gain; 3]))
            .collect();
    }
    Ok(batch)
}

fn scale([x, y, z]: Point, factors: [f32; 3]) -> Point {
    [x * factors[0], y * factors[1], z * factors[2]]
}

/// Leaves the zero vector as it is.
fn unit(vector @ [x, y, z]: Point) -> Point {
    scale(vector, [(x * x + y * y + z * z + 1e-30).sqrt().recip(); 3])
}
