//! L-ESF and L-SHOT: set networks over point pairs and over local patches.

use gestalt3d_descriptors::{pair_features, sample_patches};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::{
    Batch, Error, Ops, Prepared, Result, View,
    error::{require_widths, require_within},
    layers::{classifier, pool_set},
    prepared::scale,
    random_stream,
};

/// Features of one pair.
pub(crate) const PAIR_FEATURES: usize = 5;

/// Roughly the mean and spread of each pair feature on furniture. Without batch statistics in the
/// set layers, centred inputs train faster.
const PAIR_MEAN: [f32; PAIR_FEATURES] = [0.8, 0.0, 0.4, 0.4, 0.5];
const PAIR_SPREAD: [f32; PAIR_FEATURES] = [0.35, 0.55, 0.3, 0.3, 0.3];

/// The input and layers of L-ESF (no patches), L-SHOT (no pairs), or both joined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetNet {
    /// Points sampled from a mesh, or the most kept from a cloud.
    pub points: usize,
    /// Neighbours behind each normal, and behind each point's saliency.
    pub neighbors: usize,
    /// Point pairs drawn from an object. 0 leaves L-ESF out.
    pub pairs: usize,
    /// Widths of the set layers over pairs.
    pub pair_widths: Vec<usize>,
    /// Patches drawn from an object. 0 leaves L-SHOT out.
    pub patches: usize,
    /// Points in a patch.
    pub patch_size: usize,
    /// Patches are cut from a random subset of this many points, which sets their extent.
    pub patch_cloud: usize,
    /// Widths of the set layers over a patch's points.
    pub point_widths: Vec<usize>,
    /// Widths of the set layers over patches.
    pub patch_widths: Vec<usize>,
    /// Whether every set layer has batch normalisation. Without, only pooled vectors have it.
    pub batch_norm: bool,
    /// Widths of the dense layers before the class scores.
    pub classifier: Vec<usize>,
    /// Dropout after each dense layer.
    pub dropout: f64,
}

impl SetNet {
    /// L-ESF + L-SHOT at the authors' sizes for ModelNet10.
    pub fn paper() -> Self {
        Self {
            points: 5000,
            neighbors: 9,
            pairs: 3200,
            pair_widths: vec![64, 64, 128, 1024],
            patches: 50,
            patch_size: 64,
            patch_cloud: 5000,
            point_widths: vec![32, 32, 64, 128],
            patch_widths: vec![128, 128, 256, 512],
            batch_norm: true,
            classifier: vec![256, 128],
            dropout: 0.5,
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        require_within("neighbors", self.neighbors, 3..=256)?;
        require_within("pairs", self.pairs, 0..=100_000)?;
        require_within("patches", self.patches, 0..=1024)?;
        require_within("patch_size", self.patch_size, 6..=1024)?;
        require_within("patch_cloud", self.patch_cloud, self.patch_size..=1_000_000)?;
        require_within("dropout", self.dropout, 0.0..=0.95)?;
        if self.pairs == 0 && self.patches == 0 {
            return Err(Error::Setting {
                key: "pairs",
                problem: "and `patches` are both 0".into(),
            });
        }
        require_widths("pair_widths", &self.pair_widths)?;
        require_widths("point_widths", &self.point_widths)?;
        require_widths("patch_widths", &self.patch_widths)?;
        require_widths("classifier", &self.classifier)
    }

    pub(crate) fn input(&self, object: &Prepared, view: &View) -> Result<Batch> {
        let mut random = random_stream(view.seed, "sets", 0);
        let points = object.stretched_points(view.stretch)?;
        let mut batch = Batch::of_one();
        if self.pairs > 0 {
            let normals = object.stretched_normals(0..points.len(), view.stretch);
            batch.pairs = pair_features(&points, &normals, self.pairs, random.random())?;
            for pair in &mut batch.pairs {
                *pair = std::array::from_fn(|i| (pair[i] - PAIR_MEAN[i]) * PAIR_SPREAD[i].recip());
            }
        }
        if self.patches > 0 {
            let run = object.random_run(self.patch_cloud, &mut random);
            let weights = object.saliency.get(run.clone()).unwrap_or_default();
            let (points, count) = (&points[run], view.patches.unwrap_or(self.patches));
            let patches = sample_patches(points, weights, count, self.patch_size, random.random())?;
            // A patch's radius goes as the root of its share of the surface: bring it near 2.
            let gain = 1.5 * (points.len() as f32 / self.patch_size as f32).sqrt();
            batch.patches = Vec::from_iter(patches.points.iter().map(|&p| scale(p, [gain; 3])));
        }
        Ok(batch)
    }

    pub(crate) fn encode<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        let mut pooled = Vec::new();
        if self.pairs > 0 {
            let pairs = ops.floats(
                batch.pairs.as_flattened(),
                &[batch.size, self.pairs, PAIR_FEATURES],
            );
            pooled.push(pool_set(
                ops,
                "pairs",
                &pairs,
                &self.pair_widths,
                self.batch_norm,
            ));
        }
        if self.patches > 0 {
            let count = batch.patches.len() / self.patch_size / batch.size;
            let shape = [batch.size * count, self.patch_size, 3];
            let points = ops.floats(batch.patches.as_flattened(), &shape);
            let patches = pool_set(ops, "points", &points, &self.point_widths, self.batch_norm);
            let width = ops.shape(&patches)[1];
            let patches = ops.reshape(patches, &[batch.size, count, width]);
            pooled.push(pool_set(
                ops,
                "patches",
                &patches,
                &self.patch_widths,
                self.batch_norm,
            ));
        }
        ops.concatenate(&pooled)
    }

    pub(crate) fn hidden<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
        classifier(ops, encoding, &self.classifier, self.dropout)
    }
}
