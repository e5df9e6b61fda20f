//! SHOT's local reference frame.

use nalgebra::Vector3;

use crate::Point;
use crate::neighborhood::Neighborhood;
use crate::point::dot;
use crate::simd::*;
use crate::symmetric::Symmetric;

/// A right-handed frame's unit x, y and z axes. As a matrix, it takes offsets into the frame.
pub type Frame = [Point; 3];

/// How many neighbours around the median distance settle a tied vote.
const TIE_VOTERS: usize = 5;

impl Neighborhood {
    /// The SHOT frame of these points, none of which is farther than `radius`.
    ///
    /// It is always finite: axes that the points leave open are chosen arbitrarily.
    #[inline(always)]
    pub fn frame<S: Simd>(&self, simd: S, radius: f32) -> Frame {
        let [mut x, mut z] = extreme_axes(self.covariance(simd, radius));
        let mut voters = 0;
        let mut ahead = [0; 2];
        for start in self.starts() {
            let points = self.load(simd, start);
            let votes = points.distances_squared.simd_gt(0.0);
            voters += count(votes);
            for (ahead, axis) in ahead.iter_mut().zip([x, z]) {
                *ahead += count(votes & points.offsets.dot(Points::splat(simd, axis)).simd_ge(0.0));
            }
        }
        let tied = voters > TIE_VOTERS && ahead.iter().any(|&ahead| 2 * ahead == voters);
        let median = if tied {
            Some(self.around_median(voters))
        } else {
            None
        };
        for (axis, ahead) in [&mut x, &mut z].into_iter().zip(ahead) {
            let flip = match median {
                Some(median) if 2 * ahead == voters => {
                    2 * median
                        .iter()
                        .filter(|&&offset| dot(offset, *axis) > 0.0)
                        .count()
                        < TIE_VOTERS
                }
                _ => 2 * ahead < voters,
            };
            if flip {
                *axis = axis.map(|value| -value);
            }
        }
        [x, Vector3::from(z).cross(&Vector3::from(x)).into(), z]
    }

    /// A multiple of the covariance about the keypoint, weighted by `radius` less the distance.
    #[inline(always)]
    fn covariance<S: Simd>(&self, simd: S, radius: f32) -> Symmetric<f64> {
        let mut sums = Symmetric([f32x16::splat(simd, 0.0); 6]);
        for start in self.starts() {
            let points = self.load(simd, start);
            let weight =
                (f32x16::splat(simd, radius) - points.distances_squared.sqrt()) * radius.recip();
            let (a, b) = (points.offsets, points.offsets.scaled(weight));
            sums = sums.plus(Symmetric::outer([a.x, a.y, a.z], [b.x, b.y, b.z]));
        }
        let mut covariance = [0.0; 6];
        for (entry, lanes) in covariance.iter_mut().zip(sums.0) {
            *entry = f64::from(sum(lanes));
        }
        Symmetric(covariance)
    }

    /// The offsets around the median of the `voters` that are not the keypoint, by distance and index.
    fn around_median(&self, voters: usize) -> [Point; TIE_VOTERS] {
        let mut rows: Vec<usize> = (0..self.len()).collect();
        let key = |&row: &usize| (self.distances_squared()[row].to_bits(), self.indices()[row]);
        let first = self.len() - voters + voters / 2 - TIE_VOTERS / 2;
        rows.select_nth_unstable_by_key(first, key);
        rows[first..].select_nth_unstable_by_key(TIE_VOTERS - 1, key);
        std::array::from_fn(|i| self.offset(rows[first + i]))
    }
}

/// Perpendicular unit eigenvectors of the greatest and the least eigenvalue.
#[inline(always)]
fn extreme_axes(covariance: Symmetric<f64>) -> [Point; 2] {
    let covariance = covariance.normalized(1.0);
    let x = dominant(covariance).unwrap_or(Vector3::x());
    let across = |z: Vector3<f64>| Some(z - x * x.dot(&z)).filter(|z| z.norm_squared() > 0.1);
    let z = dominant(covariance.adjugate()).and_then(across);
    let z = z
        .or_else(|| across(Vector3::z()))
        .or_else(|| across(Vector3::y()))
        .unwrap_or(Vector3::z());
    [x, z.normalize()].map(|axis| [axis.x as f32, axis.y as f32, axis.z as f32])
}

#[inline(always)]
fn dominant(matrix: Symmetric<f64>) -> Option<Vector3<f64>> {
    let rows = matrix.dominant_rows(1.0, 5);
    let best = usize::from(rows[1][1] > rows[0][0]);
    let best = if rows[2][2] > rows[best][best] {
        2
    } else {
        best
    };
    Some(Vector3::from(rows[best]).normalize()).filter(|axis| axis.norm_squared() > 0.5)
}
