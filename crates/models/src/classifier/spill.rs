//! The points that a mask took in beside its object.
//!
//! A mask that is a few pixels off covers a strip of whatever lies behind the object's outline, or before it. The sensor sees
//! that strip as a thin layer, with a step in depth between it and the object. A steep side of the object has no such step.

use gestalt3d_geometry::{Cloud, Point, leveling, quantile, to_unit_sphere, transform};
use nalgebra::Vector3;

use super::{Classifier, size::is_large, strays::Body};
use crate::{Array, Error, Result, nets::sensor_of, vote::greatest};

/// The side of a cell, as a share of the radius that holds nine tenths of the sensor's picture.
const CELL: f32 = 0.1;
/// In a sparse cloud it is this share over the root of the number of points, so that a surface leaves few cells empty.
const SPARSE_CELL: f32 = 2.6;
/// The picture reaches this many of those radii from its middle.
const PICTURE: f32 = 2.0;
/// A cell's surroundings reach this many cells each way.
const AROUND: usize = 3;
/// A layer is thin where it covers less than this share of them. Empty cells count, which trims a layer's corners at a
/// step. Counting only the occupied ones lets much more spill through, as the example `moved_masks` shows.
const THIN: f32 = 0.45;
/// A sensor's shadow may part spill from the outline. Such an island holds up to this share of the points.
const ISLAND: f32 = 0.1;
/// Where less than this share of the points would be left, thin layers are the object itself.
const KEPT: f32 = 0.7;

/// The depths that are taken in one cell of the picture, with a bit for each.
type Depths = u64;

impl Classifier {
    /// What the network is shown of a `sample` that has spill, for a model that knows of viewpoints.
    ///
    /// Furniture's legs are thin layers too. So nothing is dropped if a glance at the rest shows something large.
    pub(super) fn without_spill(&self, sample: &Cloud) -> Result<Option<Cloud>> {
        if !self.design().takes_cues() {
            return Ok(None);
        }
        let Some(spill) = spilled(sample.points(), sample.local_viewpoint())? else {
            return Ok(None);
        };
        let kept = (0..).zip(spill).filter(|(_, is_spill)| !is_spill);
        let rest = sample.select(&Vec::from_iter(kept.map(|(index, _)| index)));
        let rest = Body::without_specks(ISLAND, &rest, self.design())?;
        if !(KEPT..1.0).contains(&(rest.cloud.len() as f32 / sample.len() as f32)) {
            return Ok(None);
        }
        let rest = self.thinned(&rest)?;
        let values = match self.prepare(&rest) {
            Err(Error::Unclear(_)) => return Ok(None),
            object => self.encode_pass(&object?, 0)?,
        };
        let shape = vec![1, values.len()];
        let class = greatest(&self.weigh(&Array { shape, values }).logits);
        Ok((!is_large(&self.architecture().classes()[class])).then_some(rest))
    }
}

/// Whether each of the `points`, which are in random order, is spill, if they look like one view from `viewpoint`.
fn spilled(points: &[Point], viewpoint: Point) -> Result<Option<Vec<bool>>> {
    let mut points = points.to_vec();
    let sphere = to_unit_sphere(&mut points).ok();
    let Some(sensor) = sphere.and_then(|sphere| sensor_of(&points, sphere, viewpoint)) else {
        return Ok(None);
    };
    let mut seen = transform(&points, leveling(sensor.map(f64::from))?);
    let range = Vector3::from(sensor).norm();
    for [x, y, nearness] in &mut seen {
        let shrink = range / (range - *nearness);
        (*x, *y) = (*x * shrink, *y * shrink);
    }
    let squares = seen.iter().map(|[x, y, _]| x * x + y * y);
    let radius = quantile(squares.collect(), 0.9).unwrap_or(0.0).sqrt();
    let share = CELL.max(SPARSE_CELL / (points.len() as f32).sqrt());
    let half = (PICTURE / share) as usize + 1;
    let side = 2 * (half + AROUND);
    let step = |length: f32, half: usize| {
        ((length / (share * radius) + half as f32) as usize).min(2 * half - 1)
    };
    let places = Vec::from_iter(seen.iter().map(|&[x, y, nearness]| {
        let cell = (step(y, half) + AROUND) * side + step(x, half) + AROUND;
        (cell, 1 << step(nearness, Depths::BITS as usize / 2))
    }));

    let mut cells: Vec<Depths> = vec![0; side * side];
    (places.iter()).for_each(|&(cell, depth)| cells[cell] |= depth);
    let spills = (0..cells.len()).map(|cell| match cells[cell] {
        0 => 0,
        own => {
            let rows = cells[cell - AROUND * side - AROUND..].chunks(side);
            let rows = rows.take(2 * AROUND + 1);
            thin_layers(own, rows.flat_map(|row| &row[..2 * AROUND + 1]).copied())
        }
    });
    let spills = Vec::from_iter(spills);
    let is_spill = |&(cell, depth): &(usize, Depths)| spills[cell] & depth != 0;
    Ok(Some(places.iter().map(is_spill).collect()))
}

