//! Which of a sensor's points are missing returns.

use crate::{Cloud, Coordinates, Result, vectorized};

/// The depth 65535 as drivers leave it: unscaled, and in metres at 1,000, 5,000 and 10,000 steps a metre.
const SATURATED: [f64; 4] = [65535.0, 65.535, 13.107, 6.5535];

/// Most of a camera's real depths are nearer than this share of the saturated one.
const MOSTLY_NEARER: f64 = 0.75;

impl Cloud {
    /// The indices, in order, of the positions that a sensor wrote where it measured nothing.
    ///
    /// - A position that is not finite is missing.
    /// - So is 0,0,0 where it occurs more than once. A lone point at the origin is real.
    /// - So is one that a camera made from the depth 65535, such as z = 65.535. That takes a cloud
    ///   which lies on one side of the origin along that axis, ends at exactly that depth, and is
    ///   mostly much nearer.
    ///
    /// This is no rule for a mesh's vertices, or for points that you made yourself.
    pub fn missing_returns<P: Coordinates>(positions: &[P]) -> Vec<u32> {
        missing_among(positions)
    }

    /// A sensor's `positions` without its [missing returns](Self::missing_returns), and the index
    /// that each point had.
    pub fn from_returns(positions: &[impl Coordinates]) -> Result<(Self, Vec<u32>)> {
        crate::Error::check_count(
            "the number of points",
            positions.len(),
            0..=crate::MAX_POINTS,
        )?;
        let mut missing = Self::missing_returns(positions).into_iter().peekable();
        let mut kept = Vec::from_iter(0..positions.len() as u32);
        if missing.peek().is_none() {
            return Ok((Self::new(positions)?, kept));
        }
        kept.retain(|index| missing.next_if_eq(index).is_none());
        let points = kept
            .iter()
            .map(|&index| positions[index as usize].coordinates());
        Ok((Self::new(&Vec::from_iter(points))?, kept))
    }
}

/// How far the finite positions reach along each axis, how many others there are, and how many are zero.
#[inline(always)]
fn survey(positions: &[impl Coordinates]) -> ([f64; 3], u64, u64) {
    // Magnitudes order as their bits do, with NaN last. Whole numbers let the loop be vectorised.
    let (mut reach, mut blanks, mut zeros) = ([0; 3], 0, 0);
    for position in positions {
        let [x, y, z] = position.coordinates();
        let [x, y, z] = [x.abs().to_bits(), y.abs().to_bits(), z.abs().to_bits()];
        let size = x.max(y).max(z);
        let is_blank = u64::from(size >= f64::INFINITY.to_bits());
        let kept = is_blank.wrapping_sub(1);
        reach = [
            reach[0].max(x & kept),
            reach[1].max(y & kept),
            reach[2].max(z & kept),
        ];
        blanks += is_blank;
        zeros += u64::from(size == 0);
    }
    (reach.map(f64::from_bits), blanks, zeros)
}

fn missing_among<P: Coordinates>(positions: &[P]) -> Vec<u32> {
    let (reach, blanks, zeros) = vectorized!(_ => survey(positions));
    let points = || positions.iter().map(P::coordinates);
    let measured = || points().filter(|&point| is_finite(point) && point != [0.0; 3]);
    let saturated = (0..3).find_map(|axis| {
        let limit = SATURATED
            .into_iter()
            .find(|&limit| is_at(reach[axis], limit))?;
        looks_along(measured().map(|point| point[axis]), limit).then_some((axis, limit))
    });
    if blanks == 0 && zeros < 2 && saturated.is_none() {
        return Vec::new();
    }
    let is_missing = |point: [f64; 3]| {
        !is_finite(point)
            || zeros > 1 && point == [0.0; 3]
            || saturated.is_some_and(|(axis, limit)| is_at(point[axis].abs(), limit))
    };
    points()
        .zip(0..)
        .filter_map(|(point, index)| is_missing(point).then_some(index))
        .collect()
}

#[inline]
fn is_finite(point: [f64; 3]) -> bool {
    point.iter().all(|value| value.is_finite())
}

/// Equal but for the rounding of `f32`.
#[inline]
fn is_at(depth: f64, limit: f64) -> bool {
    (depth - limit).abs() < 3e-7 * limit
}

/// Whether these could be the depths of a camera that saturates at `limit`.
fn looks_along(depths: impl Iterator<Item = f64>, limit: f64) -> bool {
    let (mut ahead, mut behind, mut near) = (0, 0, 0);
    let mut count = 0_usize;
    for depth in depths.filter(|depth| !is_at(depth.abs(), limit)) {
        count += 1;
        ahead += usize::from(depth > 0.0);
        behind += usize::from(depth < 0.0);
        near += usize::from(depth.abs() < MOSTLY_NEARER * limit);
    }
    ahead.max(behind) == count && 2 * near > count
}
