//! The local origin that lets `f32` offsets stand for map coordinates.

use std::borrow::Cow;

use crate::{Coordinates, Error, Point, Result, vectorized};

/// How many points vote on the origin.
const VOTERS: usize = 1024;

/// An axis keeps its own zero until the points are this many spreads from it.
const NEAR: f64 = 4.0;

/// Picks an origin for `count` finite positions: per axis zero, or else their median.
///
/// Zero keeps ordinary clouds bit for bit. A median is one of the input's own values, so
/// subtracting it from nearby `f32` input is exact, and a far outlier cannot move it.
pub(crate) fn choose(count: usize, position: impl Fn(usize) -> [f64; 3]) -> [f64; 3] {
    if count == 0 {
        return [0.0; 3];
    }
    let voters = count.min(VOTERS);
    let mut medians = [0.0; 3];
    let mut spread = 0.0_f64;
    for (axis, median) in medians.iter_mut().enumerate() {
        let mut values: Vec<f64> = (0..voters)
            .map(|i| position(i * count / voters)[axis])
            .collect();
        *median = *values.select_nth_unstable_by(voters / 2, f64::total_cmp).1;
        values
            .iter_mut()
            .for_each(|value| *value = (*value - *median).abs());
        let deviation = *values
            .select_nth_unstable_by((voters - 1) * 3 / 4, f64::total_cmp)
            .1;
        spread = spread.max(2.0 * deviation);
    }
    medians.map(|median| {
        if median.abs() > NEAR * spread {
            median
        } else {
            0.0
        }
    })
}

/// Refuses the first position that is NaN or infinite.
pub(crate) fn check_finite<P: Coordinates>(positions: &[P]) -> Result<()> {
    let is_blank = |position: &P| {
        let [x, y, z] = position.coordinates();
        !(x.is_finite() & y.is_finite() & z.is_finite())
    };
    // A count has no early exit, so it is vectorised.
    if vectorized!(_ => positions.iter().filter(|position| is_blank(position)).count()) == 0 {
        return Ok(());
    }
    let index = positions.iter().position(is_blank).unwrap_or(0);
    Err(Error::NonFinite { index })
}

/// The offset of `position` from `origin`.
pub(crate) fn offset(position: [f64; 3], origin: [f64; 3]) -> Point {
    std::array::from_fn(|axis| (position[axis] - origin[axis]) as f32)
}

/// The offsets of finite `positions` from `origin`.
pub(crate) fn offsets(positions: &[impl Coordinates], origin: [f64; 3]) -> Result<Vec<Point>> {
    let points: Vec<Point> = positions
        .iter()
        .map(|p| offset(p.coordinates(), origin))
        .collect();
    match check_finite(&points) {
        Err(Error::NonFinite { index }) => Err(Error::OutOfRange { index }),
        _ => Ok(points),
    }
}

/// A caller's points as kernels take them: borrowed if they are `f32` arrays, and else offsets.
#[derive(Debug)]
pub struct Local<'a> {
    /// The points about the local origin.
    pub points: Cow<'a, [Point]>,
    origin: [f64; 3],
}

impl<'a> Local<'a> {
    /// Borrows or converts `positions`.
    pub fn new<P: Coordinates>(positions: &'a [P]) -> Result<Self> {
        Ok(match P::as_points(positions) {
            Some(points) => Self {
                points: points.into(),
                origin: [0.0; 3],
            },
            None => {
                let cloud = crate::Cloud::new(positions)?;
                Self {
                    origin: cloud.origin(),
                    points: cloud.into_points().into(),
                }
            }
        })
    }

    /// Other positions in the caller's frame, such as keypoints, about the same origin.
    pub fn place<'b, P: Coordinates>(&self, positions: &'b [P]) -> Cow<'b, [Point]> {
        shifted(positions, self.origin)
    }

    /// Directions, such as normals, in single precision.
    pub fn directions<P: Coordinates>(directions: &[P]) -> Cow<'_, [Point]> {
        shifted(directions, [0.0; 3])
    }
}

fn shifted<P: Coordinates>(positions: &[P], origin: [f64; 3]) -> Cow<'_, [Point]> {
    match P::as_points(positions) {
        Some(points) if origin == [0.0; 3] => points.into(),
        _ => positions
            .iter()
            .map(|position| offset(position.coordinates(), origin))
            .collect(),
    }
}
