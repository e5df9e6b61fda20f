//! From a file's contents to the rows of a descriptor.

use anyhow::{Context, Result};
use gestalt3d::descriptors::{esf, pair_features, saliency, sample_patches, shot};
use gestalt3d::geometry::{
    Facing, NeighborSearch, Point, RADII, Sphere, VoxelSettings, estimate_normals, local_frames,
    sample_surface, voxelize,
};
use gestalt3d::{Cloud, Contents, Mesh, Shape};

use super::{Args, Descriptor};
use crate::command::{Global, note};

const NEIGHBORS: usize = 10;
const PAIRS: usize = 1024;
const PATCHES: usize = 50;
const PATCH_SIZE: usize = 32;

/// How many points stand for a mesh's surface.
const SURFACE_POINTS: usize = 16_384;

/// How many points the default radius holds, at the median of [`RADIUS_PROBES`] places.
const SUPPORT_POINTS: usize = 100;
const RADIUS_PROBES: usize = 128;

/// A matrix to write.
pub struct Rows {
    pub values: Vec<f32>,
    pub width: usize,
    /// The support that was used, if any was.
    pub radius: Option<f64>,
}

impl<const WIDTH: usize> From<Vec<[f32; WIDTH]>> for Rows {
    fn from(rows: Vec<[f32; WIDTH]>) -> Self {
        Self::new(rows.into_flattened(), WIDTH)
    }
}

impl Rows {
    fn new(values: Vec<f32>, width: usize) -> Self {
        Self {
            values,
            width,
            radius: None,
        }
    }
}

/// The points to describe.
pub struct Subject<'a> {
    cloud: Cloud,
    /// How many of the first points have rows. The rest fill in a coarse mesh's faces.
    listed: usize,
    viewpoint: Point,
    args: &'a Args,
    global: &'a Global,
    up: [f64; 3],
}

impl<'a> Subject<'a> {
    pub fn new(mut contents: Contents, args: &'a Args, global: &'a Global) -> Result<Self> {
        let (seed, up) = (global.seed, args.choosing.up_of(&contents));
        let viewpoint = args.viewpoint.or(contents.viewpoint()).unwrap_or_default();
        if let Some(count) = args.points {
            contents = contents.sample(count, seed)?;
        }
        let listed = contents.positions().len();
        let by_point = matches!(
            args.descriptor,
            Descriptor::Normals | Descriptor::Lrf | Descriptor::Shot
        );
        let cloud = match contents.into_shape()? {
            Shape::Cloud(cloud) => cloud,
            Shape::Mesh(mesh) if by_point => vertices_and_surface(&mesh, seed)?,
            Shape::Mesh(mesh) => sample_surface(&mesh, SURFACE_POINTS, seed)?,
        };
        Ok(Self {
            viewpoint: cloud.to_local(viewpoint),
            cloud,
            listed,
            args,
            global,
            up,
        })
    }

