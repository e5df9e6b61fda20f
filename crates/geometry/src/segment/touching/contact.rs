//! The border between two regions, as sums over the pairs of neighbouring voxels across it.

use std::ops::AddAssign;

use nalgebra::SVector;
use rustc_hash::FxHashMap;

use super::{Patch, patches::Surface, sight::Sight};
use crate::surfel::Vector;

/// The number of a border's measures that are the same from either side.
pub(super) const MEASURES: usize = 12;

/// Two regions that may be one object.
#[derive(Clone)]
pub(super) struct Link {
    /// The lower number comes first.
    pub ends: [usize; 2],
    pub contact: Contact,
    /// The log-odds that they are. `None` once either has grown.
    pub odds: Option<f32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Contact {
    /// The number of pairs, which is 0 for regions that do not touch.
    pub pairs: f32,
    pub measures: SVector<f32, MEASURES>,
    pub sides: [Side; 2],
}

/// Sums over the patches on one side.
#[derive(Clone, Copy, Default)]
pub(super) struct Side {
    pub center: Vector,
    pub normal: Vector,
    /// How far the other side's voxels lie in front of them.
    pub step: f32,
}

impl AddAssign for Contact {
    fn add_assign(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.measures += other.measures;
        for (side, other) in self.sides.iter_mut().zip(other.sides) {
            side.center += other.center;
            side.normal += other.normal;
            side.step += other.step;
        }
    }
}

impl Link {
    pub fn new(mut ends: [usize; 2], mut contact: Contact) -> Self {
        if ends[0] > ends[1] {
            ends.reverse();
            contact.sides.reverse();
        }
        Self {
            ends,
            contact,
            odds: None,
        }
    }
}

/// A link for each two patches that touch.
pub(super) fn links(surface: &Surface, patches: &[Patch], sight: Option<&Sight>) -> Vec<Link> {
    let mut owners = vec![0; surface.voxels.len()];
    for (number, patch) in patches.iter().enumerate() {
        patch
            .voxels
            .iter()
            .for_each(|&voxel| owners[voxel as usize] = number);
    }
    let (mut links, mut numbers) = (Vec::new(), FxHashMap::default());
    for (own, row) in surface.neighbors.iter().enumerate() {
        for other in row.map(|other| other as usize) {
            // Most pairs are in both voxels' rows, so those from the lower patch are enough.
            let ends = [owners[own], owners[other]];
            if ends[0] < ends[1] {
                let number = *numbers.entry(ends).or_insert_with(|| {
                    links.push(Link::new(ends, Contact::default()));
                    links.len() - 1
                });
                links[number].contact +=
                    pair(surface, [own, other], ends.map(|end| &patches[end]), sight);
            }
        }
    }
    links
}

fn pair(
    surface: &Surface,
    voxels: [usize; 2],
    patches: [&Patch; 2],
    sight: Option<&Sight>,
) -> Contact {
    let ([a, b], [p, q]) = (
        voxels.map(|voxel| &surface.voxels[voxel]),
        patches.map(|patch| &patch.mean),
    );
    let (step, stride) = (b.position - a.position, q.position - p.position);
    let length = step.norm().max(0.01);
    // Normals spread apart over a convex edge, and lean together in a crease.
    let bend = (b.normal - a.normal).dot(&step) / length;
    let fold = (q.normal - p.normal).dot(&stride) / stride.norm().max(0.01);
    let steps = [p.height(b.position), q.height(a.position)];
    let along_the_ray = sight.map_or(0.0, |sight| {
        let ray = a.position - sight.eye;
        ray.dot(&step).abs() / ray.norm().max(1.0)
    });
    let measures = [
        length,
        along_the_ray,
        a.normal.dot(&b.normal),
        bend,
        f32::from(bend < -0.2),
        p.normal.dot(&q.normal),
        fold,
        f32::from(fold < -0.15),
        f32::from(fold > 0.3),
        steps[0].max(steps[1]),
        f32::from(steps[0].max(steps[1]) < 0.3),
        surface.roughness[voxels[0]] + surface.roughness[voxels[1]],
    ];
    let side = |index: usize| Side {
        center: patches[index].mean.position,
        normal: patches[index].mean.normal,
        step: steps[index],
    };
    Contact {
        pairs: 1.0,
        measures: measures.into(),
        sides: [side(0), side(1)],
    }
}
