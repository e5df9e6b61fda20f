//! Settling a box's place and heading by looking again from its own frame.

use std::f32::consts::PI;

use gestalt3d_geometry::{NeighborSearch, Point};

use super::{Candidate, Detector, heading, turned};

/// Each look's turn from the box's heading in degrees, and its shift in metres. None shares its
/// voxels' edges with another.
const LOOKS: [(f32, [f32; 2]); 3] = [(0.0, [0.0, 0.0]), (130.0, [0.2, 0.1]), (250.0, [-0.1, 0.2])];
/// For each round, the windows on either side of the box that a look scores.
const ROUNDS: [usize; 2] = [2, 1];
/// No look's window reaches farther from its middle than this many times its half side.
const REACH: f32 = 1.9;

impl Detector {
    /// Moves a candidate to the mean of the windows around it, weighted toward the surest, and scores
    /// it by the mean of its looks. `plan` searches the `points` without their heights.
    pub(super) fn refine(
        &self,
        mut found: Candidate,
        points: &[Point],
        plan: &NeighborSearch,
    ) -> Candidate {
        for steps in ROUNDS {
            let [x, y] = found.center;
            let near = plan
                .within([x, y, 0.0], REACH * self.window.reach())
                .into_iter();
            let near = Vec::from_iter(near.map(|neighbor| points[neighbor.index]));
            let (mut score, mut total, mut sums) = (0.0, 0.0, [0.0; 6]);
            for (degrees, [dx, dy]) in LOOKS {
                let turn = found.yaw + degrees.to_radians();
                let (there, back) = (turned(-turn), turned(turn));
                let seen = near.iter().map(|point| {
                    let [along, across] = there([point[0] - x, point[1] - y]);
                    [along - dx, across - dy, point[2]]
                });
                let answers = self
                    .window
                    .slide_near(&self.network, &Vec::from_iter(seen), steps);
                score += answers
                    .iter()
                    .map(|answer| answer.score)
                    .fold(0.0, f32::max);
                for answer in answers {
                    let yaw = heading(&answer.headings).map_or(found.yaw, |own| own + turn);
                    let [east, north] = back([answer.center[0] + dx, answer.center[1] + dy]);
                    let parts = [
                        east,
                        north,
                        yaw.sin(),
                        yaw.cos(),
                        (2.0 * yaw).sin(),
                        (2.0 * yaw).cos(),
                    ];
                    let weight = answer.score.powi(3);
                    total += weight;
                    sums.iter_mut()
                        .zip(parts)
                        .for_each(|(sum, part)| *sum += weight * part);
                }
            }
            found.score = score / LOOKS.len() as f32;
            if found.score < super::MIN_SCORE {
                break;
            }
            // The axis is clearer than which end is the front.
            let [east, north, sin, cos, sin_twice, cos_twice] = sums;
            let axis = sin_twice.atan2(cos_twice) / 2.0;
            let backward = sin * axis.sin() + cos * axis.cos() < 0.0;
            found.center = [x + east / total, y + north / total];
            found.yaw = if backward { axis + PI } else { axis };
        }
        found
    }
}