    pub fn describe(&self, keypoints: Option<&Contents>) -> Result<Rows> {
        let (points, args, seed) = (self.cloud.points(), self.args, self.global.seed);
        let neighbors = args.neighbors.unwrap_or(NEIGHBORS);
        let normals = |facing| match args.file_normals {
            true => self.file_normals(),
            false => Ok(estimate_normals(points, neighbors, facing)?),
        };
        // The learned descriptors' normals turn with the object, which a viewpoint does not.
        let outward_normals = || normals(Facing::AwayFrom(Sphere::around(points)?.center));
        Ok(match args.descriptor {
            Descriptor::Normals => {
                let mut normals =
                    estimate_normals(points, neighbors, Facing::Toward(self.viewpoint))?;
                normals.truncate(self.listed);
                normals.into()
            }
            Descriptor::Embedding => {
                let classifier = args.choosing.classifier(self.global)?.with_up(self.up)?;
                let values = classifier.embedding(&self.cloud.clone().into())?;
                let width = values.len();
                Rows::new(values, width)
            }
            Descriptor::Lrf => self.at_keypoints(keypoints, |keypoints, radius| {
                let axes = local_frames(points, keypoints, radius)?.into_flattened();
                Ok(Rows::new(axes.into_flattened(), 9))
            })?,
            Descriptor::Shot => self.at_keypoints(keypoints, |keypoints, radius| {
                Ok(shot(
                    points,
                    &normals(Facing::Toward(self.viewpoint))?,
                    keypoints,
                    radius,
                )?
                .into())
            })?,
            Descriptor::Esf => vec![esf(points, seed)?].into(),
            Descriptor::Pairs => pair_features(
                points,
                &outward_normals()?,
                args.count.unwrap_or(PAIRS),
                seed,
            )?
            .into(),
            Descriptor::Patches => {
                let (count, size) = (
                    args.count.unwrap_or(PATCHES),
                    args.patch_size.unwrap_or(PATCH_SIZE),
                );
                let weights = saliency(points, &outward_normals()?, neighbors)?;
                let patches = sample_patches(points, &weights, count, size, seed)?;
                Rows::new(patches.points.into_flattened(), 3 * size)
            }
            Descriptor::Voxels => {
                let grid = voxelize(points, &VoxelSettings::default())?;
                let values = grid.cells().iter().map(|&cell| f32::from(cell) / 255.0);
                Rows::new(values.collect(), grid.cells().len())
            }
        })
    }

    fn at_keypoints(
        &self,
        given: Option<&Contents>,
        describe: impl Fn(&[Point], f64) -> Result<Rows>,
    ) -> Result<Rows> {
        let listed = self.cloud.points()[..self.listed].iter().copied();
        let keypoints: Vec<Point> = match given {
            Some(given) => given
                .positions()
                .iter()
                .map(|position| self.cloud.to_local(position))
                .collect(),
            None => listed.step_by(self.args.stride.unwrap_or(1)).collect(),
        };
        let radius = self
            .args
            .radius
            .map_or_else(|| default_radius(self.cloud.points()), Ok)?;
        Ok(Rows {
            radius: Some(radius),
            ..describe(&keypoints, radius)?
        })
    }

    /// The cloud's own normals at unit length. One of no length is undefined.
    fn file_normals(&self) -> Result<Vec<Point>> {
        let normals = self
            .cloud
            .normals()
            .context("--file-normals needs a cloud that has normals")?;
        let unit = |&[x, y, z]: &Point| [x, y, z].map(|value| value / x.hypot(y).hypot(z));
        Ok(normals.iter().map(unit).collect())
    }
}

/// A mesh's vertices, and after them enough of its surface to give each vertex true neighbours.
fn vertices_and_surface(mesh: &Mesh, seed: u64) -> Result<Cloud> {
    let surface = sample_surface(
        mesh,
        SURFACE_POINTS.saturating_sub(mesh.vertices().len()),
        seed,
    )?;
    let points = mesh.vertices().iter().chain(surface.points());
    Ok(Cloud::new(
        &points
            .map(|&point| surface.to_global(point))
            .collect::<Vec<_>>(),
    )?)
}

/// A radius that suits the points' spacing, rounded so that it can be given again.
fn default_radius(points: &[Point]) -> Result<f64> {
    let search = NeighborSearch::new(points)?;
    let probes = points
        .iter()
        .step_by(points.len().div_ceil(RADIUS_PROBES).max(1));
    let farthest = probes.filter_map(|&point| search.nearest(point, SUPPORT_POINTS).pop());
    let reaches = farthest.map(|farthest| f64::from(farthest.distance_squared).sqrt());
    let mut reaches: Vec<f64> = reaches.filter(|reach| RADII.contains(reach)).collect();
    reaches.sort_by(f64::total_cmp);
    // Points that all coincide have no frame at any radius.
    let radius = format!("{:.1e}", reaches.get(reaches.len() / 2).unwrap_or(&1.0)).parse()?;
    note(format_args!(
        "note: using --radius {radius}; give the same one for descriptors that are to be compared"
    ));
    Ok(radius)
}
