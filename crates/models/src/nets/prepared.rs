//! From a shape to a sampled, normalised cloud: the work that is done once for an object.

use std::ops::Range;

use gestalt3d_descriptors::saliency;
use gestalt3d_geometry::{
    Cloud, Facing, Point, Shape, estimate_normals, sample_surface, to_unit_sphere,
};
use rand::{Rng, seq::index};

use crate::{Cues, Design, Result, random_stream};

/// An object's points in random order, about their centroid, scaled to the unit sphere.
#[derive(Clone, Debug, PartialEq)]
pub struct Prepared {
    /// The points.
    pub points: Vec<Point>,
    /// Unit normals that face away from the centroid, or 0 where undefined. Empty for a design
    /// without [`Design::neighbors`].
    pub normals: Vec<Point>,
    /// Each point's chance of becoming a patch's centre. Empty where the normals are.
    pub saliency: Vec<f32>,
    /// Each point's intensity. Empty where the shape had none.
    pub intensity: Vec<f32>,
    /// The sphere's radius before scaling, in the shape's own unit.
    pub radius: f32,
    /// What else is known of it. Only [`Design::prepare_with_cues`] gives any.
    pub cues: Cues,
}

impl Design {
    /// Samples and normalises a shape of any size and unit. A file's own normals are not used,
    /// since their signs follow no rule that turns with the object.
    ///
    /// A mesh without area, or a cloud without extent, is an error.
    pub fn prepare(&self, shape: &Shape, seed: u64) -> Result<Prepared> {
        let cloud = match shape {
            Shape::Cloud(cloud) => cloud,
            Shape::Mesh(mesh) => {
                return self.prepare_sample(sample_surface(mesh, self.points(), seed)?);
            }
        };
        let mut random = random_stream(seed, "subset", 0);
        let kept = index::sample(&mut random, cloud.len(), self.points().min(cloud.len()));
        let mut prepared = self.prepare_points(kept.iter().map(|i| cloud.points()[i]).collect())?;
        if let Some(intensity) = cloud.intensity() {
            prepared.intensity = kept.iter().map(|i| intensity[i]).collect();
        }
        Ok(prepared)
    }

    /// The second half of [`Self::prepare`], for a cloud that is already a sample in random order.
    pub fn prepare_sample(&self, cloud: Cloud) -> Result<Prepared> {
        Ok(Prepared {
            intensity: cloud.intensity().unwrap_or_default().to_vec(),
            ..self.prepare_points(cloud.into_points())?
        })
    }

    /// [`Self::prepare_sample`] for bare points.
    pub fn prepare_points(&self, mut points: Vec<Point>) -> Result<Prepared> {
        let radius = to_unit_sphere(&mut points)?.radius;
        let (mut normals, mut weights) = (Vec::new(), Vec::new());
        if let Some(neighbors) = self.neighbors() {
            normals = estimate_normals(&points, neighbors, Facing::AwayFrom([0.0; 3]))?;
            weights = saliency(&points, &normals, neighbors)?;
            zero_undefined(&mut normals);
        }
        Ok(Prepared {
            points,
            normals,
            saliency: weights,
            intensity: Vec::new(),
            radius,
            cues: Cues::default(),
        })
    }
}

impl Prepared {
    /// The points in the shape's own unit, about their centroid, with any intensity.
    pub fn cloud(&self) -> Result<Cloud> {
        let points = self.points.iter().map(|&p| scale(p, [self.radius; 3]));
        let cloud = Cloud::from_points(points.collect())?;
        if self.intensity.is_empty() {
            return Ok(cloud);
        }
        Ok(cloud.with_intensity(self.intensity.clone())?)
    }

    /// The logarithm of the points' root-mean-square distance from their centroid, in the shape's unit.
    pub(crate) fn log_size(&self) -> f32 {
        let some = &self.points[..self.points.len().min(1024)];
        let squares = some.as_flattened().iter().map(|x| x * x).sum::<f32>();
        (self.radius * (squares / some.len() as f32).sqrt()).ln()
    }

    /// The points, stretched along their axes and brought back to the unit sphere.
    pub(crate) fn stretched_points(&self, stretch: [f32; 3]) -> Result<Vec<Point>> {
        let mut points = Vec::from_iter(self.points.iter().map(|&p| scale(p, stretch)));
        to_unit_sphere(&mut points)?;
        Ok(points)
    }

    /// The normals of a `run` of those points. Normals transform by the inverse transpose.
    pub(crate) fn stretched_normals(&self, run: Range<usize>, stretch: [f32; 3]) -> Vec<Point> {
        let inverse = stretch.map(f32::recip);
        let normals = self.normals.get(run).unwrap_or_default();
        normals.iter().map(|&n| unit(scale(n, inverse))).collect()
    }

    /// Up to `length` consecutive points. They are in random order, so any run is a fair subset.
    pub(crate) fn random_run(&self, length: usize, random: &mut impl Rng) -> Range<usize> {
        let length = length.min(self.points.len());
        let start = random.random_range(0..=self.points.len() - length);
        start..start + length
    }
}

pub(crate) fn zero_undefined(normals: &mut [Point]) {
    for normal in normals.iter_mut().filter(|normal| normal[0].is_nan()) {
        *normal = [0.0; 3];
    }
}

pub(crate) fn scale([x, y, z]: Point, factors: [f32; 3]) -> Point {
    [x * factors[0], y * factors[1], z * factors[2]]
}

/// Leaves the zero vector as it is.
fn unit(vector @ [x, y, z]: Point) -> Point {
    scale(vector, [(x * x + y * y + z * z + 1e-30).sqrt().recip(); 3])
}
