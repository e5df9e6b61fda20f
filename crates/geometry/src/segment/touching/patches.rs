//! Small flat patches, which seldom reach from one thing to another.

use rayon::prelude::*;

use crate::{
    Point, Result, nearest_neighbors,
    surface::symmetric::Symmetric,
    surfel::{Surfel, Vector},
};

/// Each voxel's neighbours, with itself.
pub(super) const NEIGHBORS: usize = 12;
/// In voxels: the longest step between neighbours, a patch's radius, and half its thickness.
const STEP: f32 = 3.2;
const RADIUS: f32 = 4.0;
const THICKNESS: f32 = 0.6;
/// The cosine between a patch's normals and its seed's.
const ALONG: f32 = 0.9;
/// A flat patch of fewer voxels is shared out among its neighbours.
const LEAST: usize = 5;
const FREE: u32 = u32::MAX;

/// Voxels and their neighbours.
pub(super) struct Surface {
    /// Their normals may face either way.
    pub voxels: Vec<Surfel>,
    /// The standard deviation of each one's neighbours about their plane.
    pub roughness: Vec<f32>,
    /// A voxel itself stands in for any that is too far away, or in another cluster.
    pub neighbors: Vec<[u32; NEIGHBORS]>,
}

impl Surface {
    /// `homes` has the cluster of each of the `places`.
    pub fn of(places: &[Point], homes: &[usize]) -> Result<Self> {
        let mut neighbors = nearest_neighbors(places, NEIGHBORS)?.as_chunks().0.to_vec();
        let fitted = neighbors
            .par_iter_mut()
            .zip(0..places.len() as u32)
            .with_min_len(2048)
            .map(|(row, own): (&mut [u32; NEIGHBORS], u32)| {
                let position = Vector::from(places[own as usize]);
                let (mut sum, mut squares, mut count) = (Vector::zeros(), Symmetric([0.0; 6]), 0.0);
                for other in row {
                    let offset = Vector::from(places[*other as usize]) - position;
                    if offset.norm_squared() > STEP * STEP
                        || homes[*other as usize] != homes[own as usize]
                    {
                        *other = own;
                        continue;
                    }
                    squares = squares.plus(Symmetric::outer(offset.into(), offset.into()));
                    (sum, count) = (sum + offset, count + 1.0);
                }
                let scatter = squares.plus(Symmetric::outer(sum.into(), (sum / -count).into()));
                let rows = scatter.normalized(1.0).adjugate().dominant_rows(1.0, 1);
                let longest = (0..3)
                    .max_by(|&a, &b| rows[a][a].total_cmp(&rows[b][b]))
                    .unwrap_or(0);
                let normal = Vector::from(rows[longest]).normalize();
                let across = Vector::from(scatter.rows().map(|row| Vector::from(row).dot(&normal)));
                match count > 3.0 && normal.norm_squared() > 0.5 && normal.norm_squared() < 2.0 {
                    true => (
                        Surfel { position, normal },
                        (across.dot(&normal).max(0.0) / count).sqrt(),
                    ),
                    false => (
                        Surfel {
                            position,
                            normal: Vector::z(),
                        },
                        1.0,
                    ),
                }
            });
        let (voxels, roughness) = fitted.unzip();
        Ok(Self {
            voxels,
            roughness,
            neighbors,
        })
    }

    /// Each patch's voxels, with its seed first. Patches start from the flattest places, so edges and
    /// creases are left for last and go to whichever side they fit.
    pub fn patches(&self) -> Vec<Vec<u32>> {
        let mut order = Vec::from_iter(
            self.roughness
                .iter()
                .map(|rough| rough.to_bits())
                .zip(0_u32..),
        );
        order.sort_unstable();
        let (mut owners, mut patches) = (vec![FREE; order.len()], Vec::new());
        let is_flat = |seed: &Surfel, voxel: &Surfel| {
            seed.normal.dot(&voxel.normal).abs() > ALONG
                && seed.height(voxel.position).abs() < THICKNESS
        };
        for &(_, seed) in &order {
            self.grow(seed, LEAST, is_flat, &mut owners, &mut patches);
        }
        for _ in 0..2 {
            self.share_out(&mut owners, &mut patches);
        }
        for &(_, seed) in &order {
            self.grow(seed, 1, |_, _| true, &mut owners, &mut patches);
        }
        patches
    }

    /// Makes a patch of the free voxels around a free `seed` that fit it, unless they are too few.
    fn grow(
        &self,
        seed: u32,
        least: usize,
        fits: impl Fn(&Surfel, &Surfel) -> bool,
        owners: &mut [u32],
        patches: &mut Vec<Vec<u32>>,
    ) {
        if owners[seed as usize] != FREE {
            return;
        }
        let (first, number) = (&self.voxels[seed as usize], patches.len() as u32);
        let (mut members, mut next) = (Vec::with_capacity(64), 0);
        members.push(seed);
        owners[seed as usize] = number;
        while let Some(&member) = members.get(next) {
            for other in self.neighbors[member as usize] {
                let voxel = &self.voxels[other as usize];
                if owners[other as usize] == FREE
                    && (voxel.position - first.position).norm_squared() < RADIUS * RADIUS
                    && fits(first, voxel)
                {
                    owners[other as usize] = number;
                    members.push(other);
                }
            }
            next += 1;
        }
        match members.len() >= least {
            true => patches.push(members),
            false => members
                .iter()
                .for_each(|&member| owners[member as usize] = FREE),
        }
    }

    /// Gives each free voxel beside a patch to the one whose surface it best continues.
    fn share_out(&self, owners: &mut [u32], patches: &mut [Vec<u32>]) {
        let free = (0..owners.len()).filter(|&index| owners[index] == FREE);
        let chosen = Vec::from_iter(free.filter_map(|index| {
            let voxel = &self.voxels[index];
            let taken = self.neighbors[index]
                .iter()
                .filter(|&&other| owners[other as usize] != FREE);
            let costs = taken.map(|&other| {
                let patch = owners[other as usize];
                let seed = &self.voxels[patches[patch as usize][0] as usize];
                let gap = self.voxels[other as usize]
                    .position
                    .metric_distance(&voxel.position);
                let along = seed.normal.dot(&voxel.normal).abs();
                (seed.height(voxel.position).abs() + 0.5 * gap - along, patch)
            });
            Some((index, costs.min_by(|a, b| a.0.total_cmp(&b.0))?.1))
        }));
        for (index, patch) in chosen {
            owners[index] = patch;
            patches[patch as usize].push(index as u32);
        }
    }
}

/// The mean place and direction of some `members` of the voxels.
pub(super) fn mean(voxels: &[Surfel], members: &[u32]) -> Surfel {
    let own = || members.iter().map(|&member| &voxels[member as usize]);
    let normal: Vector = own().map(|voxel| voxel.normal).sum();
    Surfel {
        position: own().map(|voxel| voxel.position).sum::<Vector>() / members.len() as f32,
        normal: normal.try_normalize(1e-6).unwrap_or(Vector::z()),
    }
}
