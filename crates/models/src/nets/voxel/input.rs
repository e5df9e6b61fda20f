//! From an object's points to its occupancy grid.

use std::f32::consts::TAU;

use gestalt3d_geometry::{Fit, VoxelSettings, rotation_about_z, voxelize_fitted};

use super::VoxelNet;
use crate::{Batch, Error, Prepared, Result, View, nets::prepared::scale};

impl VoxelNet {
    pub(super) fn grid(&self, object: &Prepared, view: &View) -> Result<Batch> {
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
            (_, Some(cells)) if cells != Self::SPAN => Fit::Span(cells as f32),
            _ => Fit::Whole,
        };
        let grid = voxelize_fitted(&object.points, &settings, fit)?;
        Ok(Batch::of_voxels(grid.cells().to_vec()))
    }
}
