//! Depth frames of things that touch and hide each other, and how a cut of one is scored.

use gestalt3d_geometry::Cloud;
use pathfinding::{kuhn_munkres::kuhn_munkres, matrix::Matrix};

/// An object is got if its F with its match is at least this.
pub const GOT: f64 = 0.75;

/// One frame.
#[derive(Clone, Debug, PartialEq)]
pub struct ClutterFrame {
    /// Its name within its dataset.
    pub name: String,
    /// Its points, in metres in the camera's frame.
    pub scene: Cloud,
    /// For each point, its object's number, or 0 for the support. Separate pieces of an object share one.
    pub owners: Vec<u16>,
}

/// How well one frame was cut, once true and found objects are matched one to one for the greatest sum
/// of F, which is twice their shared points over both their sizes.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlap {
    /// F over all the matches and all the objects, from 0 to 1.
    pub f: f64,
    /// Each true object's F with its match, in the order of their numbers.
    pub objects: Vec<f64>,
}

impl Overlap {
    /// Scores a `mask`, which numbers the found objects from 1, against the points' true `owners`.
    pub fn of(owners: &[u16], mask: &[i32]) -> Self {
        let truths = owners.iter().max().map_or(0, |&last| usize::from(last));
        let found = mask
            .iter()
            .max()
            .map_or(0, |&last| last.max(0) as usize)
            .max(truths);
        let mut shared = vec![vec![0.0; found + 1]; truths + 1];
        for (&owner, &number) in owners.iter().zip(mask) {
            shared[usize::from(owner)][number.max(0) as usize] += 1.0;
        }
        let sizes = Vec::from_iter(shared.iter().map(|row| row.iter().sum::<f64>()));
        let areas = Vec::from_iter(
            (0..=found).map(|column| shared.iter().map(|row| row[column]).sum::<f64>()),
        );
        let f = |truth: usize, object: usize| {
            2.0 * shared[truth][object] / (sizes[truth] + areas[object]).max(1.0)
        };
        let worths = Matrix::from_fn(truths, found, |(row, column)| {
            (1e9 * f(row + 1, column + 1)) as i64
        });
        let matches = (1..).zip(kuhn_munkres(&worths).1.into_iter().map(|column| column + 1));
        let matches = Vec::from_iter(matches.filter(|&(truth, _)| sizes[truth] > 0.0));
        let both: f64 = sizes[1..].iter().chain(&areas[1..]).sum();
        let common: f64 = matches
            .iter()
            .map(|&(truth, object)| shared[truth][object])
            .sum();
        Self {
            f: if both > 0.0 { 2.0 * common / both } else { 1.0 },
            objects: matches
                .into_iter()
                .map(|(truth, object)| f(truth, object))
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_match_cases_worked_by_hand() {
        let owners = [0, 0, 2, 2, 2, 2, 5, 5];
        // One object covers both, and so is matched with the larger.
        let merged = Overlap::of(&owners, &[0, 0, 1, 1, 1, 1, 1, 1]);
        assert_eq!((merged.f, merged.objects), (8.0 / 12.0, vec![0.8, 0.0]));
        // The first is cut in two, and a piece of the table is taken for an object.
        let split = Overlap::of(&owners, &[4, 0, 3, 3, 3, 1, 2, 2]);
        assert_eq!(
            (split.f, split.objects),
            (10.0 / 13.0, vec![6.0 / 7.0, 1.0])
        );
        assert_eq!(Overlap::of(&owners, &[0; 8]).f, 0.0);
        assert_eq!(Overlap::of(&[0, 0], &[0, 0]).f, 1.0);
    }
}
