//! VoxNet and ORION: convolutions over a 32³ occupancy grid.

use std::f32::consts::TAU;

use gestalt3d_geometry::{Fit, VoxelGrid, VoxelSettings, rotation_about_z, voxelize_fitted};
use serde::{Deserialize, Serialize};

use crate::{
    Batch, Error, Ops, Prepared, Result, View,
    error::{require_widths, require_within},
    prepared::scale,
};

pub(crate) const LEAK: f64 = 0.1;

/// The input and layers of a voxel network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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
    /// Width of the dense layer.
    pub hidden: usize,
    /// Dropout after each convolution, then after the dense layer.
    pub dropout: Vec<f64>,
}

impl VoxelNet {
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

    pub(crate) fn validate(&self) -> Result<()> {
        require_within("rotations", self.rotations, 1..=360)?;
        require_within("first_kernel", self.first_kernel, 1..=15)?;
        require_within("cell", self.cell.unwrap_or(0.0), 0.0..=1e6)?;
        require_within("span", self.span.unwrap_or(28.0), 1.0..=256.0)?;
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

    pub(crate) fn input(&self, object: &Prepared, view: &View) -> Result<Batch> {
        if self.window.is_some() {
            return Err(Error::Unsuited("is a detector's: use it with `detect`"));
        }
        let turn = rotation_about_z(TAU * view.rotation as f32 / self.rotations as f32);
        let settings = VoxelSettings {
            matrix: turn.map(|row| scale(row, view.stretch)),
            shift: view.shift,
            continuous: self.continuous,
        };
        let fit = match (self.cell, self.span) {
            (Some(side), _) if side > 0.0 => Fit::Cell(side as f32 / object.radius),
            (_, Some(cells)) => Fit::Span(cells as f32),
            _ => Fit::Whole,
        };
        Ok(Batch {
            cells: voxelize_fitted(&object.points, &settings, fit)?
                .cells()
                .to_vec(),
            ..Batch::of_one()
        })
    }

    fn sides(&self) -> [usize; 3] {
        let [side, layers] = self.window.unwrap_or([VoxelGrid::SIDE; 2]);
        [side, side, layers]
    }

    /// The cells that the convolutions leave of a grid's `side`.
    pub(crate) fn convolved(&self, side: usize) -> usize {
        (side - self.first_kernel) / 2 + 1 - 2 * (self.filters.len() - 1)
    }

    /// The convolutions over a grid of any size, up to the last one's pooling.
    pub(crate) fn convolve<O: Ops>(&self, ops: &mut O, grid: &O::Tensor) -> O::Tensor {
        let layer = |ops: &mut O, layer: usize, x: &O::Tensor, kernel, stride| {
            let name = format!("conv{layer}");
            let x = ops.convolve(
                &name,
                x,
                self.filters[layer],
                kernel,
                stride,
                !self.batch_norm,
            );
            if self.batch_norm {
                ops.normalize(&name, x)
            } else {
                x
            }
        };
        let mut x = layer(ops, 0, grid, self.first_kernel, 2);
        for next in 1..self.filters.len() {
            x = self.activate(ops, next - 1, x);
            x = layer(ops, next, &x, 3, 1);
        }
        x
    }

    fn activate<O: Ops>(&self, ops: &mut O, layer: usize, x: O::Tensor) -> O::Tensor {
        let x = ops.rectify(x, LEAK);
        ops.dropout(&format!("conv{layer}"), x, self.dropout[layer])
    }

    pub(crate) fn encode<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        let [xs, ys, zs] = self.sides();
        let grid = ops.fractions(&batch.cells, &[batch.size, xs, ys, zs, 1]);
        let x = self.convolve(ops, &grid);
        // Pooling commutes with the rectifier, which then has an eighth of the work.
        let x = ops.max_pool(&x);
        let x = self.activate(ops, self.filters.len() - 1, x);
        let features = ops.shape(&x)[1..].iter().product();
        ops.reshape(x, &[batch.size, features])
    }

    pub(crate) fn hidden<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
        let x = ops.linear("dense", encoding, self.hidden, true);
        let x = ops.rectify(x, 0.0);
        ops.dropout("dense", x, self.dropout[self.filters.len()])
    }
}
