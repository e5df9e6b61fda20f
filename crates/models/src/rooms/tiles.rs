//! The network's answers for a room of any size, which is taken in tiles so that the cost follows its area.

use std::collections::BTreeMap;

use gestalt3d_geometry::{Point, quantile, transform};
use rayon::prelude::*;

use super::Rooms;
use crate::{Result, Turn, softmax};

/// In metres: a tile's side, and the rim around it that the network also sees.
const TILE: f32 = 12.0;
const RIM: f32 = 1.5;

/// What the network says of each patch. Places are in metres with z up.
#[derive(Default)]
pub(super) struct Answers {
    /// Each point's patch.
    pub owners: Vec<u32>,
    pub places: Vec<Point>,
    /// The chance of each of the network's outputs.
    pub chances: Vec<Vec<f32>>,
    /// The middle of the patch's object from above, and its radius.
    pub votes: Vec<(Point, f32)>,
}

pub(super) fn answers(rooms: &Rooms, points: &[Point], sensor: Option<Point>) -> Result<Answers> {
    // A camera's view is then nearly always one tile.
    let some = || points.iter().step_by(points.len().div_ceil(1024).max(1));
    let middle = [0, 1].map(|axis| {
        let end = |share| quantile(some().map(|point| point[axis]).collect(), share).unwrap_or(0.0);
        (end(0.01) + end(0.99)) / 2.0
    });
    let tile = |point: &Point, axis: usize, shift: f32| {
        ((point[axis] - middle[axis] + shift) / TILE).round() as i64
    };
    let is_central =
        |point: &Point| (0..2).all(|axis| (point[axis] - middle[axis]).abs() < TILE / 2.0 + RIM);
    if points.iter().all(is_central) {
        return of_tile(rooms, points, sensor);
    }
    // For each tile, the points that it sees, and whether each is its own.
    let mut tiles = BTreeMap::<_, Vec<(u32, bool)>>::new();
    for (point, index) in points.iter().zip(0..) {
        let own = [0, 1].map(|axis| tile(point, axis, 0.0));
        for x in tile(point, 0, -RIM)..=tile(point, 0, RIM) {
            for y in tile(point, 1, -RIM)..=tile(point, 1, RIM) {
                tiles
                    .entry([x, y])
                    .or_default()
                    .push((index, [x, y] == own));
            }
        }
    }
    let tiles = Vec::from_iter(
        tiles
            .into_values()
            .filter(|seen| seen.iter().any(|&(_, is_own)| is_own)),
    );
    let parts = tiles.par_iter().map(|seen| {
        of_tile(
            rooms,
            &Vec::from_iter(seen.iter().map(|&(index, _)| points[index as usize])),
            sensor,
        )
    });
    let mut all = Answers {
        owners: vec![0; points.len()],
        ..Answers::default()
    };
    for (seen, mut part) in tiles.iter().zip(parts.collect::<Result<Vec<_>>>()?) {
        let mut numbers = vec![None; part.places.len()];
        for (&(index, _), &patch) in seen
            .iter()
            .zip(&part.owners)
            .filter(|((_, is_own), _)| *is_own)
        {
            let patch = patch as usize;
            all.owners[index as usize] = *numbers[patch].get_or_insert_with(|| {
                all.places.push(part.places[patch]);
                all.chances.push(std::mem::take(&mut part.chances[patch]));
                all.votes.push(part.votes[patch]);
                all.places.len() as u32 - 1
            });
        }
    }
    Ok(all)
}

fn of_tile(rooms: &Rooms, points: &[Point], sensor: Option<Point>) -> Result<Answers> {
    let patches = rooms
        .loaded()
        .net
        .patches(points, sensor, Turn::default())?;
    let scores = rooms.loaded().network.forward(&patches.batch)?;
    let centers = scores.centers.expect("a scene network gives centres");
    let ways = Vec::from_iter(centers.rows().map(|row| [row[0], row[1], 0.0]));
    let ways = transform(
        &ways,
        [0, 1, 2].map(|axis| patches.frame.map(|row| row[axis])),
    );
    let votes = patches.places.iter().zip(ways).zip(centers.rows());
    let votes = votes.map(|((place, way), row)| {
        (
            [place[0] + way[0], place[1] + way[1], 0.0],
            row[2].clamp(-3.0, 1.0).exp(),
        )
    });
    Ok(Answers {
        votes: votes.collect(),
        chances: scores
            .classes
            .rows()
            .map(|logits| softmax(logits, 1.0))
            .collect(),
        owners: patches.owners,
        places: patches.places,
    })
}