/// Those of a cell's `own` depths that lie in a thin layer, where other layers cover over half as many of the cells `around` it.
fn thin_layers(own: Depths, around: impl Iterator<Item = Depths> + Clone) -> Depths {
    let all = around.clone().fold(0, |all, cell| all | cell);
    let cover = |depths: Depths| around.clone().filter(|cell| cell & depths != 0).count();
    let (mut left, mut thin) = (own, 0);
    while left != 0 {
        let layer = layer_of(1 << left.trailing_zeros(), all);
        if layer != all {
            let covered = cover(layer);
            let is_thin = (covered as f32) < THIN * (2 * AROUND + 1).pow(2) as f32;
            if is_thin && 2 * cover(all & !layer) > covered {
                thin |= layer;
            }
        }
        left &= !layer;
    }
    thin
}

/// Those of `all` that `layer` reaches without crossing two empty depths in a row.
fn layer_of(layer: Depths, all: Depths) -> Depths {
    match (layer | layer << 1 | layer << 2 | layer >> 1 | layer >> 2) & all {
        grown if grown == layer => layer,
        grown => layer_of(grown, all),
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;
    use crate::random_stream;

    const SIDE: usize = 80;

    /// The column and the row of each spilled pixel of a square picture, whose columns have these depths.
    fn spilled_pixels(viewpoint: Point, depth: impl Fn(usize) -> f32) -> Vec<[usize; 2]> {
        let mut pixels = Vec::from_iter((0..SIDE * SIDE).map(|i| [i % SIDE, i / SIDE]));
        pixels.shuffle(&mut random_stream(0, "pixels", 0));
        let points = Vec::from_iter(pixels.iter().map(|pixel| {
            let [x, y] = pixel.map(|i| (i as f32 - 40.0) / 800.0);
            let z = depth(pixel[0]);
            [x * z, y * z, z]
        }));
        let spill = spilled(&points, viewpoint).unwrap().into_iter().flatten();
        let pairs = pixels.into_iter().zip(spill);
        Vec::from_iter(pairs.filter_map(|(pixel, is_spill)| is_spill.then_some(pixel)))
    }

    /// The object itself may lose only a little, where a `step` at this column meets its outline.
    fn assert_are_corners(lost: &[[usize; 2]], step: usize) {
        assert!(lost.len() < SIDE * SIDE / 40, "{}", lost.len());
        for &[column, row] in lost {
            let from_outline = row.min(SIDE - 1 - row);
            assert!(
                from_outline.max(column.abs_diff(step)) < 12,
                "{column} {row}"
            );
        }
    }

    #[test]
    fn a_strip_beyond_a_step_is_spill_on_either_side() {
        for beside in [1.05, 0.95] {
            let found = spilled_pixels([0.0; 3], |column| if column < 75 { 1.0 } else { beside });
            let (own, strip): (Vec<_>, _) = found.into_iter().partition(|pixel| pixel[0] < 75);
            assert_eq!(strip.len(), 5 * SIDE, "{beside}");
            assert_are_corners(&own, 75);
        }
    }

    #[test]
    fn a_steep_side_is_kept_whole() {
        let side = |column: usize| 1.0 + 0.005 * column.saturating_sub(70) as f32;
        assert_eq!(spilled_pixels([0.0; 3], side), [[0; 2]; 0]);
    }

    #[test]
    fn a_broad_far_wall_loses_only_its_corners() {
        let wall = |column| if column < 50 { 1.0 } else { 1.05 };
        assert_are_corners(&spilled_pixels([0.0; 3], wall), 50);
    }

    #[test]
    fn nothing_is_spill_from_a_place_that_is_no_sensor_s() {
        let strip = |column| if column < 75 { 1.0 } else { 1.05 };
        assert_eq!(spilled_pixels([0.0, 0.0, 0.98], strip), [[0; 2]; 0]);
    }
}
