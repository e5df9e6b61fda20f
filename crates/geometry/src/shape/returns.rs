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
        if vectorized!(_ => are_plainly_measured(positions)) {
            return Vec::new();
        }
        match P::as_points(positions) {
            Some(points) => missing_among(|| {
                points
                    .iter()
                    .map(|&[x, y, z]| [x.into(), y.into(), z.into()])
            }),
            None => missing_among(|| positions.iter().map(P::coordinates)),
        }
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

/// Settles the usual cloud at a glance: all is finite, some axis is hardly ever zero, and none ends at a saturated depth.
#[inline(always)]
fn are_plainly_measured(positions: &[impl Coordinates]) -> bool {
    // Eight points fill whole vectors, and each lane keeps to one axis. Magnitudes order as their bits do, with NaN last.
    let (mut reach, mut zeros) = ([0_u64; 24], [0_u64; 24]);
    let (runs, rest) = positions.as_chunks::<8>();
    for run in runs {
        let mut values = [[0.0; 3]; 8];
        for (value, position) in values.iter_mut().zip(run) {
            *value = position.coordinates();
        }
        for (lane, value) in values.as_flattened().iter().enumerate() {
            reach[lane] = reach[lane].max(value.abs().to_bits());
            zeros[lane] += u64::from(value.abs().to_bits() == 0);
        }
    }
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let lanes = |values: [u64; 24]| values.into_iter().skip(axis).step_by(3);
        let sizes = rest
            .iter()
            .map(|position| position.coordinates()[axis].abs().to_bits());
        let end = f64::from_bits(lanes(reach).chain(sizes.clone()).fold(0, u64::max));
        let is_sound = end.is_finite() && !SATURATED.iter().any(|&limit| is_at(end, limit));
        (
            is_sound,
            lanes(zeros).sum::<u64>() + sizes.filter(|&size| size == 0).count() as u64,
        )
    });
    x.0 && y.0 && z.0 && x.1.min(y.1).min(z.1) < 2
}

fn missing_among<I: Iterator<Item = [f64; 3]>>(points: impl Fn() -> I) -> Vec<u32> {
    let (mut reach, mut zeros, mut blanks) = ([0.0; 3], 0_usize, 0_usize);
    let greater = |a: f64, b: f64| if a > b { a } else { b };
    for [x, y, z] in points() {
        // One test for the usual point keeps this pass cheap.
        let size = x.abs() + y.abs() + z.abs();
        if size > 0.0 && size < f64::INFINITY {
            reach = [
                greater(x.abs(), reach[0]),
                greater(y.abs(), reach[1]),
                greater(z.abs(), reach[2]),
            ];
        } else {
            blanks += 1;
            zeros += usize::from(size == 0.0);
        }
    }
    let measured = || points().filter(|&point| is_finite(point) && point != [0.0; 3]);
    let saturated = (0..3).find_map(|axis| {
        let limit = SATURATED
            .into_iter()
            .find(|&limit| is_at(reach[axis], limit))?;
        looks_along(measured().map(|point| point[axis]), limit).then_some((axis, limit))
    });
    if blanks == zeros && zeros < 2 && saturated.is_none() {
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
