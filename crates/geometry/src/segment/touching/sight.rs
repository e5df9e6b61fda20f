//! What an eye sees of the voxels: which side of them is outside, and which space is empty.

use nalgebra::Rotation3;

use crate::{
    quantile,
    surfel::{Surfel, Vector, directions, project, thinned, turning_to_z},
};

/// A pixel's side at the usual range, in voxels, and the most pixels along the image's side.
const PIXEL: f32 = 1.5;
const MAX_SIDE: f32 = 1024.0;
/// A voxel this far behind another in its pixel is hidden. In one view, under this share seem to be.
const BEHIND: f32 = 4.0;
const ONE_VIEW: f32 = 0.2;
/// A scan from all round is looked at from the upper half of so many directions.
const VIEWS: usize = 32;

/// A coarse range image of the voxels.
pub(super) struct Sight {
    pub eye: Vector,
    /// The share of the voxels that lie behind others.
    pub hidden: f32,
    turn: Rotation3<f32>,
    corner: [f32; 2],
    scale: f32,
    columns: usize,
    ranges: Vec<f32>,
}

impl Sight {
    pub fn of(voxels: &[Surfel], eye: Vector) -> Self {
        let rays = Vec::from_iter(
            thinned(voxels, 128)
                .iter()
                .map(|voxel| voxel.position - eye),
        );
        let ahead = rays.iter().sum::<Vector>().try_normalize(0.0);
        let turn = turning_to_z(ahead.unwrap_or(Vector::z()));
        let seen = Vec::from_iter(voxels.iter().map(|voxel| look(&turn, voxel.position - eye)));
        let [corner, end] = [f32::min, f32::max].map(|pick| {
            [0, 1].map(|axis| {
                seen.iter()
                    .fold(0.0, |end, (place, _)| pick(end, place[axis]))
            })
        });
        let range = quantile(rays.iter().map(Vector::norm).collect(), 0.5).unwrap_or(1.0);
        let scale = (range / PIXEL).min(MAX_SIDE / (end[0] - corner[0]).max(end[1] - corner[1]));
        let [columns, rows] = [0, 1].map(|axis| ((end[axis] - corner[axis]) * scale) as usize + 1);
        let ranges = vec![f32::INFINITY; columns * rows];
        let mut sight = Self {
            eye,
            hidden: 0.0,
            turn,
            corner,
            scale,
            columns,
            ranges,
        };
        for &(place, range) in &seen {
            if let Some(pixel) = sight.pixel(place) {
                sight.ranges[pixel] = sight.ranges[pixel].min(range);
            }
        }
        let hidden = seen
            .iter()
            .filter(|&&(place, range)| range > sight.range_at(place) + BEHIND);
        sight.hidden = hidden.count() as f32 / seen.len() as f32;
        sight
    }

    pub fn is_one_view(&self) -> bool {
        self.hidden < ONE_VIEW
    }

    /// How far a position lies behind what is seen in its direction. Minus infinity where nothing is.
    pub fn depth_behind(&self, position: Vector) -> f32 {
        let (place, range) = look(&self.turn, position - self.eye);
        range - self.range_at(place)
    }

    /// Whether something much nearer is seen just beside a position, and so may hide more of its surface.
    pub fn is_shaded(&self, position: Vector) -> bool {
        let ([x, y], range) = look(&self.turn, position - self.eye);
        let step = 2.0 / self.scale;
        let beside = [[x - step, y], [x + step, y], [x, y - step], [x, y + step]];
        beside
            .into_iter()
            .any(|place| self.range_at(place) < range - 2.0 * BEHIND)
    }

    fn range_at(&self, place: [f32; 2]) -> f32 {
        self.pixel(place)
            .map_or(f32::INFINITY, |pixel| self.ranges[pixel])
    }

    fn pixel(&self, place: [f32; 2]) -> Option<usize> {
        let [x, y] = [0, 1].map(|axis| (place[axis] - self.corner[axis]) * self.scale);
        let pixel = (y as usize)
            .checked_mul(self.columns)?
            .checked_add(x as usize)?;
        (x >= 0.0 && y >= 0.0 && (x as usize) < self.columns && pixel < self.ranges.len())
            .then_some(pixel)
    }
}

fn look(turn: &Rotation3<f32>, ray: Vector) -> ([f32; 2], f32) {
    let range = ray.norm();
    (
        project(turn * ray, range).map(|place| place.clamp(-2.0, 2.0)),
        range,
    )
}

/// Turns the normals toward the one eye that saw them or, without one, toward the side of their patch
/// that is more open.
pub(super) fn face_outward(voxels: &mut [Surfel], patches: &[Vec<u32>], sight: Option<&Sight>) {
    let face =
        |voxel: &mut Surfel, way: Vector| voxel.normal *= 1.0_f32.copysign(voxel.normal.dot(&way));
    if let Some(sight) = sight {
        return voxels
            .iter_mut()
            .for_each(|voxel| face(voxel, sight.eye - voxel.position));
    }
    let far = 8.0
        * voxels
            .iter()
            .map(|voxel| voxel.position.norm())
            .fold(0.0, f32::max);
    let sights = Vec::from_iter(
        directions(VIEWS)
            .take(VIEWS / 2)
            .map(|way| (way, Sight::of(voxels, way * far))),
    );
    for patch in patches {
        let (mut open, some) = (Vector::z() * 0.1, thinned(patch, 8));
        for (way, sight) in &sights {
            let is_seen =
                |&&voxel: &&u32| sight.depth_behind(voxels[voxel as usize].position) < 2.0;
            open += way * some.iter().filter(is_seen).count() as f32;
        }
        let seed = voxels[patch[0] as usize].normal;
        let way = seed * 1.0_f32.copysign(seed.dot(&open));
        patch
            .iter()
            .for_each(|&voxel| face(&mut voxels[voxel as usize], way));
    }
}
