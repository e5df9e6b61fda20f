//! SHOT-352 and ESF-640 under the learned descriptors' classifier.

use gestalt3d_descriptors::{ESF_LEN, ESF_TRIANGLES, SHOT_LEN, esf_from, sample_patches, shot};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::{
    Batch, Error, Ops, Prepared, Result, View,
    error::{require_widths, require_within},
    layers::{classifier, pool_set},
    random_stream,
};

/// A keypoint keeps twice this many of its neighbours from becoming keypoints.
const EXCLUSION: usize = 16;

/// The input and layers of ESF (no keypoints), SHOT (no triangles), or both joined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassicalNet {
    /// Points sampled from a mesh, or the most kept from a cloud.
    pub points: usize,
    /// Neighbours behind each normal, and behind each point's saliency.
    pub neighbors: usize,
    /// Random triangles behind the ESF descriptor. 0 leaves it out.
    pub triangles: usize,
    /// Keypoints that SHOT describes, drawn as L-SHOT's patches are. 0 leaves it out.
    pub patches: usize,
    /// SHOT's radius, as a share of the object's.
    pub radius: f64,
    /// SHOT counts a random subset of this many points.
    pub patch_cloud: usize,
    /// Widths of the set layers over SHOT's rows.
    pub patch_widths: Vec<usize>,
    /// Widths of the dense layers before the class scores.
    pub classifier: Vec<usize>,
    /// Dropout after each dense layer.
    pub dropout: f64,
}

impl ClassicalNet {
    /// SHOT + ESF.
    pub fn joined() -> Self {
        Self {
            points: 4096,
            neighbors: 9,
            triangles: ESF_TRIANGLES,
            patches: 50,
            radius: 0.7,
            patch_cloud: 512,
            patch_widths: vec![128, 256],
            classifier: vec![256, 128],
            dropout: 0.3,
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        require_within("neighbors", self.neighbors, 3..=256)?;
        require_within("triangles", self.triangles, 0..=1_000_000)?;
        require_within("patches", self.patches, 0..=1024)?;
        require_within("radius", self.radius, 0.01..=2.0)?;
        require_within("patch_cloud", self.patch_cloud, 16..=1_000_000)?;
        require_within("dropout", self.dropout, 0.0..=0.95)?;
        if self.triangles == 0 && self.patches == 0 {
            return Err(Error::Setting {
                key: "triangles",
                problem: "and `patches` are both 0".into(),
            });
        }
        require_widths("patch_widths", &self.patch_widths)?;
        require_widths("classifier", &self.classifier)
    }

    /// Histograms go in as their roots, which evens out the bins' sampling noise, at a mean square
    /// near 1. An undefined SHOT row is 0.
    pub(crate) fn input(&self, object: &Prepared, view: &View) -> Result<Batch> {
        let mut random = random_stream(view.seed, "classical", 0);
        let points = object.stretched_points(view.stretch)?;
        let mut batch = Batch::of_one();
        if self.triangles > 0 {
            let triangles = view.triangles.unwrap_or(self.triangles);
            let histograms = esf_from(&points, triangles, random.random())?;
            batch.esf = vec![histograms.map(|share| (share * ESF_LEN as f32).sqrt())];
        }
        if self.patches > 0 {
            let run = object.random_run(self.patch_cloud, &mut random);
            let normals = object.stretched_normals(run.clone(), view.stretch);
            let normals = normals.into_iter().map(|normal| {
                let undefined = normal == [0.0; 3];
                if undefined { [f32::NAN; 3] } else { normal }
            });
            let weights = object.saliency.get(run.clone()).unwrap_or_default();
            let (points, count) = (&points[run], view.patches.unwrap_or(self.patches));
            let centers =
                sample_patches(points, weights, count, EXCLUSION, random.random())?.centers;
            let keypoints = Vec::from_iter(centers.iter().map(|&i| points[i as usize]));
            batch.shot = shot(points, &Vec::from_iter(normals), &keypoints, self.radius)?;
            for value in batch.shot.as_flattened_mut() {
                *value = 5.0 * value.max(0.0).sqrt();
            }
        }
        Ok(batch)
    }

    pub(crate) fn encode<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        let mut parts = Vec::new();
        if self.triangles > 0 {
            let histograms = ops.floats(batch.esf.as_flattened(), &[batch.size, ESF_LEN]);
            parts.push(ops.normalize("esf", histograms));
        }
        if self.patches > 0 {
            let shape = [batch.size, batch.shot.len() / batch.size, SHOT_LEN];
            let rows = ops.floats(batch.shot.as_flattened(), &shape);
            parts.push(pool_set(ops, "shot", &rows, &self.patch_widths, true));
        }
        ops.concatenate(&parts)
    }

    pub(crate) fn hidden<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
        classifier(ops, encoding, &self.classifier, self.dropout)
    }
}
