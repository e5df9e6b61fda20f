//! The motion between two scans: matches of descriptors, those that agree, and then ICP.

mod consensus;
mod icp;
mod matching;
mod overlap;
mod scan;

use gestalt3d_geometry::{Pose, Shape};
use rayon::prelude::*;

use crate::error::require;
use crate::surfel::{Rigid, points_of};
use crate::{Error, Result};
use overlap::Overlap;
use scan::Pair;

/// How many cells the scans are thinned to, in the first attempt and then in the second.
const CELLS: [usize; 2] = [2500, 9000];

/// A pose that fewer matches bear out is worth a second attempt.
const SURE: usize = 50;

/// ICP alone thins the source and the target to about this many points a cell. Only the target's are
/// searched, and a whole frame of 640 × 480 keeps them all.
const POINTS_A_CELL: [usize; 2] = [12, 128];

/// How one scan lies on another.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Registration {
    /// Takes the source's coordinates to the target's own.
    pub pose: Pose,
    /// The share of the source's surface that then lies on the target's, from 0 to 1.
    pub fitness: f64,
    /// The root mean square distance of that share from the target's surface, in the scans' unit.
    pub rmse: f64,
}

/// Finds how `source` lies on `target`, with no starting pose. Both must be in the same unit.
///
/// The scans may be in any frames, and need no normals or viewpoints. A mesh stands for points all
/// over its surface. Scans that share no surface give [`Error::NoOverlap`].
pub fn register(source: &Shape, target: &Shape) -> Result<Registration> {
    let (source, target) = (points_of(source)?, points_of(target)?);
    let (mut earlier, mut accepted) = (None, None);
    for cells in CELLS {
        let pair = Pair::new(&source, &target, cells, [usize::MAX; 2])?;
        let matches = matching::matches(&pair)?;
        let mut guesses = consensus::motions(&matches, pair.cell);
        guesses
            .extend(earlier.map(|pose| icp::approach(&pair, pair.motion(&pose), icp::FROM_AFAR)));
        let Some(rough) = best_guess(&pair, guesses) else {
            continue;
        };
        let (motion, rmse) = icp::polish(&pair, icp::approach(&pair, rough, icp::TO_REST));
        let overlap = Overlap::of(&pair, &motion);
        let support = consensus::support(&matches, &motion, pair.cell);
        earlier = Some(pair.pose(&motion));
        if overlap.is_convincing(support) {
            accepted = Some(pair.registration(&motion, &overlap, rmse));
            if support >= SURE {
                break;
            }
        }
    }
    accepted.ok_or(Error::NoOverlap)
}

/// Improves an `initial` pose of `source` on `target` by point-to-plane ICP alone.
///
/// It should be within about 10° and a tenth of the scans' extent. If the surfaces do not come to
/// agree from there, the result is [`Error::NoOverlap`].
pub fn refine(source: &Shape, target: &Shape, initial: &Pose) -> Result<Registration> {
    let is_finite = initial.to_matrix().iter().all(|value| value.is_finite());
    require(is_finite, "the initial pose", "finite")?;
    let (source, target) = (points_of(source)?, points_of(target)?);
    let pair = Pair::new(&source, &target, CELLS[0], POINTS_A_CELL)?;
    let rough = icp::approach(&pair, pair.motion(initial), icp::FROM_AFAR);
    let (motion, rmse) = icp::polish(&pair, rough);
    let overlap = Overlap::of(&pair, &motion);
    match overlap.is_plausible() {
        true => Ok(pair.registration(&motion, &overlap, rmse)),
        false => Err(Error::NoOverlap),
    }
}

/// The guess at which the surfaces agree best, after a few steps of ICP.
fn best_guess(pair: &Pair, guesses: Vec<Rigid>) -> Option<Rigid> {
    let settle = |guess| {
        let motion = icp::approach(pair, guess, icp::FROM_NEARBY);
        (Overlap::roughly(pair, &motion).merit(), motion)
    };
    let settled: Vec<_> = guesses.into_par_iter().map(settle).collect();
    settled
        .into_iter()
        .rev()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, motion)| motion)
}
