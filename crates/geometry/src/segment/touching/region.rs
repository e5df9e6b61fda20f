//! Patches that were joined, and the shape that they make.

use std::{ops::Add, sync::OnceLock};

use nalgebra::{Matrix3, Matrix6, Vector6};

use super::{Patch, Patchwork, log, signed_log, whole::Outline};
use crate::surfel::{Surfel, Vector};

/// The number of cues in a [`Form`].
pub(super) const FORM_CUES: usize = 15;

pub(super) struct Region {
    pub voxels: Vec<u32>,
    pub sums: Sums,
    pub form: Form,
    /// The cluster of its larger part.
    pub cluster: usize,
    /// The pairs of voxels across all its borders.
    pub border: f32,
    pub outline: OnceLock<Outline>,
}

/// Sums over some voxels, from which their form follows.
#[derive(Clone, Copy)]
pub(super) struct Sums {
    pub count: f32,
    /// Of each place followed by its normal, and of their products.
    first: Vector6<f64>,
    second: Matrix6<f64>,
    pub low: f32,
    pub high: f32,
    /// The height of their support.
    pub base: f32,
}

/// The rough shape of some voxels.
pub(super) struct Form {
    pub center: Vector,
    /// The mean normal, which is shorter the more the surface bends.
    pub normal: Vector,
    /// The inverse of the places' covariance.
    pub tightness: Matrix3<f32>,
    pub cues: [f32; FORM_CUES],
}

impl Region {
    pub fn of(patch: &Patch, work: &Patchwork) -> Self {
        let voxels = patch
            .voxels
            .iter()
            .map(|&voxel| &work.voxels[voxel as usize]);
        let sums = Sums::of(voxels, patch.base);
        Self {
            voxels: patch.voxels.clone(),
            form: sums.form(work),
            sums,
            cluster: patch.cluster,
            border: 0.0,
            outline: OnceLock::new(),
        }
    }

    /// Takes the voxels of a `smaller` region.
    pub fn absorb(&mut self, smaller: &mut Self, work: &Patchwork) {
        self.voxels.append(&mut smaller.voxels);
        self.sums = self.sums + smaller.sums;
        self.form = self.sums.form(work);
        self.outline = OnceLock::new();
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            first: self.first + other.first,
            second: self.second + other.second,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            base: self.base.min(other.base),
        }
    }
}

impl Sums {
    fn of<'a>(voxels: impl Iterator<Item = &'a Surfel>, base: f32) -> Self {
        let (first, second) = (Vector6::zeros(), Matrix6::zeros());
        let mut sums = Self {
            count: 0.0,
            first,
            second,
            low: f32::MAX,
            high: f32::MIN,
            base,
        };
        for Surfel {
            position: p,
            normal: n,
        } in voxels
        {
            let both = Vector6::from([p.x, p.y, p.z, n.x, n.y, n.z].map(f64::from));
            sums.count += 1.0;
            sums.first += both;
            sums.second += both * both.transpose();
            (sums.low, sums.high) = (sums.low.min(p.z), sums.high.max(p.z));
        }
        sums
    }

    pub fn form(&self, work: &Patchwork) -> Form {
        let share = f64::from(self.count).recip();
        let mean = self.first * share;
        let scatter = (self.second * share - mean * mean.transpose()).map(|x| x as f32);
        let [center, normal] = [0, 3].map(|row| Vector::from_fn(|i, _| mean[row + i] as f32));
        let block = |row, column| Matrix3::from(scatter.fixed_view::<3, 3>(row, column));
        let floor = 0.01 + 1e-5 * block(0, 0).trace();
        let places = block(0, 0) + Matrix3::identity() * floor;
        let (bending, normals) = (block(0, 3), block(3, 3));
        let tightness = places.try_inverse().unwrap_or_default();
        // Normals change in step with places on a plane, a cylinder and a ball.
        let unexplained = normals.trace() - (tightness * bending).dot(&bending);
        let spreads = invariants(&places);
        let turns = invariants(&(normals + normal * normal.transpose()));
        let facing = work.sight.as_ref().map_or(0.0, |sight| {
            let ray = sight.eye - center;
            normal.dot(&ray) / ray.norm().max(1.0)
        });
        let size = spreads[0].sqrt();
        let cues = [
            log(self.count),
            log(spreads[0]),
            log(spreads[1] / spreads[0]),
            log(spreads[2] / spreads[1]),
            normal.norm(),
            normal.z,
            normals.m33 + normal.z * normal.z,
            (bending.m11 + bending.m22) / size,
            bending.m33 / size,
            log(turns[1]),
            log(turns[2]),
            log(unexplained),
            signed_log(self.low - self.base),
            signed_log(self.high - self.base),
            facing,
        ];
        Form {
            center,
            normal,
            tightness,
            cues,
        }
    }
}

/// The sum of a symmetric matrix's eigenvalues, of their products in pairs, and their product. The
/// ratios of these are roughly the eigenvalues.
fn invariants(matrix: &Matrix3<f32>) -> [f32; 3] {
    let trace = matrix.trace();
    let pairs = (trace * trace - matrix.norm_squared()) / 2.0;
    [trace, pairs.max(1e-6), matrix.determinant()]
}
