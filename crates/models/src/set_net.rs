//! L-ESF and L-SHOT: set networks over point pairs and over local patches.

use serde::{Deserialize, Serialize};

use crate::{
    Batch, Error, Ops, Pooled, Result,
    error::{require_widths, require_within},
};

/// Features of one pair.
pub(crate) const PAIR_FEATURES: usize = 5;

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

    pub(crate) fn encode<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        let mut pooled = Vec::new();
        if self.pairs > 0 {
            let pairs = ops.floats(
                batch.pairs.as_flattened(),
                &[batch.size, self.pairs, PAIR_FEATURES],
            );
            pooled.push(self.pool(ops, "pairs", &pairs, &self.pair_widths));
        }
        if self.patches > 0 {
            let count = batch.patches.len() / self.patch_size / batch.size;
            let shape = [batch.size * count, self.patch_size, 3];
            let points = ops.floats(batch.patches.as_flattened(), &shape);
            let patches = self.pool(ops, "points", &points, &self.point_widths);
            let width = ops.shape(&patches)[1];
            let patches = ops.reshape(patches, &[batch.size, count, width]);
            pooled.push(self.pool(ops, "patches", &patches, &self.patch_widths));
        }
        ops.concatenate(&pooled)
    }

    pub(crate) fn hidden<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
        let mut dense = |layer: usize, x: &O::Tensor| {
            let name = format!("dense{layer}");
            let x = ops.linear(&name, x, self.classifier[layer], false);
            let x = ops.normalize(&name, x);
            let x = ops.rectify(x, 0.0);
            ops.dropout(&name, x, self.dropout)
        };
        let first = dense(0, encoding);
        (1..self.classifier.len()).fold(first, |x, layer| dense(layer, &x))
    }

    /// The paper's learned histogram: `[sets, members, features]` to `[sets, last width]`.
    fn pool<O: Ops>(
        &self,
        ops: &mut O,
        name: &str,
        members: &O::Tensor,
        widths: &[usize],
    ) -> O::Tensor {
        let layers = |ops: &mut O, members: &O::Tensor| self.set_layers(ops, name, members, widths);
        let pooled = if self.batch_norm {
            // Batch statistics make every member matter, not only the winners.
            layers(ops, members).values
        } else {
            let pooled = ops.pool_winners(members, layers);
            ops.normalize(name, pooled)
        };
        ops.rectify(pooled, 0.0)
    }

    /// Each layer but the last ends by subtracting a learned share of its set's maximum. After the
    /// last, that would only rescale the pooled value.
    fn set_layers<O: Ops>(
        &self,
        ops: &mut O,
        name: &str,
        members: &O::Tensor,
        widths: &[usize],
    ) -> Pooled<O::Tensor> {
        let last = widths.len() - 1;
        let project = |ops: &mut O, layer: usize, x: &O::Tensor| {
            let name = format!("{name}{layer}");
            let x = ops.linear(&name, x, widths[layer], !self.batch_norm && layer < last);
            if self.batch_norm {
                ops.normalize(&name, x)
            } else {
                x
            }
        };
        let mut winners = Vec::new();
        let mut x = project(ops, 0, members);
        for layer in 0..last {
            let active = ops.rectify(x, 0.0);
            let (maximum, winner) = ops.max(&active);
            winners.push(winner);
            let relative = ops.subtract_share(&format!("{name}{layer}"), &active, &maximum);
            x = project(ops, layer + 1, &relative);
        }
        let (values, winner) = ops.max(&x);
        winners.push(winner);
        Pooled { values, winners }
    }
}
