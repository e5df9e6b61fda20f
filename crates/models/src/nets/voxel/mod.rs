//! VoxNet and ORION: convolutions over a 32³ occupancy grid.

mod input;
mod layers;

use gestalt3d_geometry::VoxelGrid;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Family, Passes, Pose, Traits};
use crate::{
    Batch, Error, Prepared, Result, View,
    backend::{Ops, Parameter},
    error::{require_widths, require_within},
};

/// The input and layers of a voxel network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VoxelNet {
    /// Points sampled from a mesh, or the most kept from a cloud, to fill the grid.
    pub points: usize,
    /// Whether a voxel holds a density instead of 0 or 1.
    pub continuous: bool,
    /// A cell's side in the shape's own unit. Without it, or at 0, the object is scaled to `span`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<f64>,
    /// The cells that the object's longest side fills, where that is not 28.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<f64>,
    /// For a [`Detector`](crate::Detector): the side and the height in cells of the window that takes
    /// the 32³ grid's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<[usize; 2]>,
    /// Equal steps of a full turn about z, used in training and in voting.
    pub rotations: usize,
    /// Filters of each convolution.
    pub filters: Vec<usize>,
    /// Side of the first convolution, which has stride 2. The others are 3³ with stride 1.
    pub first_kernel: usize,
    /// Whether batch normalisation follows each convolution.
    pub batch_norm: bool,
    /// Whether the last batch normalisation follows the max-pool, where the authors put it before.
    /// That centres the dense layer's input, and leaves the last convolution a sparse gradient.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pool_first: bool,
    /// The gain that the last batch normalisation starts with.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub last_gain: f64,
    /// The dense layer's share of the learning rate.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub dense_rate: f64,
    /// Width of the dense layer.
    pub hidden: usize,
    /// Dropout after each convolution, then after the dense layer.
    pub dropout: Vec<f64>,
}

fn one() -> f64 {
    1.0
}

fn is_one(value: &f64) -> bool {
    *value == 1.0
}

impl VoxelNet {
    /// The cells that an object's longest side fills, unless `span` or `cell` is set.
    pub const SPAN: f64 = 28.0;

    /// ORION's two convolutions. VoxNet is this without batch normalisation.
    pub fn orion() -> Self {
        Self {
            points: 16_384,
            continuous: false,
            cell: None,
            span: None,
            window: None,
            rotations: 12,
            filters: vec![32, 32],
            first_kernel: 5,
            batch_norm: true,
            pool_first: false,
            last_gain: 1.0,
            dense_rate: 1.0,
            hidden: 128,
            dropout: vec![0.2, 0.3, 0.4],
        }
    }

    /// ORION's four convolutions.
    pub fn orion_deep() -> Self {
        Self {
            filters: vec![32, 64, 128, 256],
            first_kernel: 3,
            dropout: vec![0.2, 0.3, 0.4, 0.6, 0.4],
            ..Self::orion()
        }
    }

    /// With the three changes that keep the dense layer's units alive. As the authors built it, that
    /// layer has thousands of inputs with a mean near 1, and AdamW's first steps push most of its
    /// units below zero for every object.
    #[must_use]
    pub fn revised(self) -> Self {
        Self {
            pool_first: true,
            last_gain: 0.1,
            dense_rate: 0.25,
            ..self
        }
    }

    fn sides(&self) -> [usize; 3] {
        let [side, layers] = self.window.unwrap_or([VoxelGrid::SIDE; 2]);
        [side, side, layers]
    }
}

impl Family for VoxelNet {
    fn traits(&self) -> Traits {
        Traits {
            points: self.points,
            points_in_a_look: self.points,
            points_in_use: self.points,
            neighbors: None,
            passes: Passes::Turns(self.rotations),
            pose: Pose::Upright,
            metric: self.cell.is_some_and(|side| side > 0.0),
            uses_bounds: true,
            pooled_maxima: None,
        }
    }

    fn optional_keys(&self) -> Vec<(&'static str, Value)> {
        vec![
            ("pool_first", self.pool_first.into()),
            ("last_gain", self.last_gain.into()),
            ("dense_rate", self.dense_rate.into()),
        ]
    }

    fn adjust(&self, parameter: &mut Parameter) {
        if parameter.name == format!("conv{}.scale", self.filters.len() - 1) {
            parameter.start = self.last_gain as f32;
        } else if parameter.name.starts_with("dense.") {
            parameter.rate = self.dense_rate;
        }
    }

    fn validate(&self) -> Result<()> {
        require_within("last_gain", self.last_gain, 1e-3..=10.0)?;
        require_within("dense_rate", self.dense_rate, 1e-3..=10.0)?;
        require_within("rotations", self.rotations, 1..=360)?;
        require_within("first_kernel", self.first_kernel, 1..=15)?;
        require_within("cell", self.cell.unwrap_or(0.0), 0.0..=1e6)?;
        require_within("span", self.span.unwrap_or(Self::SPAN), 1.0..=256.0)?;
        require_within("hidden", self.hidden, 1..=8192)?;
        require_widths("filters", &self.filters)?;
        let layers = self.filters.len();
        if let Some(window) = self.window {
            require_within("cell", self.cell.unwrap_or(0.0), 0.05..=1.0)?;
            require_within("window", window[0], self.first_kernel.max(8)..=128)?;
            require_within("window", window[1], self.first_kernel..=window[0])?;
        }
        let side = (self.sides()[2] - self.first_kernel) / 2 + 1;
        if layers > side / 2 {
            let problem = format!(
                "lists {layers} convolutions, but the grid fits {}",
                side / 2
            );
            return Err(Error::Setting {
                key: "filters",
                problem,
            });
        }
        if self.dropout.len() != layers + 1 {
            let problem = format!(
                "must list {} rates: one a convolution, and one more",
                layers + 1
            );
            return Err(Error::Setting {
                key: "dropout",
                problem,
            });
        }
        self.dropout
            .iter()
            .try_for_each(|&rate| require_within("dropout", rate, 0.0..=0.95))
    }

    fn input(&self, object: &Prepared, view: &View) -> Result<Batch> {
        self.grid(object, view)
    }

    fn encode<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        self.pooled(ops, batch)
    }

    fn hidden<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
        self.dense(ops, encoding)
    }
}
